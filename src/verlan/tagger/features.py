"""Words and their contexts as 32-bit hashed features. The key 0 stands for no feature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from verlan.languages.lexicon import Lexicon, without_accents
from verlan.languages.spelling import canonical
from verlan.runtime.kernels import njit

if TYPE_CHECKING:
    from verlan.clusters import Clusters

Keys = NDArray[np.uint32]

# The columns of a word's keys: its spelling as typed, in lower case and without accents; its pattern of
# letters and digits; its capitals and punctuation; its capitals and length; then suffixes, prefixes, the
# lexicon's tags and Brown clusters.
FORM, LOWER, BARE, SHAPE, CASE, OUTLINE, SUFFIX = range(7)
_SUFFIXES, _PREFIXES, _LISTED, _CLUSTERED = 5, 4, 16, 5
_PREFIX = SUFFIX + _SUFFIXES
TAGS = _PREFIX + _PREFIXES
CLUSTER = TAGS + _LISTED
WORD_COLUMNS = CLUSTER + _CLUSTERED

# The lengths of the prefixes of a cluster's bit path that are features, besides the whole path.
_CLUSTER_BITS = (4, 6, 8, 11)
LONGEST_WORD = 40  # A longer word is described by its two ends.
_TAB, _LINE_FEED, _SPACE, _ZERO = map(ord, "\t\n 0")
_FIRST_PUNCTUATION = 0x2000
_FIRST_PICTOGRAPH = 0x2600  # From here on, emoji and scripts without case have one shape.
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


def describe_words(words: Sequence[str], lexicon: Lexicon, clusters: Clusters | None) -> Keys:
    """The keys of each word's spelling, lexicon entries and cluster, as [words, WORD_COLUMNS]."""
    lines: list[str] = []
    for typed in words:
        word = canonical(typed).replace("\n", "_")
        if len(word) > LONGEST_WORD:
            word = word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :]
        lower = word.lower()
        listed = lexicon.spellings(word)
        path = None if clusters is None else clusters.path(word)
        as_typed, in_lower_case = listed.pop(word, ""), listed.pop(lower, "")
        if "-" in word and (head := word.rpartition("-")[2]):  # An unlisted compound is like its last part.
            if not (as_typed or in_lower_case or listed):
                listed = lexicon.spellings(head)
            if not path and clusters is not None:
                path = clusters.path(head)
        lines += (
            word,
            lower,
            without_accents(lower),
            path or "",
            as_typed,
            in_lower_case,
            "\t".join(listed.values()),
        )
    keys = np.zeros((len(words), WORD_COLUMNS), np.uint32)
    text = "\n".join([*lines, ""]).encode("utf-32-le", "surrogatepass")
    _describe_lines(np.frombuffer(text, np.uint32), keys)
    return keys


@njit(cache=True, nogil=True)
def _mix(key: int, value: int) -> int:
    mixed = ((key * 0x01000193 + value + 1) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
    return mixed ^ (mixed >> 15)


@njit(cache=True, nogil=True)
def _describe_lines(text: Keys, keys: Keys) -> None:
    """`text` has the seven lines of `describe_words` for each row of `keys`."""
    starts = np.zeros(8, np.int64)
    for word in range(len(keys)):
        row, starts[0] = keys[word], starts[7]
        for line in range(7):
            position, key = starts[line], line + 1
            while text[position] != _LINE_FEED:
                if line <= BARE:
                    key = _mix(
                        key, _ZERO if _ZERO <= text[position] <= _ZERO + 9 else np.int64(text[position])
                    )
                    row[line] = key
                position += 1
            starts[line + 1] = position + 1
        _describe_spelling(text[starts[0] : starts[1] - 1], text[starts[1] : starts[2] - 1], row)
        key = 16
        for bit in range(starts[4] - starts[3] - 1):
            key = _mix(key, np.int64(text[starts[3] + bit]))
            for column in range(1, _CLUSTERED):
                if bit < _CLUSTER_BITS[column - 1]:
                    row[CLUSTER + column] = _mix(key, column)
        row[CLUSTER] = _mix(key, 0)
        _describe_readings(text, starts[4:], row[TAGS:CLUSTER])


@njit(cache=True, nogil=True)
def _describe_spelling(word: Keys, lower: Keys, row: Keys) -> None:
    suffix, prefix = 11, 12
    for size in range(min(len(lower), _SUFFIXES)):
        row[SUFFIX + size] = suffix = _mix(suffix, np.int64(lower[-1 - size]))
    for size in range(min(len(lower), _PREFIXES)):
        row[_PREFIX + size] = prefix = _mix(prefix, np.int64(lower[size]))
    shape, previous, capitals, small, marks = 13, 0, 0, 0, 0
    for position in range(min(len(word), len(lower))):
        # Adding 0 makes Numba type `kind` as 64 bits, like the constants assigned to it below.
        kind: int = word[position] + 0
        if kind != lower[position]:
            kind, capitals = ord("A"), capitals + 1
        elif ord("a") <= kind <= ord("z") or ord("ß") <= kind < _FIRST_PUNCTUATION:
            kind, small = ord("a"), small + 1
        elif _ZERO <= kind <= _ZERO + 9:
            kind, marks = _ZERO, marks | 1
        elif kind >= _FIRST_PICTOGRAPH:
            kind = _FIRST_PICTOGRAPH
        else:
            marks |= 2 if kind == ord("-") else 4 if kind == ord(".") else 8 if kind == ord("/") else 16
        if kind != previous:
            shape, previous = _mix(shape, kind), kind
    case = (_CAPITALISED if small else _CAPITALS) if capitals else _SMALL if small else _NO_LETTER
    row[SHAPE] = shape
    row[CASE] = _mix(_mix(14, case), marks) & ~3 | case  # Contexts read the case back from the last two bits.
    row[OUTLINE] = _mix(_mix(15, case), min(len(word), 6))


@njit(cache=True, nogil=True)
def _describe_readings(text: Keys, starts: NDArray[np.int64], row: Keys) -> None:
    """Fill `row` with features of the lexicon's entries for a word.

    The entries come as three lines of `text`: those of the word as typed, in lower case, and with other
    capitals or accents. `row` gets a key for the set of tags, one for which lines have entries, one for the
    first tag, then one for each distinct tag, with and without its inflection.
    """
    tag_set, found, size = 0, 0, 3
    for line in range(3):
        # If the word itself is listed, the tags of other spellings are weaker evidence, with keys of their
        # own.
        doubtful = line == 2 and found > 0
        field, key = 0, 17 + doubtful
        for position in range(starts[line], starts[line + 1]):
            if text[position] == _TAB:
                field, key = 0, 17 + doubtful
            elif text[position] != _SPACE:
                key = _mix(key, np.int64(text[position]))
            else:
                found, field = found | 1 << line, field + 1
                new = size < len(row) and not (doubtful and field > 1)
                for column in range(3, size):
                    new &= row[column] != key
                if new:
                    row[size], size = key, size + 1
                    tag_set += key if field == 1 and not doubtful else 0
    row[0], row[1], row[2] = _mix(19, tag_set), _mix(20, found), _mix(21, np.int64(row[3]))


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
        corpus = _mix(40, corpora[sentence])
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
    """Maps each hashed feature that a model knows to its rank among the sorted `keys`."""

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
