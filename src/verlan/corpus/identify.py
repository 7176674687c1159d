"""Which language a post is in."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import gcld3
import numpy as np

from verlan.store import Arrays, Model, checked, pack_strings, unpack_strings

PART = "identifier"

_UNDETERMINED = "und"
_STEPS = 10
"""Frequencies are stored in tenths of the Zipf scale: log10 of uses in 10^9 words."""
_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|&#?\w{2,8};|\bRT\b")
_WORD = re.compile(r"[^\W\d_]+(?:\d[^\W\d_]*)*'?|\d[^\W\d_]+")
_NAME = re.compile(r"(?<=[^\s.!?] )[A-Z][A-Za-z]+\b")
_STRETCH = re.compile(r"(.)\1\1+")
_LATIN = re.compile("[0-9'a-zß-ɏ]")
_CHARACTERS_READ = 2000
# Where CLD3 departs from the two-letter codes of ISO 639.
_CODES = {"iw": "he", "fil": "tl"}


@dataclass(frozen=True, kw_only=True)
class IdentifierSettings:
    """Scores are sums of Zipf frequencies, so a margin of 1 is odds of ten to one."""

    floor: float = 2.0
    """The frequency of a word that a list lacks."""
    unlisted: float = 3.8
    """The frequency in some other language of a word that none of ours has."""
    unlisted_name: float = 1.5
    """The same for a word with a capital inside a sentence: it is probably a name, in any language."""
    margin: float = 3.0
    """By how much another language must explain a post's words better than ours, for it to be refused."""
    margin_per_word: float = 0.3
    """Added to `margin` for each word."""
    sure_margin: float = 2.0
    """The margin instead, when CLD3 is sure of another language."""
    sure_probability: float = 0.7
    sure_words: int = 4
    """CLD3 is sure from this probability and this many words. It gives shorter posts any language."""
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

    CLD3 knows some 100 languages as they are edited, and misreads SMS spelling. So the word frequencies of
    our models, counted on posts too, choose among ours and decide whether a post is refused. CLD3 helps to
    decide in close cases, and names the other language.
    """

    def __init__(self, models: Sequence[str], settings: IdentifierSettings | None = None) -> None:
        self.settings = settings or IdentifierSettings()
        self._cld3 = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=_CHARACTERS_READ)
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
        words, floor = _words(prose), settings.floor * _STEPS
        scores = {
            name: sum([own.get(word, floor) for word in words]) / _STEPS for name, own in self._own.items()
        }
        best = max(scores, key=scores.__getitem__)
        lead = self._score_elsewhere(words, prose) - scores[best]
        if lead <= settings.sure_margin:  # As for most posts, there is no need for CLD3, which is slower.
            return best
        guess, probability = self._guess(prose)
        if guess in scores:
            guess = _UNDETERMINED
        elif probability > settings.sure_probability and len(words) >= settings.sure_words:
            return guess
        return guess if lead > settings.margin + settings.margin_per_word * len(words) else best

    def _score_elsewhere(self, words: Sequence[str], prose: str) -> float:
        """The score of the words in the best of the languages that are not ours."""
        # Faces such as (ಠ_ಠ) borrow a letter or two from any script.
        letters = "".join([word for word in words if len(word) > 1])
        if not letters.isascii() and 2 * len(_LATIN.findall(letters)) < len(letters):
            return math.inf
        if len(words) < self.settings.fewest_words:
            return -math.inf
        rows = [self._rows[word] for word in words if word in self._rows]
        listed = self._elsewhere[rows].sum(axis=0).max() / _STEPS
        unlisted = len(words) - len(rows)
        names = unlisted and sum(name.lower() not in self._rows for name in _NAME.findall(prose))
        return listed + (unlisted - names) * self.settings.unlisted + names * self.settings.unlisted_name

    def _guess(self, prose: str) -> tuple[str, float]:
        if not prose.isprintable():  # CLD3 stops reading at a control character.
            prose = "".join([character if character.isprintable() else " " for character in prose])
        found = self._cld3.FindLanguage(_STRETCH.sub(r"\1", prose.lower()))
        code = found.language.removesuffix("-Latn")
        return _CODES.get(code, code), found.probability
