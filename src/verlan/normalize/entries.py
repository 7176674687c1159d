"""The lattice edges of each token: stored for frequent spellings, worked out for the others."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.candidates import STRETCHED, Candidates, Readings, Source, change_kind
from verlan.normalize.lattice import EDGE_SIZE, MOST_WORDS, STEPS, WEIGHTS
from verlan.normalize.orthography import bare, lookup_key, squeezed
from verlan.normalize.ranker import Ranker, describe
from verlan.normalize.rules import LONGEST_SIDE, Phrase, Rules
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
from verlan.normalize.vocabulary import NUMBER, STANDARD, SYMBOL
from verlan.store import Arrays, pack_strings, unpack_strings

EDGE_BYTES = 4 * EDGE_SIZE
_STRONG = sum(1 << source for source in (Source.ACCENT, Source.REPEAT, Source.SOUND, Source.PREFIX))


@dataclass(frozen=True)
class EntrySettings:
    remembered: int = 50_000
    """Spellings in each cache: about 20 MB, and nineteen tokens in twenty of a large corpus."""
    hopeless: float = -8.5
    """Context seldom makes up for lower log odds than these, and each edge costs time."""
    trust: float = 2.5
    """Log odds added to a rule that allows no doubt, and to the plain form of a non-word."""
    phrase_trust: float = 9.0
    """The same for each token of a longer rule, which must win over the readings of its parts."""
    context_trust: float = 7.0
    """The log odds of a built-in rule that names its neighbours: the n-gram models can still refuse it."""
    name_caution: float = 1.5
    """Log odds against a guess at a word whose capital opens a sentence: it may still be a name."""
    certain: int = 1000
    """Log odds that no context outweighs: those of a user's rule."""


@dataclass(slots=True)
class Entry:
    """The edges of one token or run. For one token, the first edge keeps it as typed."""

    flags: int
    edges: bytes
    labels: Sequence[str]
    """For each edge, the kind of change, a tab, and the standard spelling."""


def pack_edge(span: int, words: list[int], weights: Sequence[int] = (0,) * SITUATIONS) -> bytes:
    words = words[:MOST_WORDS]
    return array("i", [span, len(words), *words, *[0] * (MOST_WORDS - len(words)), *weights]).tobytes()


class Entries:
    """Users' rules come first, then the stored table, then candidates scored on the spot."""

    def __init__(
        self,
        candidates: Candidates,
        ranker: Ranker | None,
        own: Rules,
        stored: Arrays | None = None,
        settings: EntrySettings = EntrySettings(),
    ) -> None:
        self.candidates, self.own, self.settings = candidates, own, settings
        self._ranker = ranker
        self._rows: dict[str, int] = {}
        if stored is not None:
            self._rows = {key: row for row, key in enumerate(unpack_strings(stored["entry_keys"]))}
            self._flags = stored["entry_flags"].tolist()
            self._starts = [0, *np.cumsum(stored["entry_sizes"]).tolist()]
            edges = stored["entry_edges"].T.astype(np.int32, order="C")
            edges[:, :WEIGHTS] &= 0xFFFF
            self._edges = edges.tobytes()
            self._labels = unpack_strings(stored["entry_labels"])
        self.of_run = lru_cache(settings.remembered)(self._of_run)

    def to_arrays(self, keys: Sequence[str]) -> dict[str, NDArray[Any]]:
        """The table that spares a model's users the work on these spellings."""
        entries = [self.of_token(key) for key in keys]
        edges = np.frombuffer(b"".join(entry.edges for entry in entries), dtype=np.int32)
        return {
            "entry_keys": pack_strings(keys),
            "entry_flags": np.array([entry.flags for entry in entries], dtype=np.uint16),
            "entry_sizes": np.array([len(entry.labels) for entry in entries], dtype=np.uint8),
            "entry_edges": edges.reshape(-1, EDGE_SIZE).T.astype(np.int16, order="C"),
            "entry_labels": pack_strings(label for entry in entries for label in entry.labels),
        }

    def of_token(self, key: str, *, name: bool = False) -> Entry:
        """With `name`, no time is spent on guesses that its capital would veto."""
        phrase = (key,)
        if phrase in self.own.keep:
            return self.locked(key)
        row = self._rows.get(key)
        if row is not None and phrase not in self.own.readings:
            start, end = self._starts[row], self._starts[row + 1]
            edges = self._edges[start * EDGE_BYTES : end * EDGE_BYTES]
            return Entry(self._flags[row], edges, self._labels[start:end])
        ruled = phrase in self.own.readings or phrase in self.candidates.rules.readings
        guess = ruled or not name or STRETCHED.search(key)
        changes = self._of_run(phrase) if guess else Entry(self.flags(key, {}), b"", [])
        kept = pack_edge(1, self.candidates.vocabulary.encode(key))
        return Entry(changes.flags, kept + changes.edges, ["", *changes.labels])

    def in_context(self, before: str, key: str, after: str) -> Entry | None:
        """The edge of a rule that names the token's neighbours."""
        if text := self.own.in_context(before, key, after):
            return self._by_rule((key,), [text], {ALWAYS: 2 * self.settings.certain * STEPS})
        text = self.candidates.rules.in_context(before, key, after)
        if text is None or (key,) in self.own.readings:
            return None
        veto, odds = -self.settings.certain * STEPS, round(self.settings.context_trust * STEPS)
        entry = self._by_rule((key,), [text], {ALWAYS: odds, INNER_CAPITAL: veto, ACRONYM: veto})
        return Entry(0, entry.edges, [f"{'apostrophe' if bare(text) == key else 'homophone'}\t{text}"])

    def locked(self, key: str) -> Entry:
        """A token that stays as typed: no longer edge can pay for skipping it."""
        weights = [self.settings.certain * STEPS * LONGEST_SIDE**2] + [0] * (SITUATIONS - 1)
        return Entry(WORD | LOCKED, pack_edge(1, self.candidates.vocabulary.encode(key), weights), [""])

    def _of_run(self, phrase: Phrase) -> Entry:
        """The edges that change a token, or a run of tokens as a whole."""
        if phrase in self.own.readings:
            odds = 0 if phrase in self.own.optional else self.settings.certain * len(phrase) ** 2
            return self._by_rule(phrase, self.own.readings[phrase], {ALWAYS: odds * STEPS})
        readings = self.candidates(phrase)
        if self._ranker is None:
            texts = list(readings)[:1] if self.candidates.rules.is_sure(phrase) else []
            odds = 5 * STEPS * len(phrase) ** 2
            return self._by_rule(phrase, texts, {ALWAYS: odds, ACRONYM: -2 * odds})
        flags = self.flags(phrase[0], readings)
        if not readings:
            return self._by_piece(phrase[0], flags) if len(phrase) == 1 else Entry(flags, b"", [])
        described = describe(phrase, readings, self.candidates)
        weights = np.rint(self._ranker(described) * STEPS).astype(np.int32).tolist()
        vocabulary, typed = self.candidates.vocabulary, " ".join(phrase)
        facts, sure = vocabulary.facts(typed), self.candidates.rules.is_sure(phrase)
        edges, labels = [], []
        for (text, sources), reading, weight in zip(readings.items(), described, weights, strict=True):
            kind = change_kind(typed, text, sources, facts)
            self._apply_policy(weight, phrase, text, kind, sure=sure and sources >> Source.RULE & 1 == 1)
            at_best = weight[ALWAYS] + max(0, weight[CASUAL]) + max(0, weight[NOISE]) / 2
            if at_best > self.settings.hopeless * STEPS or sources >> Source.RULE & 1:
                edges.append(pack_edge(len(phrase), reading.words, weight))
                labels.append(f"{kind}\t{text}")
        return Entry(flags, b"".join(edges), labels)

    def _apply_policy(self, weight: list[int], phrase: Phrase, text: str, kind: str, *, sure: bool) -> None:
        """What is decided, not learned: sure rules are trusted, and names and acronyms are respected."""
        typed, veto = phrase[0], self.settings.certain * STEPS
        if sure and len(phrase) > 1:
            weight[ALWAYS] += round(self.settings.phrase_trust * len(phrase) * STEPS)
        elif sure or self._is_plain_form(typed, text, kind):
            weight[ALWAYS] += round(self.settings.trust * STEPS)
        if kind == "stretching" or len(typed) == 1 or len(phrase) > 1:
            return
        if kind != "apostrophe" and (kind != "accent" or len(typed) < 5):
            weight[ACRONYM] = -veto
        if not sure:
            weight[INNER_CAPITAL] = -veto
            weight[FIRST_CAPITAL] -= round(self.settings.name_caution * STEPS) * (
                kind in ("typo", "phonetic")
            )
        if len(typed) > 2 and kind == "accent" and typed[1:] == text[1:]:
            # Edited French often prints a capital without its accent.
            weight[FIRST_CAPITAL] = weight[INNER_CAPITAL] = -veto

    def _is_plain_form(self, typed: str, text: str, kind: str) -> bool:
        """Whether `typed` is no word, and only stretches `text` or lacks the accents of so common a word."""
        if kind != "accent" and not STRETCHED.search(typed):
            return False
        before, after = map(self.candidates.vocabulary.facts, (typed, text))
        if before.status or after.status != STANDARD:
            return False
        if kind == "accent":
            return after.frequency > max(before.frequency + 1, before.foreign_frequency)
        return squeezed(typed) == squeezed(text)

    def _by_rule(self, phrase: Phrase, texts: Sequence[str], weights: dict[int, int]) -> Entry:
        row = [weights.get(situation, 0) for situation in range(SITUATIONS)]
        encode = self.candidates.vocabulary.encode
        edges = b"".join(pack_edge(len(phrase), encode(lookup_key(text)), row) for text in texts)
        return Entry(self.flags(phrase[0], {}), edges, [f"rule\t{text}" for text in texts])

    def _by_piece(self, key: str, flags: int) -> Entry:
        """A token of several words, such as ``a_peu_près``: change all of them by a rule, or any one."""
        orthography, encode = self.candidates.orthography, self.candidates.vocabulary.encode
        pieces = tuple(orthography.pieces(key))
        if not 1 < len(pieces) <= MOST_WORDS:
            return Entry(flags, b"", [])
        parts = [(place, place + 1, self.of_token(piece)) for place, piece in enumerate(pieces)]
        if pieces in self.candidates.rules.readings:
            parts.append((0, len(pieces), self._of_run(pieces)))
        edges, labels = [], []
        for start, end, entry in parts:
            rows = np.frombuffer(entry.edges, dtype=np.int32).reshape(-1, EDGE_SIZE)
            for label, weights in zip(entry.labels, rows[:, WEIGHTS:].tolist(), strict=True):
                kind, _, text = label.partition("\t")
                whole = orthography.join([*pieces[:start], text, *pieces[end:]])
                if label and lookup_key(whole) != key:
                    edges.append(pack_edge(1, encode(whole.lower()), weights))
                    labels.append(f"{kind}\t{whole}")
        return Entry(flags, b"".join(edges), labels)

    def flags(self, key: str, readings: Readings) -> int:
        """What a spelling says of its post, whatever its capitals."""
        vocabulary = self.candidates.vocabulary
        words = vocabulary.encode(key)
        if not any(map(str.isalpha, key)):
            return OPENS * (words[0] == SYMBOL or key[0] in '.!?":-(')
        if len(words) > 1 or words[0] == NUMBER:
            return WORD
        facts = vocabulary.facts(key)
        # Dictionaries list many pairs of letters that are far likelier to be initials.
        known = facts.status & STANDARD and (len(key) > 2 or facts.frequency >= 4.5)
        flags = WORD | (ACCENTED * (not key.isascii()) if known else UNKNOWN)
        if self.candidates.rules.is_sure((key,)):
            return flags | SUSPECT
        if facts.foreign_frequency > facts.frequency + 0.7:
            return flags | FOREIGN
        close = any(sources & (_STRONG | 1 << Source.RULE) for sources in readings.values())
        if facts.status or not close:
            return flags
        is_variant = self.candidates.orthography.is_variant
        return flags | SUSPECT * (not any(is_variant(key, text) for text in readings))
