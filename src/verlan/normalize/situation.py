"""What a token's capitals and the rest of its post say about how far to trust its spelling."""

from __future__ import annotations

import numpy as np
from numba import njit

WORD, CAPITALISED, UPPER, SUSPECT, FOREIGN, SOCIAL, OPENS, EDGE, UNKNOWN = (1 << bit for bit in range(9))
"""Flags of a position. `SUSPECT`: no word, but close to one. `OPENS`: a capital after it means nothing.
`EDGE`: the boundary before each post and after the last."""
LOCKED, LACKS_CAPITAL, CLITIC, ACCENTED = (1 << bit for bit in range(9, 13))
"""`LOCKED`: never to touch. `CLITIC`: the token holds one, and so several words."""

ALWAYS, FIRST_CAPITAL, INNER_CAPITAL, ACRONYM, SHOUTED, NOISE, CASUAL, ABROAD, FLAWLESS, ACCENTS = range(10)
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


@njit(cache=True, nogil=True)
def situations(flags):  # type: ignore[no-untyped-def]
    """[position, `SITUATIONS`], each from 0 to 1. The first and last positions are `EDGE`s."""
    result = np.zeros((len(flags), SITUATIONS), dtype=np.float32)
    _mark_shouting(flags, result)
    start = 0
    for end in range(1, len(flags) + 1):
        if end == len(flags) or flags[end] & EDGE:
            _describe_post(flags, start, end, result)
            start = end
    return result


@njit(nogil=True, _nrt=False)
def _mark_shouting(flags, result):  # type: ignore[no-untyped-def]
    """Runs of words in capitals with an ordinary word among them. Punctuation does not end a run.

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


@njit(nogil=True, _nrt=False, error_model="numpy")
def _describe_post(flags, start, end, result):  # type: ignore[no-untyped-def]
    """Each position first notes what it adds to the post's counts, then gets the counts of the others."""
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
        result[place, NOISE] = np.sqrt(slips / words)
        result[place, FLAWLESS] = 0 if slips else min(1, words / _LONG_POST)
        result[place, ACCENTS] = min(1, (accents - result[place, ACCENTS]) / _MANY_ACCENTS)
        result[place, CASUAL] = min(1, casual)
        result[place, ABROAD] = (foreign - result[place, ABROAD]) / words
