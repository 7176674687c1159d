"""Writes chosen readings into a document: each token's `norm`, the words, and the normalised post."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from verlan.document import Change, Document, Sentence, Token, Word
from verlan.normalize.orthography import Orthography
from verlan.tokenize.characters import decoded_spelling, may_be_encoded

_SINGLES = [range(place, place + 1) for place in range(256)]
"""Most words stand for one token, and share these ranges instead of making their own."""


class Rewrite(NamedTuple):
    """A run of tokens, and the ordinary spelling and the words that it stands for."""

    tokens: range
    norm: str
    words: Sequence[str]
    change: Change | None


def as_typed(token: Token) -> str:
    """What the author typed: the token's text, with HTML entities decoded and styled letters made plain."""
    return decoded_spelling(token.text) or token.text


def keep_as_typed(document: Document) -> None:
    """Fill the fields that the normaliser fills, with one word for each token, `as_typed`."""
    encoded = bool(may_be_encoded(document.text))
    for sentence in document.sentences:
        write_words(sentence, (), encoded=encoded)
    document.normalized = normalized_text(document) if encoded else document.text


def write_words(
    sentence: Sentence, rewrites: Sequence[Rewrite], *, encoded: bool, language: str | None = None
) -> None:
    """Set the norms, changes, languages and words of a sentence.

    `rewrites` are in order and do not overlap. Unless its post is `encoded`, no token needs decoding.
    """
    tokens = sentence.tokens
    runs = _SINGLES if len(tokens) <= len(_SINGLES) else [range(n, n + 1) for n in range(len(tokens))]
    words = []
    for token, run in zip(tokens, runs, strict=False):
        token.norm = typed = as_typed(token) if encoded else token.text
        token.change = token.alternatives = None
        token.language = language
        words.append(Word(typed, run))
    if not rewrites:
        sentence.words = words
        return
    sentence.words, end = [], 0
    for run, norm, texts, change in rewrites:
        sentence.words += words[end : run.start] + [Word(text, run) for text in texts]
        for place in run:
            tokens[place].norm = ""
        tokens[run.start].norm, tokens[run.start].change, end = norm, change, run.stop
    sentence.words += words[end:]


def align(
    run: range,
    tokens: Sequence[Token],
    text: str,
    change: Change,
    cut: Callable[[str], list[str]],
) -> list[Rewrite]:
    """Link `run` to `text`: token by token if it has one item for each, else as a whole.

    In `text`, ``_`` joins the words of one item.
    """
    text = text.replace("'_", "'")
    items = text.split(" ")
    if len(run) == 1 or len(items) != len(run):
        norm = text.replace("_", " ")
        compound = len(run) == 1 and any(gap in as_typed(tokens[run.start]) for gap in "_ \u00a0")
        return [Rewrite(run, norm, [norm] if compound else cut(norm) or [norm], change)]
    rewrites = []
    for place, item in zip(run, items, strict=True):
        norm = item.replace("_", " ")
        if norm != as_typed(tokens[place]):
            words = cut(norm) or [norm]
            rewrites.append(Rewrite(range(place, place + 1), norm, words, change))
    return rewrites


def normalized_text(document: Document, orthography: Orthography | None = None) -> str:
    """The post with each change in place. Only the spaces next to a change may differ."""
    text, parts = document.text, list[str]()
    end, previous = 0, None
    for sentence in document.sentences:
        for token in sentence.tokens:
            if token.norm == "" and previous is not None:
                end = token.end
                continue
            gap, norm = text[end : token.start], token.norm or token.text
            if orthography and previous and (token.change or previous.change) and len(gap) < 2:
                gap = _gap(previous, token, gap, orthography)
            parts += (gap, norm)
            end, previous = token.end, token
    return "".join(parts) + text[end:]


def _gap(before: Token, after: Token, typed: str, orthography: Orthography) -> str:
    """The space between two tokens, one of which was changed.

    There is none next to a clitic. One is added where the parts of a typed word become words (``going to``).
    """
    left, right = before.norm or "", after.norm or ""
    if before.kind != "word" or after.kind != "word" or typed not in ("", " "):
        return typed
    if not orthography.gap(left, right):
        return ""
    respelt = (left + right).lower() != (as_typed(before) + as_typed(after)).lower()
    return " " if respelt else typed
