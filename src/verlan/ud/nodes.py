"""A word of a dependency tree while the tree is being built."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from verlan.languages.spelling import canonical

NO_FUNCTION: frozenset[str] = frozenset()


@lru_cache(maxsize=1 << 15)
def folded(text: str) -> str:
    """A word as the tables spell it."""
    return canonical(text).lower()


@lru_cache(maxsize=256)
def without_subtype(relation: str) -> str:
    """``obl`` for ``obl:arg``."""
    return relation.partition(":")[0]


class Node:
    """The attributes that rules may test are described in docs/dependency-rules.md.

    While a phrase-structure tree is read, a node also stands for the largest phrase that it heads so far.
    """

    __slots__ = (
        *("source", "at", "text", "word", "tag", "phrase", "upos", "lemma", "kind", "feats", "confidence"),
        *("head", "rel", "side", "children", "prev", "next", "left", "right", "sisters"),
        *("within", "functions", "inflection", "listed", "fused", "contraction"),
    )

    def __init__(self, source: int, text: str, tag: str, upos: str, lemma: str, kind: str) -> None:
        self.source = source
        """The index of its standard word."""
        self.at = source
        """Its rank among the nodes."""
        self.text, self.word = text, folded(text)
        self.tag = self.phrase = tag
        self.upos, self.lemma, self.kind = upos, lemma, kind
        self.rel = self.side = self.within = self.inflection = self.listed = ""
        self.functions = NO_FUNCTION
        self.feats: str | None = None
        """``None`` until an engine or the rules give them."""
        self.confidence: float | None = None
        self.head: Node | None = None
        self.children: list[Node] = []
        self.prev: Node | None = None
        self.next: Node | None = None
        self.left: Node | None = None
        self.right: Node | None = None
        self.sisters: Sequence[Node] = ()
        """The children of the phrase in which it was attached, itself included."""
        self.fused = False
        """It was typed as one with the word before it, like the ``le`` of ``du``."""
        self.contraction: str | None = None
        """On the first of such words: their ordinary spelling."""

    def attach(self, head: Node | None, rel: str) -> None:
        """Hang it from another word, or make it the root."""
        if self.head is not None:
            self.head.children.remove(self)
        self.head, self.rel = head, rel
        if head is not None:
            head.children.append(self)
            self.side = "before" if self.at < head.at else "after"

    def promote(self, rel: str) -> None:
        """Take the place of its head, which becomes its dependent with this relation."""
        if head := self.head:
            self.attach(head.head, head.rel)
            head.attach(self, rel)

    def dominates(self, other: Node | None) -> bool:
        while other is not None and other is not self:
            other = other.head
        return other is self


def line_up(nodes: Sequence[Node]) -> None:
    """Give each node its rank and its neighbours."""
    before = nodes[0]
    before.at = 0
    for after in nodes[1:]:
        before.next, after.prev, after.at = after, before, before.at + 1
        before = after


def release(nodes: Sequence[Node]) -> None:
    """Break the cycles between nodes, which the garbage collector would take longer to free than to build."""
    for node in nodes:
        node.head = node.prev = node.next = node.left = node.right = None
        node.sisters = ()
