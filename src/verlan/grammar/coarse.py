"""The one cubic pass: parse with the unsplit grammar, and keep its likely edges as a forest.

Each cell holds a score for every symbol twice: as built by a binary rule or a word (`BELOW`), and after a
chain of unary rules (`ABOVE`). The outside pass goes from the top down along likely edges only, and writes
them out as it goes, so many cells are never visited again. See `coarse_tables` for the arrays.
"""

from typing import Any

import numpy as np

from verlan.grammar.coarse_tables import (
    ABOVE,
    BELOW,
    CLOSED,
    FREE,
    TAG_RUNS,
    CoarseChart,
    CoarseGrammar,
    Growing,
    Sentence,
)
from verlan.grammar.forest import DEAD, TOP, UNIT
from verlan.grammar.lanes import (
    LANES,
    accumulate,
    at_least,
    exponent_of,
    larger,
    largest,
    load,
    lowest_bit,
    multiply,
    multiply_add,
    power_of_two,
    spread,
    store,
    total,
)
from verlan.runtime.kernels import kernel, step

_index = np.uint32  # an unsigned index spares Numba's test for a negative one
_TINY = float(np.finfo(np.float32).tiny)


@step
def cell_of(start: Any, end: Any) -> Any:
    return _index((end * (end - 1) >> 1) + start)


@step
def _pair_children(grammar: CoarseGrammar, chart: CoarseChart, start: int, end: int) -> int:
    """Fill `pairs`, `slots` and `factors` for a cell, and return their exponent."""
    for slot in chart.slots[1 : 1 + chart.slots[0]]:
        store(chart.pairs, slot * LANES, spread(0))
    highest = DEAD
    for split in range(start + 1, end):
        highest = max(highest, chart.exponents[cell_of(start, split)] + chart.exponents[cell_of(split, end)])
    for split in range(start + 1, end):
        left_cell, right_cell = cell_of(start, split), cell_of(split, end)
        factor = power_of_two(chart.exponents[left_cell] + chart.exponents[right_cell] - highest)
        chart.factors[_index(split)] = factor = factor if highest > DEAD // 2 else np.float32(0)
        if factor < 1e-12:
            continue
        lefts, rights = chart.inside[left_cell, ABOVE], chart.inside[right_cell, ABOVE]
        live, vectors = chart.live[left_cell, 1 : 1 + chart.live[left_cell, 0]], chart.vectors[right_cell]
        for left in live:
            chart.paired[left] |= vectors
        while vectors:
            vector, vectors = lowest_bit(vectors), vectors & (vectors - 1)
            right = multiply(load(rights, vector * LANES), spread(factor))
            for left in live:
                accumulate(
                    chart.pairs, (left * grammar.vector_count + vector) * LANES, spread(lefts[left]), right
                )
    count = 0
    for symbol in range(len(chart.paired)):
        vectors, chart.paired[symbol] = chart.paired[symbol], 0
        while vectors:
            count += 1
            chart.slots[_index(count)] = symbol * grammar.vector_count + lowest_bit(vectors)
            vectors &= vectors - 1
    chart.slots[0] = count
    return highest if count else DEAD


@step
def _apply_binary_rules(grammar: CoarseGrammar, chart: CoarseChart, below: Any) -> None:
    for slot in chart.slots[1 : 1 + chart.slots[0]]:
        pairs = load(chart.pairs, slot * LANES)
        for chunk in range(grammar.first_chunk[slot], grammar.first_chunk[slot + _index(1)]):
            values = load(grammar.chunk_values, chunk * LANES)
            accumulate(chart.sums, grammar.chunk_parents[chunk] * LANES, values, pairs)
    for parent in grammar.parents:
        below[parent] = total(load(chart.sums, parent * LANES))
        store(chart.sums, parent * LANES, spread(0))


@step
def _constraint(sentence: Sentence, cell: int) -> int:
    return sentence.cells[cell] if len(sentence.cells) else FREE


@step
def _apply_chains(grammar: CoarseGrammar, first_run: int, last_run: int, allowed: Any, scores: Any) -> None:
    for chain in grammar.rising[grammar.first_rising[first_run] : grammar.first_rising[last_run]]:
        if allowed[chain.rule]:
            scores[ABOVE, chain.top] += chain.probability * scores[BELOW, chain.bottom]


@step
def _close_cell(grammar: CoarseGrammar, chart: CoarseChart, cell: int, beam: float) -> int:
    """Drop the symbols outside the beam, list the others, and rescale. Returns the exponent taken out."""
    below, above = chart.inside[cell, BELOW], chart.inside[cell, ABOVE]
    merits, masses = spread(0), spread(0)
    for lane in range(0, len(above), LANES):
        merits = multiply_add(load(above, lane), load(grammar.priors, lane), merits)
        masses = multiply_add(load(above, lane), spread(1), masses)
    if total(masses) < 1e-30:
        return DEAD
    least, exponent = total(merits) * np.float32(beam), exponent_of(total(masses))
    scale, count, vectors = power_of_two(-exponent), 0, 0
    for symbol in range(len(chart.paired)):
        survives = (above[symbol] > 0) & (above[symbol] * grammar.priors[symbol] >= least)
        above[symbol] *= scale * np.float32(survives)
        chart.live[cell, _index(1 + count)] = symbol
        count += survives
        vectors |= int(survives & (symbol < grammar.right_count)) << (symbol >> 3 & 63)
    for lane in range(0, len(below), LANES):
        store(below, lane, multiply(load(below, lane), spread(scale)))
    chart.live[cell, 0], chart.vectors[cell] = count, vectors
    return exponent


@kernel
def fill_chart(grammar: CoarseGrammar, sentence: Sentence, chart: CoarseChart, beam: float) -> bool:
    """The inside pass. Returns whether the root covers the sentence."""
    length = len(sentence.first_leaf) - 1
    for end in range(1, length + 1):
        for start in range(end - 1, -1, -1):
            cell, exponent, inner = cell_of(start, end), 0, 1 < end - start < length
            scores, constraint = chart.inside[cell], _constraint(sentence, cell)
            for lane in range(0, scores.size, LANES):
                store(scores, lane, spread(0))
            if end - start == 1:
                for leaf in range(sentence.first_leaf[start], sentence.first_leaf[end]):
                    tag = sentence.symbols[leaf]
                    scores[BELOW, tag] = sentence.scores[leaf]
                    _apply_chains(
                        grammar, TAG_RUNS + tag, TAG_RUNS + tag + 1, sentence.allowed[constraint], scores
                    )
            else:
                exponent = DEAD if constraint == CLOSED else _pair_children(grammar, chart, start, end)
                if exponent != DEAD:
                    _apply_binary_rules(grammar, chart, scores[BELOW])
                    _apply_chains(grammar, 0, 1 if inner else 2, sentence.allowed[constraint], scores)
            if exponent != DEAD:
                exponent += _close_cell(grammar, chart, cell, beam if inner else 0.0)
            chart.exponents[cell] = exponent if exponent > DEAD // 2 else DEAD
    return chart.exponents[cell_of(0, length)] != DEAD and chart.inside[cell_of(0, length), ABOVE, 0] > 0


@step
def _add_item(forest: Growing, chart: CoarseChart, start: int, end: int, layer: int, symbol: int) -> Any:
    chart.names[cell_of(start, end), layer, symbol] = forest.used[0]
    item = forest.items[min(forest.used[0], len(forest.items) - 1)]
    forest.used[0] += 1
    item.symbol, item.start, item.end, item.leaf = symbol, start, end, -1
    item.first_edge = item.last_edge = forest.used[1]
    item.belief = item.score = 0
    return item


@step
def _add_edge(forest: Growing, item: Any, rule: int, left: int, right: int) -> None:
    edge = forest.edges[min(forest.used[1], len(forest.edges) - 1)]
    edge.rule, edge.left, edge.right, edge.score = rule, left, right, 0
    forest.used[1] += 1
    item.last_edge = forest.used[1]


@step
def _reach(chart: CoarseChart, cell: int, layer: int, symbol: int, posterior: float) -> int:
    """Credit an item with an edge's posterior, and return its flat place in the chart."""
    chart.posteriors[cell, layer, symbol] += max(posterior, 1e-20)
    return (cell * 2 + layer) * chart.names.shape[2] + symbol


@step
def _expand_chains(
    grammar: CoarseGrammar, allowed: Any, chart: CoarseChart, forest: Growing, item: Any, threshold: float
) -> None:
    cell, top = cell_of(item.start, item.end), _index(item.symbol)
    outside = chart.posteriors[cell, ABOVE, top] / np.float64(chart.inside[cell, ABOVE, top])
    best, best_chain = 0.0, grammar.chains[0]
    for part in range(2 if item.end - item.start == 1 or top == 0 else 1):
        for chain in grammar.chains[grammar.first_chain[part, top] : grammar.first_chain[part, top + 1]]:
            posterior = outside * (chain.probability * chart.inside[cell, BELOW, chain.bottom])
            if posterior > 0 and allowed[chain.rule]:
                if posterior > best:
                    best, best_chain = posterior, chain
                if posterior >= threshold:
                    _add_edge(
                        forest, item, chain.rule, -1, _reach(chart, cell, BELOW, chain.bottom, posterior)
                    )
    if 0 < best < threshold:
        _add_edge(forest, item, best_chain.rule, -1, _reach(chart, cell, BELOW, best_chain.bottom, best))
    if item.last_edge == item.first_edge + 1 and best_chain.bottom == top:
        # The chain of no rule, alone: the item below serves for both.
        forest.used[0], forest.used[1] = forest.used[0] - 1, forest.used[1] - 1
        chart.names[cell, ABOVE, top] = -1


@step
def _expand_splits(
    grammar: CoarseGrammar, chart: CoarseChart, forest: Growing, item: Any, rule: Any, threshold: float
) -> None:
    """Write the likely edges of a rule, and at least its best. It comes with its children and its weight."""
    number, left, right, weight = rule
    start, end, best = item.start, item.end, np.float32(0)
    splits = range(end - 1 if right >= grammar.first_tag else start + 1, end)
    for split in splits:
        children = (
            chart.inside[cell_of(start, split), ABOVE, left] * chart.inside[cell_of(split, end), ABOVE, right]
        )
        chart.shares[_index(split)] = chart.factors[_index(split)] * children
        best = max(best, chart.shares[_index(split)])
    least = max(min(weight * best, threshold), _TINY)
    for split in splits:
        posterior = weight * chart.shares[_index(split)]
        if posterior >= least:
            first = _reach(chart, cell_of(start, split), ABOVE, left, posterior)
            _add_edge(
                forest, item, number, first, _reach(chart, cell_of(split, end), ABOVE, right, posterior)
            )


@step
def _expand_rules(
    grammar: CoarseGrammar, chart: CoarseChart, forest: Growing, item: Any, scale: float, threshold: float
) -> None:
    cell, parent = cell_of(item.start, item.end), _index(item.symbol)
    outside = scale * chart.posteriors[cell, BELOW, parent] / np.float64(chart.inside[cell, BELOW, parent])
    chunks, places, best = grammar.chunks[parent], range(_index(1), chart.slots[0] + _index(1)), spread(0)
    for place in places:
        slot = chart.slots[place]
        weighed = multiply(load(grammar.chunk_values, chunks[slot] * LANES), load(chart.pairs, slot * LANES))
        store(chart.weighed, place * LANES, weighed)
        best = larger(best, weighed)
    least, count = spread(max(min(largest(best), threshold / outside), _TINY)), 0
    for place in places:  # Listing them first takes no branch, and most fail the test.
        chart.likely[_index(count)] = place
        count += at_least(load(chart.weighed, place * LANES), least) != 0
    for place in chart.likely[:count]:
        slot, lanes = chart.slots[place], at_least(load(chart.weighed, place * LANES), least)
        left, vector = slot // _index(grammar.vector_count), slot % _index(grammar.vector_count)
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            weight = outside * grammar.chunk_values[chunks[slot], lane]
            rule = grammar.chunk_rules[chunks[slot], lane], left, _index(vector * LANES + lane), weight
            _expand_splits(grammar, chart, forest, item, rule, threshold)


@step
def _expand_cell(
    grammar: CoarseGrammar,
    sentence: Sentence,
    chart: CoarseChart,
    forest: Growing,
    start: int,
    end: int,
    threshold: float,
) -> None:
    cell, reached = cell_of(start, end), False
    if chart.exponents[cell] == DEAD:
        return
    for symbol in chart.live[cell, 1 : 1 + chart.live[cell, 0]]:
        if chart.posteriors[cell, ABOVE, symbol] > 0:
            item = _add_item(forest, chart, start, end, ABOVE, symbol)
            _expand_chains(
                grammar, sentence.allowed[_constraint(sentence, cell)], chart, forest, item, threshold
            )
            chart.posteriors[cell, ABOVE, symbol], reached = 0, True
    if not reached:
        return
    scale = power_of_two(_pair_children(grammar, chart, start, end) - chart.exponents[cell])
    for first in range(0, len(chart.paired), LANES):
        lanes = at_least(load(chart.posteriors[cell, BELOW], first), spread(_TINY))
        while lanes:
            symbol, lanes = first + lowest_bit(lanes), lanes & (lanes - 1)
            item = _add_item(forest, chart, start, end, BELOW, symbol)
            if chart.names[cell, ABOVE, symbol] < 0:
                chart.names[cell, ABOVE, symbol] = chart.names[cell, BELOW, symbol]
            if end - start > 1:
                _expand_rules(grammar, chart, forest, item, scale, threshold)
            else:
                item.leaf = sentence.first_leaf[start]
                while sentence.symbols[item.leaf] != symbol:
                    item.leaf += 1
            chart.posteriors[cell, BELOW, symbol] = 0


@kernel
def build_forest(
    grammar: CoarseGrammar, sentence: Sentence, chart: CoarseChart, forest: Growing, threshold: float
) -> bool:
    """After `fill_chart`, write the edges of posterior at least `threshold`, and each item's best edge.

    Returns False if the forest has no room for them.
    """
    length = len(sentence.first_leaf) - 1
    forest.items[UNIT].symbol, forest.used[0], forest.used[1] = len(chart.paired), TOP, 0
    chart.posteriors[cell_of(0, length), ABOVE, 0] = 1
    for width in range(length, 0, -1):
        for start in range(length - width + 1):
            _expand_cell(grammar, sentence, chart, forest, start, start + width, threshold)
    if forest.used[0] >= len(forest.items) or forest.used[1] >= len(forest.edges):
        return False
    for edge in forest.edges[: forest.used[1]]:
        edge.left = UNIT if edge.left < 0 else chart.names.flat[edge.left]
        edge.right = chart.names.flat[edge.right]
    return True
