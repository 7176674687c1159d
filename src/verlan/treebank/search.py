"""Find the nodes of a tree that match a pattern, in time proportional to the tree times the pattern."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import compress, count
from typing import NamedTuple

from verlan.tree import ROOT, Tree
from verlan.tree.phrase import Phrase
from verlan.treebank.pattern import Condition, Node, Related, parse_pattern
from verlan.treebank.search_relations import Graph, converse


class Match(NamedTuple):
    """A node that matches, and the nodes that the pattern names. A word comes under its tag."""

    phrase: Phrase
    named: Mapping[str, Phrase]


class Pattern:
    """A Tregex pattern, such as ``@NP < (PP=place <# (P < à))``."""

    def __init__(self, text: str) -> None:
        self._first, self.names = parse_pattern(text)
        self._required = list(_required(self._first))

    def matches(self, tree: Tree) -> Iterator[Match]:
        """Each matching node once, in pre-order. A name is given to the first node that fits it."""
        labels = {ROOT, *[label for label, _, _ in tree.brackets], *tree.tags, *tree.leaves}
        if not all(any(map(node.accepts, labels)) for node in self._required):
            return
        search = _Search(Graph(tree))
        for node in sorted(search.matching(self._first), key=search.graph.preorder):
            named: dict[str, Phrase] = {}
            if self.names:
                search.bind(self._first, node, named)
            yield Match(search.phrase(node), named)


def _required(part: Node | Condition) -> Iterator[Node]:
    """The nodes that every match has. A tree that lacks the label of one is not worth searching."""
    if isinstance(part, Related):
        yield from _required(part.node)
    elif isinstance(part, Node):
        yield part
        for condition in part.conditions:
            yield from _required(condition)
    elif part.sign == "&" or (part.sign == "|" and len(part.parts) == 1):
        for condition in part.parts:
            yield from _required(condition)


class _Search:
    """Works out, for each part of a pattern, the whole set of nodes that satisfy it: nothing backtracks."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._satisfied: dict[int, set[int]] = {}

    def phrase(self, node: int) -> Phrase:
        return Phrase(self.graph.nodes, self.graph.preorder(node)[0])

    def matching(self, pattern: Node) -> set[int]:
        nodes = set(compress(count(), map(pattern.accepts, self.graph.labels)))
        for condition in pattern.conditions:
            nodes = nodes and nodes & self._meeting(condition)
        self._satisfied[id(pattern)] = nodes
        return nodes

    def _meeting(self, condition: Condition) -> set[int]:
        if isinstance(condition, Related):
            nodes = self.graph.related(self.matching(condition.node), converse(condition.relation))
        else:
            parts = [self._meeting(part) for part in condition.parts]
            if condition.sign in "&|":
                nodes = set.intersection(*parts) if condition.sign == "&" else set.union(*parts)
            else:
                nodes = set(range(len(self.graph.labels))).difference(
                    parts[0] if condition.sign == "!" else ()
                )
        self._satisfied[id(condition)] = nodes
        return nodes

    def bind(self, part: Node | Condition, node: int, named: dict[str, Phrase]) -> None:
        """Name the nodes through which `node` satisfies a part of the pattern."""
        if isinstance(part, Node):
            if part.name:
                named[part.name] = self.phrase(node)
            for condition in part.conditions:
                self.bind(condition, node, named)
        elif isinstance(part, Related):
            fitting = self.graph.related({node}, part.relation) & self._satisfied[id(part.node)]
            self.bind(part.node, min(fitting, key=self.graph.preorder), named)
        else:
            met = [inner for inner in part.parts if node in self._satisfied[id(inner)]]
            for inner in met[:1] if part.sign == "|" else met:
                self.bind(inner, node, named)
