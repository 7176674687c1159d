"""What the pipeline asks of an engine, and what it gets back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from verlan.errors import InputError
from verlan.tree import Bracket, Tree


class Request(NamedTuple):
    """One sentence of standard words, with what is already known about it."""

    words: Sequence[str]
    tags: Mapping[int, str] | None = None
    """The tags that some words must have, by position."""
    brackets: Sequence[Bracket] = ()
    """Phrases that the tree must hold."""
    typed: Sequence[str] = ()
    """What was typed for each word; empty if the words themselves were."""

    def check(self) -> None:
        """Refuse constraints that point outside the sentence."""
        length = len(self.words)
        spans = [(at, at + 1) for at in self.tags or ()] + [bracket[1:] for bracket in self.brackets]
        if not all(0 <= start < end <= length for start, end in spans) or len(self.typed) not in (0, length):
            raise InputError(f"a request's tags, phrases and typed forms must fit its {length} words")


class Analysis(NamedTuple):
    """A tree over the words of a request, with function labels."""

    tree: Tree
    confidence: float
    fallback: str | None = None
    """What had to be given up to reach a tree."""
    tag_confidences: Sequence[float] = ()
    """The probability that each tag is right, from an engine that knows it."""


class Engine(Protocol):
    """Tags and parses batches. A sentence's result never depends on its neighbours in the batch."""

    def tag(self, requests: Sequence[Request]) -> list[Analysis]:
        """Trees with tags and no phrase."""

    def parse(self, requests: Sequence[Request]) -> list[Analysis]: ...
