"""Which sentences go through the network together, and which are decoded together.

A run holds sentences of one length, since padding could change the network's last bits. It changes nothing in
the decoders, whose every call has a cost of its own, so a few small runs are decoded as one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from verlan.store import Arrays

_WORDS_IN_RUN = 512
"""More would not fit the processor's cache."""
_PADDED_WORDS = 128
"""The most in several runs that are decoded together. More padding would cost more than another call."""


class SameLength(NamedTuple):
    """A run: some sentences of a batch, by position."""

    length: int
    positions: list[int]


def runs_of(lengths: Iterable[int], *, alone: bool) -> Iterator[SameLength]:
    """The shortest sentences first. Empty ones are in no run, and with `alone` each has its own."""
    by_length = defaultdict(list)
    for at, length in enumerate(lengths):
        by_length[length].append(at)
    by_length.pop(0, None)
    for length, positions in sorted(by_length.items()):
        size = 1 if alone else _WORDS_IN_RUN // length
        for start in range(0, len(positions), size):
            yield SameLength(length, positions[start : start + size])


def joined(runs: Iterable[SameLength], outputs: Iterable[Arrays]) -> Iterator[tuple[list[int], Arrays]]:
    """The positions and the outputs of what to decode at once. `outputs` are read no sooner than needed."""
    groups: list[list[SameLength]] = []
    sentences, unread = 0, iter(outputs)
    for run in runs:
        sentences += len(run.positions)
        if groups and sentences * run.length <= _PADDED_WORDS:
            groups[-1].append(run)
        else:
            groups.append([run])
            sentences = len(run.positions)
    for group in groups:
        yield [at for run in group for at in run.positions], _padded([next(unread) for _ in group])


def _padded(runs: Sequence[Arrays]) -> Arrays:
    """Each output as one array of [sentence, word, unit]. The last run is the longest."""
    if len(runs) == 1:
        return runs[0]
    padded = {}
    for name, last in runs[-1].items():
        parts, start = [run[name] for run in runs], 0
        padded[name] = whole = np.zeros((sum(map(len, parts)), *last.shape[1:]), last.dtype)
        for part in parts:
            whole[start : start + len(part), : part.shape[1]] = part
            start += len(part)
    return padded
