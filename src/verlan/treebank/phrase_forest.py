"""Phrase trees as a `Forest`, read from their brackets with no loop in Python.

``(ROOT (NP (NC chat)))`` is cut at its spaces. Each part is a node, and a word is the child of its tag.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from verlan.errors import InputError
from verlan.tree import ROOT, split_label
from verlan.tree.head_rules import built_in_rules, head_rules
from verlan.treebank.forest import NO_NODE, Array, Forest, Strings, accepted, previous_sisters, starts_of
from verlan.treebank.pattern_parts import Description, Test

_NODE = r"^(\([^()\s]+|[^()\s]+\)+)$"


class OtherLayoutError(InputError):
    """Brackets that are not as ``str(tree)`` writes them."""


class PhraseForest(Forest):
    """Raises `OtherLayoutError` unless each tree is as ``str(tree)`` writes it."""

    def __init__(self, trees: pa.Array, language: str | None = None) -> None:
        self._language = language
        split = pc.split_pattern(trees, " ")
        self.node_texts = Strings(split.flatten())
        if pc.any(pc.starts_with(self.node_texts.distinct, ")")).as_py():  # A leaf that ends in a backslash.
            split = pc.split_pattern(pc.replace_substring(trees, "\\ )", "\\)"), " ")
            self.node_texts = Strings(split.flatten())
        distinct = self.node_texts.distinct
        self.first_nodes = starts_of(pc.list_value_length(split).to_numpy())
        self._labels = pc.ascii_trim(distinct, "()")
        self._opens = np.array(pc.starts_with(distinct, "("))
        self.is_leaf = self.node_texts.spread(~self._opens)
        brackets = pc.binary_length(distinct).to_numpy() - pc.binary_length(self._labels).to_numpy()
        self.depths = starts_of(self.node_texts.spread(np.where(self._opens, brackets, -brackets)))
        """How many brackets are open before each node, and after the last."""
        if not (
            pc.all(pc.match_substring_regex(distinct, _NODE), min_count=0).as_py()
            and pc.all(pc.starts_with(trees, f"({ROOT} ("), min_count=0).as_py()
            and np.array_equal(np.flatnonzero(self.depths <= 0), self.first_nodes)
            and not self.depths.take(self.first_nodes).any()
            and not (self.is_leaf[1:] & self.is_leaf[:-1]).any()
        ):
            raise OtherLayoutError("the brackets are not laid out as Verlan writes them")
        self._sources: dict[str | int, Array] = {}

    def fitting(self, description: Description) -> Array:
        if not description.of_word:
            return super().fitting(description)
        mask = np.zeros(self.size, bool)
        mask[self.is_leaf] = self.fitting_leaves(description._replace(negated=False))
        return np.append(mask != description.negated, False)

    def fitting_leaves(self, description: Description) -> Array:
        """Which leaves fit the description of a word, such as ``{lemma:chat}``."""
        raise InputError("pattern: a tree alone has no attributes for a word between braces; name its leaf")

    def passing(self, test: Test) -> Array:
        return self.node_texts.spread(
            accepted(test, self._labels, self._unescaped if test.expressions else None)
        )

    def cells(self, test: Test) -> Sequence[str]:
        return self._labels.to_pylist()

    @cached_property
    def _unescaped(self) -> pa.Array:
        leaves = pc.replace_substring(pc.replace_substring(self._labels, "-LRB-", "("), "-RRB-", ")")
        return pc.if_else(self._opens, self._labels, leaves)

    @cached_property
    def leaves(self) -> pa.Array:
        return self._unescaped.take(self.node_texts.spread(np.arange(len(self._labels)))[self.is_leaf])

    @cached_property
    def leaves_before(self) -> Array:
        """How many leaves come before each node, and then how many there are."""
        return starts_of(self.is_leaf)

    @cached_property
    def first_leaves(self) -> Array:
        """The index of each tree's first leaf, and then the number of leaves."""
        return self.leaves_before.take(self.first_nodes)

    @cached_property
    def last_nodes(self) -> Array:
        """The last leaf under each node."""
        last = np.arange(self.size + 1)
        children = np.flatnonzero(self.sources(-1) != NO_NODE)
        last[self.parents.take(children)] = children
        while not np.array_equal(further := last.take(last), last):
            last = further
        return last

    @cached_property
    def _by_level(self) -> tuple[Array, Array, Array]:
        """The nodes by depth, so that sisters follow one another; where each family starts; its size."""
        depths = self.depths[:-1]
        order = np.argsort(depths.astype(np.min_scalar_type(depths.max(initial=0))), kind="stable")
        is_eldest = np.append(True, ~self.is_leaf[:-1]) | (depths == 0)
        starts = np.flatnonzero(is_eldest.take(order))
        return order, starts, np.diff(starts, append=self.size)

    @cached_property
    def parents(self) -> Array:  # type: ignore[override]
        order, starts, sizes = self._by_level
        parents = np.full(self.size + 1, NO_NODE)
        parents[order] = np.repeat(order.take(starts) - 1, sizes)
        parents[self.first_nodes] = NO_NODE
        return parents

    def sources(self, edge: str | int) -> Array:
        """An edge leads to ``any``, the ``only``, the ``head`` or the nth child, or the next ``sister``."""
        if edge == "any":
            return self.parents
        if edge not in self._sources:
            if edge == "sister":
                self._sources[edge] = previous_sisters(self.parents, self._by_level[0])
            else:
                children = self._children(edge)
                self._sources[edge] = np.full_like(self.parents, NO_NODE)
                self._sources[edge][children] = self.parents.take(children)
        return self._sources[edge]

    def _children(self, edge: str | int) -> Array:
        order, starts, sizes = self._by_level
        if isinstance(edge, int):
            return order[(starts + (edge - 1 if edge > 0 else sizes + edge))[sizes >= abs(edge)]]
        only = order[starts[sizes == 1]]
        if edge == "only":
            return only
        children, sizes = order[np.repeat(sizes > 1, sizes)], sizes[sizes > 1]
        ranks = self._head_ranks(children)
        # As in `HeadRules.choose`: the lowest rank, and of those the first if it is even, else the last.
        scores = ranks * self.size + np.where(ranks % 2, self.size - 1 - children, children)
        best = np.minimum.reduceat(scores, starts_of(sizes)[:-1])
        return np.concatenate([only, children[scores == np.repeat(best, sizes)]])

    def _head_ranks(self, children: Array) -> Array:
        labels = self._labels.filter(self._opens).to_pylist()
        encoded = pa.array([split_label(label)[0] for label in labels], pa.string()).dictionary_encode()
        names = encoded.dictionary.to_pylist()
        of_distinct = np.zeros(
            len(self._labels), np.int64
        )  # A leaf counts as the first category, the root's.
        of_distinct[self._opens] = encoded.indices.to_numpy()
        categories = self.node_texts.spread(of_distinct)
        trees = np.repeat(np.arange(len(self.first_nodes) - 1), np.diff(self.first_nodes))
        if self._language:
            rules, chosen = [head_rules(self._language)], np.zeros_like(children)
        else:  # As in `fitting_head_rules`.
            rules = [one for one, _ in built_in_rules()]
            known = [name for name in names if any(name in named for _, named in built_in_rules())]
            places = {name: place for place, name in enumerate(known)}
            present = np.zeros((len(self.first_nodes) - 1, len(known) + 1), np.float32)
            present[trees, np.take([places.get(name, -1) for name in names], categories)] = 1
            are_named = [[name in named for _, named in built_in_rules()] for name in [*known, ""]]
            chosen = (present @ np.array(are_named, np.float32)).argmax(1).take(trees.take(children))
        shape = len(rules), len(names), len(names)
        keys = chosen, categories.take(self.parents.take(children)), categories.take(children)
        cases = pa.array(np.ravel_multi_index(keys, shape)).dictionary_encode()
        ranks = [
            rules[rule].rank(rules[rule].seen_as(names[parent]), rules[rule].seen_as(names[child]))
            for rule, parent, child in np.transpose(np.unravel_index(cases.dictionary, shape)).tolist()
        ]
        return np.array(ranks, np.int64).take(cases.indices.to_numpy())
