"""A sentence's UD words as linked nodes, and patterns over runs of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from verlan.document import UdWord

VERBAL = ("VERB", "AUX")
NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")


@dataclass(slots=True, eq=False)
class Node:
    at: int
    word: UdWord
    form: str
    """In lower case and with a straight apostrophe, as `lemma` is and as the tables spell words."""
    lemma: str
    upos: str
    relation: str
    """Without its subtype."""
    head: Node | None = None
    children: list[Node] = field(default_factory=list)

    def has(self, feature: str) -> bool:
        """Whether it has a feature such as ``VerbForm=Fin``."""
        return feature in self.word.feats

    def dependents(self, *relations: str) -> list[Node]:
        """Those with one of these relations. A name without a subtype stands for all its subtypes."""
        return [one for one in self.children if one.relation in relations or one.word.deprel in relations]

    def dependent(self, *relations: str) -> Node | None:
        return next(iter(self.dependents(*relations)), None)


def nodes_of(words: Sequence[UdWord]) -> list[Node]:
    nodes = [
        Node(at, word, _plain(word.text), _plain(word.lemma), word.upos, word.deprel.partition(":")[0])
        for at, word in enumerate(words)
    ]
    for node in nodes:
        if node.word.head:
            node.head = nodes[node.word.head - 1]
            node.head.children.append(node)
    return nodes


def from_the_root(nodes: Sequence[Node]) -> list[Node]:
    """Every node after its head."""
    order = [node for node in nodes if node.head is None]
    for node in order:
        order += node.children
    return order


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


Pattern = tuple[frozenset[str], ...]


def matches(patterns: tuple[str, ...], nodes: Sequence[Node]) -> Iterator[Sequence[Node]]:
    """The runs of words that fit a pattern, such as ``plus de|d' NUM`` or ``personne/PRON``.

    A pattern has a test for each word: some choices between bars, each a word, a UPOS, or both.
    """
    by_first = _compiled(patterns)
    for node in nodes if patterns else ():
        for key in _keys(node):
            for pattern in by_first.get(key, ()):
                run = nodes[node.at : node.at + len(pattern)]
                if len(run) == len(pattern) and not any(map(frozenset.isdisjoint, pattern, map(_keys, run))):
                    yield run


def _keys(node: Node) -> tuple[str, str, str]:
    return node.form, node.upos, f"{node.form}/{node.upos}"


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> dict[str, list[Pattern]]:
    by_first: dict[str, list[Pattern]] = {}
    for pattern in patterns:
        tests = tuple(frozenset(test.split("|")) for test in pattern.split())
        for key in tests[0] if tests else ():
            by_first.setdefault(key, []).append(tests)
    return by_first
