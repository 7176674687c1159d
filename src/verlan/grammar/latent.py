"""A grammar whose symbols are split into substates, held as expected counts: splitting, merging, packing."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.backbone import Backbone
from verlan.grammar.inside_outside import CHUNK, Weights
from verlan.grammar.lanes import LANES, padded
from verlan.store import Arrays

Integers = NDArray[Any]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class RuleTable:
    """A number for each rule and triple of substates, in the sparse chunks of `Weights`."""

    rules: Integers
    """[rule, (parent, left, right)]"""
    sizes: Integers
    rows: Integers
    """The row of each chunk, ascending."""
    offsets: NDArray[np.uint16]
    values: Floats

    @classmethod
    def of(
        cls, rules: Integers, sizes: Integers, rule: Integers, substates: Integers, values: Any
    ) -> RuleTable:
        """From entries: `substates` is [(parent, left, right), entry]. Entries at one place add up."""
        parent, left, right = substates
        row = first_rows(rules, sizes)[rule] + parent.astype(np.int64)
        offset = left * padded(sizes[rules[:, 2]])[rule] + right - right % LANES
        places, chunk = np.unique(row << 16 | offset, return_inverse=True)
        summed = np.bincount(chunk * LANES + right % LANES, values, len(places) * LANES)
        chunks = summed.astype(np.float32).reshape(-1, LANES)
        return cls(rules, sizes, places >> 16, (places & 0xFFFF).astype(np.uint16), chunks)

    def entries(self) -> tuple[Integers, Integers, NDArray[Any]]:
        """The rule, substates and value of each entry that is not zero: the inverse of `of`."""
        chunk, lane = np.nonzero(self.values)
        starts = first_rows(self.rules, self.sizes)
        rule = np.repeat(np.arange(len(self.rules)), np.diff(starts))[self.rows[chunk]]
        left, right = np.divmod(self.offsets[chunk] + lane, padded(self.sizes[self.rules[:, 2]])[rule])
        return rule, np.stack([self.rows[chunk] - starts[rule], left, right]), self.values[chunk, lane]

    def with_values(self, values: Floats, *, least: float = 0.0) -> RuleTable:
        """The same table with other values, less those under `least`."""
        values = values * (values >= least)
        kept = np.flatnonzero(values @ np.ones(LANES, np.float32))
        return RuleTable(self.rules, self.sizes, self.rows[kept], self.offsets[kept], values[kept])

    def _parents(self) -> Integers:
        """Each chunk's parent, as a flat index in a [symbol, substate] array."""
        starts = first_rows(self.rules, self.sizes)
        symbol_starts = self.rules[:, 0] * stride_of(self.sizes) - starts[:-1]
        return np.repeat(symbol_starts, np.diff(starts))[self.rows] + self.rows

    def parent_totals(self) -> NDArray[Any]:
        """[symbol, substate]: the sum of the values under each parent."""
        stride = stride_of(self.sizes)
        sums = self.values @ np.ones(LANES, np.float32)
        return np.bincount(self._parents(), sums, len(self.sizes) * stride).reshape(-1, stride)

    def normalized(self) -> RuleTable:
        """From counts to probabilities."""
        totals = self.parent_totals().astype(np.float32).ravel()[self._parents(), None]
        return RuleTable(self.rules, self.sizes, self.rows, self.offsets, self.values / totals)

    def weights(self, smoothing: Floats) -> Weights:
        """This table of probabilities in the form that kernels read, with each rule's `smoothing`."""
        starts = first_rows(self.rules, self.sizes)
        first_chunk = np.searchsorted(self.rows, starts)
        rule = np.repeat(np.arange(len(self.rules)), np.diff(first_chunk))
        chunks = np.empty(len(rule), CHUNK)
        chunks["parent"] = self.rows - starts[rule]
        chunks["left"], chunks["right"] = np.divmod(self.offsets, padded(self.sizes[self.rules[:, 2]])[rule])
        return Weights(
            self.sizes.astype(np.int32), first_chunk.astype(np.uint32), chunks, self.values, smoothing
        )


def first_rows(rules: Integers, sizes: Integers) -> Integers:
    """Where the rows of each rule start: it has one for each substate of its parent."""
    return np.concatenate([[0], np.cumsum(sizes[rules[:, 0]])])


def stride_of(sizes: Integers) -> int:
    """The width of an array that holds the substates of any symbol."""
    return int(padded(sizes.max()))


@dataclass(frozen=True)
class LatentGrammar:
    """Expected counts in a treebank. Probabilities follow from them, and so do coarser grammars."""

    rules: RuleTable
    leaves: Floats
    """[(word, tag) pair, substate of the tag]"""
    leaf_symbols: Integers
    lineage: Integers
    """[cycle, symbol, substate]: each substate's ancestor at the end of each earlier cycle."""

    @classmethod
    def unsplit(cls, backbone: Backbone, leaf_tags: Integers, leaf_counts: Any) -> LatentGrammar:
        sizes, rule = np.ones(backbone.unit + 1, np.int64), np.arange(len(backbone.rules))
        rules = RuleTable.of(backbone.rules, sizes, rule, np.zeros((3, len(rule)), np.int64), backbone.counts)
        leaves = np.zeros((len(leaf_tags), LANES), np.float32)
        leaves[:, 0] = leaf_counts
        return cls(rules, leaves, leaf_tags + backbone.first_tag, np.zeros((0, len(sizes), LANES), np.int64))

    def to_arrays(self) -> Arrays:
        return {
            **vars(self.rules),
            "leaves": self.leaves,
            "symbols": self.leaf_symbols,
            "lineage": self.lineage,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> LatentGrammar:
        rules = RuleTable(*(arrays[field.name] for field in fields(RuleTable)))
        return cls(rules, arrays["leaves"], arrays["symbols"], arrays["lineage"])

    @property
    def sizes(self) -> Integers:
        return self.rules.sizes

    def frequencies(self) -> NDArray[np.float64]:
        """[symbol, substate]: expected counts."""
        totals = self.rules.parent_totals()
        np.add.at(totals, self.leaf_symbols, self.leaves)
        return totals

    def split(self, random: np.random.Generator, noise: float) -> LatentGrammar:
        """Split each substate in two, except the root's and the unit's. `noise` makes the halves differ."""
        factors = np.full(len(self.sizes), 2)
        factors[[0, -1]] = 1
        sizes = self.sizes * factors
        rule, substates, values = self.rules.entries()
        for side in range(3):
            ways = factors[self.rules.rules[rule, side]]
            rule, substates = np.repeat(rule, ways), np.repeat(substates, ways, axis=1)
            half = np.arange(len(rule)) - np.repeat(np.cumsum(ways) - ways, ways)
            substates[side] = substates[side] * np.repeat(ways, ways) + half
            values = np.repeat(values / ways, ways)
        values = values * random.uniform(1 - noise, 1 + noise, len(values))
        origin = np.arange(stride_of(sizes)) // 2
        own = np.broadcast_to(np.arange(self.leaves.shape[1]), (1, *self.lineage.shape[1:]))
        return LatentGrammar(
            RuleTable.of(self.rules.rules, sizes, rule, substates, values),
            np.ascontiguousarray(self.leaves[:, origin] / 2),
            self.leaf_symbols,
            np.concatenate([self.lineage, own])[:, :, origin],
        )

    def merged(self, losses: NDArray[np.float64], share: float) -> LatentGrammar:
        """Undo the `share` of the last splits whose undoing costs the least likelihood.

        `losses` is that cost, indexed by [symbol, pair of substates].
        """
        symbol, pair = np.nonzero(np.arange(losses.shape[1]) < self.sizes[:, None] // 2)
        cheapest = np.argsort(losses[symbol, pair], kind="stable")[: round(share * len(pair))]
        distinct = np.ones((len(self.sizes), stride_of(self.sizes)), np.int64)
        distinct[symbol[cheapest], 2 * pair[cheapest] + 1] = 0
        return self.projected(np.cumsum(distinct, axis=1) - 1)

    def projected(self, onto: Integers) -> LatentGrammar:
        """A coarser grammar, in which each [symbol, substate] is merged into the substate `onto` gives."""
        symbol, substate = np.nonzero(np.arange(onto.shape[1]) < self.sizes[:, None])
        sizes = onto[np.arange(len(onto)), self.sizes - 1] + 1
        rule, substates, values = self.rules.entries()
        rules = RuleTable.of(self.rules.rules, sizes, rule, onto[self.rules.rules[rule].T, substates], values)
        leaves = np.zeros((len(self.leaves), stride_of(sizes)), np.float32)
        targets = np.minimum(onto, sizes[:, None] - 1)[self.leaf_symbols]
        for column in range(onto.shape[1]):
            leaves[np.arange(len(leaves)), targets[:, column]] += self.leaves[:, column]
        lineage = np.zeros((len(self.lineage), len(sizes), stride_of(sizes)), np.int64)
        lineage[:, symbol, onto[symbol, substate]] = self.lineage[:, symbol, substate]
        return LatentGrammar(rules, leaves, self.leaf_symbols, lineage)

    def for_parsing(self, backbone: Backbone, smoothing: float) -> RuleTable:
        """The probabilities of `Backbone.parsing_rules`. Chains come smoothed, binary rules do not."""
        rule, substates, values = self.rules.normalized().entries()
        bounds = np.searchsorted(rule, np.arange(len(backbone.rules) + 1))
        matrices = {}
        for unary in range(backbone.binary_count, len(backbone.rules)):
            span = slice(bounds[unary], bounds[unary + 1])
            matrix = np.zeros(self.sizes[backbone.rules[unary, ::2]])
            matrix[substates[0, span], substates[2, span]] = values[span]
            matrices[unary] = (1 - smoothing) * matrix + smoothing * matrix.mean(axis=0)
        binary = slice(bounds[backbone.binary_count])
        parts = [(rule[binary], substates[:, binary], values[binary])]
        for index, (top, chain) in enumerate(backbone.chains, backbone.binary_count):
            product = np.eye(self.sizes[top])
            for unary in chain:
                product = product @ matrices[unary]
            parent, child = np.nonzero(product)
            parts.append(
                (np.full(len(parent), index), np.stack([parent, 0 * parent, child]), product[parent, child])
            )
        rule, substates, values = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
        return RuleTable.of(backbone.parsing_rules, self.sizes, rule, substates, values)
