"""Finds the runs of words in a post that are in another language, and names that language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.orthography import Orthography, lookup_key
from verlan.normalize.situation import CAPITALISED, EDGE, WORD
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import SLANG, STANDARD
from verlan.runtime.kernels import kernel

# Evidence is a difference of frequencies on the Zipf scale, in tenths: 10 is odds of ten to one.
_STRONGEST = (0, 8, 13, 22, 30)
"""The most that a word of each length counts for abroad: any two letters are a word in some language."""
_RAREST = 2.5
"""The frequency, in a language, of a word that its list lacks."""
_RAREST_FOREIGN = 3.3
"""The same abroad, where only the commonest words are listed."""
_HOME_ADVANTAGE = 3
"""Taken off the evidence of every word, since most words are in the language of their post."""
_SWITCH, _SWITCH_AT_PAUSE = 15, 10
"""The evidence that a change of language needs: between two words, and next to punctuation or an end."""
_LOAN = 100
"""The evidence of a word that the language's table lists as always foreign."""


def evidence_of(key: str, speller: Speller) -> int:
    """How much likelier a spelling is in another language than in this one. Negative if it is less likely."""
    if key in speller.orthography.loans:
        return _LOAN
    facts = speller.vocabulary.facts(key)
    if facts.status & SLANG:  # "lol" and "cool" are at home everywhere.
        return 0
    is_shorthand = speller.rules.is_sure((key,))
    if facts.foreign_frequency:
        lead = facts.foreign_frequency - max(facts.frequency, _RAREST)
    elif facts.status & STANDARD or is_shorthand:
        lead = _RAREST_FOREIGN - max(facts.frequency, _RAREST_FOREIGN + is_shorthand)
    elif "'" in key and "_" not in key:  # Frequency lists cut "c'est" in two.
        return evidence_of(max(key.split("'"), key=len), speller)
    else:
        lead = -1 if "_" in key else 0
    # A spelling that the rules know may be shorthand at home, and counts no more than a letter.
    length = 1 if (key,) in speller.rules.readings else min(len(key), len(_STRONGEST) - 1)
    return max(-_STRONGEST[-1], min(round(10 * lead), _STRONGEST[length])) - _HOME_ADVANTAGE


def find_foreign(flags: NDArray[np.int32], evidence: NDArray[np.int32], caution: int) -> NDArray[np.bool_]:
    """Whether each position is in another language: the best path of a Markov chain with two states.

    `caution` is added to the cost of each change of language.
    """
    foreign = np.zeros(len(flags), np.bool_)
    _find_foreign(flags, evidence, caution, np.zeros((len(flags), 2), np.bool_), foreign)
    return foreign


@kernel
def _find_foreign(flags, evidence, caution, switched, foreign):  # type: ignore[no-untyped-def]
    home, abroad = 0, -_LOAN * _LOAN
    for place in range(1, len(flags)):
        cost = caution + (_SWITCH if flags[place] & flags[place - 1] & WORD else _SWITCH_AT_PAUSE)
        # On a tie a run starts as late and ends as early as it can, which leaves its punctuation out.
        switched[place, 0], switched[place, 1] = abroad - cost > home, home - cost >= abroad
        home, abroad = max(home, abroad - cost), max(abroad, home - cost)
        if flags[place] & EDGE:
            home, abroad = 0, -_LOAN * _LOAN
        elif flags[place] & WORD:  # Names travel, so a capital halves the evidence.
            abroad += evidence[place] // 2 if flags[place] & CAPITALISED else evidence[place]
    for place in range(len(flags) - 1, 0, -1):
        foreign[place - 1] = foreign[place] != switched[place, 1 if foreign[place] else 0]


def runs_of(marked: NDArray[np.bool_]) -> Iterator[range]:
    """Each longest run of true values. The first and the last values are false."""
    bounds = (np.flatnonzero(marked[1:] != marked[:-1]) + 1).tolist()
    return map(range, bounds[::2], bounds[1::2])


def language_of(words: Iterable[str], orthography: Orthography) -> str:
    """The language of a foreign run: the one whose telltale words it has most of, or else the usual one.

    General identifiers need more text than the two or three words of most runs.
    """
    keys = [part for word in words for part in lookup_key(word).replace("'", "' ").split()]
    votes = {code: sum(key in telltale for key in keys) for code, telltale in orthography.foreign.items()}
    best = [code for code, count in votes.items() if count and count == max(votes.values())]
    return best[0] if len(best) == 1 else orthography.usual_foreign
