"""From spellings to the integers that an encoder reads.

A reader describes each spelling by one row of numbers, whatever its sentence, so rows can be cached. A small
encoder reads features of whole words; a pretrained one reads its own subwords.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from verlan.languages.lexicon import Lexicon, without_accents
from verlan.languages.spelling import canonical
from verlan.store import Arrays, pack_strings, unpack_strings

Rows = NDArray[np.int32]

_LONGEST_WORD = 40
_ENTITY = re.compile(r"(@)\w+|(?:https?://|www\.).+")
_NUMBERED_NAME = re.compile(r"([^\W\d_]{3,})_\d+")
_DIGITS = str.maketrans("123456789", "0" * 9)
_STRETCHED = re.compile(r"(.)\1\1+")


class Reader(Protocol):
    """How one kind of encoder sees words."""

    alone: bool
    """Whether sentences of the same length may differ in padding, and so must be run one by one."""

    def row(self, word: str, typed: str) -> list[int]: ...

    def sizes(self, rows: Rows) -> NDArray[Any]:
        """How many positions of the encoder each row takes."""

    def inputs(self, rows: Rows, real: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
        """The encoder's arguments, from rows as [sentence, word, column] and the real words."""

    def to_arrays(self) -> Arrays: ...


def load_reader(arrays: Arrays, lexicon: Lexicon) -> Reader:
    if "features" in arrays:
        return Features(unpack_strings(arrays["features"]), lexicon)
    return Subwords(arrays["tokenizer"].tobytes().decode())


class Features:
    """A word's spelling, affixes, shape and lexicon entries, and those of what was typed for it."""

    alone = False

    def __init__(self, features: Sequence[str], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.numbers = {feature: number for number, feature in enumerate(features, 1)}
        """0 stands for a feature that is absent or not listed."""

    @classmethod
    def commonest(cls, counts: Iterable[tuple[str, str, int]], lexicon: Lexicon, most: int) -> Features:
        """The features that some words, each with its typed form and its count, have most often."""
        totals: Counter[str] = Counter()
        for word, typed, count in counts:
            for feature in filter(None, _features(word, typed, lexicon)):
                totals[feature] += count
        # What occurs once is left out, so that the encoder learns what to do with unknown words.
        return cls(sorted(feature for feature, count in totals.most_common(most) if count > 1), lexicon)

    def row(self, word: str, typed: str) -> list[int]:
        return list(map(self.numbers.get, _features(word, typed, self._lexicon), repeat(0)))

    def sizes(self, rows: Rows) -> NDArray[Any]:
        return np.ones(len(rows), np.int64)

    def inputs(self, rows: Rows, real: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
        return {"features": rows}

    def to_arrays(self) -> Arrays:
        return {"features": pack_strings(self.numbers)}


class Subwords:
    """Up to four subwords of the word and three of what was typed, if it differs, else -1; then its case."""

    alone = True
    _OF_WORD, _OF_TYPED = 4, 3

    def __init__(self, tokenizer_json: str) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._opening, unknown, *_, self._closing = self._tokenizer.encode("?").ids
        self._unknown = [unknown]
        self._subwords = lru_cache(1 << 16)(self._cut)

    def row(self, word: str, typed: str) -> list[int]:
        word, typed = _plain(word), _plain(typed)
        own, other = self._subwords(word), [] if typed == word else self._subwords(typed)[: self._OF_TYPED]
        case = typed[0].isupper() + typed.isupper()  # The subwords of an uncased encoder do not show it.
        return [*own, *[-1] * (self._OF_WORD - len(own)), *other, *[-1] * (self._OF_TYPED - len(other)), case]

    def _cut(self, word: str) -> list[int]:
        text = " " * word[0].isalnum() + word.replace("_", " ")
        subwords = self._tokenizer.encode(text, add_special_tokens=False).ids or self._unknown
        return subwords[:2] + subwords[2:][-2:]

    def sizes(self, rows: Rows) -> NDArray[Any]:
        return (rows[..., : self._OF_WORD] >= 0).sum(axis=-1)

    def inputs(self, rows: Rows, real: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
        sizes = self.sizes(rows) * real
        lasts = sizes.cumsum(axis=1)
        totals, places = lasts[:, -1:], np.arange(lasts.max() + 2)
        own = rows[..., : self._OF_WORD]
        subwords = np.where(places <= totals + 1, self._closing, -1)
        subwords[:, 0] = self._opening
        subwords[(places > 0) & (places <= totals)] = own[(own >= 0) & real[..., None]]
        typed = np.where(real[..., None], rows[..., self._OF_WORD : -1], -1)
        return {
            "pieces": subwords,  # Exported graphs know this input by that name.
            "firsts": lasts - sizes + 1,
            "lasts": lasts,
            "typed": typed,
            "cases": rows[..., -1] * real,
        }

    def to_arrays(self) -> Arrays:
        return {"tokenizer": np.frombuffer(self._tokenizer.to_str().encode(), np.uint8)}


def _plain(word: str) -> str:
    """The canonical spelling, cut short. Mentions have one form, links another; ``Lou_34`` is ``Lou``."""
    if not (word.isascii() and word.isalnum()):
        word = canonical(word).encode(errors="replace").decode().replace("\n", "_") or "_"
        if entity := _ENTITY.fullmatch(word):
            return "@user" if entity[1] else "http"
        if name := _NUMBERED_NAME.fullmatch(word):
            word = name[1]
    return word if len(word) <= _LONGEST_WORD else word[: _LONGEST_WORD // 2] + word[-_LONGEST_WORD // 2 :]


def _features(word: str, typed: str, lexicon: Lexicon) -> list[str]:
    """Each starts with a letter for its kind. An empty one is absent."""
    same = typed == word
    word = _plain(word)
    typed = word if same else _plain(typed)
    lower = last_part = word.lower()
    if not lower.isalpha():
        lower = lower.translate(_DIGITS)
        last_part = lower.replace("_", "-").rpartition("-")[2] or lower
    listed = lexicon.spellings(word) or (lexicon.spellings(last_part) if last_part != lower else {})
    readings = listed.pop(word.lower(), "")
    others = "\t".join(listed.values())
    tags, shape = _tags(readings), _shape(word)
    other = "" if same or typed.lower() == word.lower() else _STRETCHED.sub(r"\1\1", typed.lower())
    return [
        f"w{lower}",
        f"w{last_part}" if last_part != lower else "",
        f"l{lexicon.lemma(lower, tags[0])}" if tags else "",
        f"r{readings or others}",
        f"c{_tag_set(readings)}",
        f"o{_tag_set(others)}",
        f"1{lower[-1:]}",
        f"2{lower[-2:]}",
        f"3{without_accents(lower[-3:])}",
        f"4{lower[-4:]}" if len(lower) > 4 else "",
        f"p{without_accents(lower[:3])}",
        f"s{shape}",
        f"S{shape if same else _shape(typed)}{'*' if other else ''}",
        other and f"t{other}",
        other and f"e{other[-2:]}",
    ]


@lru_cache(1 << 13)
def _tags(readings: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reading.partition(" ")[0] for reading in readings.split("\t") if reading))


@lru_cache(1 << 13)
def _tag_set(readings: str) -> str:
    return " ".join(sorted(_tags(readings)))


def _shape(word: str) -> str:
    if word.isalpha() and word.islower():
        return "xx"[: len(word)]
    if word.isalpha() and word[0].isupper() and word[1:].islower():
        return "Xxx"[: len(word)]
    classes = "".join(
        "X" if sign.isupper() else "x" if sign.isalpha() else "0" if sign.isdigit() else min(sign, "\u2600")
        for sign in word
    )
    return _STRETCHED.sub(r"\1\1", classes)[:6]
