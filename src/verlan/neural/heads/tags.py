"""The head that gives each word its treebank tag, and any function that the tag carries (``CLS-SUJ``)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from verlan.engine import Analysis
from verlan.neural.classes import Classes, with_common
from verlan.neural.classifiers import choose, likeliest, options_of
from verlan.neural.heads.head import Decode, Decoding, Findings, Head, Output, Run, cross_entropy, softened
from verlan.neural.settings import Shape
from verlan.tree import Tree, join_label

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors

FUNCTIONS = 0.5
"""The weight of function labels in the loss, beside tags and brackets."""


@dataclass(frozen=True)
class TagHead(Head):
    name = layer = "tags"

    tags: Sequence[str] = ()

    @cached_property
    def classes(self) -> Classes:
        return Classes(self.tags)

    def is_in(self, gold: Analysis) -> bool:
        return gold.tree is not None

    def extended(self, golds: Sequence[Analysis], rarest: int) -> TagHead:
        return TagHead(with_common(self.tags, (tag for gold in golds for tag in gold.tagged.tags if tag)))

    def outputs(self, shape: Shape) -> dict[str, Output]:
        return {
            "tags": Output([*self.classes.categories]),
            "tag_functions": Output([*self.classes.functions]),
        }

    def numbers(self, gold: Analysis, length: int) -> list[tuple[int, int]]:
        """A sentence without phrases says nothing of functions."""
        pairs = map(self.classes.numbers, gold.tagged.tags)
        return [(tag, function if gold.tagged.brackets else -1) for tag, function in pairs]

    def soft_targets(self, teacher: Tensors, real: Tensor, temperature: float) -> Sequence[Tensor]:
        return softened(teacher["tags"], temperature), softened(teacher["tag_functions"], temperature)

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        tags, functions = targets
        of_functions = cross_entropy(own["tag_functions"], functions, real)
        return cross_entropy(own["tags"], tags, real) + FUNCTIONS * of_functions

    def decoder(self, decoding: Decoding) -> Decode:
        return _Decoder(self.classes, decoding)


class _Decoder:
    def __init__(self, classes: Classes, decoding: Decoding) -> None:
        self._known, self._curve = classes.categories, decoding.curve
        self._tags = options_of(np.ones((1, len(self._known)), np.bool_))
        self._functions = options_of(classes.allowed(functions=decoding.functions))
        labels = [[join_label(tag, function) for function in classes.functions] for tag in self._known]
        self._labels = np.array(labels, object)

    def __call__(self, run: Run) -> Findings:
        imposed = [
            (row, at, tag)
            for row, request in enumerate(run.requests)
            if request.tags
            for at, tag in request.tags.items()
        ]
        tags, probabilities = choose(run.outputs["tags"], self._tags)
        for row, at, tag in imposed:
            tags[row, at] = self._known.get(tag, tags[row, at])
        functions = likeliest(run.outputs["tag_functions"], self._functions, tags)
        labels, confidences = run.rows(self._labels[tags, functions]), run.rows(self._curve(probabilities))
        for row, at, tag in imposed:
            confidences[row][at] = 1.0
            if tag not in self._known:
                labels[row][at] = tag
        trees = [Tree(tuple(one.words), tuple(own)) for one, own in zip(run.requests, labels, strict=True)]
        return {"tree": trees, "tag_confidences": confidences}
