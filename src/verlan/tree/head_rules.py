"""Rules that say which child heads a phrase, read from a language's ``heads.toml``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from verlan.languages.tables import Table, read_table

_BUILT_IN = Path(__file__).parents[1] / "languages"
_FILE = "heads.toml"
_DIRECTIONS = ("first", "last")
_ANY_CHILD, _PUNCTUATION = 1 << 20, 1 << 21


class _Written(Table):
    """``heads.toml``. A step of a rule is a direction, then the categories that it looks for."""

    punctuation: frozenset[str] = frozenset()
    rules: dict[str, list[str]] = {}

    def __post_init__(self) -> None:
        for parent, steps in self.rules.items():
            for step in steps:
                if next(iter(step.split()), "") not in _DIRECTIONS:
                    raise ValueError(f"a step of {parent} must start with first or last: {step!r}")


@dataclass(frozen=True)
class HeadRules:
    """A rank for each child category under each parent category."""

    ranks: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    punctuation: frozenset[str] = frozenset()

    def seen_as(self, category: str) -> str:
        """A contraction such as CLS+V counts as its last word, unless the rules name it, as they do P+D."""
        if "+" in category and not any(category in ranks for ranks in self.ranks.values()):
            return category.rpartition("+")[2]
        return category

    def rank(self, parent: str, child: str) -> int:
        """The child of lowest rank is the head: the first of them if the rank is even, else the last."""
        if child in self.punctuation:
            return _PUNCTUATION
        if parent in self.ranks:
            return self.ranks[parent].get(child, _ANY_CHILD)
        # With no rule: most schemes name a phrase after its head (NP, NN), and clauses after none.
        if not child[:1].isalpha() or child.startswith(("PUN", "PON")):
            return _PUNCTUATION
        if child.startswith("V") and parent.startswith("S"):
            return 0
        return 2 if child[0] == parent[:1] else _ANY_CHILD

    def choose(self, parent: str, children: Sequence[str]) -> int:
        """The position of the head among the categories of a phrase's children."""
        ranks = [self.rank(parent, child) for child in children]
        best = min(ranks)
        return len(ranks) - 1 - ranks[::-1].index(best) if best % 2 else ranks.index(best)


@lru_cache(maxsize=16)
def head_rules(language: str | Path) -> HeadRules:
    """The rules of a built-in language by its code, or of any by its folder; defaults if it has none."""
    built_in = _BUILT_IN / language / _FILE
    path = built_in if built_in.is_file() else Path(language) / _FILE
    if not path.is_file():
        return HeadRules()
    table = read_table(path, _Written)
    ranks: dict[str, dict[str, int]] = {parent: {} for parent in table.rules}
    for parent, steps in table.rules.items():
        for number, step in enumerate(steps):
            direction, *children = step.split()
            for child in children:
                ranks[parent].setdefault(child, 2 * number + _DIRECTIONS.index(direction))
    return HeadRules(ranks, table.punctuation)


def fitting_head_rules(categories: Iterable[str]) -> HeadRules:
    """For a tree of no stated language: the built-in rules that name most of its categories."""
    present = set(categories)
    return max(built_in_rules(), key=lambda candidate: len(present & candidate[1]))[0]


@lru_cache(maxsize=1)
def built_in_rules() -> list[tuple[HeadRules, frozenset[str]]]:
    """The default rules, then those of each language, with the categories that they name."""
    every = [HeadRules(), *(head_rules(path.parent) for path in sorted(_BUILT_IN.glob(f"*/{_FILE}")))]
    return [(rules, rules.punctuation.union(rules.ranks, *rules.ranks.values())) for rules in every]
