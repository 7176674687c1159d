"""The head that attaches each word to another, and names the relation.

Each word chooses its head by a product of two vectors, as in Dozat and Manning (2017), plus its own
preference for the distance. The root is the word that chooses itself. The kernels of `arcs` compute at run
time the scores that are computed here with tensors.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from verlan.engine import Analysis, Dependencies, Request
from verlan.neural import arcs
from verlan.neural.arcs import FURTHEST
from verlan.neural.classes import numbered, with_common
from verlan.neural.heads.head import (
    Decode,
    Decoding,
    Head,
    Matrix,
    Output,
    classify,
    cross_entropy,
    look_up,
    softened,
    take,
)
from verlan.neural.settings import Shape
from verlan.store import Arrays

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors

_DISTANCES = range(-FURTHEST, FURTHEST + 1)


@dataclass(frozen=True)
class DependencyHead(Head):
    name = layer = "dependencies"

    relations: Sequence[str] = ("root", "dep")
    """The kernels need ``root`` to be first."""

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return numbered(self.relations)

    def is_in(self, gold: Analysis) -> bool:
        return gold.dependencies is not None

    def extended(self, golds: Sequence[Analysis], rarest: int) -> DependencyHead:
        seen = (name for gold in golds if gold.dependencies for name in gold.dependencies.relations if name)
        return DependencyHead(with_common(self.relations, seen, rarest))

    def outputs(self, shape: Shape) -> dict[str, Output]:
        """As a dependent and as a head, a word has units for the relation, then as many for the product."""
        vector = Output(range(2 * shape.arc), gain=0.5)
        return {"dependents": vector, "governors": vector, "reaches": Output(_DISTANCES, gain=0.5)}

    def matrices(self, shape: Shape) -> dict[str, Matrix]:
        return {
            "arc_lengths": Matrix(_DISTANCES, shape.arc),
            "relation_classifier": Matrix(self.relations, shape.arc + 1, bias=0),
        }

    def numbers(self, gold: Analysis, length: int) -> list[tuple[int, int]]:
        """A gold word with no relation is one whose head is not known."""
        assert gold.dependencies
        heads, relations, _ = gold.dependencies
        return [
            (head - 1 if head else word, self._numbers.get(relation, -1)) if relation else (-1, -1)
            for word, (head, relation) in enumerate(zip(heads, relations, strict=True))
        ]

    def gold_targets(self, numbers: Tensor, real: Tensor) -> Sequence[Tensor]:
        heads, relations = numbers.unbind(-1)
        return heads, heads.clamp(min=0), relations

    def soft_targets(self, teacher: Tensors, real: Tensor) -> Sequence[Tensor]:
        """Relations are taught on each word's likeliest arc."""
        heads = softened(head_logits(teacher, real))
        likeliest = heads.argmax(dim=-1)
        return heads, likeliest, softened(_relation_logits(teacher, likeliest))

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        heads, labelled, relations = targets
        of_relations = cross_entropy(_relation_logits(own, labelled), relations, real)
        return cross_entropy(head_logits(own, real), heads, real) + of_relations

    def decoder(self, decoding: Decoding) -> Decode:
        return _Decoder(self.relations, decoding)


def head_logits(own: Tensors, real: Tensor) -> Tensor:
    """As [sentence, dependent, head]."""
    hidden, places = own["arc_lengths"].shape[1], _places(real)
    products = own["dependents"][..., hidden:] @ own["governors"][..., hidden:].transpose(1, 2)
    reaches = own["reaches"].gather(2, _distance_rows(places - places[:, None]).expand(len(real), -1, -1))
    return (products.float() + reaches).masked_fill(~real[:, None], -1e4)


def _relation_logits(own: Tensors, heads: Tensor) -> Tensor:
    hidden = own["arc_lengths"].shape[1]
    ends = own["dependents"][..., :hidden] + take(own["governors"][..., :hidden], heads)
    lengths = look_up(own["arc_lengths"], _distance_rows(heads - _places(heads)))
    return classify(own["relation_classifier"], (ends + lengths).relu())


def _places(words: Tensor) -> Tensor:
    """0, 1, 2… along the words of a tensor of [sentence, word]."""
    return words.new_ones(words.shape[1]).cumsum(0) - 1


def _distance_rows(distances: Tensor) -> Tensor:
    return distances.clamp(-FURTHEST, FURTHEST) + FURTHEST


class _Decoder:
    def __init__(self, relations: Sequence[str], decoding: Decoding) -> None:
        self._relations, self._curve = np.array(relations, object), decoding.curve
        self._weights = arcs.ArcWeights(*(decoding.matrices[name] for name in arcs.ArcWeights._fields))

    def __call__(
        self, requests: Sequence[Request], outputs: Arrays, analyses: Iterable[Analysis]
    ) -> Iterator[Analysis]:
        lengths = [len(request.words) for request in requests]
        vectors = outputs["dependents"], outputs["governors"], outputs["reaches"]
        heads, relations, sure = arcs.parse(*vectors, np.array(lengths), self._weights)
        rows = zip(
            heads.tolist(), self._relations[relations].tolist(), self._curve(sure).tolist(), strict=True
        )
        return (
            analysis._replace(dependencies=Dependencies(*(own[:length] for own in row)))
            for length, analysis, row in zip(lengths, analyses, rows, strict=True)
        )
