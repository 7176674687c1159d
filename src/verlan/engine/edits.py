"""Edits from one spelling of a word to another, written so that they also apply to other words.

``é>er`` replaces an ending, whatever the word's case, and ``sa>ça`` a whole word. ``Aa``, ``AA`` and ``aa``
change the case alone. An edit may make several words of one: ``a>'a`` turns ``ma`` into ``m'a``.
"""

import re
from collections.abc import Callable
from os.path import commonprefix

KEEP = ">"
UNDO = "<"
"""The normaliser was wrong to change the tokens that this word comes from."""

_CASES: dict[str, Callable[[str], str]] = {"Aa": str.capitalize, "AA": str.upper, "aa": str.lower}
_SPELLING = re.compile(r"(?:[^\W\d_]|[' -])+").fullmatch


def edit_between(word: str, standard: str) -> str:
    """The edit that gives `standard`; ``""`` if that takes more than a change of letters, or of case."""
    if word == standard:
        return KEEP
    typed, wanted = word.lower(), standard.lower()
    stem = len(commonprefix([typed, wanted]))  # noqa: RUF071
    old, new = typed[stem:], wanted[stem:]
    edits = [*_CASES, f"{old}>{new}"] if standard and _SPELLING(old + new) else _CASES
    return next((edit for edit in edits if edited(word, edit) == standard), "")


def edited(word: str, edit: str) -> str | None:
    """The word after an edit; ``None`` if it has another ending than the one that the edit replaces."""
    if edit in _CASES:
        return _CASES[edit](word)
    old, _, new = edit.partition(">")
    if edit == UNDO or not word.lower().endswith(old):
        return None
    result = word[: len(word) - len(old)] + new
    if word.isupper() and len(word) > 1:
        return result.upper()
    return result[:1].upper() + result[1:] if word[:1].isupper() else result
