"""How likely a reading is before its neighbours are seen: features, and a network of one hidden layer."""

from __future__ import annotations

from itertools import product
from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, LCSseq, Postfix, Prefix

from verlan.normalize.candidates import STRETCHED, Candidates, Readings, Source
from verlan.normalize.orthography import Orthography, bare, lookup_key, squeezed
from verlan.normalize.rules import Phrase
from verlan.normalize.vocabulary import NAME, SLANG, STANDARD, fingerprint
from verlan.store import Arrays

BUCKETS = 1 << 13
"""Rows shared by the hashed features: a few thousand edits and pairs recur, the rest is noise."""

_FIRST_SOURCES = Source.HABIT
_LATER_SOURCES = range(_FIRST_SOURCES, len(Source))
_SOURCE_BITS = [bits[::-1] for bits in product((0, 1), repeat=_FIRST_SOURCES)]


class Described(NamedTuple):
    """One reading as the language model and the network see it."""

    words: list[int]
    measures: list[float]
    hashed: list[int]


def describe(phrase: Phrase, readings: Readings, candidates: Candidates) -> list[Described]:
    """The features of each reading of a run of tokens."""
    vocabulary, rules = candidates.vocabulary, candidates.rules
    typed = " ".join(phrase)
    letters, facts = bare(typed), vocabulary.facts(typed)
    seen = candidates.seen.get(typed, {})
    times_seen = sum(seen.values())
    listed = rules.readings.get(phrase, ())
    kept = [word for key in phrase for word in vocabulary.encode(key)]
    kept_cost = sum([vocabulary.costs[word] for word in kept])
    calm = squeezed(typed)
    all_sources = 0
    for sources in readings.values():
        all_sources |= sources
    shared = [
        *_SOURCE_BITS[all_sources % len(_SOURCE_BITS)],
        *(bool(facts.status & status) for status in (STANDARD, NAME, SLANG)),
        facts.frequency / 4,
        facts.foreign_frequency / 4,
        max(0.0, facts.foreign_frequency - facts.frequency),
        typed in vocabulary.numbers,
        rules.is_sure(phrase),
        len(phrase) > 1,
        min(len(typed), 12) / 6,
        1 / len(typed),
        typed.isalpha(),
        typed.isascii(),
        STRETCHED.search(typed) is not None,
        log1p(times_seen),
        seen.get(typed, 0) / (times_seen + 0.5),
        log1p(len(readings)),
        kept_cost / 8,
    ]
    distances = [OSA.distance(typed, text) for text in readings]
    described = []
    for place, (text, sources) in enumerate(readings.items()):
        key = lookup_key(text).replace("_", " ")
        words, plain = vocabulary.encode(key), bare(key)
        rarest = vocabulary.facts(vocabulary.words[max(words)] if words[1:] else key)
        start = Prefix.similarity(typed, key)
        end = Postfix.similarity(typed[start:], key[start:])
        old, new = typed[start : len(typed) - end], key[start : len(key) - end]
        edit = f"{old}>{new}{end == 0}"
        common = LCSseq.similarity(letters, plain)
        measures = [
            *shared,
            *_SOURCE_BITS[sources % len(_SOURCE_BITS)],
            bool(listed) and text == listed[0],
            seen.get(text, 0) / (times_seen + 0.5),
            log1p(seen.get(text, 0)),
            *(bool(rarest.status & status) for status in (STANDARD, NAME, SLANG)),
            rarest.frequency / 4,
            (rarest.frequency - facts.frequency) / 2,
            min(len(words) - len(kept), 2),
            min(OSA.distance(typed, key), 6) / 2,
            min(OSA.distance(letters, plain), 6) / 2,
            min(len(letters) - common, 4) / 2,
            min(len(plain) - common, 4) / 2,
            letters[:1] == plain[:1],
            start / len(typed),
            end / len(typed),
            1 / (1 + place),
            (kept_cost - sum([vocabulary.costs[word] for word in words])) / 4,
            calm == squeezed(key),
            *(bits >> source & 1 for bits in (sources, all_sources) for source in _LATER_SOURCES),
            *_among_rivals(distances[place], distances, len(typed)),
            *_slip(old, new, typed[:start][-1:], typed[len(typed) - end :][:1], candidates.orthography),
            min(map(len, key.split())) / 4 if " " in key else 0,
        ]
        names = (
            edit,
            f"{typed[start - 1 : start]}:{edit}",
            f"{typed}={key}",
            f"{typed[-2:]}~{key[-2:]}",
            f"{vocabulary.class_of(kept[-1])}/{vocabulary.class_of(words[-1])}",
        )
        described.append(Described(words, measures, [fingerprint(name) % BUCKETS for name in names]))
    return described


def _among_rivals(distance: int, distances: list[int], length: int) -> tuple[float, ...]:
    """One edit is telling in a long word that has no other neighbour, and means little in a short one."""
    return min(distance - min(distances), 2), log1p(distances.count(1)), distance == 1, distance / length


def _slip(old: str, new: str, before: str, after: str, orthography: Orthography) -> tuple[bool, ...]:
    """What kind of slip types `old` for `new` between two letters, whichever the letters are."""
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
    """Gives each reading one weight for each number of a token's situation (see ``situation.py``)."""

    measure_weights: NDArray[np.float32]
    hashed_weights: NDArray[np.float32]
    hidden_bias: NDArray[np.float32]
    output_weights: NDArray[np.float32]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Ranker:
        return cls(*(arrays[name].astype(np.float32) for name in cls._fields))

    def __call__(self, described: list[Described]) -> NDArray[np.float32]:
        """Log odds against keeping the run as typed: [readings, situation]."""
        measures = np.array([reading.measures for reading in described], dtype=np.float32)
        hashed = np.array([reading.hashed for reading in described], dtype=np.int32)
        # New measures come last, so an older network reads just those that it was trained on.
        measures = measures[:, : len(self.measure_weights)]
        hidden = measures @ self.measure_weights + self.hashed_weights[hashed].sum(axis=1) + self.hidden_bias
        return np.maximum(hidden, 0) @ self.output_weights
