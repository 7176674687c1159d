"""The readings of a dispute as the arbiter sees them: rows of measures, which are scaled to lie near 1."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from math import log, log1p
from typing import NamedTuple

from rapidfuzz.distance import OSA, Prefix

from verlan.normalize.disputes import Dispute
from verlan.normalize.orthography import bare, lookup_key, squeezed
from verlan.normalize.settings import KINDS
from verlan.normalize.situation import CAPITALISED, FOREIGN, LACKS_CAPITAL, OPENS, SUSPECT, UNKNOWN
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import NAME, SLANG, STANDARD

_UNLIKELY = 0.003
_LOWEST_ODDS = log(_UNLIKELY / (1 - _UNLIKELY))
_CACHED_PAIRS = 1 << 13


class Measured(NamedTuple):
    """A reading that changes something."""

    measures: list[float]
    """Stored arbiters know them by their place."""
    names: tuple[str, ...]
    """The edit and the pair of spellings, each of which may have a weight of its own."""


def evidence(probability: float) -> float:
    """Log odds, scaled to run from 0 for an unlikely reading to 2 for a sure one."""
    if probability <= _UNLIKELY:
        return 0
    return 2 if probability >= 1 - _UNLIKELY else 1 - log(probability / (1 - probability)) / _LOWEST_ODDS


class Measurer:
    """Measures each reading of a dispute but the first, which is the text as typed."""

    def __init__(self, speller: Speller) -> None:
        self._speller, self._vocabulary = speller, speller.vocabulary
        self._of_pair = lru_cache(_CACHED_PAIRS)(self._measure_pair)

    def __call__(self, dispute: Dispute) -> list[Measured]:
        typed, *changes = dispute.readings
        by_encoder, by_lattice, searched = (defaultdict[str, float](float) for _ in range(3))
        for one in dispute.readings:
            by_encoder[one.spelling] += one.by_encoder
            if one.spelling:
                by_lattice[one.spelling] += one.by_lattice
                searched[one.spelling] += one.searched
        shared = [
            evidence(by_encoder[""]),
            evidence(typed.searched),
            evidence(sum(by_lattice.values())),
            typed.is_drafted,
            *_of_context(dispute),
        ]
        measured = []
        for one in changes:
            of_pair = self._of_pair(typed.text, one.text, one.kind)
            opinions = [
                evidence(by_lattice[one.spelling] or one.by_lattice),
                evidence(searched[one.spelling]),
                evidence(one.by_encoder),
                evidence(by_encoder[one.spelling]) if one.spelling else 0,
                one.by_lattice > 0,
                one.by_encoder > 0,
                one.by_lattice,
                one.by_encoder,
                one.is_drafted,
            ]
            measured.append(Measured(opinions + shared + of_pair.measures, of_pair.names))
        return measured

    def _measure_pair(self, typed_text: str, text: str, kind: str) -> Measured:
        """What does not depend on the context."""
        vocabulary = self._vocabulary
        typed, key = (lookup_key(one).replace("_", " ") for one in (typed_text, text))
        words = vocabulary.encode(key)
        old, new = (
            vocabulary.facts(typed),
            vocabulary.facts(vocabulary.words[max(words)] if words[1:] else key),
        )
        seen = self._speller.seen.get(typed, {})
        times_seen, start = sum(seen.values()), Prefix.similarity(typed, key)
        measures = [
            *[kind == one for one in KINDS],
            *[facts.status & status != 0 for facts in (old, new) for status in (STANDARD, NAME, SLANG)],
            old.frequency / 4,
            old.frequency == 0,
            old.foreign_frequency / 4,
            new.frequency / 4,
            (new.frequency - old.frequency) / 2,
            min(len(typed), 12) / 6,
            1 / len(typed),
            min(OSA.distance(typed, key), 6) / 2,
            min(OSA.distance(squeezed(bare(typed)), squeezed(bare(key))), 6) / 2,
            start / len(typed),
            len(words) > 1,
            text.islower() != typed_text.islower(),
            log1p(times_seen) / 3,
            seen.get(typed, 0) / (times_seen + 0.5),
            seen.get(key, 0) / (times_seen + 0.5),
            self._speller.rules.is_sure((typed,)),
        ]
        return Measured(measures, (f"edit {typed[start:]}>{key[start:]}", f"pair {typed}>{key}"))


def _of_context(dispute: Dispute) -> list[float]:
    site = dispute.site
    before, after = site.neighbour(-1).flags, site.neighbour(dispute.span).flags
    return [
        dispute.other_changes**0.5,
        dispute.other_corrections**0.5,
        site.flags & UNKNOWN != 0,
        site.flags & SUSPECT != 0,
        site.flags & FOREIGN != 0,
        (before | after) & UNKNOWN != 0,
        (before | after) & (CAPITALISED | LACKS_CAPITAL) != 0,
        before & OPENS != 0,
        after & OPENS != 0,
        *site.situation,
    ]
