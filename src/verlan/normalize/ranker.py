"""How likely a reading is before its neighbours are seen: features, and a network of one hidden layer."""

from __future__ import annotations

from functools import reduce
from itertools import product
from math import log1p
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, LCSseq, Postfix, Prefix

from verlan.normalize.orthography import STRETCHED, Orthography, bare, lookup_key, squeezed
from verlan.normalize.rules import Phrase
from verlan.normalize.speller import Readings, Source, Speller
from verlan.normalize.vocabulary import NAME, SLANG, STANDARD, fingerprint
from verlan.store import Arrays

BUCKETS = 1 << 13
"""Rows shared by the hashed features. Only a few thousand edits and pairs recur, so collisions are rare."""
MEASURES = 73
"""The length of `Features.measures`."""
HASHED = 5
"""That of `Features.hashed`."""


def _bits(width: int) -> list[tuple[float, ...]]:
    """The bits of each number of `width` bits, the lowest first."""
    return [bits[::-1] for bits in product((0.0, 1.0), repeat=width)]


_STATUSES = _bits((STANDARD | NAME | SLANG).bit_length())
_EARLY_SOURCES = _bits(Source.HABIT) * (1 << len(Source) - Source.HABIT)
_LATE_SOURCES = [bits for bits in _bits(len(Source) - Source.HABIT) for _ in range(1 << Source.HABIT)]
"""The measures of each set of sources. Those from `HABIT` on stand later in the list of measures."""


class Features(NamedTuple):
    """One reading as the n-gram models and the network see it."""

    words: list[int]
    measures: list[float]
    hashed: list[int]
    """The row of `Ranker.hashed_weights` for each feature that is a string, such as the edit made."""


def describe(phrase: Phrase, readings: Readings, speller: Speller) -> list[Features]:
    """The features of each reading of a run of tokens.

    Measures are scaled to lie near 1. Stored rankers know them by their place, so a new one goes last.
    """
    vocabulary, typed = speller.vocabulary, " ".join(phrase)
    letters, unstretched, facts = bare(typed), squeezed(typed), vocabulary.facts(typed)
    seen = speller.seen.get(typed, {})
    times_seen = sum(seen.values())
    first_rule = speller.rules.readings.get(phrase, ("",))[0]
    kept = [word for key in phrase for word in vocabulary.encode(key)]
    kept_cost, kept_class = vocabulary.cost(kept), vocabulary.class_of(kept[-1])
    all_sources = reduce(or_, readings.values())
    shared = [
        *_EARLY_SOURCES[all_sources],
        *_of_typed(phrase, speller),
        log1p(times_seen),
        seen.get(typed, 0) / (times_seen + 0.5),
        log1p(len(readings)),
        kept_cost / 8,
    ]
    distances = [OSA.distance(typed, text) for text in readings]
    described = []
    for place, (text, sources) in enumerate(readings.items()):
        key = lookup_key(text).replace("_", " ")
        words = vocabulary.encode(key)
        rarest = vocabulary.facts(vocabulary.words[max(words)] if words[1:] else key)
        # The edit is what remains once the common start and the common end are set aside.
        start = Prefix.similarity(typed, key)
        end = Postfix.similarity(typed[start:], key[start:])
        old, new = typed[start : len(typed) - end], key[start : len(key) - end]
        before, after = typed[:start][-1:], typed[len(typed) - end :][:1]
        measures = [
            *shared,
            *_EARLY_SOURCES[sources],
            text == first_rule,
            seen.get(text, 0) / (times_seen + 0.5),
            log1p(seen.get(text, 0)),
            *_STATUSES[rarest.status],
            rarest.frequency / 4,
            (rarest.frequency - facts.frequency) / 2,
            min(len(words) - len(kept), 2),
            min(OSA.distance(typed, key), 6) / 2,
            *_of_letters(letters, bare(key)),
            start / len(typed),
            end / len(typed),
            1 / (1 + place),
            (kept_cost - vocabulary.cost(words)) / 4,
            unstretched == squeezed(key),
            *_LATE_SOURCES[sources],
            *_LATE_SOURCES[all_sources],
            *_among_rivals(distances[place], distances, len(typed)),
            *_slip(old, new, before, after, speller.orthography),
            min(map(len, key.split())) / 4 if " " in key else 0,
        ]
        edit = f"{old}>{new}{end == 0}"
        names = (
            edit,
            f"{before}:{edit}",
            f"{typed}={key}",
            f"{typed[-2:]}~{key[-2:]}",
            f"{kept_class}/{vocabulary.class_of(words[-1])}",
        )
        described.append(Features(words, measures, [fingerprint(name) % BUCKETS for name in names]))
    return described


def _of_typed(phrase: Phrase, speller: Speller) -> tuple[float, ...]:
    """How much the typed form looks like a word in its own right."""
    typed = " ".join(phrase)
    facts = speller.vocabulary.facts(typed)
    return (
        *_STATUSES[facts.status],
        facts.frequency / 4,
        facts.foreign_frequency / 4,
        max(0.0, facts.foreign_frequency - facts.frequency),
        typed in speller.vocabulary.numbers,
        speller.rules.is_sure(phrase),
        len(phrase) > 1,
        min(len(typed), 12) / 6,
        1 / len(typed),
        typed.isalpha(),
        typed.isascii(),
        STRETCHED.search(typed) is not None,
    )


def _of_letters(typed: str, standard: str) -> tuple[float, ...]:
    """Accents and separators aside: edits, letters dropped, letters added, and a shared first letter."""
    common = LCSseq.similarity(typed, standard)
    return (
        min(OSA.distance(typed, standard), 6) / 2,
        min(len(typed) - common, 4) / 2,
        min(len(standard) - common, 4) / 2,
        typed[:1] == standard[:1],
    )


def _among_rivals(distance: int, distances: list[int], length: int) -> tuple[float, ...]:
    """One edit is telling in a long word that has no other neighbour, and means little in a short one."""
    return min(distance - min(distances), 2), log1p(distances.count(1)), distance == 1, distance / length


def _slip(old: str, new: str, before: str, after: str, orthography: Orthography) -> tuple[bool, ...]:
    """The kind of slip that types `old` for `new` between the letters `before` and `after`.

    In order: two letters swapped, a neighbouring key, a letter doubled or undoubled, vowels only, an
    omission, an insertion, and a slip at the end of the word.
    """
    touched = (new,) if new else (before, after)
    return (
        len(old) == 2 and old == new[::-1],
        len(old) == 1 >= len(new) and any(orthography.are_neighbours(old, letter) for letter in touched),
        old + new == before,
        not (old + new).strip(orthography.vowels),
        not old,
        not new,
        not after,
    )


class Ranker(NamedTuple):
    """Gives each reading one weight for each column of a token's situation (see ``situation.py``)."""

    measure_weights: NDArray[np.float32]
    hashed_weights: NDArray[np.float32]
    hidden_bias: NDArray[np.float32]
    output_weights: NDArray[np.float32]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Ranker:
        return cls(*(arrays[name].astype(np.float32) for name in cls._fields))

    def __call__(self, described: list[Features]) -> NDArray[np.float32]:
        """Log odds against keeping the run as typed: [readings, situation]."""
        measures = np.array([reading.measures for reading in described], dtype=np.float32)
        hashed = np.array([reading.hashed for reading in described], dtype=np.int32)
        hidden = measures @ self.measure_weights + self.hashed_weights[hashed].sum(axis=1) + self.hidden_bias
        return np.maximum(hidden, 0) @ self.output_weights
