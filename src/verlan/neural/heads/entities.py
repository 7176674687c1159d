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
from verlan.neural.chart import Floats, Integers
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

    def numbers(self, gold: Analysis, length: int) -> list[tuple[int]]:
        rows = [(0,)] * length
        for label, start, end in gold.entities or ():
            places = [_FIRST, *[_INNER] * (end - start - 2), _LAST] if end - start > 1 else [_ONLY]
            if label in self.entity_types:
                rows[start:end] = [(self.entity_types.index(label) * _PLACES + place,) for place in places]
        return rows

    def soft_targets(self, teacher: Tensors, real: Tensor) -> Sequence[Tensor]:
        return [softened(teacher["entities"])]

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        return cross_entropy(own["entities"], targets[0], real)

    def decoder(self, decoding: Decoding) -> Decode:
        def decode(
            requests: Sequence[Request], outputs: Arrays, analyses: Iterable[Analysis]
        ) -> Iterator[Analysis]:
            lengths = np.array([len(request.words) for request in requests])
            spans, probabilities = best_entities(outputs["entities"], lengths)
            found, sure = [list[Bracket]() for _ in requests], [list[float]() for _ in requests]
            for (row, kind, start, end), one in zip(
                spans.tolist(), decoding.curve(probabilities).tolist(), strict=True
            ):
                found[row].insert(0, Bracket(self.entity_types[kind], start, end))
                sure[row].insert(0, one)
            return (
                analysis._replace(entities=entities, entity_confidences=confidences)
                for analysis, entities, confidences in zip(analyses, found, sure, strict=True)
            )

        return decode


@njit(cache=True, nogil=True)
def _best_endings(logits: Floats) -> tuple[NDArray[np.float64], Integers, Integers]:
    """For the words before each position: their best score, and the type and start of their last entity.

    The type is -1 if the last word is in none.
    """
    length = len(logits)
    best, kinds, starts = np.zeros(length + 1), np.full(length + 1, -1), np.arange(-1, length)
    for end in range(1, length + 1):
        best[end] = best[end - 1] + logits[end - 1, 0]
        for kind in range(logits.shape[1] // _PLACES):
            own, after_first = logits[:, kind * _PLACES :], 0.0
            for start in range(end - 1, max(end - _LONGEST, 0) - 1, -1):
                alone = start == end - 1
                score = best[start] + own[start, _ONLY if alone else _FIRST] + after_first
                if score > best[end]:
                    best[end], kinds[end], starts[end] = score, kind, start
                after_first += own[start, _LAST if alone else _INNER]
    return best, kinds, starts


@njit(cache=True, nogil=True)
def best_entities(logits: Floats, lengths: Integers) -> tuple[Integers, NDArray[np.float64]]:
    """From [sentence, word, class]: rows of (sentence, type, start, end), and the probability of each.

    Within a sentence, the last entity comes first.
    """
    found, sure, count = np.empty((lengths.sum(), 4), np.int64), np.empty(lengths.sum()), 0
    for row, end in enumerate(lengths):
        best, kinds, starts = _best_endings(logits[row, :end])
        while end:
            start = starts[end]
            if kinds[end] >= 0:
                sure[count] = np.exp(best[end] - best[start])
                for word in range(start, end):
                    total = 0.0
                    for logit in logits[row, word]:
                        total += np.exp(np.float64(logit))
                    sure[count] /= total
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = (
                    row,
                    kinds[end],
                    start,
                    end,
                )
                count += 1
            end = start
    return found[:count], sure[:count]
