"""One ruler for two trees whose tokens differ: the characters that the gold leaves spell."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from verlan.errors import InputError
from verlan.languages.spelling import canonical

MAX_ALIGNED_LEAVES = 20_000
"""In each of two trees that spell different text. Aligning them takes a bit for each pair of leaves."""


class Boundaries(NamedTuple):
    """Where each leaf starts, and where the last one ends."""

    gold: Sequence[int]
    predicted: Sequence[int]
    retokenized: bool = False
    different_text: bool = False


def spelled(leaf: str) -> str:
    """The characters of a leaf that do not depend on how a treebank writes spaces and quotes."""
    return canonical(leaf).replace("_", "")


def boundaries(gold_leaves: Sequence[str], predicted_leaves: Sequence[str]) -> Boundaries:
    """Place the leaves of both trees on the gold characters."""
    if gold_leaves != predicted_leaves:
        gold, predicted = list(map(spelled, gold_leaves)), list(map(spelled, predicted_leaves))
        if gold != predicted:
            ruler = _offsets(gold)
            if "".join(gold) == "".join(predicted):
                return Boundaries(ruler, _offsets(predicted), retokenized=True)
            return Boundaries(ruler, _place(gold, predicted, ruler), different_text=True)
    tokens = range(len(gold_leaves) + 1)
    return Boundaries(tokens, tokens)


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
