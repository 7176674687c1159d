"""What a token's capitals and the rest of its post say about how far to trust its spelling."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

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


def situations(flags: NDArray[np.int32]) -> NDArray[np.float32]:
    """[position, `SITUATIONS`], each from 0 to 1."""
    word, capitalised, upper, suspect, foreign, social, opens, edge = (
        flags & flag != 0 for flag in (WORD, CAPITALISED, UPPER, SUSPECT, FOREIGN, SOCIAL, OPENS, EDGE)
    )
    post = np.cumsum(edge) - 1

    def in_post(marked: NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.bincount(post, marked)[post]

    shouted = _shouted(word | edge, upper, upper & ~capitalised, flags & UNKNOWN == 0)
    after_opener = np.concatenate(([True], opens[:-1]))
    first_in_post = np.concatenate(([False], edge[:-1]))
    last_in_post = np.concatenate((edge[1:], [False]))
    plain = ~(capitalised | upper) | shouted
    suspect &= plain | after_opener
    others = in_post(word) + 2
    careless = social | shouted | (word & first_in_post & plain)

    result = np.empty((len(flags), SITUATIONS), dtype=np.float32)
    result[:, ALWAYS] = 1
    result[:, FIRST_CAPITAL] = capitalised & ~shouted & after_opener
    result[:, INNER_CAPITAL] = capitalised & ~shouted & ~after_opener
    result[:, ACRONYM] = upper & ~capitalised & ~shouted
    result[:, SHOUTED] = shouted
    suspects = in_post(suspect) - suspect
    accented = flags & ACCENTED != 0
    result[:, NOISE] = np.sqrt(suspects / others)
    result[:, FLAWLESS] = (suspects == 0) * np.minimum(1, others / _LONG_POST)
    result[:, ACCENTS] = np.minimum(1, (in_post(accented) - accented) / _MANY_ACCENTS)
    result[:, CASUAL] = np.minimum(1, in_post(careless) + in_post(word & last_in_post) / 2)
    result[:, ABROAD] = (in_post(foreign & plain) - (foreign & plain)) / others
    return result


def _shouted(
    counted: NDArray[np.bool_], upper: NDArray[np.bool_], whole: NDArray[np.bool_], known: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Runs of words in capitals with an ordinary word among them. Punctuation does not end a run.

    A run needs two words of several letters or three of any length, which spares ``L'ONU``.
    """
    capitals = upper[counted]
    run = np.cumsum(~capitals)
    long = (np.bincount(run, whole[counted]) > 1) | (np.bincount(run, capitals) > 2)
    loud = long & (np.bincount(run, (whole & known)[counted]) > 0)
    shouted = np.zeros(len(upper), dtype=np.bool_)
    shouted[counted] = capitals & loud[run]
    return shouted
