"""One annotation of one post. It is immutable: every edit makes another."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from verlan.document import Change
from verlan.tree import Bracket, Tree
from verlan.treebank.clean import category

FREE, CATEGORY, WHOLE = range(3)
"""How much of a label is pinned, and so kept by a re-parse: nothing, its category, or its function too."""
WORDS, TREES, FUNCTIONS = range(1, 4)
"""The layers, in the order in which they are validated."""


class Slice(NamedTuple):
    """A token: its characters in the post, and its kind."""

    start: int
    end: int
    kind: str = "word"


class Leaf(NamedTuple):
    """A standard word. Its label is its tag, with its function if it has one."""

    text: str
    label: str
    pin: int = FREE
    lemma: str | None = None

    def tagged(self, label: str) -> Leaf:
        """With another label. A lemma goes with a tag, so under a new tag it has to be looked up again."""
        return self._replace(
            label=label, lemma=self.lemma if category(label) == category(self.label) else None
        )


class Run(NamedTuple):
    """Tokens that are read together, their ordinary spelling, and the words that they stand for."""

    tokens: tuple[Slice, ...]
    norm: str
    words: tuple[Leaf, ...]
    change: Change | None = None

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def reading(self) -> tuple[object, ...]:
        """What two annotators must share to agree on this run, tags aside."""
        return [token[:2] for token in self.tokens], self.norm, [word.text for word in self.words]


class Node(NamedTuple):
    """A phrase over the words ``start <= i < end`` of the post."""

    label: str
    start: int
    end: int
    pin: int = FREE

    @property
    def bare(self) -> Bracket:
        return Bracket(category(self.label), self.start, self.end)

    def crosses(self, start: int, end: int) -> bool:
        return self.start < start < self.end < end or start < self.start < end < self.end


@dataclass(frozen=True)
class Draft:
    """Words are numbered through the whole post, so that a sentence break moves nothing else."""

    text: str
    runs: tuple[Run, ...]
    phrases: tuple[Node, ...] = ()
    """In pre-order. None crosses another, or a break."""
    breaks: tuple[int, ...] = ()
    """The first word of each sentence after the first. No break is inside a run."""
    rejected: frozenset[Bracket] = frozenset()
    """Phrases that the annotator took out, which a re-parse must not bring back."""
    attached: frozenset[Bracket] = frozenset()
    """What the annotator gave a parent, which a re-parse must not change. Words have an empty label."""
    validated: int = 0
    """The last layer that has been validated."""
    settled: frozenset[int] = frozenset()
    """In an adjudication, the differences that have been decided."""

    @cached_property
    def words(self) -> tuple[Leaf, ...]:
        return tuple(word for run in self.runs for word in run.words)

    @cached_property
    def firsts(self) -> list[int]:
        """The first word of each run, and then the number of words."""
        return list(accumulate((len(run.words) for run in self.runs), initial=0))

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        """The span of words of each sentence."""
        return list(pairwise([0, *self.breaks, len(self.words)]))

    @property
    def content(self) -> tuple[object, ...]:
        """The annotation itself, whoever made it and however far it is validated."""
        labels = [(word.label, word.lemma) for word in self.words]
        return [run.reading for run in self.runs], labels, [node[:3] for node in self.phrases], self.breaks

    def runs_over(self, start: int, end: int) -> slice:
        """The runs that hold some words."""
        return slice(bisect_right(self.firsts, start) - 1, bisect_right(self.firsts, end - 1))

    def runs_at(self, start: int, end: int) -> slice:
        """The runs that overlap some characters."""
        first = bisect_right(self.runs, start, key=attrgetter("end"))
        return slice(first, bisect_left(self.runs, end, key=attrgetter("start")))

    def words_over(self, start: int, end: int) -> tuple[int, int]:
        """The words that are read from some characters."""
        runs = self.runs_at(start, end)
        return self.firsts[runs.start], self.firsts[runs.stop]

    def characters(self, start: int, end: int) -> tuple[int, int]:
        """The part of the post that some words are read from."""
        runs = self.runs_over(start, end)
        return self.runs[runs.start].start, self.runs[runs.stop - 1].end

    def sentence_of(self, word: int) -> tuple[int, int]:
        return self.sentences[bisect_right(self.breaks, word)]

    def trees(self) -> Iterator[Tree]:
        """The tree of each sentence, over its standard words."""
        brackets: list[list[Bracket]] = [[] for _ in self.sentences]
        for label, start, end, _ in self.phrases:
            number = bisect_right(self.breaks, start)
            first = self.sentences[number][0]
            brackets[number].append(Bracket(label, start - first, end - first))
        for (start, end), own in zip(self.sentences, brackets, strict=True):
            words = self.words[start:end]
            yield Tree(tuple(word.text for word in words), tuple(word.label for word in words), tuple(own))

    def lengths(self) -> list[int]:
        """The number of typed tokens in each sentence."""
        return [sum(len(run.tokens) for run in self.runs[self.runs_over(*span)]) for span in self.sentences]

    def with_phrases(self, phrases: Iterable[Node]) -> Draft:
        """Empty phrases are dropped. Of two over the same words, the earlier is the parent."""
        kept = (node for node in phrases if node.start < node.end)
        return replace(self, phrases=tuple(sorted(kept, key=lambda node: (node.start, -node.end))))

    def with_words(self, changed: Mapping[int, Leaf]) -> Draft:
        runs = (
            run._replace(words=tuple(changed.get(at, word) for at, word in enumerate(run.words, first)))
            for run, first in zip(self.runs, self.firsts, strict=False)
        )
        return replace(self, runs=tuple(runs))

    def dump(self) -> str:
        """The JSON that a project stores, which ``schema.sql`` describes. The text is stored apart."""
        fields = {
            "runs": self.runs,
            "phrases": self.phrases,
            "breaks": self.breaks,
            "rejected": sorted(self.rejected),
            "attached": sorted(self.attached),
            "validated": self.validated,
            "settled": sorted(self.settled),
        }
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def load(cls, text: str, stored: str) -> Draft:
        fields = json.loads(stored)
        runs = (
            Run(tuple(map(Slice._make, tokens)), norm, tuple(map(Leaf._make, words)), why and Change(*why))
            for tokens, norm, words, why in fields["runs"]
        )
        return cls(
            text,
            tuple(runs),
            tuple(map(Node._make, fields["phrases"])),
            tuple(fields["breaks"]),
            frozenset(map(Bracket._make, fields["rejected"])),
            frozenset(map(Bracket._make, fields.get("attached", ()))),
            fields["validated"],
            frozenset(fields["settled"]),
        )
