"""Which characters were typed for each word: ``jadore`` is ``j`` for ``j'`` and ``adore`` for ``adore``."""

import re
import unicodedata
from collections.abc import Sequence

from verlan.document import Token
from verlan.ud.nodes import folded

Place = tuple[int, int]

_RUN = re.compile(r"\S+")


def places_of(words: Sequence[str], tokens: Sequence[Token]) -> list[Place]:
    """The place of each of the words that a run of tokens is read as.

    Words that cannot be told apart, like those of ``jsp``, share one place.
    """
    if len(words) == len(tokens) == 1 and tokens[0].text.isalnum():
        return [(tokens[0].start, tokens[0].end)]
    runs = [
        (token.start + match.start(), match[0]) for token in tokens for match in _RUN.finditer(token.text)
    ]
    places: list[Place] = []
    while runs and (left := len(words) - len(places)):
        start, typed = runs.pop(0)
        end = start + len(typed)
        if left == 1:
            return [*places, (start, runs[-1][0] + len(runs[-1][1]) if runs else end)]
        cut = _cut(typed, words[len(places) :], is_last=not runs) if left > len(runs) + 1 else 0
        if cut:
            runs.insert(0, (start + cut, typed[cut:]))
        places += [(start, start + cut if cut else end)] * (1 if runs else left)
    return places or [(tokens[0].start, tokens[-1].end)] * len(words)


def _cut(typed: str, words: Sequence[str], *, is_last: bool) -> int:
    """Where the first word ends in a run of characters that holds several; 0 if that is not clear."""
    letters = [_bare(character) for character in typed]
    first, rest = _bare(words[0]), _bare("".join(words[1:]))
    by_start = by_end = 0
    for cut in range(1, min(len(typed), 3 * len(words[0]) + 3)):
        if not letters[cut] and typed[cut] not in "-":
            continue  # An apostrophe or an accent stays with what it follows.
        if "".join(letters[cut:]) == rest and is_last:
            by_end = by_end or cut
        elif "".join(letters[:cut]) == first and (len(words) == 2 or not is_last):
            by_start = by_start or cut
    return by_end or by_start


def _bare(text: str) -> str:
    """Letters and digits alone, in lower case and without accents."""
    return "".join([one for one in unicodedata.normalize("NFD", folded(text)) if one.isalnum()])
