"""Which words of a sentence are predicates, and what is learned about each on the way to a clause."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from verlan.clauses.graph import VERBAL, Node, from_the_root
from verlan.clauses.model import Mood, Tense

_NEVER_PREDICATES = frozenset(
    {
        "aux",
        "cop",
        "case",
        "mark",
        "cc",
        "det",
        "fixed",
        "flat",
        "compound",
        "goeswith",
        "reparandum",
        "punct",
    }
)
_MODIFIERS = ("amod", "advmod", "discourse", "nmod")
_ATTRIBUTES = ("ADJ", "NOUN", "PROPN")


@dataclass(slots=True, eq=False)
class Frame:
    """A predicate."""

    node: Node
    parent: Frame | None
    """The nearest predicate above it."""
    verbs: list[Node]
    """Its auxiliaries, its copula and itself if it is a verb, in order."""
    has_own_subject: bool
    """True also if that subject is a clause, or stands for nothing as in ``it rains``."""
    grammatical_subject: Node | None = None
    """What the verb agrees with, which a passive has as its `object`."""
    subject: Node | None = None
    object: Node | None = None
    recipient: Node | None = None
    is_passive: bool = False
    governor: str | None = None
    is_helper: bool = False
    """Whether it only gives a tense or a question to another predicate, as ``going`` in ``going to``."""
    tense: Tense | None = None
    mood: Mood | None = None
    negation: list[Node] = field(default_factory=list)
    negated: bool = False
    is_question: bool = False

    @property
    def is_copular(self) -> bool:
        return self.node.upos not in VERBAL

    @property
    def is_complement(self) -> bool:
        return self.node.relation in ("xcomp", "ccomp")

    @property
    def finite_verb(self) -> Node | None:
        return next((verb for verb in self.verbs if verb.has("VerbForm=Fin")), None)

    def under(self, *relations: str) -> Frame | None:
        """The predicate on which it depends directly, by one of these relations."""
        is_direct = self.parent and self.parent.node is self.node.head
        return self.parent if is_direct and self.node.relation in relations else None

    @property
    def first_conjunct(self) -> Frame | None:
        """The predicate whose auxiliaries or copula it shares, as ``drunk`` in ``has eaten and drunk``."""
        is_bare = all(verb is self.node for verb in self.verbs) and not self.finite_verb
        return self.under("conj") if is_bare and not self.has_own_subject else None


Frames = dict[Node, Frame]
"""Each predicate comes after those above it."""


def find_predicates(nodes: Sequence[Node]) -> Frames:
    frames: Frames = {}
    above: dict[Node | None, Frame | None] = {None: None}
    for node in from_the_root(nodes):
        above[node] = above[node.head]
        if _is_predicate(node, frames.get(node.head) if node.head else None):
            verbs = [*node.dependents("aux", "cop"), *[node] * (node.upos in VERBAL)]
            verbs.sort(key=lambda verb: verb.at)
            above[node] = frames[node] = Frame(node, above[node.head], verbs, _has_subject(node))
    return frames


def frames_by_verb(frames: Frames) -> Frames:
    """The predicate that each verb, auxiliary and copula belongs to."""
    return {verb: frame for frame in frames.values() for verb in frame.verbs}


def _is_predicate(node: Node, head: Frame | None) -> bool:
    if node.relation in _NEVER_PREDICATES:
        return False
    if node.children and node.dependent("cop", "nsubj", "csubj"):
        return True
    if node.upos in VERBAL:
        return node.relation not in _MODIFIERS
    if node.relation in ("root", "parataxis"):  # Posts drop the copula with the subject: "pas content".
        return node.upos == "ADJ"
    if head and node.relation == "xcomp":
        return node.upos in _ATTRIBUTES
    # After a copula, a noun is seldom coordinated with an adjective: it starts a verbless remark.
    is_like_head = head and head.is_copular and node.upos in ("ADJ", head.node.upos)
    return node.relation == "conj" and bool(is_like_head)


def _has_subject(node: Node) -> bool:
    return bool(node.dependent("nsubj", "csubj", "expl:subj", "expl:impers")) or any(
        one.word.deprel == "expl" and not one.has("Reflex=Yes") for one in node.children
    )
