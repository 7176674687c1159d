"""The head that finds named entities.

Each word is outside every entity (class 0), or is the first, an inner, the last or the only word of an entity
of some type: the BILOU scheme of Ratinov and Roth (2009). The decoder finds the best entities that do not
overlap.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from verlan.engine import Analysis
from verlan.neural.classes import with_common
from verlan.neural.classifiers import Doubles, Floats, Integers
from verlan.neural.heads.head import Decode, Decoding, Findings, Head, Output, Run, cross_entropy, softened
from verlan.neural.settings import Shape
from verlan.runtime.kernels import kernel
from verlan.tree import Bracket

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors

_FIRST, _INNER, _LAST, _ONLY = range(1, 5)
_PLACES = 4
_LONGEST = 16
"""In words. The bound keeps decoding linear in the length of a sentence."""
OUTSIDE_PENALTY = 0.5
"""Taken from the logit of being in no entity. A name whose probability is shared among several types would
otherwise lose to it. Chosen for F1 on the dev sets; confidences do not include it."""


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

    def soft_targets(self, teacher: Tensors, real: Tensor, temperature: float) -> Sequence[Tensor]:
        return [softened(teacher["entities"], temperature)]

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        return cross_entropy(own["entities"], targets[0], real)

    def decoder(self, decoding: Decoding) -> Decode:
        def decode(run: Run) -> Findings:
            found: list[list[Bracket]] = [[] for _ in run.requests]
            sure: list[list[float]] = [[] for _ in run.requests]
            spans, probabilities = best_entities(run.outputs["entities"], run.lengths)
            confidences = decoding.curve(probabilities).tolist() if len(spans) else []
            for (row, kind, start, end), confidence in zip(spans.tolist(), confidences, strict=True):
                found[row].insert(0, Bracket(self.entity_types[kind], start, end))
                sure[row].insert(0, confidence)
            return {"entities": found, "entity_confidences": sure}

        return decode


def best_entities(logits: Floats, lengths: Integers) -> tuple[Integers, Doubles]:
    """From [sentence, word, class]: rows of (sentence, type, start, end), and the probability of each.

    Within a sentence, the last entity comes first.
    """
    sentences, longest, _ = logits.shape
    found, sure = np.empty((sentences * longest, 4), np.int64), np.empty(sentences * longest)
    count = _best_entities(
        logits, lengths, np.zeros(longest + 1), np.empty((longest + 1, 2), np.int64), found, sure
    )
    return found[:count], sure[:count]


@kernel
def _best_entities(
    logits: Floats, lengths: Integers, best: Doubles, endings: Integers, found: Integers, sure: Doubles
) -> int:
    """The words before each position have a `best` score, and in `endings` the type and start of their last
    entity. The type is -1 if the last word is in none.
    """
    count = 0
    for row in range(len(lengths)):
        for end in range(1, lengths[row] + 1):
            best[end] = best[end - 1] + logits[row, end - 1, 0] - OUTSIDE_PENALTY
            endings[end, 0], endings[end, 1] = -1, end - 1
            for kind in range(logits.shape[2] // _PLACES):
                own, after_first = kind * _PLACES, 0.0
                for start in range(end - 1, end - _LONGEST - 1 if end > _LONGEST else -1, -1):
                    alone = start == end - 1
                    score = best[start] + logits[row, start, own + (_ONLY if alone else _FIRST)] + after_first
                    if score > best[end]:
                        best[end], endings[end, 0], endings[end, 1] = score, kind, start
                    after_first += logits[row, start, own + (_LAST if alone else _INNER)]
        end = lengths[row]
        while end:
            kind, start = endings[end, 0], endings[end, 1]
            if kind >= 0:
                sure[count] = math.exp(best[end] - best[start])
                for word in range(start, end):
                    total = 0.0
                    for number in range(logits.shape[2]):
                        total += math.exp(np.float64(logits[row, word, number]))
                    sure[count] /= total
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = row, kind, start, end
                count += 1
            end = start
    return count
