"""Cuts a chunk, the text between two spaces, into tokens. No context is used, so results are cached."""

from collections.abc import Iterator

from verlan.tokenize.characters import decode_entities, read_plainly
from verlan.tokenize.patterns import token_pattern
from verlan.tokenize.tables import Tables
from verlan.tokenize.words import WordCutter

Piece = tuple[str, str, str | None]
"""The text, kind and norm of a token. The kind ``quote`` awaits context."""

_KINDS = {"listed_smiley": "smiley", "decade": "number"} | dict.fromkeys(
    ("listed_word", "file", "initials"), "word"
)


class ChunkCutter:
    """Recognises links, smileys and the like, and hands what is left to the rules for words."""

    def __init__(self, tables: Tables) -> None:
        self._pattern = token_pattern(tables)
        self._words = WordCutter(tables)
        self._meta = tables.meta
        self._listed = self._words.split_words | {entry.lower() for entry in tables.meta | tables.smileys}

    def is_plain_word(self, chunk: str) -> bool:
        """A quick test that most words pass, and that only one token of kind ``word`` can pass."""
        key = chunk.lower()
        return chunk.isalpha() and key not in self._listed and key[:2] != "xd" and key < "\u0250" > max(key)

    def cut(self, chunk: str) -> tuple[Piece, ...]:
        """Tokens whose texts, joined, spell `chunk`: what reads as nothing goes with a neighbour."""
        plain, origins = read_plainly(chunk)
        found = list(self._scan(plain))
        pieces = []
        end = len(chunk)
        for index in range(len(found) - 1, -1, -1):
            start = origins[found[index][0]] if index else 0
            text = chunk[start:end]
            pieces.append((text, found[index][1], decoded_spelling(text) if "&" in text else None))
            end = start
        return tuple(reversed(pieces)) or ((chunk, "symbol", None),)

    def kind_of(self, token: str) -> str:
        """The kind of a token that someone else cut."""
        kinds = [kind for _, kind, _ in self.cut(token)]
        if len(set(kinds)) == 1:
            return kinds[0]
        if kinds[0] in ("url", "email", "mention", "hashtag"):
            return kinds[0]
        # A token with letters is a word; else it is what its most telling part is.
        telling = (
            "word",
            "meta",
            "url",
            "email",
            "mention",
            "hashtag",
            "number",
            "smiley",
            "emoji",
            "punct_run",
        )
        kind = next((kind for kind in telling if kind in kinds), "symbol" if "symbol" in kinds else "punct")
        return "word" if kind in telling[:6] else kind

    def _scan(self, plain: str) -> Iterator[tuple[int, str]]:
        """The start and kind of each token."""
        position = 0
        while match := self._pattern.search(plain, position):
            start, position = match.span()
            text, group = match[0], match.lastgroup or "symbol"
            if text in self._meta:
                yield start, "meta"
            elif group == "word":
                word = text.removesuffix(".")
                position = start + len(word)
                pieces = self._words.cut(word)
                if word != text and self._words.keeps_period(pieces[-1]) and pieces[-2:-1] != ["-"]:
                    pieces[-1] += "."
                    position += 1
                elif plain.startswith("'", position) and self._words.is_elision(f"{pieces[-1]}'"):
                    pieces[-1] += "'"
                    position += 1
                for piece in pieces:
                    yield start, "number" if piece.isdecimal() else "punct" if piece == "-" else "word"
                    start += len(piece)
            elif start == 0 and text in ("'", "-") and (clitic := self._detached_clitic(plain)):
                position = len(clitic)
                yield start, "word"
            elif group == "symbol" and text in "·•‣‐―":
                yield start, "punct"
            else:
                yield start, _KINDS.get(group, group)

    def _detached_clitic(self, plain: str) -> str:
        word = plain.rstrip(".,;:!?")
        return word if self._words.is_clitic(word) else ""


def decoded_spelling(text: str) -> str | None:
    """The norm of a token that holds HTML entities; ``None`` for any other."""
    decoded = decode_entities(text).strip()
    return decoded if decoded and decoded != text else None
