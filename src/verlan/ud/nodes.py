"""A word of a dependency tree while the tree is being built."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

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

    # Most nodes keep most of these defaults, which therefore stay on the class.
    head: Node | None = None
    rel = ""
    side = ""
    within = ""
    functions = NO_FUNCTION
    inflection = ""
    listed = ""
    feats: str | None = None
    """``None`` until an engine or the rules give them."""
    confidence: float | None = None
    prev: Node | None = None
    next: Node | None = None
    left: Node | None = None
    right: Node | None = None
    sisters: Sequence[Node] = ()
    """The children of the phrase in which it was attached, itself included."""
    fused = False
    """It was typed as one with the word before it, like the ``le`` of ``du``."""
    contraction: str | None = None
    """On the first of such words: their ordinary spelling."""

    def __init__(self, source: int, text: str, tag: str, upos: str, lemma: str, kind: str) -> None:
        self.source = source
        """The index of its standard word."""
        self.at = source
        """Its rank among the nodes."""
        self.text, self.word = text, folded(text)
        self.tag = self.phrase = tag
        self.upos, self.lemma, self.kind = upos, lemma, kind
        self.children: list[Node] = []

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
    nodes[0].at = 0
    for at, (before, after) in enumerate(pairwise(nodes), 1):
        before.next, after.prev, after.at = after, before, at
