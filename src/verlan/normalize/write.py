"""The third step: gives the chosen candidates their capitals, and writes them into the documents."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verlan.document import Change, Document, Token
from verlan.normalize.casing import case_of_change, case_of_kept
from verlan.normalize.lattice import Candidate, Lattice, Placed, Position
from verlan.normalize.orthography import Orthography
from verlan.normalize.rewrite import Rewrite, align, as_typed, normalized_text, write_words
from verlan.normalize.score import Decision
from verlan.normalize.settings import NormalizerSettings
from verlan.normalize.situation import CASUAL, CLITIC, LACKS_CAPITAL, LOCKED, NOISE, SHOUTED, UPPER
from verlan.normalize.vocabulary import STANDARD, Vocabulary
from verlan.tokenize.characters import may_be_encoded

_CACHED_SPELLINGS = 1 << 14


class _Site(NamedTuple):
    """A position of the lattice, with what is known of its surroundings."""

    number: int
    position: Position
    previous: Position
    placed: Placed
    situation: list[float]


class Writer:
    """Sets `Token.norm`, `Token.change`, `Sentence.words` and `Document.normalized`."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        orthography: Orthography,
        cut: Callable[[str], list[str]],
        settings: NormalizerSettings,
    ) -> None:
        """`cut` gives the treebank's words for a standard spelling."""
        self._vocabulary, self._orthography, self._settings = vocabulary, orthography, settings
        self._cut = lru_cache(_CACHED_SPELLINGS)(cut)
        self._is_variant = lru_cache(_CACHED_SPELLINGS)(orthography.is_variant)

    def __call__(
        self, documents: Sequence[Document], lattice: Lattice, decision: Decision, *, pretokenized: bool
    ) -> None:
        rewrites = self._rewrites(lattice, decision, pretokenized=pretokenized)
        for document in documents:
            differs = encoded = bool(may_be_encoded(document.text))
            for sentence in document.sentences:
                found = rewrites.get(id(sentence), ())
                write_words(sentence, found, encoded=encoded)
                differs = differs or bool(found)
            document.normalized = normalized_text(document, self._orthography) if differs else document.text

    def _rewrites(
        self, lattice: Lattice, decision: Decision, *, pretokenized: bool
    ) -> dict[int, list[Rewrite]]:
        """The rewrites of each sentence that has any, by the sentence's `id`."""
        # A token that keeps its spelling may still change case or, if the user cut it, hold several words.
        needs_look = UPPER | LACKS_CAPITAL | (CLITIC if pretokenized else 0)
        flagged = (lattice.flags & needs_look != 0) & (lattice.flags & LOCKED == 0)
        numbers = np.flatnonzero((decision.choices > 0) | (flagged & (decision.choices == 0)))
        choices = decision.choices[numbers]
        confidences = decision.probabilities[lattice.first[numbers] + choices]
        columns = (numbers, choices, confidences, lattice.situations[numbers])
        positions, starts = lattice.positions, [placed.start for placed in lattice.placed]
        rewrites: dict[int, list[Rewrite]] = {}
        for number, choice, confidence, situation in zip(*(c.tolist() for c in columns), strict=True):
            placed = lattice.placed[bisect_right(starts, number) - 1]
            site = _Site(number, positions[number], positions[number - 1], placed, situation)
            if choice:
                found = self._chosen(site, site.position.candidates[choice], confidence, pretokenized)
            else:
                found = self._kept(site, pretokenized)
            if found:
                rewrites.setdefault(id(placed.sentence), []).extend(found)
        return rewrites

    def _chosen(
        self, site: _Site, candidate: Candidate, confidence: float, pretokenized: bool
    ) -> list[Rewrite]:
        """The rewrites for a candidate, unless the typed form is a standard spelling too."""
        key = site.position.key
        if candidate.span == 1 and candidate.kind != "rule" and self._is_variant(key, candidate.text):
            if not site.situation[SHOUTED]:
                return self._kept(site, pretokenized)
            return self._changed(site, key, 1, Change("case", self._settings.case_confidence))
        if candidate.kind == "accent" and self._may_lack_accent(site):
            return []
        return self._changed(
            site, candidate.text, candidate.span, Change(candidate.kind, round(confidence, 3))
        )

    def _may_lack_accent(self, site: _Site) -> bool:
        """Edited text may print a lone capital without its accent, or a listed variant (``évènement``)."""
        if site.situation[CASUAL] or site.situation[NOISE]:
            return False
        key = site.position.key
        if len(key) == 1:
            return bool(site.position.flags & UPPER)
        return len(key) >= self._settings.variant_length and self._vocabulary.facts(key).status == STANDARD

    def _changed(self, site: _Site, text: str, span: int, change: Change) -> list[Rewrite]:
        tokens, run = site.placed.sentence.tokens, site.placed.tokens(site.number, span)
        if change.kind != "spaced":
            first_word = tokens[run.start : run.stop if span == 1 else run.start + 1]
            text = case_of_change(text, _typed(first_word), site.situation, self._vocabulary)
        if span == 1 and len(run) > 1:
            # The tokenizer cut one typed word in several (``gon`` ``na``): give each token its own word.
            words = self._cut(text.replace("_", " "))
            if len(words) == len(run):
                text = " ".join(words)
        return align(run, tokens, text, change, self._cut)

    def _kept(self, site: _Site, pretokenized: bool) -> list[Rewrite]:
        after_determiner = site.previous.key in self._orthography.determiners
        holds_several_words = pretokenized and site.position.flags & CLITIC
        rewrites = []
        for place in site.placed.tokens(site.number):
            typed = as_typed(site.placed.sentence.tokens[place])
            norm = case_of_kept(typed, site.situation, self._vocabulary, after_determiner=after_determiner)
            words = self._cut(norm) if holds_several_words else [norm]
            if words != [typed]:
                change = Change("case", self._settings.case_confidence) if norm != typed else None
                rewrites.append(Rewrite(range(place, place + 1), norm, words, change))
        return rewrites


def _typed(tokens: Sequence[Token]) -> str:
    return "".join(map(as_typed, tokens))
