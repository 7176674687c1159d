"""Capitals: shouting is lowered, names and ``I`` get theirs back, and a correction keeps its own."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verlan.normalize.orthography import lookup_key
from verlan.normalize.situation import ABROAD, ACRONYM, CASUAL, FIRST_CAPITAL, INNER_CAPITAL, SHOUTED
from verlan.normalize.vocabulary import STANDARD, Vocabulary

_LETTERS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_FOREIGN_SHARE = 0.3
"""From this share of foreign words, a post is taken to be in another language."""
_LOUD_LENGTH, _LOUD_FREQUENCY = 4, 4.0
"""A lone word in capitals is emphasis if it is this long and this common; else it may be an acronym."""


def case_of_change(text: str, typed: str, situation: Sequence[float], vocabulary: Vocabulary) -> str:
    """`text` with the capitals of its names, and that of the token it replaces."""
    if text.islower():
        text = _with_names(text, vocabulary)
    if situation[FIRST_CAPITAL] or (situation[INNER_CAPITAL] and len(typed) > 2):
        return text[0].upper() + text[1:]
    return text


def case_of_kept(
    typed: str, situation: Sequence[float], vocabulary: Vocabulary, *, after_determiner: bool
) -> str:
    """A rightly spelt token with its usual capitals, or as typed when in doubt."""
    key = lookup_key(typed)
    facts = vocabulary.facts(key)
    if situation[SHOUTED]:
        known = facts.status or not key.isalpha() or (facts.foreign_frequency >= 4 and len(key) > 2)
        return _with_names(typed.lower(), vocabulary) if known and not _has_digit(key) else typed
    if situation[ACRONYM]:
        loud = len(key) >= _LOUD_LENGTH and facts.status & STANDARD and facts.frequency >= _LOUD_FREQUENCY
        return _with_names(typed.lower(), vocabulary) if loud and situation[CASUAL] == 1 else typed
    if not typed.islower() or situation[ABROAD] >= _FOREIGN_SHARE:
        return typed
    # "paris" is a city but "les paris" are bets.
    if facts.status & STANDARD and (after_determiner or not situation[CASUAL]) and len(key) > 1:
        return typed
    return _with_names(typed, vocabulary)


def _with_names(text: str, vocabulary: Vocabulary) -> str:
    return _LETTERS.sub(lambda word: vocabulary.cased(word[0]), text)


def _has_digit(key: str) -> bool:
    return any(map(str.isdigit, key))
