"""Which language a post is in."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pycld2

from verlan.store import Arrays, Model, pack_strings, unpack_strings

PART = "identifier"

_UNKNOWN = "un"
_STEPS = 10
"""Frequencies are stored in tenths of the Zipf scale: log10 of uses in 10^9 words."""
_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|&#?\w{2,8};|\bRT\b")
_WORD = re.compile(r"[^\W\d_]+(?:\d[^\W\d_]*)*'?|\d[^\W\d_]+")
_STRETCH = re.compile(r"(.)\1\1+")
_LATIN = re.compile("[a-zß-ɏ]")
_CHARACTERS_READ = 2000
# CLD2 keeps codes that ISO 639 has since replaced.
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}


@dataclass(frozen=True, kw_only=True)
class IdentifierSettings:
    """Scores are sums of Zipf frequencies, so a margin of 1 is odds of ten to one."""

    floor: float = 2.0
    """The frequency of a word that a list lacks."""
    vote: float = 2.0
    """What CLD2's choice adds to one of our languages."""
    margin: float = 2.0
    """By how much other languages must explain a post's words better, before it is marked as not ours."""
    fewest_words: int = 3
    """Shorter posts in our alphabet are names and cries, which belong to no language."""


def words_of(text: str) -> list[str]:
    """The words that tell a post's language: no links, handles or hashtags, in lower case, unstretched."""
    return _words(_NOT_PROSE.sub(" ", text[:_CHARACTERS_READ]))


def _words(prose: str) -> list[str]:
    return _WORD.findall(_STRETCH.sub(r"\1", prose.lower().replace("’", "'")))


def pack_frequencies(frequencies: Mapping[str, tuple[float, float]]) -> Arrays:
    """A model's part, from each word's Zipf frequency in its language and the highest in any other."""
    words = sorted(frequencies)
    steps = np.rint(np.array([frequencies[word] for word in words]) * _STEPS).astype(np.uint8)
    return {"words": pack_strings(words), "frequencies": steps}


class Identifier:
    """Gives the name of one of `models`, or else the ISO 639 code of another language.

    CLD2 knows 80 languages as they are edited: it takes SMS French for English, Haitian or nothing. The word
    frequencies of our models, counted on posts too, choose among ours and must agree before a post is refused.
    """

    def __init__(self, models: Sequence[str], settings: IdentifierSettings | None = None) -> None:
        self.settings = settings or IdentifierSettings()
        self._own: dict[str, dict[str, int]] = {}
        self._elsewhere: dict[str, int] = {}
        for name in models:
            self._own[name] = {}
            if PART in (model := Model.open(name)):
                arrays = model.read(PART)
                words, (own, elsewhere) = unpack_strings(arrays["words"]), arrays["frequencies"].T.tolist()
                self._own[name] = dict(zip(words, own, strict=True))
                self._elsewhere.update(zip(words, elsewhere, strict=True))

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
        if guess in scores or guess == _UNKNOWN:
            return best
        # Faces such as (ಠ_ಠ) borrow a letter or two from any script.
        letters = "".join(word for word in words if len(word) > 1)
        if 2 * len(_LATIN.findall(letters)) < len(letters):
            return guess
        elsewhere = sum([self._elsewhere.get(word, floor + _STEPS) for word in words]) / _STEPS
        return (
            guess
            if len(words) >= settings.fewest_words and elsewhere > scores[best] + settings.margin
            else best
        )


def _guess(prose: str) -> str:
    if not prose.isprintable():  # CLD2 refuses control characters and non-characters.
        prose = "".join([character if character.isprintable() else " " for character in prose])
    code = pycld2.detect(prose, isPlainText=True, bestEffort=True)[2][0][1]
    return "und" if code.startswith("xx") else _CODES.get(code, code)
