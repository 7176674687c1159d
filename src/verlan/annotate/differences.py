"""Where two annotations of a post differ, and taking one side's answer into a third.

Places are given in characters, so that they mean the same under different tokens. Differences that cannot be
decided apart, such as two phrases that cross, are one difference.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import combinations

from verlan.annotate.draft import Draft, Node
from verlan.annotate.edit_words import side_by_side, splice, split_sentence
from verlan.annotate.reparse import chains
from verlan.errors import InputError
from verlan.treebank.clean import category

Place = tuple[int, int]
"""An edge of a word: the same edge of its run, in characters, and how many words from there it is."""
Span = tuple[Place, Place]


@dataclass
class Difference:
    stretches: list[tuple[int, int]] = field(default_factory=list)
    """Characters that the two sides cut or spell differently."""
    breaks: list[int] = field(default_factory=list)
    """Where only one side starts a sentence."""
    tags: list[Span] = field(default_factory=list)
    phrases: list[Span] = field(default_factory=list)
    lemmas: list[Span] = field(default_factory=list)

    def __add__(self, other: Difference) -> Difference:
        return Difference(*(own + getattr(other, name) for name, own in vars(self).items()))

    @property
    def kind(self) -> str:
        kinds = ("tokens", "sentences", "tag", "phrase", "lemma")
        return next(kind for kind, parts in zip(kinds, vars(self).values(), strict=True) if parts)

    @property
    def characters(self) -> tuple[int, int]:
        """The part of the post that it is about."""
        spans = self.stretches + [(at, at + 1) for at in self.breaks]
        spans = spans or [(start[0], end[0]) for start, end in self.tags + self.phrases + self.lemmas]
        return min(start for start, _ in spans), max(end for _, end in spans)


class Located:
    """A draft's words, phrases and breaks by their places."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.words: list[Span] = [
            ((run.start, at), (run.end, at + 1 - len(run.words)))
            for run in draft.runs
            for at in range(len(run.words))
        ]
        self.starts = {start: at for at, (start, _) in enumerate(self.words)}
        self.ends = {end: at + 1 for at, (_, end) in enumerate(self.words)}
        self.chains = {self.span(*words): nodes for words, nodes in chains(draft.phrases).items()}
        self.breaks = {self.words[at][0][0] for at in draft.breaks}

    def span(self, start: int, end: int) -> Span:
        return self.words[start][0], self.words[end - 1][1]

    def labels(self, span: Span) -> list[str]:
        return [node.label for node in self.chains.get(span, ())]

    def answer(self, difference: Difference) -> list[object]:
        """Equal for two drafts that settle a difference in the same way."""
        runs = [
            run for stretch in difference.stretches for run in self.draft.runs[self.draft.runs_at(*stretch)]
        ]
        return [
            [(run.reading, [word.label for word in run.words]) for run in runs],
            [at in self.breaks for at in difference.breaks],
            [self.draft.words[self.starts[at]].label for at, _ in difference.tags if at in self.starts],
            [self.labels(span) for span in difference.phrases],
            [self.draft.words[self.starts[at]].lemma for at, _ in difference.lemmas if at in self.starts],
        ]


def differences(first: Draft, second: Draft) -> list[Difference]:
    """In the order of the post, those of tokens and sentences first."""
    one, other = Located(first), Located(second)
    stretches = [
        (own[0].start, own[-1].end)
        for own, theirs in side_by_side(first.runs, second.runs)
        if [run.reading for run in own] != [run.reading for run in theirs]
    ]
    parts = [Difference(stretches=[stretch]) for stretch in stretches]
    parts += [Difference(breaks=[at]) for at in sorted(one.breaks ^ other.breaks)]
    for span, word in zip(one.words, first.words, strict=True):
        if any(start <= span[0][0] < end for start, end in stretches):
            continue
        twin = second.words[other.starts[span[0]]]
        if word.label != twin.label:
            parts.append(Difference(tags=[span]))
        elif word.lemma != twin.lemma:
            parts.append(Difference(lemmas=[span]))
    for span in sorted(one.chains.keys() | other.chains.keys()):
        inner = any(_cuts(span, stretch) for stretch in stretches)
        if inner or one.labels(span) != other.labels(span):
            parts.append(Difference(phrases=[span]))
    groups = list(range(len(parts)))
    for (i, part), (j, later) in combinations(enumerate(parts), 2):
        if groups[i] != groups[j] and _entangled(part, later, one, other):
            groups = [groups[i] if group == groups[j] else group for group in groups]
    joined: dict[int, Difference] = {}
    for group, part in zip(groups, parts, strict=True):
        joined[group] = joined.get(group, Difference()) + part
    return sorted(
        joined.values(), key=lambda found: (not (found.stretches or found.breaks), found.characters)
    )


def _cuts(span: Span, stretch: tuple[int, int]) -> bool:
    """Whether a phrase starts or ends among the words of a stretch, rather than at its edge."""
    start, end = stretch
    return (start, 0) < span[0] < (end, 0) or (start < span[1][0] and span[1] < (end, 0))


def _entangled(part: Difference, later: Difference, one: Located, other: Located) -> bool:
    if later.breaks:
        return any(start < later.breaks[0] < end for start, end in part.stretches)
    if not later.phrases or part.tags or part.lemmas:
        return False
    span = later.phrases[0]
    if part.stretches:
        return _cuts(span, part.stretches[0])
    if part.breaks:
        return span[0][0] < part.breaks[0] < span[1][0]
    own = part.phrases[0]  # It starts no later than `span`.
    if own[0] < span[0] and own[1] < span[1] and _reaches(own[1], span[0], one, other):
        return True
    # One phrase that is longer on one side than on the other.
    gained = [
        _gained(own, one, other) & _gained(span, other, one),
        _gained(own, other, one) & _gained(span, one, other),
    ]
    return (own[0] == span[0] or own[1] == span[1]) and any(gained)


def _reaches(end: Place, start: Place, one: Located, other: Located) -> bool:
    """Whether what ends at one place overlaps what starts at another."""
    for side in (one, other):
        if end in side.ends and start in side.starts:
            return side.starts[start] < side.ends[end]
    return start[0] < end[0]


def _gained(span: Span, side: Located, other: Located) -> set[str]:
    return set(map(category, side.labels(span))) - set(map(category, other.labels(span)))


def take(draft: Draft, difference: Difference, source: Draft) -> Draft:
    """The draft with the answer that `source` gives to a difference."""
    side = Located(source)
    for start, end in difference.stretches:
        old = draft.runs_at(start, end)
        if (draft.runs[old.start].start, draft.runs[old.stop - 1].end) != (start, end):
            raise InputError("these tokens have been edited since; undo that edit, or go on in the editor")
        first, last = draft.firsts[old.start], draft.firsts[old.stop]
        draft = replace(draft, breaks=tuple(at for at in draft.breaks if not first < at < last))
        outer = [node for node in draft.phrases if not (first < node.start < last or first < node.end < last)]
        draft = splice(draft.with_phrases(outer), old, source.runs[source.runs_at(start, end)])
    own = Located(draft)
    inner = [at for at in side.breaks if any(start < at < end for start, end in difference.stretches)]
    replaced = {node for span in difference.phrases for node in own.chains.get(span, ())}
    draft = draft.with_phrases(node for node in draft.phrases if node not in replaced)
    for character in {*difference.breaks, *inner}:
        at = own.starts.get((character, 0))
        if character not in side.breaks:
            draft = replace(draft, breaks=tuple(other for other in draft.breaks if other != at))
        elif at and at not in draft.breaks:
            draft = split_sentence(draft, at)
    for place, _ in difference.tags:
        if (at := own.starts.get(place)) is not None:
            taken = source.words[side.starts[place]]
            draft = draft.with_words({at: taken._replace(text=draft.words[at].text)})
    for place, _ in difference.lemmas:
        if (at := own.starts.get(place)) is not None:
            draft = draft.with_words(
                {at: draft.words[at]._replace(lemma=source.words[side.starts[place]].lemma)}
            )
    for span in difference.phrases:
        i, j = own.starts.get(span[0], 0), own.ends.get(span[1], 0)
        if span in side.chains and span[0] in own.starts and i < j <= draft.sentence_of(i)[1]:
            new = [Node(node.label, i, j, node.pin) for node in side.chains[span]]
            draft = draft.with_phrases([*(node for node in draft.phrases if not node.crosses(i, j)), *new])
    return draft
