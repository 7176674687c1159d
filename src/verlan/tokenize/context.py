"""Decisions that need the rest of the line: what joins across a space, and which way quotes face."""

import re
from collections.abc import Iterable

from verlan.document import Token
from verlan.tokenize.characters import decoded_spelling, read_plainly
from verlan.tokenize.tables import Tables

Join = tuple[int, int, str]
"""Tokens ``start <= i < end`` that make one token, and its kind."""

_FACING = dict.fromkeys(("``", "`", "‘", "‘'", "„", "«", "‹"), True) | dict.fromkeys("”»›", False)
_SINGLE = ("'", "`", "‘")


def join_tokens(text: str, tokens: list[Token], joins: Iterable[Join]) -> list[Token]:
    """`tokens` with each run made one token. Runs come in order and do not overlap."""
    joined: list[Token] = []
    done = 0
    for first, last, kind in joins:
        start, end = tokens[first].start, tokens[last - 1].end
        typed = text[start:end]
        joined += tokens[done:first]
        joined.append(Token(typed, start, end, kind, decoded_spelling(typed)))
        done = last
    return joined + tokens[done:] if done else tokens


def join_matches(text: str, tokens: list[Token], pattern: re.Pattern[str], kind: str) -> list[Token]:
    """Join the tokens under each match of `pattern` that starts and ends where tokens do."""
    firsts = {token.start: index for index, token in enumerate(tokens)}
    lasts = {token.end: index + 1 for index, token in enumerate(tokens)}
    spans = (match.span() for match in pattern.finditer(text, tokens[0].start, tokens[-1].end))
    joins = [(firsts[start], lasts[end], kind) for start, end in spans if start in firsts and end in lasts]
    return join_tokens(text, tokens, joins)


def face_quotes(tokens: list[Token], tables: Tables) -> list[Join]:
    """Give each ``quote`` its kind, by its shape, then the spaces around it, then the quotes still open.

    Returns the words that a final apostrophe belongs to (``goin'``).
    """
    quotes = [(i, read_plainly(token.text)[0]) for i, token in enumerate(tokens) if token.kind == "quote"]
    last_single = max((index for index, mark in quotes if mark == "'"), default=-1)
    is_open = {True: False, False: False}
    clipped = []
    for index, mark in quotes:
        token, single = tokens[index], mark in _SINGLE
        before = tokens[index - 1] if index else None
        after = tokens[index + 1] if index + 1 < len(tokens) else None
        leans_left = bool(
            before and before.end == token.start and before.kind != "open_quote" and before.text not in "([{"
        )
        leans_right = bool(after and after.start == token.end and after.text[0] not in ".,;:!?)]}")
        if mark == "'" and before and before.kind == "word" and not is_open[True] and not leans_right:
            word = before.text.lower()
            if leans_left and word.endswith(tuple(tables.clipped_endings)):
                token.kind = "word"
                clipped.append((index - 1, index + 1, "word"))
                continue
            if word.endswith(tuple(tables.possessive_endings)):
                token.kind = "word"
                continue
        if mark in _FACING:
            opens = _FACING[mark]
        elif leans_left != leans_right:
            opens = leans_right
        elif mark == "'":
            opens = not is_open[True] and index < last_single
        else:
            opens = mark == "“" or (not is_open[single] and after is not None)
        token.kind = "open_quote" if opens else "close_quote"
        is_open[single] = opens
    return clipped
