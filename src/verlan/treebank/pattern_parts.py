"""What a search pattern is made of, in either notation: tests of a value, nodes, and conditions on them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from verlan.tree import split_label


class Step(NamedTuple):
    """A move along one kind of edge, such as from a node to its head child. `Forest.sources` lists them."""

    edge: str | int
    times: str = "1"
    """``1``, ``+`` or ``*``."""
    backwards: bool = False


Relation = tuple[tuple[Step, ...], ...]
"""The walks that lead from a node to those related to it."""

SAME: Relation = ((),)
LABELS = ("label", "category")
"""The attributes of a node of a phrase tree. All others are those of a word."""

_MOST_CLUES = 100


def converse(relation: Relation) -> Relation:
    """The same relation, seen from its other end."""
    return tuple(
        tuple(step._replace(backwards=not step.backwards) for step in reversed(walk)) for walk in relation
    )


@dataclass(frozen=True, eq=False)
class Test:
    """An attribute is one of `literals`, or fits one of `expressions`."""

    attribute: str
    literals: frozenset[str]
    """As files write them, with ``_`` for white space."""
    expressions: tuple[Callable[[str], bool], ...]
    written: str
    column: int
    negated: bool = False
    """`accepts` ignores the negation; its callers invert the result."""

    @cached_property
    def is_feature(self) -> bool:
        return self.attribute[0].isupper()

    @cached_property
    def is_whole_cell(self) -> bool:
        """Whether `values` leaves a cell as it is."""
        return not (self.is_feature or self.attribute in ("category", "ner", "entity"))

    def values(self, cell: str) -> Sequence[str]:
        """The attribute's values in a label or a cell, such as ``Plur`` in ``Gender=Fem|Number=Plur``."""
        if self.is_whole_cell:
            return [cell]
        if self.is_feature:
            pairs = (feature.partition("=") for feature in cell.split("|"))
            return [one for name, _, value in pairs if name == self.attribute for one in value.split(",")]
        return split_label(cell)[:1] if self.attribute == "category" else cell.split("-", 1)[1:]

    @cached_property
    def accepts(self) -> Callable[..., bool]:
        """Whether a cell passes. Regular expressions see the second argument, a leaf unescaped, if given."""

        @lru_cache(maxsize=1 << 17)
        def accepts(cell: str, unescaped: str | None = None) -> bool:
            values = self.values(cell)
            if not self.literals.isdisjoint(values):
                return True
            seen = self.values(unescaped) if unescaped else values
            return any(fits(value) for fits in self.expressions for value in seen)

        return accepts

    @cached_property
    def clue(self) -> str | None:
        """A regular expression that Arrow finds in any text with an accepted value, if there is one."""
        if self.expressions or len(self.literals) > _MOST_CLUES:
            return None
        spelt = ("".join(rf"\x{{{ord(letter):x}}}" for letter in one) for one in sorted(self.literals))
        return f"(?:{'|'.join(spelt)})(?:[^[:alnum:]]|$)"


class Description(NamedTuple):
    """What a node is, apart from its relations: one that passes every test, or if `negated` any other."""

    tests: tuple[Test, ...] = ()
    negated: bool = False
    of_word: bool = False
    """Whether it was written between braces."""


@dataclass(frozen=True, eq=False)
class Node:
    """A node that fits a description and meets some conditions."""

    description: Description
    name: str | None = None
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True, eq=False)
class Related:
    """Some node in this relation to ours matches."""

    relation: Relation
    node: Node


@dataclass(frozen=True, eq=False)
class Combined:
    """Conditions under ``&``, ``|``, ``!`` or ``?``."""

    sign: str
    parts: tuple[Condition, ...]


Condition = Related | Combined


def nodes_in(part: Node | Condition, *, required: bool = False) -> Iterator[Node]:
    """The nodes of a part of a pattern; if `required`, only those that every match has."""
    inner: Sequence[Node | Condition] = ()
    if isinstance(part, Node):
        yield part
        inner = part.conditions
    elif isinstance(part, Related):
        inner = [part.node]
    elif not required or part.sign == "&" or (part.sign == "|" and len(part.parts) == 1):
        inner = part.parts
    for one in inner:
        yield from nodes_in(one, required=required)
