"""Two annotators' versions of a post side by side, and the decisions that make a third of them.

The phrase at the top of a sentence runs from one break to the next. Compared like any other phrase, it would
tie all the breaks of a post into one difference. So where the sides cut sentences differently, that phrase,
the *roof*, is left out of the comparison, and is put back on whichever sentences the decisions make.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from verlan.annotate.differences import Difference, Located, differences, take
from verlan.annotate.draft import FUNCTIONS, Draft, Node
from verlan.errors import InputError
from verlan.treebank.clean import category

Extent = tuple[int, int]
"""The characters of a sentence."""


class Dispute(NamedTuple):
    difference: Difference
    decision: int | Literal["own"] | None
    """The side that was taken, or ``own`` if the adjudicator gave a third answer."""


class Comparison:
    """`top` is the phrase that the scheme wants over every sentence, if it names one."""

    def __init__(self, first: Draft, second: Draft, top: str | None) -> None:
        self._top = top
        drafts = first, second
        one, other = (dict(_sentences(draft)) for draft in drafts)
        self._breaks = {start for start, _ in one} ^ {start for start, _ in other}
        self._phrases = {draft.characters(*node[1:3]) for draft in drafts for node in draft.phrases}
        self._roofs: dict[Extent, Node | None] = dict.fromkeys(one.keys() & other.keys())
        """The roof of each sentence that either side has. A sentence that both have needs none."""
        for draft, sentences in zip(drafts, (one, other), strict=True):
            for extent, at in sentences.items():
                node = None if at is None else draft.phrases[at]
                self._roofs.setdefault(extent, node if node and self._is_roof(node, extent) else None)
        self.sides = [Located(self._unroofed(draft)[0]) for draft in drafts]
        self.differences = differences(*(side.draft for side in self.sides))

    def disputes(self, draft: Draft) -> list[Dispute]:
        """The differences, and what the adjudicated draft makes of each."""
        found, located = [], [Located(self._unroofed(draft)[0]), *self.sides]
        for number, difference in enumerate(self.differences):
            own, *answers = (one.answer(difference) for one in located)
            dispute = Dispute(difference, answers.index(own) if own in answers else "own")
            # The draft starts as the first side, so to follow that one is no decision in itself.
            if dispute.decision == 0 and number not in draft.settled and draft.validated < FUNCTIONS:
                dispute = Dispute(difference, None)
            found.append(dispute)
        return found

    def undecided(self, draft: Draft) -> list[int]:
        return [number for number, one in enumerate(self.disputes(draft)) if one.decision is None]

    def decide(self, draft: Draft, number: int, side: int) -> Draft:
        """The draft with one side's answer to a difference."""
        if not 0 <= number < len(self.differences):
            raise InputError("there is no such difference")
        bare, old = self._unroofed(draft)
        decided = take(bare, self.differences[number], self.sides[side].draft)
        roofs = []
        for start, end in decided.sentences:
            extent = decided.characters(start, end)
            if roof := old[extent] if extent in old else self._roof(extent):
                roofs.append(roof._replace(start=start, end=end))
        return replace(decided, settled=draft.settled | {number}).with_phrases([*roofs, *decided.phrases])

    def _is_roof(self, node: Node, extent: Extent) -> bool:
        """Without a top label, only a phrase that reaches over the other side's break is known for a roof."""
        if self._top:
            return category(node.label) == self._top
        return any(extent[0] < at < extent[1] for at in self._breaks)

    def _roof(self, extent: Extent) -> Node | None:
        """For a sentence of one side, its own. One that comes of mixing sides borrows a label."""
        if extent in self._roofs:
            return self._roofs[extent]
        if self._top:
            return Node(self._top, 0, 0)
        overlapping = (roof for (i, j), roof in self._roofs.items() if i < extent[1] and extent[0] < j)
        return None if extent in self._phrases else next(filter(None, overlapping), None)

    def _unroofed(self, draft: Draft) -> tuple[Draft, dict[Extent, Node | None]]:
        """The draft without its roofs, and the roof of each of its sentences."""
        roofs: dict[Extent, Node | None] = {}
        phrases: list[Node | None] = list(draft.phrases)
        for extent, at in _sentences(draft):
            roofs[extent] = None
            if (
                at is not None
                and self._roof(extent)
                and self._top in (None, category(draft.phrases[at].label))
            ):
                roofs[extent], phrases[at] = phrases[at], None
        return draft.with_phrases(filter(None, phrases)), roofs


def _sentences(draft: Draft) -> Iterator[tuple[Extent, int | None]]:
    """Each sentence, with the index of the highest phrase that is over all of it."""
    highest = {node[1:3]: at for at, node in reversed(list(enumerate(draft.phrases)))}
    return ((draft.characters(*span), highest.get(span)) for span in draft.sentences)
