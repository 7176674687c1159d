"""Find the nodes that match a pattern. Nothing backtracks: each part of it is put to all nodes at once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from verlan.errors import InputError
from verlan.tree import Tree
from verlan.tree.phrase import Nodes, Phrase
from verlan.treebank.forest import NO_NODE, Array, Forest
from verlan.treebank.pattern_lexemes import storable
from verlan.treebank.pattern_parts import Condition, Node, Related, converse, nodes_in
from verlan.treebank.phrase_forest import PhraseForest
from verlan.treebank.semgrex import SemgrexParser
from verlan.treebank.tregex import TregexParser


class Match(NamedTuple):
    """A node that matches, and the nodes that the pattern names. A word comes under its tag."""

    phrase: Phrase
    named: Mapping[str, Phrase]


class Pattern:
    """A Tregex pattern such as ``@NP < (PP=place <# (P < à))``, or a Semgrex one, which starts with ``{``."""

    def __init__(self, text: str) -> None:
        self.is_over_words = bool(re.match(r"[\s(!]*+\{", text))
        parser = (SemgrexParser if self.is_over_words else TregexParser)(text)
        self.first = parser.pattern()
        self.names = tuple(parser.names)
        needed = (node.description for node in nodes_in(self.first, required=True))
        self.required = [test for one in needed if not one.negated for test in one.tests if not test.negated]
        """The tests that some node of every match passes. A post that fails one is not worth searching."""

    def find(self, forest: Forest) -> tuple[Array, dict[str, Array]]:
        """Each matching node once, in order; and for each name, the first node that fits it in each match."""
        search = _Search(forest)
        nodes = np.flatnonzero(search.meeting(self.first))
        named = {name: np.full_like(nodes, NO_NODE) for name in self.names}
        search.bind(self.first, nodes, named)
        return nodes, named

    def matches(self, tree: Tree) -> Iterator[Match]:
        """The matches in one tree, in pre-order."""
        yield from self.matches_in([tree])[0]

    def matches_in(self, trees: Sequence[Tree]) -> list[list[Match]]:
        """The matches in each of some trees. A few dozen at once take little longer than one."""
        if self.is_over_words:
            raise InputError("pattern: one that starts with { is for dependencies, and this is a phrase tree")
        matches: list[list[Match]] = [[] for _ in trees]
        by_language = defaultdict(list)
        for index, tree in enumerate(trees):
            if tree.leaves:
                by_language[tree.language].append(index)
        for language, indices in by_language.items():
            forest = PhraseForest(
                pa.array([storable(str(trees[at])) for at in indices], pa.string()), language
            )
            found, named = self.find(forest)
            # `Nodes` numbers each tree from 0, and gives a word the number of its tag.
            numbers = np.cumsum(~forest.is_leaf)
            numbers -= np.repeat(numbers.take(forest.first_nodes[:-1]), np.diff(forest.first_nodes))
            columns = [np.append(numbers, NO_NODE).take(one).tolist() for one in (found, *named.values())]
            owners = np.take(indices, forest.trees_of(found)).tolist()
            for index, rows in groupby(zip(owners, *columns, strict=True), itemgetter(0)):
                nodes = Nodes(trees[index])
                for _, node, *others in rows:
                    bound = zip(named, others, strict=True)
                    phrases = {name: Phrase(nodes, other) for name, other in bound if other != NO_NODE}
                    matches[index].append(Match(Phrase(nodes, node), phrases))
        return matches


class _Search:
    """Works out, for each part of a pattern, which nodes of a forest satisfy it."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self._satisfied: dict[Node | Condition, Array] = {}

    def meeting(self, part: Node | Condition) -> Array:
        if part not in self._satisfied:
            self._satisfied[part] = self._meeting(part)
        return self._satisfied[part]

    def _meeting(self, part: Node | Condition) -> Array:
        if isinstance(part, Node):
            nodes = self.forest.fitting(part.description)
            for condition in part.conditions:
                nodes &= self.meeting(condition)
            return nodes
        if isinstance(part, Related):
            marks = self.meeting(part.node).view(np.uint8)
            return self.forest.reached(marks, converse(part.relation)).view(bool)
        parts = list(map(self.meeting, part.parts))
        if part.sign in "&|":
            return np.all(parts, axis=0) if part.sign == "&" else np.any(parts, axis=0)
        return ~parts[0] if part.sign == "!" else np.ones_like(parts[0])

    def bind(self, part: Node | Condition, nodes: Array, named: dict[str, Array]) -> None:
        """Name the nodes through which each of `nodes` satisfies a part of the pattern."""
        if not any(node.name for node in nodes_in(part)):
            return
        if isinstance(part, Node):
            if part.name:
                np.copyto(named[part.name], nodes, where=nodes != NO_NODE)
            for condition in part.conditions:
                self.bind(condition, nodes, named)
        elif isinstance(part, Related):
            size = self.forest.size
            earliest_highest = np.arange(size, -1, -1) * self.meeting(part.node)
            marks = self.forest.reached(earliest_highest, converse(part.relation)).take(nodes)
            self.bind(part.node, np.where(marks, size - marks, NO_NODE), named)
        elif part.sign != "!":
            for inner in part.parts:
                is_met = self.meeting(inner).take(nodes)
                self.bind(inner, np.where(is_met, nodes, NO_NODE), named)
                if part.sign == "|":
                    nodes = np.where(is_met, NO_NODE, nodes)
