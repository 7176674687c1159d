"""A clause and its parts, as users get them."""

from dataclasses import dataclass
from typing import Literal

Tense = Literal["past", "present", "future"]
Mood = Literal["indicative", "conditional", "imperative", "subjunctive"]


@dataclass(frozen=True, slots=True)
class Constituent:
    """The predicate of a clause, or one of those who take part in it."""

    text: str
    """The phrase in standard spelling, without the clauses that modify it."""
    lemma: str
    """The lemma of its head word, or of all the words of a name or a phrasal verb."""
    start: int
    """Where it was typed in the post."""
    end: int
    head: int
    """The index of its head word in the sentence's `ud_words`."""
    conjuncts: tuple[str, ...] = ()
    """The lemmas that are coordinated with the head: ``Marie`` in ``Paul et Marie``."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True, kw_only=True)
class Clause:
    """A predicate and its arguments. Those of a passive are given as in the active."""

    sentence: int
    """Its sentence's rank in the post."""
    subject: Constituent | None
    predicate: Constituent
    object: Constituent | None
    recipient: Constituent | None
    negated: bool
    negation: str | None
    """The lemmas of its own negative words, such as ``ne pas``."""
    voice: Literal["active", "passive"]
    tense: Tense | None
    mood: Mood | None
    question: bool
    copular: bool
    """Whether the predicate says what the subject is, as an adjective or a noun does."""
    governor: str | None
    """The lemma of the modal or other verb that the predicate completes: ``can``, ``vouloir``."""
    relation: str
    """The clause's dependency relation to its head: ``root``, ``ccomp``, ``acl:relcl``."""
    parent: int | None
    """The rank, among the post's clauses, of the one that it lies in."""
