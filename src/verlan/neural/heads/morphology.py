"""The head that gives each word its universal tag and its features.

A word's features are one class (``Gender=Fem|Number=Sing``), so only combinations that were seen are given.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from verlan.engine import Analysis, Morphology
from verlan.engine.protocol import UNKNOWN_FEATURES
from verlan.neural.classes import Classes, with_common
from verlan.neural.classifiers import likeliest, options_of
from verlan.neural.heads.head import Decode, Decoding, Findings, Head, Output, Run, cross_entropy, softened
from verlan.neural.settings import Shape

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors


@dataclass(frozen=True)
class MorphologyHead(Head):
    name, layer = "morphology", "dependencies"

    morphologies: Sequence[str] = ()
    """Each is a universal tag, a space, and any features."""

    @cached_property
    def classes(self) -> Classes:
        return Classes(self.morphologies, _split)

    def is_in(self, gold: Analysis) -> bool:
        return gold.morphology is not None

    def extended(self, golds: Sequence[Analysis], rarest: int) -> MorphologyHead:
        labels = (label.removesuffix(UNKNOWN_FEATURES) for gold in golds for label in _labels(gold) if label)
        return MorphologyHead(with_common(self.morphologies, labels))

    def outputs(self, shape: Shape) -> dict[str, Output]:
        return {"upos": Output([*self.classes.categories]), "feats": Output([*self.classes.functions])}

    def numbers(self, gold: Analysis, length: int) -> list[tuple[int, int]]:
        return [self.classes.numbers(label) if label else (-1, -1) for label in _labels(gold)]

    def soft_targets(self, teacher: Tensors, real: Tensor, temperature: float) -> Sequence[Tensor]:
        return softened(teacher["upos"], temperature), softened(teacher["feats"], temperature)

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        upos, features = targets
        return cross_entropy(own["upos"], upos, real) + cross_entropy(own["feats"], features, real)

    def decoder(self, decoding: Decoding) -> Decode:
        return _Decoder(self.classes)


def _labels(gold: Analysis) -> list[str]:
    """Empty for a word whose gold tag is not known."""
    return [upos and f"{upos} {features}" for upos, features in zip(*gold.morphology or (), strict=True)]


def _split(label: str) -> tuple[str, str]:
    upos, _, features = label.partition(" ")
    return upos, features


class _Decoder:
    def __init__(self, classes: Classes) -> None:
        self._upos = np.array([*classes.categories], object)
        self._features = np.array([*classes.functions], object)
        self._fitting = options_of(classes.fits)

    def __call__(self, run: Run) -> Findings:
        upos = run.outputs["upos"].argmax(axis=-1)
        features = likeliest(run.outputs["feats"], self._fitting, upos)
        rows = run.rows(self._upos[upos]), run.rows(self._features[features])
        return {"morphology": list(map(Morphology, *rows))}
