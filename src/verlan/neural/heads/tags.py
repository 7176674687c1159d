"""The head that gives each word its treebank tag, and any function that the tag carries (``CLS-SUJ``)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from verlan.engine import Analysis, Request
from verlan.neural import chart
from verlan.neural.classes import Classes, with_common
from verlan.neural.heads.head import Decode, Decoding, Head, Output, cross_entropy, softened
from verlan.neural.settings import Shape
from verlan.store import Arrays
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

    def soft_targets(self, teacher: Tensors, real: Tensor) -> Sequence[Tensor]:
        return softened(teacher["tags"]), softened(teacher["tag_functions"])

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        tags, functions = targets
        of_functions = cross_entropy(own["tag_functions"], functions, real)
        return cross_entropy(own["tags"], tags, real) + FUNCTIONS * of_functions

    def decoder(self, decoding: Decoding) -> Decode:
        return _Decoder(self.classes, decoding)


class _Decoder:
    def __init__(self, classes: Classes, decoding: Decoding) -> None:
        self._known, self._curve = classes.categories, decoding.curve
        self._fits = classes.allowed(functions=decoding.functions)
        labels = [[join_label(tag, function) for function in classes.functions] for tag in self._known]
        self._labels = np.array(labels, object)

    def __call__(
        self, requests: Sequence[Request], outputs: Arrays, analyses: Iterable[Analysis]
    ) -> Iterator[Analysis]:
        given = np.full(outputs["tags"].shape[:2], -1)
        for row, request in enumerate(requests):
            for at, tag in (request.tags or {}).items():
                given[row, at] = self._known.get(tag, -1)
        chosen = chart.tag(outputs["tags"], outputs["tag_functions"], self._fits, given)
        return self._with_tags(requests, chosen, analyses)

    def _with_tags(
        self, requests: Sequence[Request], chosen: chart.Tags, analyses: Iterable[Analysis]
    ) -> Iterator[Analysis]:
        categories, functions, probabilities = chosen
        labels, confidences = (
            self._labels[categories, functions].tolist(),
            self._curve(probabilities).tolist(),
        )
        for request, analysis, tags, sure in zip(requests, analyses, labels, confidences, strict=True):
            for at, imposed in (request.tags or {}).items():
                sure[at] = 1.0
                if imposed not in self._known:
                    tags[at] = imposed
            length = len(request.words)
            tree = Tree(tuple(request.words), tuple(tags[:length]))
            yield analysis._replace(tree=tree, tag_confidences=sure[:length])
