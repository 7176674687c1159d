"""Words and their contexts as 32-bit hashed features. The key 0 stands for no feature."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING
from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray

from verlan.lexicon import Lexicon, without_accents
from verlan.spelling import canonical

if TYPE_CHECKING:
    from verlan.clusters import Clusters

Keys = NDArray[np.uint32]

# The columns of a word's keys. Contexts are built from the named ones.
FORM, LOWER, BARE, SHAPE, CASE, OUTLINE, SUFFIX = range(7)
_SUFFIXES, _PREFIXES, _LISTED, _CLUSTERED = 5, 4, 16, 5
_PREFIX = SUFFIX + _SUFFIXES
TAGS = _PREFIX + _PREFIXES
CLUSTER = TAGS + _LISTED
WORD_COLUMNS = CLUSTER + _CLUSTERED

_CLUSTER_BITS = (None, 4, 6, 8, 11)
_LONGEST_WORD = 40  # A longer word is described by its two ends.
_NO_LETTER, _SMALL, _CAPITALISED, _CAPITALS = range(4)

# Each context joins up to three (offset, column) pairs, in the manner of MElt (Denis and Sagot, 2009).
_JOINED = (
    [(-1, LOWER)],
    [(1, LOWER)],
    [(-2, LOWER)],
    [(2, LOWER)],
    [(-1, LOWER), (0, LOWER)],
    [(0, LOWER), (1, LOWER)],
    [(-1, LOWER), (1, LOWER)],
    [(-2, LOWER), (-1, LOWER)],
    [(1, LOWER), (2, LOWER)],
    [(0, LOWER), (1, TAGS)],
    [(0, LOWER), (-1, TAGS)],
    [(0, TAGS), (1, LOWER)],
    [(0, TAGS), (-1, LOWER)],
    [(0, LOWER), (1, CLUSTER)],
    [(0, LOWER), (-1, CLUSTER)],
    [(-1, SHAPE), (0, SHAPE), (1, SHAPE)],
)
_TEMPLATES = np.array([[*parts, *[(0, -1)] * (3 - len(parts))] for parts in _JOINED], np.int64)
SENTENCE_COLUMNS = 3
"""The first columns of a context describe its whole sentence: corpus, use of capitals, last word."""
_OWN_COLUMNS = SENTENCE_COLUMNS + 3
CONTEXT_COLUMNS = _OWN_COLUMNS + len(_TEMPLATES)


class WordDescriber:
    """Turns words into the keys of their spelling, their lexicon entries and their cluster."""

    def __init__(self, lexicon: Lexicon, clusters: Clusters | None) -> None:
        self._lexicon = lexicon
        self._clusters = clusters
        self._listed_keys = lru_cache(maxsize=16384)(self._describe_entries)
        self._use_keys = lru_cache(maxsize=16384)(_describe_uses)
        self._cluster_keys = lru_cache(maxsize=4096)(_describe_path)

    def __call__(self, words: Sequence[str]) -> Keys:
        """The keys of each word, as [words, WORD_COLUMNS]."""
        spellings: list[str] = []
        looked_up: list[bytes] = []
        for typed in words:
            word = canonical(typed)
            if len(word) > _LONGEST_WORD:
                word = word[: _LONGEST_WORD // 2] + word[-_LONGEST_WORD // 2 :]
            lower = word.lower()
            spellings += word, lower, without_accents(lower)
            listed = self._lexicon.spellings(word)
            exact = listed.pop(word, None)
            recased = listed.pop(lower, None)
            looked_up += (
                self._listed_keys(exact, recased, *listed.values()),
                self._cluster_keys(self._clusters.path(word) if self._clusters is not None else None),
            )
        keys = np.zeros((len(words), WORD_COLUMNS), np.uint32)
        keys[:, TAGS:] = np.frombuffer(b"".join(looked_up), np.uint32).reshape(-1, WORD_COLUMNS - TAGS)
        text = "\n".join([*spellings, ""]).encode("utf-32-le", "surrogatepass")
        _describe_spellings(np.frombuffer(text, np.uint32), keys)
        return keys

    def _describe_entries(self, exact: int | None, recased: int | None, *others: int) -> bytes:
        # Many lists of readings differ only by their lemmas, so a second cache saves most of the work.
        uses = self._lexicon.uses
        return self._use_keys(
            "" if exact is None else uses(exact),
            "" if recased is None else uses(recased),
            "".join(map(uses, others)),
        )


def _describe_uses(as_typed: str, in_lower_case: str, respelled: str) -> bytes:
    """Keys for the `Lexicon.uses` of a word as typed, in lower case, and with other capitals or accents."""
    fields = (as_typed + in_lower_case or respelled).split(" ")[:-1]
    tags = sorted(set(fields[::2]))
    other_tags = sorted(set(respelled.split(" ")[:-1:2]).difference(tags))
    inflected = {
        f"inflected {tag} {form}" for tag, form in zip(fields[::2], fields[1::2], strict=True) if form
    }
    features = [f"tags {tags}", f"found {bool(as_typed)} {bool(in_lower_case)} {bool(respelled)}"]
    features += [f"first {tag}" for tag in fields[:1]] + [f"tag {tag}" for tag in tags]
    return _hash_all(features + [f"other {tag}" for tag in other_tags] + sorted(inflected), _LISTED)


def _describe_path(path: str | None) -> bytes:
    features = [f"path {bits} {path[:bits]}" for bits in _CLUSTER_BITS] if path else ["no path"]
    return _hash_all(features, _CLUSTERED)


def _hash_all(features: list[str], columns: int) -> bytes:
    return array("I", map(crc32, map(str.encode, features[:columns]))).tobytes().ljust(4 * columns, b"\0")


@njit(cache=True, nogil=True)
def _mix(key: int, value: int) -> int:
    mixed = ((key * 0x01000193 + value + 1) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
    return mixed ^ (mixed >> 15)


@njit(cache=True, nogil=True)
def _describe_spellings(text: Keys, keys: Keys) -> None:
    """`text` has three lines for each row of `keys`: the word, in lower case, and without accents too."""
    starts = np.zeros(4, np.int64)
    for word in range(len(keys)):
        row = keys[word]
        position = starts[3]
        for line in range(3):
            starts[line], key = position, line + 1
            while text[position] != 10:
                key = _mix(key, 48 if 48 <= text[position] <= 57 else np.int64(text[position]))
                position += 1
            row[FORM + line] = key
            position += 1
        starts[3] = position
        length = starts[2] - starts[1] - 1
        suffix, prefix = 11, 12
        for size in range(min(length, _SUFFIXES)):
            suffix = _mix(suffix, np.int64(text[starts[2] - 2 - size]))
            row[SUFFIX + size] = suffix
        for size in range(min(length, _PREFIXES)):
            prefix = _mix(prefix, np.int64(text[starts[1] + size]))
            row[_PREFIX + size] = prefix
        shape, previous, capitals, small, marks = 13, 0, 0, 0, 0
        for offset in range(min(length, starts[1] - starts[0] - 1)):
            kind = np.int64(text[starts[0] + offset])
            if kind != text[starts[1] + offset]:
                kind, capitals = 65, capitals + 1
            elif 97 <= kind <= 122 or 0xDF <= kind < 0x2000:
                kind, small = 97, small + 1
            elif 48 <= kind <= 57:
                kind, marks = 48, marks | 1
            elif kind >= 0x2600:  # Pictographs, and scripts without case.
                kind = 0x2600
            else:
                marks |= 2 if kind == 45 else 4 if kind == 46 else 8 if kind == 47 else 16
            if kind != previous:
                shape, previous = _mix(shape, kind), kind
        case = (_CAPITALISED if small else _CAPITALS) if capitals else _SMALL if small else _NO_LETTER
        row[SHAPE] = shape
        row[CASE] = _mix(_mix(14, case), marks) & ~3 | case
        row[OUTLINE] = _mix(_mix(15, case), min(length, 6))


@njit(cache=True, nogil=True)
def describe_contexts(
    keys: Keys, words: NDArray[np.int32], starts: NDArray[np.int64], corpora: NDArray[np.int64]
) -> Keys:
    """The keys of each word in its sentence, as [words, CONTEXT_COLUMNS].

    `words` are rows of `keys`; sentence ``i`` is ``words[starts[i]:starts[i + 1]]``, from ``corpora[i]``.
    """
    contexts = np.zeros((len(words), CONTEXT_COLUMNS), np.uint32)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        small, capitalised, capitals = 0, 0, 0
        for position in range(start, end):
            case = keys[words[position], CASE] & 3
            small += case == _SMALL
            capitalised += case == _CAPITALISED
            capitals += case == _CAPITALS
        style = 0 if not capitalised + capitals else 1 if small > capitalised + capitals else 2
        style += 2 * (capitals > small + capitalised)
        corpus = _mix(21, corpora[sentence])
        for position in range(start, end):
            row, word = contexts[position], keys[words[position]]
            row[0] = corpus
            row[1] = _mix(22, style)
            row[2] = _mix(23, np.int64(keys[words[end - 1], SHAPE]))
            row[3] = _mix(corpus, np.int64(word[LOWER]))
            row[4] = _mix(corpus, np.int64(word[SHAPE]))
            row[5] = _mix(_mix(24 + 2 * style + (position == start), word[CASE] & 3), np.int64(word[TAGS]))
            for template in range(len(_TEMPLATES)):
                key = 100 + template
                for part in range(3):
                    other, column = position + _TEMPLATES[template, part, 0], _TEMPLATES[template, part, 1]
                    if column >= 0:
                        key = _mix(key, np.int64(keys[words[other], column]) if start <= other < end else 0)
                row[_OWN_COLUMNS + template] = key
    return contexts


class FeatureIndex:
    """Numbers the keys that a model knows, in sorted order."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self._shift = max(32 - len(keys).bit_length(), 0)
        sizes = np.bincount(keys.astype(np.int64) >> self._shift, minlength=1 << (32 - self._shift))
        self._buckets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)

    def __call__(self, keys: Keys) -> NDArray[np.int32]:
        """The number of each key in a table; -1 for an unknown one."""
        return _find(keys, self.keys, self._buckets, self._shift)


@njit(cache=True, nogil=True)
def _find(wanted: Keys, keys: Keys, buckets: NDArray[np.int32], shift: int) -> NDArray[np.int32]:
    found = np.empty(wanted.shape, np.int32)
    for row in range(wanted.shape[0]):
        for column in range(wanted.shape[1]):
            key = wanted[row, column]
            bucket, number = np.int64(key) >> shift, -1
            for candidate in range(buckets[bucket], buckets[bucket + 1]):
                number = candidate if keys[candidate] == key else number
            found[row, column] = number
    return found
