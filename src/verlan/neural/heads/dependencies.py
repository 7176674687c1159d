"""The head that attaches each word to another, and names the relation.

Each word chooses its head by a product of two vectors, as in Dozat and Manning (2017), plus its own
preference for the distance. The root is the word that chooses itself. The kernels of `arcs` compute at run
time the scores that are computed here with tensors.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from verlan.engine import Analysis, Dependencies
from verlan.neural import arcs
from verlan.neural.arcs import FURTHEST
from verlan.neural.classes import numbered, with_common
from verlan.neural.classifiers import PairClassifier, choose, options_of
from verlan.neural.heads.head import (
    Decode,
    Decoding,
    Findings,
    Head,
    Matrix,
    Output,
    Run,
    classify,
    cross_entropy,
    look_up,
    softened,
    take,
)
from verlan.neural.settings import WINDOW, Shape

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

    def soft_targets(self, teacher: Tensors, real: Tensor, temperature: float) -> Sequence[Tensor]:
        """Relations are taught on each word's likeliest arc."""
        heads = softened(head_logits(teacher, real), temperature)
        likeliest = heads.argmax(dim=-1)
        return heads, likeliest, softened(_relation_logits(teacher, likeliest), temperature)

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
        self._relations, self._curve, matrices = (
            np.array(relations, object),
            decoding.curve,
            decoding.matrices,
        )
        self._classify = PairClassifier(matrices["arc_lengths"], -FURTHEST, matrices["relation_classifier"])
        self._any_head = options_of(np.ones((1, WINDOW), np.bool_))
        is_root = np.arange(len(relations)) == 0
        self._options = options_of(np.array([is_root, ~is_root]))

    def __call__(self, run: Run) -> Findings:
        ends = run.outputs["dependents"], run.outputs["governors"]
        logits = arcs.head_logits(*ends, run.outputs["reaches"], run.lengths)
        heads, of_heads = choose(logits, self._any_head, given=arcs.best_heads(logits, run.lengths))
        pairs = np.empty((*heads.shape, 3), np.int64)
        pairs[..., 0], pairs[..., 1] = np.arange(len(heads))[:, None], np.arange(heads.shape[1])
        pairs[..., 2] = heads
        depends = (heads != pairs[..., 1]).astype(np.int64)
        labels = self._classify(*ends, pairs.reshape(-1, 3)).reshape(*heads.shape, -1)
        relations, of_relations = choose(labels, self._options, depends)
        columns = (heads + 1) * depends, self._relations[relations], self._curve(of_heads * of_relations)
        return {"dependencies": list(map(Dependencies, *map(run.rows, columns)))}
