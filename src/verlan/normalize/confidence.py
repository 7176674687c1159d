"""How often a change like this one is right: a logistic regression on what is known once it is chosen."""

from __future__ import annotations

from collections.abc import Mapping
from math import exp, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.lattice import Candidate, Site
from verlan.normalize.orthography import lookup_key
from verlan.normalize.situation import (
    ABROAD,
    CASUAL,
    FIRST_CAPITAL,
    FLAWLESS,
    INNER_CAPITAL,
    NOISE,
    SHOUTED,
    SUSPECT,
    UNKNOWN,
)
from verlan.normalize.vocabulary import STANDARD, Vocabulary
from verlan.store import Arrays, checked, pack_strings, unpack_strings

Clues = dict[str, float]
"""The features of a change, by name. The first word of a name says which sort of change it is about."""

_SUREST = 1e-4
"""Probabilities nearer than this to 0 or 1 only reflect the bonus that rules get."""


class Calibration:
    """The weight of each clue, fitted on labelled posts that the ranker did not learn from."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Calibration:
        names = unpack_strings(arrays["clue_names"])
        return cls(dict(zip(names, checked(arrays["clue_weights"], np.floating).tolist(), strict=True)))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        weights = np.array([*self.weights.values()], dtype=np.float32)
        return {"clue_names": pack_strings(self.weights), "clue_weights": weights}

    def __call__(self, clues: Clues) -> float:
        """The probability that a change is right, to three decimals."""
        weight = self.weights.get
        odds = sum([weight(name, 0.0) * value for name, value in clues.items()])
        return round(1 / (1 + exp(min(-odds, 50))), 3)


def spelling_clues(site: Site, candidate: Candidate, probability: float, vocabulary: Vocabulary) -> Clues:
    """The clues of a change of spelling, to which the search gives this `probability`.

    A change to a dictionary word has clues of its own, since only such a change can harm correct text.
    """
    key, situation = site.position.key, site.situation
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    odds = log(probability / (1 - probability))
    facts = vocabulary.facts(key)
    sort = "word" if facts.status & STANDARD and len(key) > 1 else "other"
    before, after = site.neighbour(-1), site.neighbour(candidate.span)
    return {
        sort: 1,
        f"{sort} low odds": min(odds, 0),
        f"{sort} odds": min(max(odds, 0), 3),
        f"{sort} high odds": max(odds - 3, 0),
        f"{sort} unknown neighbour": bool((before.flags | after.flags) & UNKNOWN),
        f"{sort} suspect neighbour": bool((before.flags | after.flags) & SUSPECT),
        f"{sort} noise": situation[NOISE],
        f"{sort} flawless": situation[FLAWLESS],
        f"{sort} casual": situation[CASUAL],
        f"{sort} abroad": situation[ABROAD],
        f"{sort} capital": situation[FIRST_CAPITAL] + situation[INNER_CAPITAL],
        f"{sort} shouted": situation[SHOUTED],
        f"{sort} letter": len(key) == 1,
        f"{sort} frequency": facts.frequency / 4,
        f"{sort} kind {candidate.kind}": 1,
        f"{sort} length": min(len(key), 12) / 6,
        f"{sort} unheard of": not facts.frequency,
        f"pair {key}>{lookup_key(candidate.text)}": 1,
    }
