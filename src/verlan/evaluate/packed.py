"""Many trees in a few arrays, so that they can be scored with no step of Python for each node."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from verlan.tree import Tree
from verlan.treebank.clean import TRACE

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
_Value = TypeVar("_Value", bound=Hashable)


def numbered(values: Iterable[_Value]) -> tuple[list[_Value], Integers]:
    """The distinct values, and the position of each value among them."""
    numbers: dict[_Value, int] = defaultdict(count().__next__)
    found = np.fromiter(map(numbers.__getitem__, values), np.int64)
    return list(numbers), found


def running_total(sizes: Integers | Mask) -> Integers:
    """The sum of the sizes before each item, and then of them all."""
    totals = np.zeros(len(sizes) + 1, np.int64)
    totals[1:] = sizes
    return np.cumsum(totals, out=totals)


@dataclass(frozen=True)
class PackedTrees:
    """The leaves of all the trees stand in one row, and brackets point into it. A failed parse has none."""

    names: Sequence[str]
    """`tags` and `labels` are positions in it."""
    leaves: NDArray[np.object_]
    tags: Integers
    labels: Integers
    """Of the brackets, which are in pre-order and never empty."""
    starts: Integers
    ends: Integers
    cuts: Integers
    """The first leaf of each tree, and then the number of leaves."""

    @classmethod
    def of(cls, trees: Iterable[Tree | None]) -> PackedTrees:
        listed = [tree or Tree((), ()) for tree in trees]
        cuts = running_total(np.array([len(tree) for tree in listed], np.int64))
        brackets = [
            (label, first + start, first + end)
            for tree, first in zip(listed, cuts.tolist(), strict=False)
            for label, start, end in tree.brackets
            if start < end
        ]
        labels, starts, ends = zip(*brackets, strict=True) if brackets else ((), (), ())
        names, numbers = numbered(chain(*(tree.tags for tree in listed), labels))
        leaves = np.fromiter(chain.from_iterable(tree.leaves for tree in listed), object)
        tags, labelled = numbers[: cuts[-1]], numbers[cuts[-1] :]
        return cls(names, leaves, tags, labelled, np.array(starts, np.int64), np.array(ends, np.int64), cuts)

    @classmethod
    def joined(cls, parts: Sequence[PackedTrees]) -> PackedTrees:
        """The trees of one part or more, in turn."""
        names, numbers = numbered(chain.from_iterable(part.names for part in parts))
        columns, first_name, first = [], 0, 0
        for part in parts:
            renamed = numbers[first_name:]
            places = (own + first for own in (part.starts, part.ends, part.cuts[:-1]))
            columns.append((part.leaves, renamed[part.tags], renamed[part.labels], *places))
            first_name, first = first_name + len(part.names), first + len(part.leaves)
        leaves, tags, labels, starts, ends, cuts = map(np.concatenate, zip(*columns, strict=True))
        return cls(names, leaves, tags, labels, starts, ends, np.append(cuts, first))

    def __len__(self) -> int:
        return len(self.cuts) - 1

    def __getitem__(self, trees: slice) -> PackedTrees:
        cuts = self.cuts[trees.start : trees.stop + 1]
        leaves, brackets = slice(cuts[0], cuts[-1]), slice(*np.searchsorted(self.starts, cuts[[0, -1]]))
        places = (own - cuts[0] for own in (self.starts[brackets], self.ends[brackets], cuts))
        return PackedTrees(self.names, self.leaves[leaves], self.tags[leaves], self.labels[brackets], *places)

    @cached_property
    def lengths(self) -> Integers:
        return np.diff(self.cuts)

    @cached_property
    def owners(self) -> Integers:
        """The tree of each leaf."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def leaves_of(self, tree: int) -> list[str]:
        return list(self.leaves[self.cuts[tree] : self.cuts[tree + 1]])

    def has_tag(self, tags: Iterable[str]) -> Mask:
        """For each leaf."""
        return np.fromiter(map(frozenset(tags).__contains__, self.names), np.bool_)[self.tags]

    def same_leaves(self, other: PackedTrees) -> Mask:
        """For each tree and its counterpart."""
        same: Mask = self.lengths == other.lengths
        own, others = (slice(None) if same.all() else same[trees.owners] for trees in (self, other))
        same[self.owners[own][self.leaves[own] != other.leaves[others]]] = False
        return same

    def without_traces(self, trees: Mask | None = None) -> PackedTrees:
        """Those of some trees, or of all."""
        traces = self.has_tag([TRACE])
        return self._keep_leaves(~(traces if trees is None else traces & trees[self.owners]))

    def where(self, trees: Mask) -> PackedTrees:
        return replace(self._keep_leaves(trees[self.owners]), cuts=running_total(self.lengths[trees]))

    def _keep_leaves(self, keep: Mask) -> PackedTrees:
        if keep.all():
            return self
        places = running_total(keep)
        starts, ends = places[self.starts], places[self.ends]
        labels, starts, ends = (own[starts < ends] for own in (self.labels, starts, ends))
        leaves, tags = self.leaves[keep], self.tags[keep]
        return PackedTrees(self.names, leaves, tags, labels, starts, ends, places[self.cuts])
