"""Many trees as a few arrays, so that each step of a search is taken from all their nodes at once.

Nodes are numbered across the trees. Every array over nodes has one more item, which is "no node": its
index is -1, it is related to nothing, and it fits no description.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from verlan.treebank.pattern_parts import Description, Relation, Step, Test

Array = NDArray[Any]
NO_NODE = -1


class Strings:
    """An array of strings, in which whatever is worked out is worked out once for each distinct one."""

    def __init__(self, values: pa.Array) -> None:
        self.values = values

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.values.dictionary_encode()

    @property
    def distinct(self) -> pa.Array:
        return self._encoded.dictionary

    def spread(self, of_distinct: Any) -> Array:
        """Turn a value for each distinct string into a value for each string of the array."""
        return np.asarray(of_distinct).take(self._encoded.indices.to_numpy())

    def passing(self, test: Test) -> Array:
        return self.spread(accepted(test, self.distinct))


def accepted(test: Test, cells: pa.Array, unescaped: pa.Array | None = None) -> Array:
    """Which cells pass a test. Arrow first sets aside those that cannot."""
    if test.is_whole_cell and not test.expressions:
        return np.array(pc.is_in(cells, pa.array(test.literals, pa.string())))
    mask = np.array(pc.match_substring_regex(cells, test.clue)) if test.clue else np.ones(len(cells), bool)
    forms = [one.filter(mask).to_pylist() for one in (cells, unescaped) if one is not None]
    mask[mask] = list(map(test.accepts, *forms))
    return mask


class Forest(ABC):
    """Trees whose nodes are in order: that of the text for words, and pre-order for phrases."""

    parents: Array
    first_nodes: Array
    """The index of each tree's first node, and then the number of nodes."""

    @abstractmethod
    def passing(self, test: Test) -> Array:
        """Which nodes pass a test, without the item for no node."""

    @abstractmethod
    def cells(self, test: Test) -> Sequence[str]:
        """The distinct values that a test is put to."""

    @abstractmethod
    def sources(self, edge: str | int) -> Array:
        """For each node, the one from which an edge of this kind leads to it, if any."""

    @property
    def size(self) -> int:
        return int(self.first_nodes[-1])

    def trees_of(self, nodes: Array) -> Array:
        return np.searchsorted(self.first_nodes, nodes, side="right") - 1

    def fitting(self, description: Description) -> Array:
        """Which nodes fit."""
        mask = np.ones(self.size, bool)
        for test in description.tests:
            mask &= self.passing(test) != test.negated
        return np.append(mask != description.negated, False)

    def reached(self, marks: Array, relation: Relation) -> Array:
        """For each node, the highest mark of those from which the relation leads to it, or else 0."""
        found = np.zeros_like(marks)
        for walk in relation:
            carried = marks
            for step in walk:
                carried = self._walk(carried, step)
            np.maximum(found, carried, out=found)
        return found

    def _walk(self, marks: Array, step: Step) -> Array:
        sources, move = self.sources(step.edge), _backwards if step.backwards else np.take
        reached = move(marks, sources)
        # Each round doubles the length of the edges, so a chain of n nodes takes log n rounds.
        while step.times != "1" and ((further := move(reached, sources)) > reached).any():
            reached, sources = np.maximum(reached, further), sources.take(sources)
        return np.maximum(marks, reached) if step.times == "*" else reached


def _backwards(marks: Array, sources: Array) -> Array:
    reached, marked = np.zeros_like(marks), np.flatnonzero(marks != 0)
    np.maximum.at(reached, sources.take(marked), marks.take(marked))
    reached[NO_NODE] = 0
    return reached


def previous_sisters(parents: Array, order: Array) -> Array:
    """`order` lists the nodes so that sisters follow one another, from left to right."""
    sisters, in_order = np.full_like(parents, NO_NODE), parents.take(order)
    follows = (in_order[1:] == in_order[:-1]) & (in_order[1:] != NO_NODE)
    sisters[order[1:]] = np.where(follows, order[:-1], NO_NODE)
    return sisters


def starts_of(lengths: Array) -> Array:
    """Where each of some runs starts, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
