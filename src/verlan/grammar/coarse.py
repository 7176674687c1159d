"""The one cubic pass: parse with the unsplit grammar, and keep its likely edges as a forest.

Each cell holds a score for every symbol twice: as built by a binary rule or a word (`BELOW`), and after a
chain of unary rules (`ABOVE`). The outside pass goes from the top down along likely edges only, and writes
them out as it goes, so most cells are never visited again.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.forest import DEAD, TOP, UNIT
from verlan.grammar.lanes import (
    LANES,
    accumulate,
    exponent_of,
    kernel,
    load,
    power_of_two,
    spread,
    step,
    store,
    total,
)

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]
Records = NDArray[Any]

BELOW, ABOVE = 0, 1
FREE, CLOSED = 0, -1
"""A cell's constraint: none, or no phrase at all; any other value is a row of `Sentence.allowed`."""


class CoarseGrammar(NamedTuple):
    """The unsplit grammar. Rules are `Backbone.parsing_rules`; ``first_*`` arrays index runs by symbol."""

    phrase_count: int
    right_count: int
    """Phrases and tags, padded: an intermediate is never a right child."""
    priors: Floats
    lefts: NDArray[np.uint16]
    rights: NDArray[np.uint16]
    probabilities: Floats
    first_binary: NDArray[np.uint32]
    first_chain: NDArray[np.uint32]
    first_chunk: NDArray[np.uint32]
    """Binary rules again, by left child, as chunks of `LANES` right children with one parent."""
    chunk_parents: NDArray[np.uint16]
    chunk_rights: NDArray[np.uint16]
    chunk_values: Floats


class Sentence(NamedTuple):
    """The tags each word may have, as leaves ``first_leaf[word] : first_leaf[word + 1]``, and constraints."""

    first_leaf: Integers
    symbols: Integers
    scores: Floats
    cells: Integers
    """The constraint of each cell, or empty."""
    allowed: NDArray[np.bool_]
    """[constraint, rule]: the chains that hold the labels it asks for."""


class CoarseChart(NamedTuple):
    inside: Floats  # [cell, layer, symbol], divided by 2 ** exponents[cell]
    posteriors: Floats  # the same shape; all zero between two sentences
    names: Integers  # the same shape: the forest's item
    exponents: Integers
    live: NDArray[np.uint16]  # [cell, 1 + symbol]: how many symbols survive the beam, then which
    pairs: Floats  # [left symbol, right symbol], summed over one cell's splits
    paired: NDArray[np.bool_]  # the rows of `pairs` that are not zero
    factors: Floats  # [split]
    sums: Floats  # [parent, lane]


@step
def cell_of(start: Any, end: Any) -> Any:
    return np.uint32(end * (end - 1) // 2 + start)


@step
def _pair_children(grammar: CoarseGrammar, chart: CoarseChart, start: int, end: int) -> int:
    """Fill `pairs` and `factors` for a cell, and return their exponent."""
    for left in range(len(chart.paired)):
        if chart.paired[left]:
            chart.paired[left] = False
            for lane in range(0, grammar.right_count, LANES):
                store(chart.pairs, left * grammar.right_count + lane, spread(0))
    largest = DEAD
    for split in range(start + 1, end):
        largest = max(largest, chart.exponents[cell_of(start, split)] + chart.exponents[cell_of(split, end)])
    if largest < DEAD // 2:
        return DEAD
    for split in range(start + 1, end):
        left_cell, right_cell = cell_of(start, split), cell_of(split, end)
        factor = power_of_two(chart.exponents[left_cell] + chart.exponents[right_cell] - largest)
        chart.factors[split] = factor
        if factor < 1e-12:
            continue
        lefts, rights = chart.inside[left_cell, ABOVE], chart.inside[right_cell, ABOVE]
        live = chart.live[left_cell, 1 : 1 + chart.live[left_cell, 0]]
        for left in live:
            chart.paired[left] = True
        for lane in range(0, grammar.right_count if split + 1 == end else grammar.phrase_count, LANES):
            right = load(rights, lane)
            if total(right) > 0:
                for left in live:
                    accumulate(
                        chart.pairs, left * grammar.right_count + lane, spread(lefts[left] * factor), right
                    )
    return largest


@step
def _apply_binary_rules(grammar: CoarseGrammar, chart: CoarseChart, below: Floats) -> None:
    for left in range(len(chart.paired)):
        if chart.paired[left]:
            for chunk in range(grammar.first_chunk[left], grammar.first_chunk[left + 1]):
                pairs = load(chart.pairs, left * grammar.right_count + grammar.chunk_rights[chunk])
                values = load(grammar.chunk_values, chunk * LANES)
                accumulate(chart.sums, grammar.chunk_parents[chunk] * LANES, values, pairs)
    for parent in range(len(below)):
        below[parent] = total(load(chart.sums, parent * LANES))
        store(chart.sums, parent * LANES, spread(0))


@step
def _constraint(sentence: Sentence, cell: int) -> int:
    return sentence.cells[cell] if len(sentence.cells) else FREE


@step
def _close_cell(
    grammar: CoarseGrammar, sentence: Sentence, chart: CoarseChart, cell: int, beam: float
) -> int:
    """Apply unary chains, drop symbols outside the beam and rescale. Returns the exponent taken out."""
    below, above = chart.inside[cell, BELOW], chart.inside[cell, ABOVE]
    allowed, best, largest = sentence.allowed[_constraint(sentence, cell)], 0.0, 0.0
    for top in range(len(grammar.priors)):
        score: Any = np.float32(0)
        for chain in range(grammar.first_chain[top], grammar.first_chain[top + 1]):
            score += grammar.probabilities[chain] * below[grammar.rights[chain]] * np.float32(allowed[chain])
        above[top] = score
        best, largest = max(best, score * grammar.priors[top]), max(largest, score)
    chart.live[cell, 0] = 0
    if largest < 1e-30:
        return DEAD
    scale, count = power_of_two(-exponent_of(largest)), 0
    for symbol in range(len(grammar.priors)):
        survives = above[symbol] > 0 and above[symbol] * grammar.priors[symbol] >= best * beam
        above[symbol] *= scale * np.float32(survives)
        below[symbol] *= scale
        chart.live[cell, 1 + count] = symbol
        count += survives
    chart.live[cell, 0] = count
    return exponent_of(largest)


@kernel
def fill_chart(grammar: CoarseGrammar, sentence: Sentence, chart: CoarseChart, beam: float) -> bool:
    """The inside pass. Returns whether the root covers the sentence."""
    length = len(sentence.first_leaf) - 1
    for end in range(1, length + 1):
        for start in range(end - 1, -1, -1):
            cell, exponent = cell_of(start, end), 0
            below = chart.inside[cell, BELOW]
            if end - start == 1:
                for lane in range(0, len(below), LANES):
                    store(below, lane, spread(0))
                for leaf in range(sentence.first_leaf[start], sentence.first_leaf[end]):
                    below[sentence.symbols[leaf]] = sentence.scores[leaf]
            else:
                closed = _constraint(sentence, cell) == CLOSED
                exponent = DEAD if closed else _pair_children(grammar, chart, start, end)
                if exponent == DEAD:
                    chart.exponents[cell], chart.live[cell, 0] = DEAD, 0
                    continue
                _apply_binary_rules(grammar, chart, below)
            pruned = 1 < end - start < length
            exponent += _close_cell(grammar, sentence, chart, cell, beam if pruned else 0.0)
            chart.exponents[cell] = exponent if exponent > DEAD // 2 else DEAD
    return chart.exponents[cell_of(0, length)] != DEAD and chart.inside[cell_of(0, length), ABOVE, 0] > 0


class Growing(NamedTuple):
    """A forest being written. Until it is whole, edges name their children by place in the chart."""

    items: Records
    edges: Records
    used: Integers  # items, edges. Past its end an array's last slot is overwritten, and counting goes on.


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
    cell, top = cell_of(item.start, item.end), item.symbol
    outside = chart.posteriors[cell, ABOVE, top] / np.float64(chart.inside[cell, ABOVE, top])
    chains, best = range(grammar.first_chain[top], grammar.first_chain[top + 1]), 0.0
    for chain in chains:
        below = chart.inside[cell, BELOW, grammar.rights[chain]] * np.float32(allowed[chain])
        best = max(best, outside * grammar.probabilities[chain] * below)
    for chain in chains:
        bottom = grammar.rights[chain]
        posterior = outside * grammar.probabilities[chain] * chart.inside[cell, BELOW, bottom]
        if allowed[chain] and posterior >= min(best, threshold):
            _add_edge(forest, item, chain, -1, _reach(chart, cell, BELOW, bottom, posterior))
    if item.last_edge == item.first_edge + 1 and chart.posteriors[cell, BELOW, top] > 0:
        only = forest.edges[min(item.first_edge, len(forest.edges) - 1)]
        if only.rule == grammar.first_chain[top]:  # the empty chain alone: the item below serves for both
            forest.used[0], forest.used[1] = forest.used[0] - 1, forest.used[1] - 1
            chart.names[cell, ABOVE, top] = -1


@step
def _expand_splits(
    grammar: CoarseGrammar,
    chart: CoarseChart,
    forest: Growing,
    item: Any,
    rule: int,
    outside: float,
    threshold: float,
) -> None:
    left, right = grammar.lefts[rule], grammar.rights[rule]
    best, best_split = 0.0, item.end - 1
    for split in range(item.start + 1, item.end):
        left_cell, right_cell = cell_of(item.start, split), cell_of(split, item.end)
        if chart.factors[split] > 0:
            children = chart.inside[left_cell, ABOVE, left] * chart.inside[right_cell, ABOVE, right]
            posterior = outside * chart.factors[split] * children
            if posterior > best:
                best, best_split = posterior, split
            if posterior >= threshold:
                place = _reach(chart, left_cell, ABOVE, left, posterior)
                _add_edge(forest, item, rule, place, _reach(chart, right_cell, ABOVE, right, posterior))
    if 0 < best < threshold:
        place = _reach(chart, cell_of(item.start, best_split), ABOVE, left, best)
        _add_edge(forest, item, rule, place, _reach(chart, cell_of(best_split, item.end), ABOVE, right, best))


@step
def _expand_rules(
    grammar: CoarseGrammar, chart: CoarseChart, forest: Growing, item: Any, scale: float, threshold: float
) -> None:
    cell, parent = cell_of(item.start, item.end), item.symbol
    outside = scale * chart.posteriors[cell, BELOW, parent] / np.float64(chart.inside[cell, BELOW, parent])
    best, best_rule = 0.0, grammar.first_binary[parent]
    for rule in range(grammar.first_binary[parent], grammar.first_binary[parent + 1]):
        through = outside * grammar.probabilities[rule]
        posterior = through * chart.pairs[grammar.lefts[rule], grammar.rights[rule]]
        if posterior > best:
            best, best_rule = posterior, rule
        if posterior >= threshold:
            _expand_splits(grammar, chart, forest, item, rule, through, threshold)
    if best < threshold:
        _expand_splits(
            grammar, chart, forest, item, best_rule, outside * grammar.probabilities[best_rule], 1.0
        )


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
    cell = cell_of(start, end)
    reached = False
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
    for symbol in range(len(grammar.priors)):
        if chart.posteriors[cell, BELOW, symbol] > 0:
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
    forest.items[UNIT].symbol, forest.used[0], forest.used[1] = len(grammar.priors), TOP, 0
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
