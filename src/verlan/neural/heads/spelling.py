"""The head that corrects in context the words that the normaliser has chosen: agreement, homophones and case.

As in Omelianchuk et al. (2020), a class is an edit and not a word, so what is learned of ``mangé`` and
``manger`` serves every verb. Class 0 keeps the word. `verlan.engine.edits` says how edits are written.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from verlan.engine import Analysis, Correction
from verlan.engine.edits import KEEP
from verlan.neural.classes import numbered, with_common
from verlan.neural.heads.head import Decode, Decoding, Findings, Head, Output, Run, cross_entropy, softened
from verlan.neural.settings import Shape

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors

_RAREST = 4
"""An edit that is seen less often is a typo in one word, which is better left to the normaliser."""
_MOST = 256
"""Only the commonest edits are classes, since each one costs time on every word."""
_PLAUSIBLE = 0.02
"""Every edit that is at least this likely is given, for the normaliser to weigh."""


@dataclass(frozen=True)
class SpellingHead(Head):
    name = layer = "spelling"

    edits: Sequence[str] = (KEEP,)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return numbered(self.edits)

    def is_in(self, gold: Analysis) -> bool:
        return gold.corrections is not None

    def extended(self, golds: Sequence[Analysis], rarest: int) -> SpellingHead:
        seen = (one.edit for gold in golds for one in gold.corrections or () if one.edit)
        return SpellingHead(with_common(self.edits, seen, _RAREST)[:_MOST])

    def outputs(self, shape: Shape) -> dict[str, Output]:
        return {"edits": Output(self.edits)}

    def numbers(self, gold: Analysis, length: int) -> list[tuple[int]]:
        """A word whose right spelling no class gives teaches nothing."""
        edits = {one.word: one.edit for one in gold.corrections or ()}
        return [(self._numbers.get(edits.get(word, KEEP), -1),) for word in range(length)]

    def soft_targets(self, teacher: Tensors, real: Tensor, temperature: float) -> Sequence[Tensor]:
        return [softened(teacher["edits"], temperature)]

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        return cross_entropy(own["edits"], targets[0], real)

    def decoder(self, decoding: Decoding) -> Decode:
        def decode(run: Run) -> Findings:
            logits = run.outputs["edits"]
            found: list[list[Correction]] = [[] for _ in run.requests]
            best_edit = logits[..., 1:].max(axis=-1, initial=-np.inf)
            rows, words = (best_edit > logits[..., 0] + math.log(_PLAUSIBLE)).nonzero()
            if len(rows):
                odds = np.exp(logits[rows, words] - best_edit[rows, words, None])
                shares = (odds / odds.sum(axis=-1, keepdims=True))[:, 1:]
                places, edits = (shares >= _PLAUSIBLE).nonzero()
                columns = (rows[places], words[places], edits + 1, decoding.curve(shares[places, edits]))
                for row, word, edit, sure in zip(*(column.tolist() for column in columns), strict=True):
                    if word < len(run.requests[row].words):
                        found[row].append(Correction(word, self.edits[edit], sure))
            return {"corrections": found}

        return decode
