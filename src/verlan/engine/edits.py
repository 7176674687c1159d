"""Edits from one spelling of a word to another, written so that they also apply to other words.

``é>er`` replaces an ending, whatever the word's case, and ``sa>ça`` a whole word. ``Aa``, ``AA`` and ``aa``
change the case alone.
"""

from collections.abc import Callable
from os.path import commonprefix

KEEP = ">"

_CASES: dict[str, Callable[[str], str]] = {"Aa": str.capitalize, "AA": str.upper, "aa": str.lower}


def edit_between(word: str, standard: str) -> str:
    """The edit that gives `standard`; ``""`` if that takes more than a change of letters, or of case."""
    if word == standard:
        return KEEP
    typed, wanted = word.lower(), standard.lower()
    stem = len(commonprefix([typed, wanted]))  # noqa: RUF071
    old, new = typed[stem:], wanted[stem:]
    edits = [*_CASES, f"{old}>{new}"] if f"{old}{new}".isalpha() else _CASES
    return next((edit for edit in edits if edited(word, edit) == standard), "")


def edited(word: str, edit: str) -> str | None:
    """The word after an edit; ``None`` if it has another ending than the one that the edit replaces."""
    if edit in _CASES:
        return _CASES[edit](word)
    old, _, new = edit.partition(">")
    if not word.lower().endswith(old):
        return None
    result = word[: len(word) - len(old)] + new
    if word.isupper() and len(word) > 1:
        return result.upper()
    return result[:1].upper() + result[1:] if word[:1].isupper() else result
