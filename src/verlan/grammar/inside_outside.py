"""Inside and outside scores of latent substates over a forest (Petrov et al. 2006).

The edges of an item that share a rule are summed into one matrix of child pairs before the rule is read
(Dunlop et al. 2011). Inside scores are rescaled at each item, and outside scores are stored so that their
product with the inside scores is a posterior.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.forest import DEAD, TOP, UNIT
from verlan.grammar.lanes import (
    LANES,
    accumulate,
    exponent_of,
    load,
    multiply,
    multiply_add,
    power_of_two,
    spread,
    store,
    total,
)
from verlan.runtime.kernels import kernel, step

Floats = NDArray[np.float32]
Records = NDArray[Any]

NEGLIGIBLE = 1e-7
"""A substate of lower posterior passes nothing down to its children."""
SMALLEST = 1e-18
"""Rescaled scores below this count as zero: the inverse of their product must fit a float32."""


class Weights(NamedTuple):
    """The rule probabilities of one grammar, as sparse rows of vectors.

    Row ``first_row[rule] + parent substate`` has the chunks ``first_chunk[row] : first_chunk[row + 1]``.
    A chunk is `LANES` probabilities, found at ``offsets[chunk]`` in a [left, padded right] matrix.
    """

    sizes: NDArray[np.int32]
    first_row: NDArray[np.int32]
    first_chunk: NDArray[np.uint32]
    offsets: NDArray[np.uint16]
    values: Floats
    smoothing: Floats
    """For each rule, the share of a parent substate's probability that is the mean over its siblings.
    Smoothing is linear, so it is applied to the scores of an item, and the rules stay sparse."""


class Chart(NamedTuple):
    """Scratch space: flat [item, stride] scores, and two [left, padded right] matrices."""

    stride: int
    inside: Floats
    outside: Floats
    pairs: Floats
    gradient: Floats


@step
def _width(size: int) -> int:
    return (size + LANES - 1) & -LANES


@step
def _clear(array: Floats, start: int, length: int) -> None:
    for lane in range(start, start + length, LANES):
        store(array, lane, spread(0))


@step
def _group(weights: Weights, items: Records, edges: Records, first: int, limit: int) -> tuple[int, int, int]:
    """Where the edges that share the rule of `first` end, and the shape of their matrix of child pairs."""
    last = first + 1
    while last < limit and edges[last].rule == edges[first].rule:
        last += 1
    left, right = items[edges[first].left], items[edges[first].right]
    return last, weights.sizes[left.symbol], _width(weights.sizes[right.symbol])


@step
def _pair_children(edges: Records, first: int, last: int, height: int, width: int, chart: Chart) -> None:
    """pairs = the sum over edges of factor * outer(inside(left), inside(right))"""
    for index in range(first, last):
        edge = edges[index]
        for lane in range(0, width, LANES):
            right = load(chart.inside, edge.right * chart.stride + lane)
            right = multiply(spread(edge.factor), right)
            for left in range(height):
                at = left * width + lane
                so_far = spread(0) if index == first else load(chart.pairs, at)
                score = spread(chart.inside[np.uint32(edge.left * chart.stride + left)])
                store(chart.pairs, at, multiply_add(score, right, so_far))


@step
def _mix(scores: Floats, at: int, size: int, smoothing: float, scale: float) -> None:
    """Move a share `smoothing` of each score to the mean of all, and multiply by `scale`."""
    mean = spread(_sum(scores, at, size) * smoothing * scale / np.float32(size))
    own = spread((np.float32(1) - smoothing) * scale)
    for lane in range(at, at + size, LANES):
        store(scores, lane, multiply_add(own, load(scores, lane), mean))


@step
def _sum(scores: Floats, at: int, size: int) -> float:
    lanes = spread(0)
    for lane in range(at, at + size, LANES):
        lanes = multiply_add(spread(1), load(scores, lane), lanes)
    return total(lanes)


@step
def _build(weights: Weights, items: Records, edges: Records, index: int, chart: Chart) -> None:
    """The inside scores of a phrase, from those of its children."""
    item, at = items[index], index * chart.stride
    size, largest = weights.sizes[item.symbol], DEAD
    for edge in edges[item.first_edge : item.last_edge]:
        largest = max(largest, items[edge.left].exponent + items[edge.right].exponent)
    for edge in edges[item.first_edge : item.last_edge]:
        edge.factor = power_of_two(items[edge.left].exponent + items[edge.right].exponent - largest)
    first = item.first_edge
    while first < item.last_edge:
        last, height, width = _group(weights, items, edges, first, item.last_edge)
        _pair_children(edges, first, last, height, width, chart)
        rows = weights.first_chunk[weights.first_row[edges[first].rule] :]
        for parent in range(size):
            lanes = spread(0)
            for chunk in range(rows[parent], rows[parent + 1]):
                pairs = load(chart.pairs, weights.offsets[chunk])
                lanes = multiply_add(load(weights.values, chunk * LANES), pairs, lanes)
            chart.inside[np.uint32(at + parent)] += total(lanes)
        first = last
    mass = _sum(chart.inside, at, size)
    if mass < SMALLEST or largest < DEAD // 2:
        item.exponent = DEAD
        return
    item.exponent = largest + exponent_of(mass)
    scale = power_of_two(-exponent_of(mass))
    _mix(chart.inside, at, size, weights.smoothing[edges[item.first_edge].rule], scale)
    for edge in edges[item.first_edge : item.last_edge]:
        edge.factor *= scale


@kernel
def inside(weights: Weights, items: Records, edges: Records, emissions: Floats, chart: Chart) -> float:
    """Fill the inside scores, and return the base-2 logarithm of the sentence's: about `DEAD` if none.

    `emissions` is [leaf, substate], padded like the chart.
    """
    chart.inside[UNIT], items[UNIT].exponent = 1, 0
    for index in range(len(items) - 1, UNIT, -1):
        item, at = items[index], index * chart.stride
        width = _width(weights.sizes[item.symbol])
        _clear(chart.outside, at, width)
        if item.leaf < 0:
            _clear(chart.inside, at, width)
            _build(weights, items, edges, index, chart)
        else:
            item.exponent = 0
            for lane in range(0, width, LANES):
                store(chart.inside, at + lane, load(emissions, item.leaf * emissions.shape[1] + lane))
    if items[TOP].exponent == DEAD:
        return DEAD
    return items[TOP].exponent + np.log2(chart.inside[TOP * chart.stride])


@step
def _pass_down(edge: Any, height: int, width: int, chart: Chart) -> None:
    """Add an edge's share to the outside scores of its children, and set its posterior."""
    left_at, right_at = edge.left * chart.stride, edge.right * chart.stride
    posterior = np.float32(0)
    for left in range(height):
        score = chart.inside[np.uint32(left_at + left)] * edge.factor
        lanes = spread(0)
        for lane in range(0, width, LANES):
            gradient = load(chart.gradient, left * width + lane)
            lanes = multiply_add(gradient, load(chart.inside, right_at + lane), lanes)
            accumulate(chart.outside, right_at + lane, gradient, spread(score))
        through = total(lanes)
        chart.outside[np.uint32(left_at + left)] += through * edge.factor
        posterior += through * score
    edge.posterior = posterior


@step
def _expand(
    weights: Weights, items: Records, edges: Records, index: int, chart: Chart, counts: Floats
) -> None:
    """Pass the outside scores of a phrase through each of its rules."""
    item, at = items[index], index * chart.stride
    size, first = weights.sizes[item.symbol], item.first_edge
    _mix(chart.outside, at, size, weights.smoothing[edges[first].rule], np.float32(1))
    while first < item.last_edge:
        last, height, width = _group(weights, items, edges, first, item.last_edge)
        _clear(chart.gradient, 0, height * width)
        if len(counts):
            _pair_children(edges, first, last, height, width, chart)
        rows = weights.first_chunk[weights.first_row[edges[first].rule] :]
        for parent in range(size):
            above, below = chart.outside[np.uint32(at + parent)], chart.inside[np.uint32(at + parent)]
            if above * below < NEGLIGIBLE or below < SMALLEST:
                continue
            for chunk in range(rows[parent], rows[parent + 1]):
                offset = weights.offsets[chunk]
                accumulate(chart.gradient, offset, spread(above), load(weights.values, chunk * LANES))
                if len(counts):
                    accumulate(counts, chunk * LANES, spread(above), load(chart.pairs, offset))
        for edge in edges[first:last]:
            _pass_down(edge, height, width, chart)
        first = last


@kernel
def outside(weights: Weights, items: Records, edges: Records, chart: Chart, counts: Floats) -> None:
    """After `inside`, fill the outside scores and the posterior of every item and edge.

    Unless it is empty, `counts` gains each rule probability's expected count divided by that probability.
    """
    chart.outside[TOP * chart.stride] = 1 / chart.inside[TOP * chart.stride]
    for index in range(TOP, len(items)):
        item, at = items[index], index * chart.stride
        lanes = spread(0)
        for lane in range(at, at + weights.sizes[item.symbol], LANES):
            lanes = multiply_add(load(chart.inside, lane), load(chart.outside, lane), lanes)
        item.posterior = 0 if item.exponent == DEAD else total(lanes)
        if item.leaf < 0 and item.posterior > NEGLIGIBLE:
            _expand(weights, items, edges, index, chart, counts)
        else:
            for edge in edges[item.first_edge : item.last_edge]:
                edge.posterior = 0


class Statistics(NamedTuple):
    """What a pass over the treebank adds up."""

    rules: Floats
    """Like `Weights.values`: expected counts over probabilities."""
    leaves: Floats
    """Like the emissions: expected counts."""
    shares: Floats
    """[symbol, substate]: given, each substate's share of the pair it was split into; or empty."""
    losses: NDArray[np.float64]
    """[symbol, pair]: the log-likelihood that merging a pair of substates would lose."""


@step
def _add_merge_losses(symbol: int, size: int, at: int, chart: Chart, statistics: Statistics) -> None:
    for first in range(0, size - 1, 2):
        in_1, in_2 = chart.inside[at + first], chart.inside[at + first + 1]
        out_1, out_2 = chart.outside[at + first], chart.outside[at + first + 1]
        merged = statistics.shares[symbol, first] * in_1 + statistics.shares[symbol, first + 1] * in_2
        ratio = 1.0 - in_1 * out_1 - in_2 * out_2 + merged * (out_1 + out_2)
        statistics.losses[symbol, first // 2] -= np.log(max(ratio, 1e-9))


@kernel
def expect(weights: Weights, trees: Any, emissions: Floats, chart: Chart, statistics: Statistics) -> float:
    """The E-step over `trees` (`Derivations`). Returns their base-2 log-likelihood."""
    likelihood = 0.0
    for tree in range(len(trees.bounds) - 1):
        items = trees.items[trees.bounds[tree] : trees.bounds[tree + 1]]
        score = inside(weights, items, trees.edges, emissions, chart)
        if score == DEAD:
            continue
        likelihood += score
        outside(weights, items, trees.edges, chart, statistics.rules)
        for index in range(TOP, len(items)):
            item, at = items[index], index * chart.stride
            size = weights.sizes[item.symbol]
            if item.leaf >= 0:
                for lane in range(0, size, LANES):
                    scores = load(chart.inside, at + lane), load(chart.outside, at + lane)
                    accumulate(statistics.leaves, item.leaf * emissions.shape[1] + lane, *scores)
            if len(statistics.shares):
                _add_merge_losses(item.symbol, size, at, chart, statistics)
    return likelihood


def new_chart(stride: int, items: int) -> Chart:
    """Room for that many items, of at most `stride` substates."""
    return Chart(
        stride, *(np.zeros(length * stride, np.float32) for length in (items, items, stride, stride))
    )
