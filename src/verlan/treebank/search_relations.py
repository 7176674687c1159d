"""Relations between nodes, as walks along a few kinds of edge.

A walk is taken from a whole set of nodes at once, forwards or backwards, in time linear in the tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from verlan.tree import Tree
from verlan.tree.phrase import Nodes

OPERATOR = r"==|[<>](?:-?\d{1,6}|\+|=|[<>]?[-,:`\#]?)|\$(?:\+\+?|--?|\.\.?|,,?)?|\.\.?|,,?"


class Step(NamedTuple):
    """Along an edge: to ``any``, the ``only``, the ``head`` or the nth child, or to the next ``sister``."""

    edge: str | int
    times: str = "1"
    """``1``, ``+`` or ``*``."""
    backwards: bool = False


Relation = tuple[tuple[Step, ...], ...]
"""The walks that lead from a node to those related to it."""


def converse(relation: Relation) -> Relation:
    """The same relation, seen from its other end."""
    return tuple(
        tuple(step._replace(backwards=not step.backwards) for step in reversed(walk)) for walk in relation
    )


def _relations() -> dict[str, Relation]:
    children: dict[str, str | int] = {"": "any", ",": 1, "-": -1, "`": -1, ":": "only", "#": "head"}
    pairs: dict[tuple[str, str], tuple[Step, ...]] = {
        ("$+", "$-"): (Step("sister"),),
        ("$.", "$,"): (Step("sister"),),
        ("$++", "$--"): (Step("sister", "+"),),
        ("$..", "$,,"): (Step("sister", "+"),),
        (".", ","): (Step(-1, "*", backwards=True), Step("sister"), Step(1, "*")),
        ("..", ",,"): (Step("any", "*", backwards=True), Step("sister", "+"), Step("any", "*")),
    }
    for sign, edge in children.items():
        pairs[f"<{sign}", f">{sign}"] = (Step(edge),)
        pairs[f"<<{sign}", f">>{sign}"] = (Step(edge, "+"),)
    table: dict[str, Relation] = {"==": ((),), "<=": ((), (Step("any"),))}
    for (forwards, backwards), walk in pairs.items():
        table[forwards], table[backwards] = (walk,), converse((walk,))
    return table | {"$": table["$++"] + table["$--"]}


_RELATIONS = _relations()


def relation(operator: str) -> Relation | None:
    """What an operator stands for, if anything."""
    if re.fullmatch(r"[<>]-?[1-9]\d*", operator):
        down = ((Step(int(operator[1:])),),)
        return down if operator[0] == "<" else converse(down)
    return _RELATIONS.get(operator)


class Graph:
    """The nodes of a tree, then its words, which patterns see as the children of their tags."""

    def __init__(self, tree: Tree) -> None:
        self.nodes = Nodes(tree)
        tags = [node for node, children in enumerate(self.nodes.children) if node and not children]
        self.labels = [bracket.label for bracket in self.nodes.brackets] + list(tree.leaves)
        self.parents = self.nodes.parents + tags
        self.children: list[Sequence[int]] = [*self.nodes.children, *[()] * len(tags)]
        for word, tag in enumerate(tags, len(self.nodes.brackets)):
            self.children[tag] = (word,)

    @cached_property
    def positions(self) -> list[int]:
        """The place of each node among its sisters."""
        positions = [0] * len(self.labels)
        for children in self.nodes.children:
            for position, child in enumerate(children):
                positions[child] = position
        return positions

    def is_word(self, node: int) -> bool:
        return node >= len(self.nodes.brackets)

    def preorder(self, node: int) -> tuple[int, bool]:
        """A sort key, which puts a word just after its tag."""
        return (self.parents[node], True) if self.is_word(node) else (node, False)

    def related(self, sources: set[int], relation: Relation) -> set[int]:
        """The nodes that some source is in this relation to."""
        found: set[int] = set()
        for walk in relation:
            reached = sources
            for step in walk:
                frontier, reached = reached, set(reached if step.times == "*" else ())
                while frontier:
                    frontier = {other for node in frontier for other in self._next(node, step)}
                    frontier = {other for other in frontier if other not in reached}
                    reached |= frontier
                    if step.times == "1":
                        break
            found |= reached
        return found

    def _next(self, node: int, step: Step) -> Iterable[int]:
        if step.edge != "sister" and not step.backwards:
            return self._below(node, step.edge)
        if node == 0:
            return ()
        parent = self.parents[node]
        if step.edge == "sister":
            position = self.positions[node] + (-1 if step.backwards else 1)
            return self.children[parent][position : position + 1] if position >= 0 else ()
        return (parent,) if step.edge == "any" or node in self._below(parent, step.edge) else ()

    def _below(self, node: int, edge: str | int) -> Sequence[int]:
        children = self.children[node]
        if isinstance(edge, int):
            return (children[edge - (edge > 0)],) if abs(edge) <= len(children) else ()
        if edge == "any" or len(children) < 2:
            return children
        return (self.nodes.head_child(node),) if edge == "head" else ()
