"""Scores of normalised spelling: the share of the errors in a text that normalising it removes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple, dataclass

import regex
from rapidfuzz.distance import Levenshtein

from verlan.evaluate.scores import Matches, percent
from verlan.languages.spelling import composed

_WORD = regex.compile(r"[\p{L}\p{N}]+")


@dataclass(frozen=True)
class TokenErrors:
    """MultiLexNorm's counts (van der Goot et al. 2021). Rates are in percent; parts add up."""

    tokens: int = 0
    wrong_before: int = 0
    wrong_after: int = 0
    changed: int = 0
    corrected: int = 0

    def __add__(self, other: TokenErrors) -> TokenErrors:
        return TokenErrors(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def err(self) -> float:
        """The error reduction rate: 0 for changing nothing, 100 for gold, negative for doing harm."""
        return percent(self.wrong_before - self.wrong_after, self.wrong_before)

    @property
    def accuracy(self) -> float:
        return percent(self.tokens - self.wrong_after, self.tokens)

    @property
    def changes(self) -> Matches:
        """The changes made against the changes needed, for precision and recall."""
        return Matches(self.wrong_before, self.changed, self.corrected)


@dataclass(frozen=True)
class WordErrors:
    """Word edit distances to the references, before and after normalising."""

    before: int = 0
    after: int = 0

    @property
    def removed(self) -> float:
        """In percent; negative for doing harm."""
        return percent(self.before - self.after, self.before)


def token_errors(tokens: Iterable[tuple[str, str, str]]) -> TokenErrors:
    """Score the ``(typed, gold, predicted)`` spellings of each token, letter case aside."""
    rows = [(typed.lower(), gold.lower(), predicted.lower()) for typed, gold, predicted in tokens]
    return TokenErrors(
        tokens=len(rows),
        wrong_before=sum(typed != gold for typed, gold, _ in rows),
        wrong_after=sum(predicted != gold for _, gold, predicted in rows),
        changed=sum(predicted != typed for typed, _, predicted in rows),
        corrected=sum(typed != predicted == gold for typed, gold, predicted in rows),
    )


def word_errors(posts: Iterable[tuple[str, str, str]]) -> WordErrors:
    """Score the ``(typed, reference, predicted)`` texts of each post, with no need of an alignment."""
    before = after = 0
    for post in posts:
        typed, reference, predicted = map(_words, post)
        before += Levenshtein.distance(typed, reference)
        after += Levenshtein.distance(predicted, reference)
    return WordErrors(before, after)


def _words(text: str) -> list[str]:
    """Lower-cased runs of letters and digits."""
    return _WORD.findall(composed(text).lower())
