"""The classes that the heads choose among.

A span's class is its whole unary chain of categories (``S VP``), as in Stern, Andreas and Klein (2017).
Functions are classes of their own, so that ``NP-SUJ`` and ``NP-OBJ`` share what is learned about ``NP``.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Request
from verlan.store import Arrays, pack_strings, unpack_strings
from verlan.tree import Tree, join_label, split_label

_FIELDS = ("tags", "tops", "inner")


class Example(NamedTuple):
    """A request and its answer. A tree without brackets teaches tags only."""

    request: Request
    tree: Tree
    foreign_tags: bool = False
    """Whether its tags follow other conventions than those that the model should give."""


def chains_of(tree: Tree) -> dict[tuple[int, int], str]:
    """The labels over each span, from the top down, with spaces between them."""
    chains = defaultdict(list)
    for label, start, end in tree.brackets:
        chains[start, end].append(label)
    return {span: " ".join(labels) for span, labels in chains.items()}


def split_chain(chain: str) -> tuple[str, str]:
    """``S-TPC VP`` gives ``S VP`` and ``TPC``. A tag is a chain of one."""
    categories, functions = zip(*map(split_label, chain.split(" ")), strict=True)
    return " ".join(categories), " ".join(functions).rstrip()


class Classes:
    """Some chains, as their categories and their functions, each numbered from the first seen."""

    def __init__(self, chains: Sequence[str]) -> None:
        pairs = list(map(split_chain, chains))
        self.categories = _numbered(category for category, _ in pairs)
        self.functions = _numbered(["", *(function for _, function in pairs)])
        self.fits = np.zeros((len(self.categories), len(self.functions)), np.bool_)
        """Which functions each category may take."""
        self.fits[:, 0] = True
        self.chains = [tuple(category.split(" ")) for category in self.categories]
        """The labels of each category, from the top down."""
        self.labels = {(number, 0): chain for number, chain in enumerate(self.chains)}
        for chain, (category, function) in zip(chains, pairs, strict=True):
            numbers = self.categories[category], self.functions[function]
            self.fits[numbers] = True
            self.labels[numbers] = tuple(join_label(*split_label(label)) for label in chain.split(" "))

    def numbers(self, chain: str) -> tuple[int, int]:
        """Those of a chain's category and function; -1 for what is not listed."""
        category, function = split_chain(chain)
        return self.categories.get(category, -1), self.functions.get(function, -1)


@dataclass(frozen=True)
class Labels:
    """The tags, the chains over whole sentences and the other chains, with functions, commonest first."""

    tags: Sequence[str] = ()
    tops: Sequence[str] = ()
    inner: Sequence[str] = ()

    def extended(self, examples: Iterable[Example], rarest: int) -> Labels:
        """With every tag of some examples, and their chains that occur `rarest` times or more."""
        tags: Counter[str] = Counter()
        tops: Counter[str] = Counter()
        inner: Counter[str] = Counter()
        for _, tree, foreign_tags in examples:
            tags.update(() if foreign_tags else tree.tags)
            for span, chain in chains_of(tree).items():
                (tops if span == (0, len(tree)) else inner)[chain] += 1
        return Labels(
            _common(self.tags, tags, 1), _common(self.tops, tops, rarest), _common(self.inner, inner, rarest)
        )

    @cached_property
    def of_words(self) -> Classes:
        return Classes(self.tags)

    @cached_property
    def of_spans(self) -> Classes:
        return Classes([*self.tops, *self.inner])

    @cached_property
    def placed(self) -> NDArray[np.bool_]:
        """[inner or top, category]: where each category of span may stand."""
        placed = np.zeros((2, len(self.of_spans.categories)), np.bool_)
        for row, chains in zip(placed, (self.inner, self.tops), strict=True):
            row[[self.of_spans.numbers(chain)[0] for chain in chains]] = True
        return placed

    @cached_property
    def links(self) -> NDArray[np.int64]:
        """For each chain, how many labels it has, then their numbers. A repeated one counts as another."""
        chains = self.of_spans.chains
        links = np.zeros((len(chains), 1 + max(map(len, chains), default=0)), np.int64)
        numbers: dict[tuple[str, int], int] = {}
        for row, chain in zip(links, chains, strict=True):
            own = [(label, chain[:at].count(label)) for at, label in enumerate(chain)]
            row[: len(own) + 1] = len(own), *(numbers.setdefault(one, len(numbers)) for one in own)
        return links

    @property
    def sentence(self) -> str | None:
        """The usual top of a sentence."""
        return split_label(self.tops[0].split(" ")[0])[0] if self.tops else None

    def to_arrays(self) -> Arrays:
        return {name: pack_strings(getattr(self, name)) for name in _FIELDS}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Labels:
        return cls(*(unpack_strings(arrays[name]) for name in _FIELDS))


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _common(known: Sequence[str], counts: Counter[str], rarest: int) -> list[str]:
    return list(dict.fromkeys([*known, *(name for name, count in counts.most_common() if count >= rarest)]))
