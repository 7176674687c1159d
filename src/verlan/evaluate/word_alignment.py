"""The syntactic words of two CoNLL-U files, placed on the same characters and matched.

This follows the CoNLL 2018 shared task (Zeman et al., 2018, section 4.1). Words match if they cover the same
characters. Those of multiword tokens, which have no characters of their own, match by their forms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verlan.errors import InputError
from verlan.evaluate.ruler import Span, squeezed
from verlan.formats.conllu import ConlluSentence, Row

LONGEST_OVERLAP = 2_000
"""In words: the longest chain of multiword tokens that overlap each other. Real ones have under ten."""


@dataclass(eq=False, slots=True)
class PlacedWord:
    row: Row
    span: Span
    """That of its token."""
    is_fused: bool
    """Whether it is in a multiword token."""
    head: "PlacedWord | None" = None
    children: list["PlacedWord"] = field(default_factory=list)

    @property
    def relation(self) -> str:
        """Subtypes are not scored."""
        return self.row.deprel.partition(":")[0]


@dataclass
class Side:
    """The sentences, tokens and words of gold or of a prediction."""

    sentences: list[Span] = field(default_factory=list)
    tokens: list[Span] = field(default_factory=list)
    words: list[PlacedWord] = field(default_factory=list)

    def add(self, sentence: ConlluSentence, spans: Iterator[Span]) -> None:
        """Add a sentence that has a tree. `spans` gives that of each token in turn."""
        words, first = list[PlacedWord](), len(self.tokens)
        for row, own in sentence.tokens:
            self.tokens.append(span := next(spans))
            words += [PlacedWord(sentence.rows[at], span, "-" in row.id) for at in own]
        for word in words:
            if head := int(word.row.head):
                word.head = words[head - 1]
                word.head.children.append(word)
        self.words += words
        self.sentences.append((self.tokens[first][0], self.tokens[-1][1]))


def matched_words(gold: Sequence[PlacedWord], found: Sequence[PlacedWord]) -> dict[PlacedWord, PlacedWord]:
    """The gold word of each predicted word that has one."""
    matches: dict[PlacedWord, PlacedWord] = {}
    at_gold = at_found = 0
    while at_gold < len(gold) and at_found < len(found):
        one, other = gold[at_gold], found[at_found]
        if one.is_fused or other.is_fused:
            # An ordinary word that starts before the multiword token is not among its candidates.
            at_gold += not one.is_fused and one.span[0] < other.span[0]
            at_found += not other.is_fused and other.span[0] < one.span[0]
            end = (one if one.is_fused else other).span[1]
            gold_end, found_end = _ends_of_overlap((gold, found), [at_gold, at_found], end)
            matches.update(_same_forms(gold[at_gold:gold_end], found[at_found:found_end]))
            at_gold, at_found = gold_end, found_end
        elif one.span == other.span:
            matches[other] = one
            at_gold, at_found = at_gold + 1, at_found + 1
        elif one.span[0] <= other.span[0]:
            at_gold += 1
        else:
            at_found += 1
    return matches


def _ends_of_overlap(sides: Sequence[Sequence[PlacedWord]], ranks: list[int], end: int) -> list[int]:
    """Take words in the order of the text until no multiword token straddles `end`, which moves with them."""
    while True:
        waiting = {side: sides[side][rank] for side, rank in enumerate(ranks) if rank < len(sides[side])}
        if not any(one.span[0] < end if one.is_fused else one.span[1] <= end for one in waiting.values()):
            return ranks
        side = min(waiting, key=lambda side: waiting[side].span[0])
        if waiting[side].is_fused:
            end = max(end, waiting[side].span[1])
        ranks[side] += 1


def _same_forms(
    gold: Sequence[PlacedWord], found: Sequence[PlacedWord]
) -> Iterator[tuple[PlacedWord, PlacedWord]]:
    """A longest common subsequence. Where there are several, gold words are skipped first."""
    if len(gold) * len(found) > LONGEST_OVERLAP**2:
        raise InputError(f"multiword tokens overlap for more than the limit of {LONGEST_OVERLAP:,} words")
    wanted, given = (
        [(word.row.form if word.is_fused else squeezed(word.row.form)).lower() for word in side]
        for side in (gold, found)
    )
    common = [[0] * (len(given) + 1) for _ in range(len(wanted) + 1)]
    for row in reversed(range(len(wanted))):
        for column in reversed(range(len(given))):
            diagonal = common[row + 1][column + 1] + (wanted[row] == given[column])
            common[row][column] = max(diagonal, common[row + 1][column], common[row][column + 1])
    row = column = 0
    while row < len(wanted) and column < len(given):
        if wanted[row] == given[column]:
            yield found[column], gold[row]
            row, column = row + 1, column + 1
        elif common[row][column] == common[row + 1][column]:
            row += 1
        else:
            column += 1
