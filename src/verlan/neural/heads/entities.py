"""The head that finds named entities.

Each word is outside every entity (class 0), or is the first, an inner, the last or the only word of an entity
of some type: the BILOU scheme of Ratinov and Roth (2009). The decoder finds the best entities that do not
overlap.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Analysis, Request
from verlan.neural.classes import with_common
from verlan.neural.heads.head import Decode, Decoding, Head, Output, cross_entropy, softened
from verlan.neural.settings import Shape
from verlan.runtime.kernels import njit
from verlan.store import Arrays
from verlan.tree import Bracket

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors

_FIRST, _INNER, _LAST, _ONLY = range(1, 5)
_PLACES = 4
_LONGEST = 16
"""In words. The bound keeps decoding linear in the length of a sentence."""


@dataclass(frozen=True)
class EntityHead(Head):
    name = layer = "entities"

    entity_types: Sequence[str] = ()

    def is_in(self, gold: Analysis) -> bool:
        return gold.entities is not None

    def extended(self, golds: Sequence[Analysis], rarest: int) -> EntityHead:
        seen = (entity.label for gold in golds for entity in gold.entities or ())
        return EntityHead(with_common(self.entity_types, seen))

    def outputs(self, shape: Shape) -> dict[str, Output]:
        return {
            "entities": Output(["O", *(f"{place}-{kind}" for kind in self.entity_types for place in "BILU")])
        }

    def numbers(self, gold: Analysis) -> list[tuple[int]]:
        """The rows stop at the end of the last entity; `gold_targets` adds the rest."""
        rows = [(0,)]
        for label, start, end in gold.entities or ():
            rows += [(0,)] * (end - len(rows))
            places = [_FIRST, *[_INNER] * (end - start - 2), _LAST] if end - start > 1 else [_ONLY]
            if label in self.entity_types:
                rows[start:end] = [(self.entity_types.index(label) * _PLACES + place,) for place in places]
        return rows

    def gold_targets(self, numbers: Tensor, real: Tensor) -> Sequence[Tensor]:
        classes = numbers.new_zeros(real.shape)
        classes[:, : numbers.shape[1]] = numbers[..., 0].clamp(min=0)
        return [classes]

    def soft_targets(self, teacher: Tensors, real: Tensor) -> Sequence[Tensor]:
        return [softened(teacher["entities"])]

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        return cross_entropy(own["entities"], targets[0], real)

    def decoder(self, decoding: Decoding) -> Decode:
        def decode(
            requests: Sequence[Request], outputs: Arrays, analyses: Iterable[Analysis]
        ) -> Iterator[Analysis]:
            found: list[list[Bracket]] = [[] for _ in requests]
            lengths = np.array([len(request.words) for request in requests])
            for row, kind, start, end in best_entities(outputs["entities"], lengths)[::-1].tolist():
                found[row].append(Bracket(self.entity_types[kind], start, end))
            return (analysis._replace(entities=own) for analysis, own in zip(analyses, found, strict=True))

        return decode


@njit(cache=True, nogil=True)
def best_entities(logits: NDArray[np.float32], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """From [sentence, word, class], rows of (sentence, type, start, end); in a sentence, last first."""
    found, count = np.empty((lengths.sum(), 4), np.int64), 0
    for row, length in enumerate(lengths):
        # For the words before each end: their best score, and the type and start of any entity ending there.
        best, kinds, starts = np.zeros(length + 1), np.full(length + 1, -1), np.arange(-1, length)
        for end in range(1, length + 1):
            best[end] = best[end - 1] + logits[row, end - 1, 0]
            for kind in range(logits.shape[2] // _PLACES):
                own, after_first = logits[row, :, kind * _PLACES :], 0.0
                for start in range(end - 1, max(end - _LONGEST, 0) - 1, -1):
                    alone = start == end - 1
                    score = best[start] + own[start, _ONLY if alone else _FIRST] + after_first
                    if score > best[end]:
                        best[end], kinds[end], starts[end] = score, kind, start
                    after_first += own[start, _LAST if alone else _INNER]
        end = length
        while end:
            if kinds[end] >= 0:
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = (
                    row,
                    kinds[end],
                    starts[end],
                    end,
                )
                count += 1
            end = starts[end]
    return found[:count]
