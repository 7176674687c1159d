"""Settles disputes between the lattice and the encoder, with a small network that has seen both err."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from math import exp
from typing import Any, NamedTuple

import numpy as np

from verlan.normalize.dispute_measures import Measurer
from verlan.normalize.disputes import Dispute, Reading
from verlan.normalize.judge import Judged
from verlan.normalize.lattice import Site
from verlan.normalize.speller import Speller
from verlan.store import Arrays, unpack_strings

ARBITER = "arbiter"
"""The part of a model without which its encoder's corrections are not used."""
_HIGHEST_ODDS = 30


class Verdict(NamedTuple):
    """The changes that could be made to `span` positions from a site on, the likeliest first."""

    site: Site
    span: int
    changes: list[Judged]


Arbitrate = Callable[[Sequence[Dispute]], list[Verdict]]


class Weights(NamedTuple):
    """A network of one hidden layer, with direct connections too. Its arrays are NumPy's, or PyTorch's."""

    direct: Any
    hidden: Any
    output: Any

    def odds(self, measures: Any) -> Any:
        """The log odds of each row's reading against the text as typed, but for the weights of its names."""
        return measures @ self.direct + (measures @ self.hidden).clip(min=0) @ self.output


class Arbiter:
    """Gives the readings of each dispute probabilities that add up to 1."""

    def __init__(self, arrays: Arrays, speller: Speller) -> None:
        self._measure = Measurer(speller)
        # In double precision, the size of a batch changes no rounded confidence.
        self._weights = Weights(*(arrays[name].astype(float) for name in Weights._fields))
        self._named = dict(zip(unpack_strings(arrays["names"]), arrays["named"].tolist(), strict=True))

    def __call__(self, disputes: Sequence[Dispute]) -> list[Verdict]:
        rows = [row for dispute in disputes for row in self._measure(dispute)]
        if not rows:
            return []
        scores = self._weights.odds(np.array([row.measures for row in rows], dtype=float)).tolist()
        odds = (
            exp(min(score + sum([self._named.get(name, 0) for name in row.names]), _HIGHEST_ODDS))
            for score, row in zip(scores, rows, strict=True)
        )
        return [verdict(one, [1, *islice(odds, len(one.readings) - 1)]) for one in disputes]


def verdict(dispute: Dispute, odds: Sequence[float]) -> Verdict:
    """From the odds of each reading. Those of one spelling add up, and it gets its likeliest capitals."""
    groups: dict[str, list[tuple[float, Reading]]] = {}
    for own, reading in zip(odds[1:], dispute.readings[1:], strict=True):
        groups.setdefault(reading.spelling or f" {reading.text}", []).append((own, reading))
    changes = [_judged(group, sum(odds), dispute.tokens) for group in groups.values()]
    return Verdict(dispute.site, dispute.span, sorted(changes, key=lambda one: -one.confidence))


def _judged(group: Iterable[tuple[float, Reading]], total: float, tokens: range) -> Judged:
    odds, readings = zip(*group, strict=True)
    best = readings[odds.index(max(odds))]
    return Judged(tokens, best.text, best.kind, round(sum(odds) / total, 3), None)
