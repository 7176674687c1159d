"""The usual spelling of a name, so that ``macron``, ``MACRON`` and ``Macron`` are counted as one."""

import re
from collections.abc import Callable

_LETTERS = re.compile(r"(?<!\w\w['’])\b[^\W\d_]+\b")
"""A word, but not the ``s`` of ``McDonald's``."""
_LONGEST_ACRONYM = 4
_LONGEST_LINK = 3
"""A short word inside a name, such as ``de`` or ``of``, has no capital."""


def with_usual_capitals(name: str, cased: Callable[[str], str]) -> str:
    """Only a word in capitals changes, or a name with none. `cased` gives known names their capitals."""

    def recased(match: re.Match[str]) -> str:
        word = match[0]
        if not (word.isupper() or name.islower()) or (len(word) == 1 and word.isupper()):
            return word
        if not (known := cased(word.lower())).islower():
            return known
        if word.isupper() and len(word) <= _LONGEST_ACRONYM and (word == name or not name.isupper()):
            return word
        is_inside = name[match.start() - 1 : match.end() + 1] in (f" {word} ", f" {word}'")
        return word.lower() if is_inside and len(word) <= _LONGEST_LINK else word.capitalize()

    return _LETTERS.sub(recased, name)


def entity_key(name: str) -> str:
    """What a name's spellings have in common, whatever their capitals, accents, hyphens and spaces."""
    from verlan.languages.lexicon import without_accents  # That module loads NumPy.

    return " ".join(without_accents(name.casefold()).replace("’", "'").replace("-", " ").split())
