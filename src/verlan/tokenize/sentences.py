"""Where sentences end inside a line."""

from verlan.document import Token


def sentence_starts(tokens: list[Token]) -> list[int]:
    """The index of the first token of each sentence but the first."""
    starts = []
    ended = False
    for index, token in enumerate(tokens):
        if token.kind == "punct" and token.text[0] in ".!?":
            ended = ".." not in token.text
        elif ended and token.kind in ("word", "number", "mention", "open_quote"):
            starts.append(index)
            ended = False
    return starts
