"""A part of a post in ordinary spelling."""

from collections.abc import Sequence

from verlan.document.model import Token


def standard_text(tokens: Sequence[Token]) -> str:
    """The ordinary spelling of consecutive tokens, with a space wherever the post has a gap."""
    parts, end = [], tokens[0].start
    for token in tokens:
        if token.norm != "":
            parts.append(" " * (token.start > end) + (token.norm or token.text))
        end = token.end
    return "".join(parts).strip()
