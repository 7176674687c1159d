"""Decides whether a candidate is a change at all, and how confident the normaliser is in it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verlan.document import Change
from verlan.normalize.casing import Casing
from verlan.normalize.confidence import Calibration, Clues, spelling_clues
from verlan.normalize.lattice import Candidate, Site
from verlan.normalize.rewrite import as_typed
from verlan.normalize.score import Decision
from verlan.normalize.settings import NormalizerSettings
from verlan.normalize.situation import CASUAL, FOREIGN_RUN, LACKS_CAPITAL, LOCKED, NOISE, PROTECTED, UPPER
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import STANDARD

NEGLIGIBLE = 0.002
"""A candidate to which the search gives a lower probability has no confidence at all."""
_CACHED_PAIRS = 1 << 14


class Judged(NamedTuple):
    """A possible change of some tokens."""

    tokens: range
    text: str
    kind: str
    confidence: float
    clues: Clues | None
    """What the confidence was computed from. A user's rule is not second-guessed, and has none."""
    searched: float = 0
    """The probability that the search gave it."""

    @property
    def change(self) -> Change:
        return Change(self.kind, self.confidence)


def doubtful_sites(decision: Decision) -> Iterator[Site]:
    """The positions that were weighed and have a plausible change, and those whose capitals may change."""
    lattice = decision.lattice
    plausible = decision.probabilities >= NEGLIGIBLE
    plausible[lattice.first[:-1]] = False
    doubtful = np.logical_or.reduceat(plausible, lattice.first[:-1])
    doubtful |= lattice.flags & (UPPER | LACKS_CAPITAL) != 0
    return lattice.sites(np.flatnonzero(doubtful & (lattice.flags & LOCKED == 0)))


def typed_at(site: Site, run: range) -> str:
    """The text of some tokens of one position, which no space parts."""
    return "".join([as_typed(site.placed.sentence.tokens[place]) for place in run])


def in_typed_case(change: Judged, site: Site) -> Judged:
    """A change in lower case or in capitals, if that is how its tokens were typed."""
    typed = typed_at(site, change.tokens)
    if typed.isupper() and len(typed) > 1:
        return change._replace(text=change.text.upper())
    return change._replace(text=change.text.lower()) if typed.islower() else change


class Judge:
    """Turns the search's probabilities, and the clues around a token, into calibrated confidences."""

    def __init__(self, speller: Speller, calibration: Calibration, settings: NormalizerSettings) -> None:
        self.calibration, self._orthography = calibration, speller.orthography
        self._casing = Casing(speller.vocabulary, speller.orthography)
        self._vocabulary, self._variant_length = speller.vocabulary, settings.variant_length
        self._is_variant = lru_cache(_CACHED_PAIRS)(speller.orthography.is_variant)

    def spelling(
        self, site: Site, candidate: Candidate, decision: Decision, *, recase: bool
    ) -> Judged | None:
        """A candidate with its capitals and its confidence; ``None`` if it is negligible or no correction."""
        # A rule about the token's neighbours may repeat one of its readings: their probabilities add up.
        first, last = decision.lattice.first[site.number : site.number + 2].tolist()
        probability = 0.0
        for index, share in enumerate(decision.probabilities[first:last].tolist()):
            if index and share >= NEGLIGIBLE and site.position.candidates[index][:3] == candidate[:3]:
                probability += share
        if not probability or self._is_standard_too(site, candidate):
            return None
        clues = (
            None
            if candidate.kind == "rule"
            else spelling_clues(site, candidate, probability, self._vocabulary)
        )
        confidence = self.calibration(clues) if clues else round(probability, 3)
        text = self._casing.of_change(site, candidate, recase=recase)
        return Judged(site.tokens(candidate.span), text, candidate.kind, confidence, clues, probability)

    def spellings(self, site: Site, decision: Decision, *, recase: bool) -> list[Judged]:
        """Each plausible change of spelling that starts at a position."""
        first, last = decision.lattice.first[site.number : site.number + 2].tolist()
        changes = {}
        for index, share in enumerate(decision.probabilities[first + 1 : last].tolist(), 1):
            if share >= NEGLIGIBLE:
                change = self.spelling(site, site.position.candidates[index], decision, recase=recase)
                if change:
                    changes[change.text, change.tokens] = change
        return list(changes.values())

    def written(self, change: Judged) -> Judged:
        """A change with its text as it would stand in the post."""
        return change._replace(text=self._orthography.written(change.text))

    def case(self, site: Site, run: range | None = None) -> Judged | None:
        """The other capitals that a position, or a `run` of its tokens, may need if it is rightly spelt."""
        if site.flags & (PROTECTED | FOREIGN_RUN):
            return None
        run = run or site.tokens()
        found = self._casing.of_kept(typed_at(site, run), site)
        return found and Judged(run, found[0], "case", self.calibration(found[1]), found[1])

    def _is_standard_too(self, site: Site, candidate: Candidate) -> bool:
        """Whether the typed form is an accepted variant of the candidate, and so no error.

        Edited text may also print a lone capital without its accent, or a variant that dictionaries list.
        """
        key = site.position.key
        if candidate.span == 1 and candidate.kind != "rule" and self._is_variant(key, candidate.text):
            return True
        if candidate.kind != "accent" or site.situation[CASUAL] or site.situation[NOISE]:
            return False
        if len(key) == 1:
            return bool(site.flags & UPPER)
        return len(key) >= self._variant_length and self._vocabulary.facts(key).status == STANDARD
