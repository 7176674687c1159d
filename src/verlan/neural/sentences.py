"""Many sentences as arrays: each distinct spelling is described once, and a sentence is a run of numbers."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Request
from verlan.neural.readers import Reader, Rows

Spelling = tuple[str, str, str]
"""A standard word, what was typed for it, and the tag that it must have, or ``""``."""


def spellings_of(request: Request) -> Iterable[Spelling]:
    tags = [""] * len(request.words)
    if request.tags:
        for position, tag in request.tags.items():
            tags[position] = tag
    return zip(request.words, request.typed or request.words, tags, strict=True)


def row_of(spelling: Spelling, reader: Reader, tags: Mapping[str, int]) -> list[int]:
    """The number of the given tag, from 1, then what the reader makes of the word."""
    word, typed, tag = spelling
    return [tags.get(tag, -1) + 1, *reader.row(word, typed)]


def inputs_of(rows: Rows, real: NDArray[np.bool_], reader: Reader) -> dict[str, NDArray[Any]]:
    """An encoder's arguments, from such rows as [sentence, word, column]."""
    return reader.inputs(rows[..., 1:], real) | {"given": rows[..., 0] * real}


@dataclass(frozen=True)
class Sentences:
    """Sentence ``i`` is ``numbers[starts[i] : starts[i + 1]]``, which point into `spellings`."""

    spellings: list[Spelling]
    numbers: NDArray[np.int32]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, requests: Iterable[Request]) -> Sentences:
        known: dict[Spelling, int] = {}
        numbers, starts = array("i"), array("q", [0])
        for request in requests:
            numbers.extend([known.setdefault(spelling, len(known)) for spelling in spellings_of(request)])
            starts.append(len(numbers))
        return cls(list(known), np.array(numbers, np.int32), np.array(starts, np.int64))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def places(self, chosen: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Where the words of some sentences are in `numbers`, as [sentence, word]; and which are real."""
        starts, ends = self.starts[chosen, None], self.starts[chosen + 1, None]
        places = starts + np.arange((ends - starts).max())
        return np.minimum(places, ends - 1), places < ends
