"""The text and the offsets of tokens, for the formats that list tokens without saying where they stand."""

from collections.abc import Iterable

from verlan.document import Token


def lay_out(forms: Iterable[tuple[str, bool]]) -> tuple[str, list[Token]]:
    """The text that some forms spell, given which have a space after them, and their tokens in it."""
    parts, tokens, length = [], [], 0
    for given, space_after in forms:
        form = "_" if given.isspace() else given  # as brackets write it: no token is only white space
        tokens.append(Token(form, length, length + len(form)))
        parts.append(f"{form} " if space_after else form)
        length += len(parts[-1])
    return "".join(parts)[: tokens[-1].end], tokens


def located(forms: Iterable[str], text: str) -> list[Token] | None:
    """The tokens of a text that is these forms and white space; ``None`` if it is anything else."""
    tokens, end = [], 0
    for form in forms:
        start = text.find(form, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(form)
        tokens.append(Token(form, start, end))
    return None if text[end:].strip() else tokens
