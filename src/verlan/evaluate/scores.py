"""The counts behind bracket and tag scores. They add up over sentences and over files."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import NamedTuple


def percent(part: float, whole: float) -> float:
    """Nothing out of nothing is 0, as in EVALB."""
    return 100 * part / whole if whole else 0.0


class Matches(NamedTuple):
    """How many items gold has, how many were predicted, and how many of those are right."""

    gold: int
    predicted: int
    matched: int

    @property
    def precision(self) -> float:
        return percent(self.matched, self.predicted)

    @property
    def recall(self) -> float:
        return percent(self.matched, self.gold)

    @property
    def f1(self) -> float:
        return percent(2 * self.matched, self.gold + self.predicted)


@dataclass
class LabelCounts:
    """`Matches` for each label."""

    gold: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    matched: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: LabelCounts) -> LabelCounts:
        return LabelCounts(
            self.gold + other.gold, self.predicted + other.predicted, self.matched + other.matched
        )

    def count(self, gold: str | None, predicted: str | None, times: int) -> None:
        """Count items labelled so on each side, ``None`` where a side lacks them."""
        if gold is not None:
            self.gold[gold] += times
        if predicted is not None:
            self.predicted[predicted] += times
            if predicted == gold:
                self.matched[predicted] += times

    @property
    def total(self) -> Matches:
        return Matches(self.gold.total(), self.predicted.total(), self.matched.total())

    @property
    def by_label(self) -> dict[str, Matches]:
        """The most frequent label in gold comes first."""
        labels = sorted(self.gold | self.predicted, key=lambda label: (-self.gold[label], label))
        return {
            label: Matches(self.gold[label], self.predicted[label], self.matched[label]) for label in labels
        }


@dataclass
class Scores:
    """Counts, and the rates made of them, in percent. ``sum(parts, Scores())`` scores them as one corpus."""

    brackets: LabelCounts = field(default_factory=LabelCounts)
    tags: LabelCounts = field(default_factory=LabelCounts)
    functions: LabelCounts = field(default_factory=LabelCounts)
    """Of the brackets whose category and span are right. Empty unless functions were asked for."""
    sentences: int = 0
    failed: int = 0
    """Sentences with no parse. Their brackets and tags count as missed."""
    retokenized: int = 0
    """Sentences whose two trees cut the same characters into different tokens."""
    different_text: int = 0
    """Sentences whose two trees do not spell the same characters."""
    exact: int = 0
    crossings: int = 0
    without_crossing: int = 0
    up_to_two_crossings: int = 0
    unknown_tokens: int = 0
    unknown_tags_matched: int = 0

    def __add__(self, other: Scores) -> Scores:
        return Scores(*(getattr(self, part.name) + getattr(other, part.name) for part in fields(self)))

    @property
    def precision(self) -> float:
        return self.brackets.total.precision

    @property
    def recall(self) -> float:
        return self.brackets.total.recall

    @property
    def f1(self) -> float:
        return self.brackets.total.f1

    @property
    def function_f1(self) -> float:
        return self.functions.total.f1

    @property
    def exact_match(self) -> float:
        return percent(self.exact, self.sentences)

    @property
    def average_crossing(self) -> float:
        """Predicted brackets that cross a gold one, for each parsed sentence. Not a percentage."""
        return self.crossings / max(self.sentences - self.failed, 1)

    @property
    def no_crossing(self) -> float:
        return percent(self.without_crossing, self.sentences)

    @property
    def two_or_less_crossing(self) -> float:
        return percent(self.up_to_two_crossings, self.sentences)

    @property
    def tokens(self) -> int:
        return self.tags.total.gold

    @property
    def tag_accuracy(self) -> float:
        return self.tags.total.recall

    @property
    def unknown_tag_accuracy(self) -> float:
        return percent(self.unknown_tags_matched, self.unknown_tokens)

    @property
    def oov_rate(self) -> float:
        return percent(self.unknown_tokens, self.tokens)
