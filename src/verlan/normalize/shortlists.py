"""The candidates of a spelling before its neighbours are seen, with the log odds of each."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from verlan.normalize.kinds import change_kind
from verlan.normalize.lattice import Candidate
from verlan.normalize.orthography import STRETCHED, bare, lookup_key, squeezed
from verlan.normalize.part import Shortlist, StoredShortlists
from verlan.normalize.ranker import Ranker, describe
from verlan.normalize.rules import AS_TYPED, LONGEST_SIDE, Phrase, Rules
from verlan.normalize.search import MOST_WORDS, STEPS
from verlan.normalize.situation import (
    ACCENTED,
    ACRONYM,
    ALWAYS,
    CASUAL,
    FIRST_CAPITAL,
    FOREIGN,
    INNER_CAPITAL,
    LOCKED,
    NOISE,
    OPENS,
    SITUATIONS,
    SUSPECT,
    UNKNOWN,
    WORD,
)
from verlan.normalize.speller import Readings, Source, Speller
from verlan.normalize.vocabulary import STANDARD, SYMBOL

_CLOSE_SOURCES = sum(
    1 << source for source in (Source.RULE, Source.ACCENT, Source.REPEAT, Source.SOUND, Source.PREFIX)
)
"""A reading from one of these is close enough to suggest that an unknown word is a misspelling."""


@dataclass(frozen=True)
class ShortlistSettings:
    remembered: int = 50_000
    """Spellings in each cache, which cover nineteen tokens in twenty of a large corpus."""
    hopeless: float = -8.5
    """Candidates with lower log odds are dropped: context seldom saves them, and each costs time."""
    trust: float = 2.5
    """Log odds added to a rule that allows no doubt, and to a non-word's accented or unstretched form."""
    phrase_trust: float = 9.0
    """The same for each token of a rule of several words, which must win over the readings of each word."""
    context_trust: float = 7.0
    """The log odds of a built-in rule that names its neighbours: the n-gram models can still refuse it."""
    name_caution: float = 1.5
    """Log odds against a guess at a word whose capital opens a sentence: it may still be a name."""
    certain: int = 1000
    """Log odds that no context outweighs: those of a user's rule."""
    keep_features: bool = False
    """Whether candidates carry the features that the ranker read, as its training needs."""


def constant_weights(odds: float, *, acronym: float = 0, inner_capital: float = 0) -> list[int]:
    """The weights of a candidate that has these log odds, plus those named if its token has such capitals."""
    weights = [0] * SITUATIONS
    for column, value in ((ALWAYS, odds), (ACRONYM, acronym), (INNER_CAPITAL, inner_capital)):
        weights[column] = round(value * STEPS)
    return weights


class Shortlists:
    """Users' rules come first, then the model's stored shortlists, then the speller's ranked readings."""

    def __init__(
        self,
        speller: Speller,
        ranker: Ranker | None,
        user_rules: Rules,
        stored: StoredShortlists | None = None,
        settings: ShortlistSettings = ShortlistSettings(),
    ) -> None:
        self.speller, self.user_rules, self.settings = speller, user_rules, settings
        self._ranker, self._stored, self._vocabulary = ranker, stored, speller.vocabulary
        self.of_run = lru_cache(settings.remembered)(self._of_run)

    def of_token(self, key: str, *, name: bool = False) -> Shortlist:
        """The first candidate keeps the token. With `name`, guesses are skipped: they are vetoed."""
        phrase = (key,)
        if phrase in self.user_rules.keep:
            return self.locked(key)
        has_user_rule = phrase in self.user_rules.readings
        if self._stored and not has_user_rule and (stored := self._stored.get(key)) is not None:
            return stored
        kept = Candidate(key, "", 1, self._vocabulary.encode(key))
        if name and not (has_user_rule or phrase in self.speller.rules.readings or STRETCHED.search(key)):
            return Shortlist(self._flags(key, {}), [kept])
        flags, changes, _ = self._of_run(phrase)
        return Shortlist(flags, [kept, *changes])

    def in_context(self, before: str, key: str, after: str) -> list[Candidate] | None:
        """The candidate of a rule that names the token's neighbours, if one fits; ``None`` if it keeps it."""
        certain = self.settings.certain
        if text := self.user_rules.in_context(before, key, after):
            return None if text == AS_TYPED else self._by_rule((key,), [text], constant_weights(2 * certain))
        text = self.speller.rules.in_context(before, key, after)
        if text is None or (key,) in self.user_rules.readings:
            return []
        if text == AS_TYPED:
            return None
        weights = constant_weights(self.settings.context_trust, acronym=-certain, inner_capital=-certain)
        return self._by_rule((key,), [text], weights, "apostrophe" if bare(text) == key else "homophone")

    def locked(self, key: str) -> Shortlist:
        """A token that stays as typed. Its odds are so high that no candidate of several tokens covers it."""
        weights = constant_weights(self.settings.certain * LONGEST_SIDE**2)
        return Shortlist(WORD | LOCKED, [Candidate(key, "", 1, self._vocabulary.encode(key), weights)])

    def _of_run(self, phrase: Phrase) -> Shortlist:
        """The candidates that change a token, or a run of tokens as a whole."""
        # Odds grow with the square of a rule's length, so that it wins over the rules for its words.
        size = len(phrase) ** 2
        if phrase in self.user_rules.readings:
            odds = 0 if phrase in self.user_rules.optional else self.settings.certain * size
            found = self._by_rule(phrase, self.user_rules.readings[phrase], constant_weights(odds))
            return Shortlist(self._flags(phrase[0], {}), found)
        readings = self.speller(phrase)
        if self._ranker is None:
            texts = list(readings)[:1] if self.speller.rules.is_sure(phrase) else []
            found = self._by_rule(phrase, texts, constant_weights(5 * size, acronym=-10 * size))
            return Shortlist(self._flags(phrase[0], {}), found)
        if readings:
            found = self._ranked(phrase, readings, self._ranker)
        else:
            found = self._of_compound(phrase[0]) if len(phrase) == 1 else []
        return Shortlist(self._flags(phrase[0], readings), found)

    def _ranked(self, phrase: Phrase, readings: Readings, ranker: Ranker) -> list[Candidate]:
        """The readings that come from a rule, or that may win in a casual and noisy post."""
        settings, typed = self.settings, " ".join(phrase)
        described = describe(phrase, readings, self.speller)
        rows = np.rint(ranker(described) * STEPS).astype(np.int32).tolist()
        facts, sure = self._vocabulary.facts(typed), self.speller.rules.is_sure(phrase)
        candidates = []
        for (text, sources), features, weights in zip(readings.items(), described, rows, strict=True):
            kind, by_rule = change_kind(typed, text, sources, facts), bool(sources >> Source.RULE & 1)
            self._add_trust(weights, phrase, text, kind, sure=sure and by_rule)
            at_best = weights[ALWAYS] + max(0, weights[CASUAL]) + max(0, weights[NOISE]) / 2
            if by_rule or at_best > settings.hopeless * STEPS:
                self._respect_capitals(weights, phrase, text, kind, sure=sure and by_rule)
                kept = features if settings.keep_features else None
                candidates.append(
                    Candidate(text, kind, len(phrase), features.words, array("i", weights), kept)
                )
        return candidates

    def _add_trust(self, weights: list[int], phrase: Phrase, text: str, kind: str, *, sure: bool) -> None:
        """Raise the odds of the readings that need no model to be trusted."""
        if sure and len(phrase) > 1:
            weights[ALWAYS] += round(self.settings.phrase_trust * len(phrase) * STEPS)
        elif sure or self._is_plain_form(phrase[0], text, kind):
            weights[ALWAYS] += round(self.settings.trust * STEPS)

    def _respect_capitals(
        self, weights: list[int], phrase: Phrase, text: str, kind: str, *, sure: bool
    ) -> None:
        """Veto guesses at a token whose capitals show it to be a name or an acronym."""
        typed, veto = phrase[0], -self.settings.certain * STEPS
        if kind == "stretching" or len(typed) == 1 or len(phrase) > 1:
            return
        lacks_accents = kind == "accent" and len(typed) > 3 and self._is_plain_form(typed, text, kind)
        if kind != "apostrophe" and not lacks_accents and (kind != "accent" or len(typed) < 5):
            weights[ACRONYM] = veto
        if not sure and not lacks_accents:
            weights[INNER_CAPITAL] = veto
            if kind in ("typo", "phonetic"):
                weights[FIRST_CAPITAL] -= round(self.settings.name_caution * STEPS)
        if len(typed) > 2 and kind == "accent" and typed[1:] == text[1:]:
            # Edited French often prints a capital without its accent.
            weights[FIRST_CAPITAL] = weights[INNER_CAPITAL] = veto

    def _is_plain_form(self, typed: str, text: str, kind: str) -> bool:
        """Whether `typed` is no word, and is only `text` stretched, or a common word without its accents."""
        if kind != "accent" and not STRETCHED.search(typed):
            return False
        before, after = map(self._vocabulary.facts, (typed, text))
        if before.status or after.status != STANDARD:
            return False
        if kind == "accent":
            return after.frequency > max(before.frequency + 1, before.foreign_frequency)
        return squeezed(typed) == squeezed(text)

    def _by_rule(
        self, phrase: Phrase, texts: Sequence[str], weights: list[int], kind: str = "rule"
    ) -> list[Candidate]:
        encode = self._vocabulary.encode
        return [Candidate(text, kind, len(phrase), encode(lookup_key(text)), weights) for text in texts]

    def _of_compound(self, key: str) -> list[Candidate]:
        """For a token of several words, such as ``a_peu_près``: change any one word, or all by a rule."""
        orthography = self.speller.orthography
        words = tuple(orthography.split(key))
        if not 1 < len(words) <= MOST_WORDS:
            return []
        parts = [(place, place + 1, self.of_token(word)) for place, word in enumerate(words)]
        if words in self.speller.rules.readings:
            parts.append((0, len(words), self._of_run(words)))
        candidates = []
        for start, end, shortlist in parts:
            for part in shortlist.candidates:
                whole = orthography.join([*words[:start], part.text, *words[end:]])
                if part.kind and lookup_key(whole) != key:
                    numbers = self._vocabulary.encode(whole.lower())
                    candidates.append(part._replace(text=whole, span=1, words=numbers))
        return candidates

    def _flags(self, key: str, readings: Readings) -> int:
        """The flags of ``situation.py`` that a spelling has whatever its capitals."""
        words = self._vocabulary.encode(key)
        if not any(map(str.isalpha, key)):
            return OPENS if words[0] == SYMBOL or key[0] in '.!?":-(' else 0
        if len(words) > 1 or key[0].isdigit():
            return WORD
        facts = self._vocabulary.facts(key)
        # Dictionaries list many pairs of letters that are far likelier to be initials.
        if facts.status & STANDARD and (len(key) > 2 or facts.frequency >= 4.5):
            flags = WORD if key.isascii() else WORD | ACCENTED
        else:
            flags = WORD | UNKNOWN
        if self.speller.rules.is_sure((key,)):
            return flags | SUSPECT
        if facts.foreign_frequency > facts.frequency + 0.7:
            return flags | FOREIGN
        if facts.status or not any(sources & _CLOSE_SOURCES for sources in readings.values()):
            return flags
        is_variant = any(self.speller.orthography.is_variant(key, text) for text in readings)
        return flags if is_variant else flags | SUSPECT
