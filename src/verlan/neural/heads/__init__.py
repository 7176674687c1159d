"""The heads that one pass of the encoder feeds. A new one is a file here, and a line of `KINDS`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from verlan.engine import Analysis, Layer, Request
from verlan.neural.calibration import Curve
from verlan.neural.heads.dependencies import DependencyHead
from verlan.neural.heads.entities import EntityHead
from verlan.neural.heads.head import Decoding, Example, Head, Matrix, Output, Run
from verlan.neural.heads.morphology import MorphologyHead
from verlan.neural.heads.spelling import SpellingHead
from verlan.neural.heads.tags import TagHead
from verlan.neural.heads.trees import TreeHead
from verlan.neural.settings import Shape
from verlan.store import Arrays

__all__ = ["KINDS", "Decoder", "Example", "Head", "Heads"]

KINDS: Sequence[type[Head]] = (
    TagHead,
    TreeHead,
    MorphologyHead,
    DependencyHead,
    EntityHead,
    SpellingHead,
)
"""In the order in which they decode."""

_ABSENT = list(Analysis()._asdict().items())


@dataclass(frozen=True)
class Heads:
    """The heads of one model, by name."""

    named: Mapping[str, Head]

    @classmethod
    def from_arrays(cls, arrays: Arrays, layers: Collection[str]) -> Heads:
        return cls({kind.name: kind.from_arrays(arrays) for kind in KINDS if kind.layer in layers})

    def to_arrays(self) -> Arrays:
        return {name: array for head in self for name, array in head.to_arrays().items()}

    def __iter__(self) -> Iterator[Head]:
        return iter(self.named.values())

    @property
    def layers(self) -> list[Layer]:
        return list(dict.fromkeys(head.layer for head in self))

    @property
    def tags(self) -> Mapping[str, int]:
        """The tags that the encoder can be told a word has."""
        head = self.named.get(TagHead.name)
        return head.classes.categories if isinstance(head, TagHead) else {}

    @property
    def usual_top(self) -> str | None:
        """The label over most sentences."""
        head = self.named.get(TreeHead.name)
        return head.usual_top if isinstance(head, TreeHead) else None

    def extended(self, examples: Sequence[Example], rarest: int) -> Heads:
        """With the heads that some examples teach, and their labels.

        Examples that follow other conventions add no label, and so do not start a head.
        """
        named = {}
        for kind in KINDS:
            head = self.named.get(kind.name, kind())
            golds = [one.gold for one in examples if head.is_in(one.gold) and kind.name not in one.foreign]
            if golds or kind.name in self.named:
                named[kind.name] = head.extended(golds, rarest)
        return Heads(named)

    def outputs(self, shape: Shape) -> dict[str, Output]:
        return {name: output for head in self for name, output in head.outputs(shape).items()}

    def matrices(self, shape: Shape) -> dict[str, Matrix]:
        return {name: matrix for head in self for name, matrix in head.matrices(shape).items()}

    def of_layers(self, layers: Collection[Layer]) -> Heads:
        """Those that some layers need."""
        wanted = {*layers, "tags"} if "trees" in layers else layers
        return Heads({head.name: head for head in self if head.layer in wanted})


class Decoder:
    """From the outputs of a network, in training or in ONNX, to analyses."""

    def __init__(
        self, heads: Heads, matrices: Arrays, curves: Mapping[str, Curve], *, functions: bool = True
    ) -> None:
        functions = functions and "trees" in heads.layers
        self._decoders = [
            head.decoder(Decoding(matrices, curves.get(head.name, Curve()), functions)) for head in heads
        ]

    def __call__(self, requests: Sequence[Request], outputs: Arrays) -> Iterable[Analysis]:
        lengths = [len(request.words) for request in requests]
        run = Run(requests, np.array(lengths), min(lengths) < max(lengths), outputs, {})
        for decode in self._decoders:
            run.found.update(decode(run))
        fields = [run.found.get(name) or [absent] * len(requests) for name, absent in _ABSENT]
        return map(Analysis._make, zip(*fields, strict=True))
