"""One ruler for trees whose tokens differ: the characters that the gold leaves spell."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from verlan.errors import InputError
from verlan.evaluate.packed import Integers, Mask, PackedTrees, running_total
from verlan.languages.spelling import canonical

MAX_ALIGNED_LEAVES = 20_000
"""In each of two trees that spell different text. Aligning them takes a bit for each pair of leaves."""


class _Boundaries(NamedTuple):
    """Where each leaf starts, and where the last one ends."""

    gold: Sequence[int]
    predicted: Sequence[int]
    retokenized: bool = False
    different_text: bool = False


class Ruler(NamedTuple):
    """For each side, the start of every leaf and then the end of every leaf. No two trees touch."""

    gold: Integers
    predicted: Integers
    length: int
    retokenized: int
    different_text: int
    """These two count pairs of trees."""

    def counterparts(self) -> Integers:
        """For each gold leaf, the predicted one that has its span, or -1."""
        wanted, found = (starts * self.length + ends for starts, ends in (self.gold, self.predicted))
        last = np.searchsorted(found, wanted, side="right") - 1
        return np.where(np.append(found, -1)[last] == wanted, last, -1)

    def room(self, counted: Mask) -> Integers:
        """For each place, how much of the ruler before it lies under these gold leaves."""
        opened, closed = (np.bincount(side[counted], minlength=self.length) for side in self.gold)
        return running_total(np.cumsum(opened - closed))


def on_one_ruler(gold: PackedTrees, predicted: PackedTrees) -> Ruler:
    """A leaf has the length 1 where two trees have the same leaves."""
    sizes, retokenized, different_text = gold.lengths.copy(), 0, 0
    gold_spans, spans = (
        np.arange(len(trees.leaves)) - trees.cuts[trees.owners] + [[0], [1]] for trees in (gold, predicted)
    )
    for at in np.flatnonzero(~gold.same_leaves(predicted) & (predicted.lengths > 0)).tolist():
        cuts = _boundaries(gold.leaves_of(at), predicted.leaves_of(at))
        gold_spans[:, gold.cuts[at] : gold.cuts[at + 1]] = cuts.gold[:-1], cuts.gold[1:]
        spans[:, predicted.cuts[at] : predicted.cuts[at + 1]] = cuts.predicted[:-1], cuts.predicted[1:]
        sizes[at] = cuts.gold[-1]
        retokenized += cuts.retokenized
        different_text += cuts.different_text
    firsts = running_total(sizes + 1)
    gold_spans, spans = gold_spans + firsts[gold.owners], spans + firsts[predicted.owners]
    return Ruler(gold_spans, spans, int(firsts[-1]), retokenized, different_text)


def spelled(leaf: str) -> str:
    """The characters of a leaf that do not depend on how a treebank writes spaces and quotes."""
    return canonical(leaf).replace("_", "")


def _boundaries(gold_leaves: Sequence[str], predicted_leaves: Sequence[str]) -> _Boundaries:
    """Place the leaves of two trees on the gold characters."""
    gold, predicted = list(map(spelled, gold_leaves)), list(map(spelled, predicted_leaves))
    if gold == predicted:
        return _Boundaries(range(len(gold) + 1), range(len(gold) + 1))
    ruler = _offsets(gold)
    if "".join(gold) == "".join(predicted):
        return _Boundaries(ruler, _offsets(predicted), retokenized=True)
    return _Boundaries(ruler, _place(gold, predicted, ruler), different_text=True)


def _offsets(leaves: Sequence[str], start: int = 0) -> list[int]:
    return list(accumulate(map(len, leaves), initial=start))


def _place(gold: list[str], predicted: list[str], ruler: list[int]) -> list[int]:
    """With different characters, the leaves that the trees share are anchors for the stretches between."""
    starts: list[int] = []
    for gold_run, predicted_run in _stretches(gold, predicted):
        leaves = predicted[predicted_run]
        if len(gold[gold_run]) == len(leaves) and "".join(gold[gold_run]) != "".join(leaves):
            starts += ruler[gold_run]
        else:
            end = ruler[gold_run.stop]
            starts += [min(start, end) for start in _offsets(leaves, ruler[gold_run.start])[:-1]]
    return [*starts, ruler[-1]]


def _stretches(gold: list[str], predicted: list[str]) -> Iterator[tuple[slice, slice]]:
    """Runs of leaves that differ and runs that are shared, in turn."""
    if min(len(gold), len(predicted)) > MAX_ALIGNED_LEAVES:
        raise InputError(
            f"the gold tree that starts {' '.join(gold[:5])[:40]!r} and its prediction spell different text, "
            f"and are over the limit of {MAX_ALIGNED_LEAVES:,} leaves for aligning them"
        )
    gold_done = predicted_done = 0
    for block in LCSseq.editops(gold, predicted).as_matching_blocks():
        yield slice(gold_done, block.a), slice(predicted_done, block.b)
        gold_done, predicted_done = block.a + block.size, block.b + block.size
        yield slice(block.a, gold_done), slice(block.b, predicted_done)
