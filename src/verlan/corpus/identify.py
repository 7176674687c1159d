"""Which language a post is in."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pycld2

from verlan.store import Arrays, Model, checked, pack_strings, unpack_strings

PART = "identifier"

_UNDETERMINED = "und"
_STEPS = 10
"""Frequencies are stored in tenths of the Zipf scale: log10 of uses in 10^9 words."""
_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|&#?\w{2,8};|\bRT\b")
_WORD = re.compile(r"[^\W\d_]+(?:\d[^\W\d_]*)*'?|\d[^\W\d_]+")
_STRETCH = re.compile(r"(.)\1\1+")
_LATIN = re.compile("[0-9'a-zß-ɏ]")
_CHARACTERS_READ = 2000
# CLD2 keeps codes that ISO 639 has since replaced.
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}


@dataclass(frozen=True, kw_only=True)
class IdentifierSettings:
    """Scores are sums of Zipf frequencies, so a margin of 1 is odds of ten to one."""

    floor: float = 2.0
    """The frequency of a word that a list lacks."""
    unlisted: float = 3.5
    """The frequency in some other language of a word that none of ours has."""
    vote: float = 1.0
    """What CLD2's choice adds to one of our languages."""
    margin: float = 3.0
    """By how much another language must explain a post's words better, when CLD2 only guesses at one of them.
    When it is sure, any margin will do."""
    overruling_margin: float = 0.3
    """The same for each word, on top of `margin`, when CLD2 names none of them."""
    fewest_words: int = 3
    """Shorter posts in our alphabet are names and cries, which belong to no language."""


def words_of(text: str) -> list[str]:
    """The words that tell a post's language: no links, handles or hashtags, in lower case, unstretched."""
    return _words(_NOT_PROSE.sub(" ", text[:_CHARACTERS_READ]))


def _words(prose: str) -> list[str]:
    plain = prose if prose.isascii() else unicodedata.normalize("NFKC", prose).replace("’", "'")
    return _WORD.findall(_STRETCH.sub(r"\1", plain.lower()))


def pack_frequencies(frequencies: Mapping[str, Sequence[float]]) -> Arrays:
    """A model's part, from each word's Zipf frequency in its language, then in each of the others."""
    words = sorted(frequencies)
    steps = np.rint(np.array([frequencies[word] for word in words]) * _STEPS).astype(np.uint8)
    return {"words": pack_strings(words), "frequencies": steps}


def _unpack_frequencies(arrays: Arrays) -> tuple[list[str], np.ndarray]:
    words = unpack_strings(arrays["words"])
    checked(arrays["frequencies"][:, 0], np.uint8, len(words))
    return words, arrays["frequencies"]


class Identifier:
    """Gives the name of one of `models`, or else the ISO 639 code of another language.

    CLD2 knows 80 languages as they are edited: it takes SMS French for English, Haitian or nothing. The word
    frequencies of our models, counted on posts too, choose among ours and decide whether a post is refused.
    """

    def __init__(self, models: Sequence[str], settings: IdentifierSettings | None = None) -> None:
        self.settings = settings or IdentifierSettings()
        self._own: dict[str, dict[str, int]] = {}
        self._rows: dict[str, int] = {}
        tables, size = [], 0
        for name in models:
            self._own[name] = {}
            if PART in (model := Model.open(name)):
                words, frequencies = model.build(PART, _unpack_frequencies)
                self._own[name] = dict(zip(words, frequencies[:, 0].tolist(), strict=True))
                self._rows.update(zip(words, range(size, size := size + len(words)), strict=True))
                tables.append(frequencies[:, 1:])
        floor = round(self.settings.floor * _STEPS)
        self._elsewhere = np.maximum(np.concatenate(tables) if tables else np.zeros((0, 1), np.uint8), floor)

    def __call__(self, text: str) -> str:
        settings = self.settings
        prose = _NOT_PROSE.sub(" ", text[:_CHARACTERS_READ])
        words, guess = _words(prose), _guess(prose)
        floor = settings.floor * _STEPS
        scores = {
            name: sum([own.get(word, floor) for word in words]) / _STEPS + settings.vote * (name == guess)
            for name, own in self._own.items()
        }
        best = max(scores, key=scores.__getitem__)
        other = _UNDETERMINED if guess in scores else guess
        # Faces such as (ಠ_ಠ) borrow a letter or two from any script.
        letters = "".join([word for word in words if len(word) > 1])
        if not letters.isascii() and 2 * len(_LATIN.findall(letters)) < len(letters):
            return other
        if len(words) < settings.fewest_words:
            return best
        rows = [self._rows[word] for word in words if word in self._rows]
        elsewhere = self._elsewhere[rows].sum(axis=0).max() / _STEPS
        elsewhere += (len(words) - len(rows)) * settings.unlisted
        lead = elsewhere - scores[best]
        if other == _UNDETERMINED:
            return other if lead > settings.margin + settings.overruling_margin * len(words) else best
        return (
            other
            if lead > settings.margin or (lead > 0 and _guess(prose, at_any_cost=False) == other)
            else best
        )


def _guess(prose: str, *, at_any_cost: bool = True) -> str:
    if not prose.isprintable():  # CLD2 refuses control characters and non-characters.
        prose = "".join([character if character.isprintable() else " " for character in prose])
    code = pycld2.detect(prose, isPlainText=True, bestEffort=at_any_cost)[2][0][1]
    return _UNDETERMINED if code == "un" or code.startswith("xx") else _CODES.get(code, code)
