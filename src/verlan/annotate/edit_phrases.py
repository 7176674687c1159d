"""Edits to labels and phrases. What an annotator decides is pinned, and what they take out is remembered."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from verlan.annotate.draft import CATEGORY, FREE, FUNCTIONS, TREES, WHOLE, Draft, Leaf, Node
from verlan.errors import InputError
from verlan.tree import Bracket, join_label, split_label
from verlan.treebank.clean import category


class Selection(NamedTuple):
    """Some words of one sentence, or the phrase over them, by its index in ``Draft.phrases``."""

    start: int
    end: int
    phrase: int | None = None


def select(draft: Draft, start: int, end: int, phrase: int | None = None) -> Selection:
    """A selection that is known to fit the draft."""
    if phrase is not None:
        if not 0 <= phrase < len(draft.phrases):
            raise InputError("there is no such phrase")
        start, end = draft.phrases[phrase][1:3]
    if not 0 <= start < end <= len(draft.words):
        raise InputError("there are no such words")
    if end > draft.sentence_of(start)[1]:
        raise InputError("these words are in two sentences; join the sentences first")
    return Selection(start, end, phrase)


def ancestors(draft: Draft, chosen: Selection) -> list[int]:
    """The phrases above a selection, from the top down."""
    above = draft.phrases[: chosen.phrase]
    return [at for at, node in enumerate(above) if node.start <= chosen.start and chosen.end <= node.end]


def add_phrase(draft: Draft, chosen: Selection, label: str, top: str | None = None) -> Draft:
    """Put a phrase just above the selection, but never above `top`. It replaces those that it crosses."""
    new = Node(label, chosen.start, chosen.end, WHOLE if split_label(label)[1] else CATEGORY)
    place = len(draft.phrases) if chosen.phrase is None else chosen.phrase
    if category(label) == top:
        place = 0
    elif chosen.phrase is not None and category(draft.phrases[place].label) == top:
        place += 1
    phrases = [*draft.phrases[:place], new, *draft.phrases[place:]]
    return _decide(draft, (node for node in phrases if not node.crosses(new.start, new.end)))


def relabel(draft: Draft, chosen: Selection, label: str) -> Draft:
    """Set the category of a phrase, or the tag of each word.

    A phrase keeps its function. A word does not: it had one as a clitic, which another tag says it is not.
    """

    def changed(old: Leaf | Node) -> tuple[str, int]:
        if split_label(label)[1]:
            return label, WHOLE
        if isinstance(old, Leaf) and label != category(old.label):
            return label, CATEGORY
        return join_label(label, split_label(old.label)[1]), max(old.pin, CATEGORY)

    return _set_labels(draft, chosen, map(changed, _labelled(draft, chosen)))


def set_function(draft: Draft, chosen: Selection, function: str) -> Draft:
    """An empty function says that there is none, which a re-parse respects too."""
    labels = (join_label(category(old.label), function) for old in _labelled(draft, chosen))
    return _set_labels(draft, chosen, ((label, WHOLE) for label in labels))


def set_lemma(draft: Draft, chosen: Selection, lemma: str) -> Draft:
    """It pins the tag, since another tag would bring another lemma. An empty lemma is looked up again."""
    if chosen.end - chosen.start > 1:
        raise InputError("select one word to set its lemma")
    word = draft.words[chosen.start]
    corrected = word._replace(lemma=" ".join(lemma.split()) or None, pin=max(word.pin, CATEGORY))
    return draft.with_words({chosen.start: corrected})


def delete_phrase(draft: Draft, chosen: Selection) -> Draft:
    """Its children go to its parent."""
    if chosen.phrase is None:
        raise InputError("select a phrase to delete; words cannot be deleted")
    return _decide(draft, (node for at, node in enumerate(draft.phrases) if at != chosen.phrase))


def attach(draft: Draft, chosen: Selection, parent: int) -> Draft:
    """Make the selection a child of another phrase. Words never move, so it must be at an edge."""
    start, end, _ = chosen
    target = select(draft, 0, 0, parent)
    if any(node.crosses(start, end) for node in draft.phrases):
        raise InputError("these words cut across a phrase; select whole phrases")
    if draft.sentence_of(start) != draft.sentence_of(target.start):
        raise InputError("that phrase is in another sentence")
    old, new = set(ancestors(draft, chosen)), {*ancestors(draft, target), parent}
    if parent not in old and start <= target.start and target.end <= end:
        raise InputError("a phrase cannot be attached inside itself")
    phrases = list(draft.phrases)
    for at in old ^ new:
        label, i, j, pin = phrases[at]
        if at in old and (i == start or j == end):
            i, j = (end, j) if i == start else (i, start)
        elif at in new and (i == end or j == start):
            i, j = min(i, start), max(j, end)
        else:
            raise InputError(f"branches would cross: the selection is not at an edge of {category(label)}")
        phrases[at] = Node(label, i, j, max(pin, CATEGORY))
    for at in [parent] if chosen.phrase is None else [parent, chosen.phrase]:
        phrases[at] = _pinned(phrases[at], CATEGORY)
    child = Bracket("", start, end) if chosen.phrase is None else phrases[chosen.phrase].bare
    return _decide(replace(draft, attached=draft.attached | {child}), phrases)


def neighbour(draft: Draft, chosen: Selection, direction: Literal["left", "up", "right"]) -> int:
    """Where a key attaches the selection: to its grandparent, or to the largest phrase beside it."""
    above = ancestors(draft, chosen)
    if direction == "up":
        if len(above) < 2:
            raise InputError("the selection is already under the top phrase")
        return above[-2]
    for at, node in enumerate(draft.phrases):
        if node.end == chosen.start if direction == "left" else node.start == chosen.end:
            return at
    raise InputError(f"there is no phrase just to the {direction}")


def toggle_pins(draft: Draft, chosen: Selection, layer: int) -> Draft:
    """Pin the selection and all that is under it; or free them, if they were all pinned."""
    level = WHOLE if layer == FUNCTIONS else CATEGORY
    above = set(ancestors(draft, chosen))
    inside = {
        at
        for at, node in enumerate(draft.phrases)
        if layer >= TREES and at not in above and chosen.start <= node.start and node.end <= chosen.end
    }
    pinned = _with_pins(draft, range(chosen.start, chosen.end), inside, level)
    return pinned if pinned != draft else _with_pins(draft, range(chosen.start, chosen.end), inside, FREE)


def validate(draft: Draft, layer: int) -> Draft:
    """Pin all that belongs to a layer and to those before it."""
    phrases = set(range(len(draft.phrases))) if layer >= TREES else set()
    pinned = _with_pins(draft, range(len(draft.words)), phrases, WHOLE if layer == FUNCTIONS else CATEGORY)
    return replace(pinned, validated=max(layer, draft.validated))


def _with_pins(draft: Draft, words: range, phrases: set[int], level: int) -> Draft:
    leaves = {at: draft.words[at]._replace(pin=level and max(draft.words[at].pin, level)) for at in words}
    nodes = (_pinned(node, level) if at in phrases else node for at, node in enumerate(draft.phrases))
    return draft.with_words(leaves).with_phrases(nodes)


def _pinned(node: Node, level: int) -> Node:
    return node._replace(pin=level and max(node.pin, level))


def _labelled(draft: Draft, chosen: Selection) -> tuple[Leaf | Node, ...]:
    return (
        draft.words[chosen.start : chosen.end] if chosen.phrase is None else (draft.phrases[chosen.phrase],)
    )


def _set_labels(draft: Draft, chosen: Selection, labels: Iterable[tuple[str, int]]) -> Draft:
    if chosen.phrase is None:
        words = enumerate(labels, chosen.start)
        return draft.with_words(
            {at: draft.words[at].tagged(new)._replace(pin=pin) for at, (new, pin) in words}
        )
    phrases = list(draft.phrases)
    ((label, pin),) = labels
    phrases[chosen.phrase] = Node(label, chosen.start, chosen.end, pin)
    return _decide(draft, phrases)


def _decide(draft: Draft, phrases: Iterable[Node]) -> Draft:
    """The draft with other phrases. Those that have gone are rejected."""
    edited = draft.with_phrases(phrases)
    rejected = draft.rejected | {node.bare for node in draft.phrases}
    return replace(edited, rejected=rejected - {node.bare for node in edited.phrases})
