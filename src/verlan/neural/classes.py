"""Labels that have two parts, such as a category and a function, numbered part by part.

A head scores each part apart, so that ``NP-SUJ`` and ``NP-OBJ`` share what is learned about ``NP``.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from verlan.tree import split_label


def split_chain(chain: str) -> tuple[str, str]:
    """``S-TPC VP`` gives ``S VP`` and ``TPC``. A tag is a chain of one."""
    categories, functions = zip(*map(split_label, chain.split(" ")), strict=True)
    return " ".join(categories), " ".join(functions).rstrip()


class Classes:
    """The categories and the functions of some labels, each numbered in the order first seen."""

    def __init__(self, labels: Sequence[str], split: Callable[[str], tuple[str, str]] = split_chain) -> None:
        self._split, pairs = split, list(map(split, labels))
        self.categories = numbered(category for category, _ in pairs)
        self.functions = numbered(["", *(function for _, function in pairs)])
        self.fits = np.zeros((len(self.categories), len(self.functions)), np.bool_)
        """Which functions each category may take. Any category may have none, which is number 0."""
        self.fits[:, 0] = True
        for category, function in pairs:
            self.fits[self.categories[category], self.functions[function]] = True

    def numbers(self, label: str) -> tuple[int, int]:
        """The numbers of a label's category and function; -1 for one that is not listed."""
        category, function = self._split(label)
        return self.categories.get(category, -1), self.functions.get(function, -1)

    def allowed(self, *, functions: bool) -> np.ndarray:
        """`fits`, or without `functions` its first column alone."""
        return self.fits & (functions | (np.arange(len(self.functions)) == 0))


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def with_common(known: Sequence[str], seen: Iterable[str], rarest: int = 1) -> list[str]:
    """The `known` labels, then the others that are `seen` at least `rarest` times, commonest first."""
    common = (name for name, count in Counter(seen).most_common() if count >= rarest)
    return list(dict.fromkeys([*known, *common]))
