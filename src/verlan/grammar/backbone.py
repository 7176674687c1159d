"""The treebank's own grammar, binarised: the symbols and rules that latent annotations refine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.errors import InputError
from verlan.grammar.forest import EDGE, ITEM, TOP, UNIT
from verlan.store import Arrays, checked, pack_strings, unpack_strings
from verlan.tree import ROOT, Tree, split_label

MOST_LABELS = 500
"""Phrase labels and tags together, without functions. The coarse pass marks the live symbols of a cell in one
64-bit integer, with a bit for every eight symbols."""
LONGEST_CHAIN = 4
"""Unary rules in a row: ROOT over S over VP over a tag already takes three."""
RAREST_CHAIN = 0.1
"""A chain of several rules is kept if the treebank would be expected to hold it this many times."""


class Derivations(NamedTuple):
    """Binarised trees as forests. Tree ``t`` is ``items[bounds[t] : bounds[t + 1]]``; leaves count words."""

    items: NDArray[Any]
    edges: NDArray[Any]
    bounds: NDArray[np.int64]


@dataclass(frozen=True)
class Backbone:
    """Symbols are numbered: phrases from ``ROOT``, tags, one intermediate for each phrase, then the unit.

    Binarisation is left-branching with no horizontal context: X -> @X C, @X -> A B.
    """

    phrases: tuple[str, ...]
    tags: tuple[str, ...]
    rules: NDArray[np.int32]
    """[rule, (parent, left, right)], sorted, binary rules first; a unary rule's left child is the unit."""
    counts: NDArray[np.float64]

    @classmethod
    def read(cls, trees: Sequence[Tree]) -> tuple[Backbone, Derivations]:
        """The grammar of some trees, and their derivations in it.

        Function labels are dropped, and so is a phrase whose only child has the same label.
        """
        labels = Counter(split_label(label)[0] for tree in trees for label, _, _ in tree.brackets)
        phrases = (ROOT, *(label for label, _ in labels.most_common() if label != ROOT))
        tag_counts = Counter(split_label(tag)[0] for tree in trees for tag in tree.tags)
        tags = tuple(tag for tag, _ in tag_counts.most_common())
        if len(phrases) + len(tags) > MOST_LABELS:
            raise InputError(
                f"these trees have {len(phrases) + len(tags):,} labels and tags; the limit is {MOST_LABELS}"
            )
        bare = cls(phrases, tags, np.empty((0, 3), np.int32), np.empty(0))
        nodes: list[tuple[int, int, int, int]] = []
        bounds, words = [0], 0
        for tree in trees:
            nodes += bare._binarize(tree, words)
            bounds.append(len(nodes))
            words += len(tree)
        symbol, leaf, left, right = np.array(nodes, np.int32).T
        inner = (leaf < 0) & (symbol != bare.unit)
        base = np.repeat(bounds[:-1], np.diff(bounds))
        triples = symbol[inner], symbol[(base + left)[inner]], symbol[(base + right)[inner]]
        shape = (2, *[bare.unit + 1] * 3)
        codes = np.ravel_multi_index((triples[1] == bare.unit, *triples), shape)
        distinct, rule, counts = np.unique(codes, return_inverse=True, return_counts=True)
        rules = np.stack(np.unravel_index(distinct, shape)[1:], axis=1).astype(np.int32)
        items, edges = np.zeros(len(nodes), ITEM), np.zeros(len(rule), EDGE)
        items["symbol"], items["leaf"], items["last_edge"] = symbol, leaf, np.cumsum(inner)
        items["first_edge"] = items["last_edge"] - inner
        edges["rule"], edges["left"], edges["right"] = rule, left[inner], right[inner]
        return cls(phrases, tags, rules, counts.astype(float)), Derivations(items, edges, np.array(bounds))

    def _binarize(self, tree: Tree, first_word: int) -> list[tuple[int, int, int, int]]:
        """The (symbol, leaf, left, right) of each node: the forest's `UNIT` item, then parents first."""
        labels = [self.phrase_ids[split_label(label)[0]] for label, _, _ in tree.brackets] + [0]
        children: list[list[tuple[int, int]]] = [[] for _ in labels]  # (start, bracket or ~word)
        of_brackets, of_leaves = tree.parents()
        for bracket, parent in enumerate(of_brackets):
            children[parent].append((tree.brackets[bracket].start, bracket))
        for word, parent in enumerate(of_leaves):
            children[parent].append((word, ~word))
        below = [[child for _, child in sorted(siblings)] for siblings in children]
        nodes = [(self.unit, -1, UNIT, UNIT)]
        # Each entry is a word, a phrase (no count), or the intermediate over a phrase's first children.
        queue = [(len(labels) - 1, 0)]
        for node, count in queue:
            if node < 0:
                tag = self.tag_ids[split_label(tree.tags[~node])[0]]
                nodes.append((self.first_tag + tag, first_word + ~node, UNIT, UNIT))
                continue
            while len(below[node]) == 1 and below[node][0] >= 0 and labels[below[node][0]] == labels[node]:
                node = below[node][0]
            symbol = labels[node] + (self.first_intermediate if count else 0)
            count = count or len(below[node])
            if count > 1:
                queue.append((node, count - 1) if count > 2 else (below[node][0], 0))
            left = len(queue) - 1 + TOP if count > 1 else UNIT
            queue.append((below[node][count - 1], 0))
            nodes.append((symbol, -1, left, len(queue) - 1 + TOP))
        return nodes

    @cached_property
    def phrase_ids(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.phrases)}

    @cached_property
    def tag_ids(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.tags)}

    @property
    def first_tag(self) -> int:
        return len(self.phrases)

    @property
    def first_intermediate(self) -> int:
        return len(self.phrases) + len(self.tags)

    @property
    def unit(self) -> int:
        return self.first_intermediate + len(self.phrases)

    @cached_property
    def binary_count(self) -> int:
        return int((self.rules[:, 1] != self.unit).sum())

    @cached_property
    def sentence_label(self) -> str | None:
        """The phrase that most often stands alone under the root."""
        tops = [
            (self.counts[rule], child)
            for rule, child in self._unary_rules.get(0, ())
            if child < self.first_tag
        ]
        return self.phrases[max(tops)[1]] if tops else None

    @cached_property
    def frequencies(self) -> NDArray[np.float64]:
        """How often each symbol occurs in the treebank."""
        as_child = sum(np.bincount(self.rules[:, side], self.counts, self.unit + 1) for side in (1, 2))
        return np.maximum(as_child, np.bincount(self.rules[:, 0], self.counts, self.unit + 1))

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        return self.counts / self.frequencies[self.rules[:, 0]]

    @cached_property
    def chains(self) -> list[tuple[int, tuple[int, ...]]]:
        """The unary chains that the parser may use between two binary rules.

        Each is a top symbol and the unary rules under it. A symbol with no rule is a chain too.
        """
        return [(top, chain) for top in range(self.unit) for chain in self._chains_from(top)]

    def _chains_from(self, top: int) -> Iterator[tuple[int, ...]]:
        queue: list[tuple[tuple[int, ...], tuple[int, ...], float]] = [((), (top,), self.frequencies[top])]
        for chain, path, expected in queue:
            yield chain
            for rule, child in self._unary_rules.get(path[-1], ()) if len(chain) < LONGEST_CHAIN else ():
                rarer = expected * self.probabilities[rule]
                if child not in path and rarer >= RAREST_CHAIN:
                    queue.append(((*chain, rule), (*path, child), rarer))

    @cached_property
    def _unary_rules(self) -> dict[int, list[tuple[int, int]]]:
        by_parent: dict[int, list[tuple[int, int]]] = {}
        for rule, (parent, left, child) in enumerate(self.rules.tolist()):
            if left == self.unit:
                by_parent.setdefault(parent, []).append((rule, child))
        return by_parent

    @cached_property
    def chain_symbols(self) -> list[list[int]]:
        """The symbols of each chain, from the top down."""
        return [[top, *(int(self.rules[rule, 2]) for rule in chain)] for top, chain in self.chains]

    @cached_property
    def parsing_rules(self) -> NDArray[np.int32]:
        """The binary rules, then one unary rule for each chain."""
        chains = [(symbols[0], self.unit, symbols[-1]) for symbols in self.chain_symbols]
        return np.concatenate([self.rules[: self.binary_count], np.array(chains, np.int32)])

    def to_arrays(self) -> Arrays:
        labels = {"phrases": pack_strings(self.phrases), "tags": pack_strings(self.tags)}
        return {**labels, "rules": self.rules, "rule_counts": self.counts}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Backbone:
        phrases, tags = unpack_strings(arrays["phrases"]), unpack_strings(arrays["tags"])
        rules, counts = arrays["rules"], checked(arrays["rule_counts"], np.float64, len(arrays["rules"]))
        backbone = cls(tuple(phrases), tuple(tags), rules, counts)
        parents, lefts, rights = (checked(column, np.int32) for column in rules.T)
        if rules.min() < 0 or max(parents.max() + 1, lefts.max(), rights.max() + 1) > backbone.unit:
            raise ValueError("a rule names a symbol that does not exist")
        return backbone
