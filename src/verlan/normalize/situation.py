"""What a token's capitals and the rest of its post say about how far to trust its spelling."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.kernels import kernel

# The flags of a position.
WORD = 1 << 0
CAPITALISED = 1 << 1
UPPER = 1 << 2
SUSPECT = 1 << 3  # It is no word, but is close to one.
FOREIGN = 1 << 4  # It is much more frequent in another language.
SOCIAL = 1 << 5  # A mention, a hashtag or a smiley.
OPENS = 1 << 6  # A capital after it may just open a sentence.
EDGE = 1 << 7  # The boundary before each post and after the last.
UNKNOWN = 1 << 8  # It is in no dictionary.
LOCKED = 1 << 9  # It is never changed.
LACKS_CAPITAL = 1 << 10  # It is in lower case, and usually has a capital.
CLITIC = 1 << 11  # It holds a clitic, and so several words.
ACCENTED = 1 << 12  # A dictionary word with an accent.
PROTECTED = 1 << 13  # This use of it is a unit, a command or the like, which only a user's rule may change.
FOREIGN_RUN = 1 << 14  # This use of it is in a run of another language, and is protected in the same way.
SETTLED = 1 << 15  # A rule about its neighbours keeps its spelling, though its capitals may change.

# The columns of a position's situation, each from 0 to 1. A candidate has one weight for each.
ALWAYS = 0  # Always 1.
FIRST_CAPITAL = 1  # The token has a capital where a sentence may open.
INNER_CAPITAL = 2  # It has one anywhere else.
ACRONYM = 3  # It is in capitals and its neighbours are not.
SHOUTED = 4  # It is in a run of words in capitals.
NOISE = 5  # The square root of the share of suspect words in the rest of the post.
CASUAL = 6  # The post has a smiley or a mention, shouts, or lacks its first capital or its final stop.
ABROAD = 7  # The share of foreign words in the rest of the post.
FLAWLESS = 8  # The rest of the post has no suspect word; higher for a longer post.
ACCENTS = 9  # The rest of the post has accents.
SITUATIONS = 10

_LONG_POST, _MANY_ACCENTS = 30, 4
"""So many words without a slip, or so many accents, show that the writer takes care."""


def case_flags(text: str) -> int:
    """A lone capital letter has both flags; ``iPhone`` counts as capitalised."""
    if text.islower() or text == text.lower():
        return 0
    if text.isupper():
        return UPPER | CAPITALISED if len(text.rstrip("'’")) == 1 else UPPER
    return CAPITALISED


def looks_edited(columns: Any) -> Any:
    """From 0 to 1, how far the rest of a post is both formal and free of slips.

    `columns` are those of one position, or the transpose of a lattice's situations.
    """
    return (1 - columns[CASUAL]) * (columns[NOISE] == 0)


def situations(flags: NDArray[np.int32]) -> NDArray[np.float32]:
    """[position, `SITUATIONS`], each from 0 to 1. The first and last positions are `EDGE`s."""
    result = np.zeros((len(flags), SITUATIONS), dtype=np.float32)
    _mark_shouting(flags, result)
    _describe_posts(flags, result)
    return result


@kernel
def _mark_shouting(flags, result):  # type: ignore[no-untyped-def]
    """Mark each run of words in capitals that holds a dictionary word. Punctuation does not end a run.

    A run needs two words of several letters or three of any length, which spares ``L'ONU``.
    """
    start = words = long = ordinary = 0
    for end in range(len(flags)):
        if flags[end] & WORD and flags[end] & UPPER:
            words += 1
            long += not flags[end] & CAPITALISED
            ordinary += not flags[end] & (CAPITALISED | UNKNOWN)
        elif flags[end] & (WORD | EDGE):
            if ordinary and (long > 1 or words > 2):
                for place in range(start, end):
                    result[place, SHOUTED] = flags[place] & WORD != 0
            start, words, long, ordinary = end + 1, 0, 0, 0


@kernel
def _describe_posts(flags, result):  # type: ignore[no-untyped-def]
    """Fill the rows of each post.

    The first pass leaves in each row what its position adds to the post's totals. The second replaces that
    with the totals of the other positions, so that a token is no evidence against itself.
    """
    start = 0
    for end in range(1, len(flags) + 1):
        if end < len(flags) and not flags[end] & EDGE:
            continue
        words, suspects, accents, foreign, casual = 2, 0.0, 0.0, 0.0, 0.0
        for place in range(start, end):
            flag, shouted = flags[place], result[place, SHOUTED] > 0
            case = 0 if shouted else flag & (CAPITALISED | UPPER)
            opening = place == 0 or flags[place - 1] & OPENS != 0
            result[place, ALWAYS] = 1
            result[place, FIRST_CAPITAL if opening else INNER_CAPITAL] = case & CAPITALISED != 0
            result[place, ACRONYM] = case == UPPER
            result[place, NOISE] = flag & SUSPECT != 0 and (case == 0 or opening)
            result[place, ACCENTS] = flag & ACCENTED != 0
            result[place, ABROAD] = flag & FOREIGN != 0 and case == 0
            suspects += result[place, NOISE]
            accents += result[place, ACCENTS]
            foreign += result[place, ABROAD]
            casual += shouted or flag & SOCIAL != 0
            if flag & WORD:
                words += 1
                casual += (place == start + 1 and case == 0) + (place == end - 1) / 2
        for place in range(start, end):
            slips = suspects - result[place, NOISE]
            result[place, NOISE] = math.sqrt(slips / words)
            result[place, FLAWLESS] = 0 if slips else min(1, words / _LONG_POST)
            result[place, ACCENTS] = min(1, (accents - result[place, ACCENTS]) / _MANY_ACCENTS)
            result[place, CASUAL] = min(1, casual)
            result[place, ABROAD] = (foreign - result[place, ABROAD]) / words
        start = end
