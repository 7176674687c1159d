"""The words a model knows, what it knows of other spellings, and an index from loose keys to words."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.orthography import Orthography, bare
from verlan.store import Arrays, unpack_strings

BOUNDARY, ENTITY, NUMBER, SYMBOL = range(4)
_ENDINGS = ("", "s", "e", "é", "r", "t", "x", "g", "d", "y")
PLACEHOLDERS = (
    *("<boundary>", "<entity>", "<number>", "<symbol>"),
    *(f"<{onset}{ending}>" for onset in "cv" for ending in _ENDINGS),
)
"""The first words of every vocabulary. Unknown words are told apart by their first and last letters."""

STANDARD, NAME, SLANG = 1, 2, 4
SPELLING_KEY, SOUND_KEY, CONSONANT_KEY = "=", "/", "."
_BUCKET_SHIFT = 15
_RECENT_FACTS = 1 << 13
"""Facts are cached, because the speller and the ranker ask for the same ones several times."""


def fingerprint(text: str) -> int:
    """A 32-bit hash that is the same in every process."""
    return crc32(text.encode("utf-8", "replace"))


def pack_table(name: str, keys: NDArray[Any], values: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """The arrays of a table from 32-bit hashes to values, sorted by hash.

    The differences between successive hashes are stored, one byte position after another, which halves the
    compressed size.
    """
    order = np.argsort(keys, kind="stable")
    gaps = np.diff(keys[order], prepend=0).astype("<u4")
    return {f"{name}_gaps": gaps.view(np.uint8).reshape(-1, 4).T.copy(), f"{name}_values": values[order]}


def table_keys(arrays: Arrays, name: str) -> NDArray[np.uint32]:
    """The sorted hashes that `pack_table` stored."""
    return np.cumsum(np.stack(list(arrays[f"{name}_gaps"]), axis=1).view("<u4"), dtype=np.uint32)


def bucket_starts(keys: NDArray[np.uint32], shift: int) -> NDArray[np.uint32]:
    """Where the sorted hashes with each value of ``hash >> shift`` start, and where the last ones end."""
    starts = np.zeros((1 << 32 - shift) + 1, dtype=np.uint32)
    np.add.at(starts[1:], keys >> shift, np.uint32(1))  # `bincount` would make two 64-bit copies.
    return np.cumsum(starts, out=starts)


class HashedTable:
    """Strings to 16-bit numbers, several for a string. It stores hashes only, so it loads at once."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        keys = table_keys(arrays, name)
        self._keys, self._values = keys.data, arrays[f"{name}_values"].data
        self._buckets = bucket_starts(keys, _BUCKET_SHIFT).data

    @staticmethod
    def pack(name: str, items: Iterable[tuple[str, int]]) -> dict[str, NDArray[Any]]:
        rows = np.array([(fingerprint(key), value) for key, value in items], dtype=np.int64).reshape(-1, 2)
        return pack_table(name, rows[:, 0], rows[:, 1].astype(np.uint16))

    def __getitem__(self, key: str) -> list[int]:
        keys, wanted = self._keys, fingerprint(key)
        bucket = wanted >> _BUCKET_SHIFT
        start, end = self._buckets[bucket], self._buckets[bucket + 1]
        if start == end or wanted not in keys[start:end]:
            return []
        return [self._values[row] for row in range(start, end) if keys[row] == wanted]


class Facts(NamedTuple):
    """What is known of a spelling. Frequencies are on the Zipf scale: log10 of uses in 10^9 words."""

    status: int
    """A sum of `STANDARD` (in a dictionary), `NAME` and `SLANG`."""
    frequency: float
    foreign_frequency: float

    def packed(self) -> int:
        return self.status << 10 | round(self.frequency * 4) << 5 | round(self.foreign_frequency * 4)


_UNHEARD_OF = Facts(0, 0, 0)


class Vocabulary:
    """Words are numbered by falling frequency, after the placeholders."""

    def __init__(self, arrays: Arrays, orthography: Orthography) -> None:
        self.spellings = unpack_strings(arrays["words"])
        """Each word with the capitals it usually has."""
        self.words = "\n".join(self.spellings).lower().split("\n")
        self.numbers = dict(zip(self.words, range(len(self.words)), strict=True))
        self._costs: list[float] = arrays["word_costs"].tolist()
        self._classes: list[int] = arrays["symbols"][:, 2, 0].tolist()
        self.index = HashedTable(arrays, "index")
        self._table = HashedTable(arrays, "facts")
        self.facts = lru_cache(_RECENT_FACTS)(self._facts)
        self._orthography = orthography

    @cached_property
    def by_shape(self) -> dict[tuple[str, int], list[str]]:
        """The words that have each first letter and length."""
        shapes: dict[tuple[str, int], list[str]] = {}
        for word in self.words:
            shapes.setdefault((word[0], len(word)), []).append(word)
        return shapes

    def _facts(self, key: str) -> Facts:
        if not (values := self._table[key]):
            return _UNHEARD_OF
        value = max(values)
        return Facts(value >> 10, (value >> 5 & 31) / 4, (value & 31) / 4)

    def knows(self, text: str) -> bool:
        """Whether every word of a lower-case text is in the vocabulary."""
        return min(self.encode(text)) >= len(PLACEHOLDERS)

    def cost(self, words: list[int]) -> float:
        """Minus the log probability of words of the language model, out of context."""
        return self._costs[words[0]] if len(words) == 1 else sum([self._costs[word] for word in words])

    def class_of(self, word: int) -> int:
        """The coarse grammatical class of a word of the language model."""
        return self._classes[word]

    def cased(self, key: str) -> str:
        """A word with the capitals of a name, if it is one."""
        number = self.numbers.get(key)
        return key if number is None else self.spellings[number]

    def encode(self, key: str) -> list[int]:
        """A lower-case text as words of the language model."""
        if key in self.numbers:
            return [self.numbers[key]]
        return [self.number(word) for word in self._orthography.split(key)]

    def number(self, word: str) -> int:
        """The number of a word, or of the placeholder that the language model sees in its place."""
        if word in self.numbers:
            return self.numbers[word]
        if word[0].isdigit():
            alike = (other for pattern, other in self._orthography.numbers if pattern.fullmatch(word))
            return self.numbers.get(next(alike, ""), NUMBER)
        if not word[0].isalpha():
            return self.numbers.get(word[0], SYMBOL) if word[0] in ".!?" else SYMBOL
        onset = "v" if bare(word[0]) in self._orthography.vowels else "c"
        return self.numbers[f"<{onset}{word[-1] if word[-1] in _ENDINGS else ''}>"]
