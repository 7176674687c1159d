"""What a word tells the grammar: which tags it may have, and which substates of each.

An emission P(word | tag, substate) is, up to a factor that every parse shares,
P(tag | word) / P(tag) times P(substate | tag, word) / P(substate | tag). The first ratio may come from a
tagger. Both back off through ever coarser classes of the word, so a rare word behaves like its signature or
its cluster and nothing has to replace it in the tree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.clusters import Clusters
from verlan.errors import InputError
from verlan.grammar.settings import TerminalSettings
from verlan.languages import Language
from verlan.languages.shapes import GrammarHints
from verlan.languages.spelling import canonical
from verlan.store import Arrays, checked, pack_strings, unpack_strings

Floats = NDArray[np.float32]
Integers = NDArray[Any]

UNSEEN = 0
"""The key that no word had in training, and the row of a key and tag that never met."""


def _shape(word: str) -> str:
    case = "A" if word.isupper() else "C" if word[:1].isupper() else "a" if word.islower() else "."
    return case + "9" * any(map(str.isdigit, word)) + "-" * ("-" in word) + "_" * ("_" in word)


def _cluster(clusters: Clusters | None, word: str) -> str:
    return (clusters and clusters.path(word)) or ""


class WordClasses:
    """The key of a word at each level of back-off.

    `clusters` are the model's general ones, and `domain` those over source and target text together.
    """

    def __init__(
        self,
        language: Language,
        levels: Sequence[str],
        clusters: Clusters | None,
        domain: Clusters | None = None,
    ) -> None:
        endings = language.read("grammar", GrammarHints).endings
        self._endings = frozenset(endings) if endings else None
        bridge = domain or clusters
        known: dict[str, Callable[[str], str]] = {
            "shape": _shape,
            "signature": lambda word: _shape(word) + self._ending(word.lower()),
            "cluster": partial(_cluster, clusters),
            "domain": partial(_cluster, domain),
            "bridge": lambda word: f"{_cluster(bridge, word)} {word[-3:].lower()} {word[:1].isupper():d}",
            "lower": str.lower,
            "word": str,
        }
        if unknown := set(levels) - set(known):
            raise InputError(f"unknown word class {unknown.pop()!r}; choose among {', '.join(known)}")
        self._levels = [lambda _: "", *(known[level] for level in levels)]

    def __call__(self, word: str) -> list[str]:
        """The keys of a canonical word, coarsest first. A word outside the clusters has no key there."""
        keys = [level(word) for level in self._levels]
        return [f"{depth}{key}" if key or not depth else "" for depth, key in enumerate(keys)]

    def _ending(self, word: str) -> str:
        if self._endings is None:
            return word[-2:] if len(word) > 3 else ""
        return next(
            (word[at:] for at in range(max(2, len(word) - 6), len(word)) if word[at:] in self._endings), ""
        )


def backed_off(estimate: NDArray[Any], levels: Iterable[tuple[Floats, Floats]], strength: float) -> Floats:
    """Interpolate a [row, outcome] distribution with the counts of each finer level in turn."""
    for counts, totals in levels:
        estimate = (counts + np.float32(strength) * estimate) / (totals[:, None] + np.float32(strength))
    return estimate


def substate_ratios(
    prior: Floats, levels: Iterable[tuple[Floats, Floats]], settings: TerminalSettings
) -> Floats:
    """P(substate | tag, word) / P(substate | tag), smoothed towards one."""
    ratios = backed_off(prior, levels, settings.strength) / np.maximum(prior, np.float32(1e-9))
    return (ratios * (1 - settings.smoothing) + settings.smoothing).astype(np.float32, copy=False)


class Terminals:
    """The (key, tag) rows met in training, shared by the grammars of a product."""

    def __init__(self, classes: WordClasses, arrays: Arrays, settings: TerminalSettings) -> None:
        self.settings = settings
        self.arrays = {
            name: arrays[name]
            for name in ("keys", "words", "word_tags", "row_keys", "row_tags", "row_totals")
        }
        self.totals: Floats = checked(arrays["row_totals"], np.float32)
        row_keys = checked(arrays["row_keys"], np.int32, len(self.totals))
        row_tags = checked(arrays["row_tags"], np.uint16, len(self.totals))
        checked(arrays["word_tags"], np.uint16, len(unpack_strings(arrays["words"])))
        keys = {key: index for index, key in enumerate(unpack_strings(arrays["keys"]))}
        self.tag_count = int(row_tags.max()) + 1
        self._rows = np.zeros((len(keys), self.tag_count), np.int32)
        self._rows[row_keys, row_tags] = np.arange(len(self.totals))
        self._keys_of = lru_cache(maxsize=1 << 16)(
            lambda word: [keys.get(key, UNSEEN) for key in classes(canonical(word))]
        )

    @classmethod
    def count(
        cls,
        words: Sequence[str],
        tags: Integers,
        counts: Integers,
        classes: WordClasses,
        settings: TerminalSettings,
    ) -> tuple[Terminals, Integers, Floats]:
        """Build the table from distinct (canonical word, tag) pairs.

        It is returned with two [level, pair] arrays: the row of each pair, and its weight in that row.
        """
        keys = {"": UNSEEN}
        pair_keys = np.array([[keys.setdefault(key, len(keys)) for key in classes(word)] for word in words]).T
        tag_count = tags.max() + 1
        codes = np.where(pair_keys == UNSEEN, 0, pair_keys * tag_count + tags)
        places, rows = np.unique(np.append(codes, 0), return_inverse=True)
        rows = rows[:-1].reshape(codes.shape)
        weights = np.minimum(1, settings.most_per_word / counts) * np.ones((len(rows), 1))
        weights[-1] = 1
        weights[rows == UNSEEN] = 0
        arrays = {
            "keys": pack_strings(keys),
            "words": pack_strings(words),
            "word_tags": tags.astype(np.uint16),
            "row_keys": (places // tag_count).astype(np.int32),
            "row_tags": (places % tag_count).astype(np.uint16),
            "row_totals": np.bincount(rows.ravel(), (weights * counts).ravel()).astype(np.float32),
        }
        return cls(classes, arrays, settings), rows, weights.astype(np.float32)

    def keys(self, words: Iterable[str]) -> Integers:
        """The number of each word's key at each level of back-off, as [level, word]."""
        return np.array([self._keys_of(word) for word in words]).T

    def rows(self, keys: Integers, tags: Integers) -> Integers:
        """[level, leaf], from the [level, leaf] keys and the tag of each leaf."""
        return self._rows[keys, tags]

    def tag_probabilities(self, keys: Integers) -> Floats:
        """[word, tag]: P(tag | word), out of context."""
        uniform = np.full(self.tag_count, 1 / self.tag_count, np.float32)
        levels = ((counts, counts.sum(axis=1)) for counts in self.totals[self._rows[keys]])
        return backed_off(uniform, levels, self.settings.tag_strength)

    @cached_property
    def pairs(self) -> frozenset[tuple[str, int]]:
        """The (canonical word, tag) pairs of the training trees."""
        return frozenset(
            zip(unpack_strings(self.arrays["words"]), self.arrays["word_tags"].tolist(), strict=True)
        )
