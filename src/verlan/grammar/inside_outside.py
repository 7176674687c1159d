"""Inside and outside scores of latent substates over a forest (Petrov et al. 2006).

Each edge takes one flat loop over its rule's probabilities, with no branch to mispredict. Inside scores are
rescaled at each item, and outside scores are stored so that their product with the inside scores is a
posterior.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.forest import DEAD, TOP, UNIT
from verlan.grammar.lanes import (
    LANES,
    accumulate,
    aligned_zeros,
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
_GOLDEN_RATIO = (1 + 5**0.5) / 2

CHUNK = np.dtype([("parent", np.uint8), ("left", np.uint8), ("right", np.uint8)])
"""The substates of the first of `LANES` probabilities of a rule. The right child's goes up with the lane."""


class Weights(NamedTuple):
    """The rule probabilities of one grammar, as the vectors that are not zero."""

    sizes: NDArray[np.int32]
    first_chunk: NDArray[np.uint32]
    """A rule has the chunks ``first_chunk[rule] : first_chunk[rule + 1]``, in any order."""
    chunks: Records
    values: NDArray[Any]
    """[chunk, lane], as float32 or `halved`."""
    smoothing: Floats
    """For each rule, the share of a parent substate's probability that is the mean over its siblings.
    Smoothing is linear, so it is applied to the scores of an item, and the rules stay sparse."""

    def shuffled(self) -> "Weights":
        """With each rule's chunks in an order where neighbours seldom add to one sum, so that none waits."""
        rule = np.repeat(np.arange(len(self.smoothing)), np.diff(self.first_chunk))
        order = np.argsort(rule + np.arange(len(rule)) * _GOLDEN_RATIO % 1)
        return self._replace(chunks=self.chunks[order], values=self.values.take(order, axis=0))


class Chart(NamedTuple):
    """Scratch space: flat [item, stride] scores, and a vector of partial sums for each substate."""

    stride: int
    inside: Floats
    outside: Floats
    sums: Floats
    above: Floats
    """The outside scores that the item in hand passes down."""


@step
def _width(size: int) -> int:
    return (size + LANES - 1) & -LANES


@step
def _clear(array: Floats, start: int, length: int) -> None:
    for lane in range(start, start + length, LANES):
        store(array, lane, spread(0))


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
        left_at, right_at, factor = edge.left * chart.stride, edge.right * chart.stride, edge.factor
        for number in range(weights.first_chunk[edge.rule], weights.first_chunk[edge.rule + 1]):
            chunk = weights.chunks[number]
            left = spread(chart.inside[np.uint64(left_at + chunk.left)] * factor)
            children = multiply(left, load(chart.inside, right_at + chunk.right))
            accumulate(chart.sums, chunk.parent * LANES, load(weights.values, number * LANES), children)
    for parent in range(size):
        chart.inside[np.uint64(at + parent)] = total(load(chart.sums, parent * LANES))
        store(chart.sums, parent * LANES, spread(0))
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
def _pass_down(weights: Weights, edge: Any, height: int, chart: Chart, counts: Floats) -> None:
    """Add an edge's share to the outside scores of its children, and set its posterior."""
    left_at, right_at, factor = edge.left * chart.stride, edge.right * chart.stride, edge.factor
    for number in range(weights.first_chunk[edge.rule], weights.first_chunk[edge.rule + 1]):
        chunk = weights.chunks[number]
        above = spread(chart.above[chunk.parent] * factor)
        left = spread(chart.inside[np.uint64(left_at + chunk.left)])
        right = load(chart.inside, right_at + chunk.right)
        weighed = multiply(above, load(weights.values, number * LANES))
        accumulate(chart.sums, chunk.left * LANES, weighed, right)
        accumulate(chart.outside, right_at + chunk.right, weighed, left)
        if len(counts):
            accumulate(counts, number * LANES, above, multiply(left, right))
    posterior = np.float32(0)
    for substate in range(height):
        through = total(load(chart.sums, substate * LANES))
        store(chart.sums, substate * LANES, spread(0))
        chart.outside[np.uint64(left_at + substate)] += through
        posterior += through * chart.inside[np.uint64(left_at + substate)]
    edge.posterior = posterior


@step
def _expand(
    weights: Weights, items: Records, edges: Records, index: int, chart: Chart, counts: Floats
) -> None:
    """Pass the outside scores of a phrase through each of its rules."""
    item, at = items[index], index * chart.stride
    size = weights.sizes[item.symbol]
    _mix(chart.outside, at, size, weights.smoothing[edges[item.first_edge].rule], np.float32(1))
    for parent in range(size):
        above, below = chart.outside[np.uint64(at + parent)], chart.inside[np.uint64(at + parent)]
        chart.above[parent] = above if (above * below >= NEGLIGIBLE) & (below >= SMALLEST) else np.float32(0)
    for edge in edges[item.first_edge : item.last_edge]:
        _pass_down(weights, edge, weights.sizes[items[edge.left].symbol], chart, counts)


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
    return Chart(stride, *(aligned_zeros(length * stride) for length in (items, items, LANES, 1)))
