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
        return Judged(site.tokens(candidate.span), text, candidate.kind, confidence, clues)

    def spellings(self, site: Site, decision: Decision, *, recase: bool) -> list[Judged]:
        """Each plausible change of spelling that starts at a position, written as it would be in the post."""
        changes = {}
        for candidate in site.position.candidates:
            if change := self.spelling(site, candidate, decision, recase=recase):
                text = self._orthography.join(change.text.replace("_", " ").split())
                changes[text, change.tokens] = change._replace(text=text)
        return list(changes.values())

    def confidence_in(self, text: str, site: Site, decision: Decision) -> float:
        """That of one spelling of a position that was weighed; 0 if it is not among the candidates."""
        wanted = text.lower()
        for candidate in site.position.candidates:
            if candidate.kind and candidate.span == 1 and candidate.text.lower() == wanted:
                found = self.spelling(site, candidate, decision, recase=False)
                return found.confidence if found else 0
        return 0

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
