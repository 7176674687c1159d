"""Cutting a post whose spelling is settled into the sentences of another tool."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from verlan.document import Alternative, Document, Sentence, Token, Word

Alternatives = dict[int, list[tuple[int, Alternative]]]
"""By their first character, each with the end of its last token."""


def recut_sentences(document: Document, starts: Sequence[int]) -> None:
    """Make the sentences start at these characters. Tokens and words keep their spelling."""
    alternatives = alternatives_of(document.sentences)
    sentences: dict[int, Sentence] = defaultdict(lambda: Sentence([]))
    for own in document.sentences:
        for run, read_as in own.alignment:
            tokens = own.tokens[run.start : run.stop]
            words = [word.text for word in own.words[read_as.start : read_as.stop]]
            for part, texts in _parts(tokens, words, starts, document.text):
                sentence = sentences[bisect_right(starts, part[0].start)]
                indices = range(len(sentence.tokens), len(sentence.tokens) + len(part))
                sentence.tokens += part
                sentence.words += [Word(text, indices) for text in texts]
    document.sentences = list(sentences.values())
    for sentence in document.sentences:
        put_alternatives(alternatives, sentence.tokens)


def _parts(
    tokens: list[Token], words: list[str], starts: Sequence[int], text: str
) -> Iterator[tuple[list[Token], list[str]]]:
    """A run of tokens with its words. If a sentence starts inside it, each part is a word as typed."""
    cuts = starts[bisect_right(starts, tokens[0].start) : bisect_left(starts, tokens[-1].end)]
    if not cuts:
        yield tokens, words
        return
    spans = []
    for token in tokens:
        for start, end in pairwise(
            [token.start, *(cut for cut in cuts if token.start < cut < token.end), token.end]
        ):
            if part := text[start:end].strip():
                spans.append((start := text.index(part, start), start + len(part)))
    for token in recut_tokens(tokens, spans, text):
        yield [token], [token.text]


def recut_tokens(own: list[Token], spans: list[tuple[int, int]], text: str) -> list[Token]:
    """Other tokens over the same characters. If any was rewritten, the first holds the whole spelling."""
    if spans == [(token.start, token.end) for token in own]:
        return own
    changed = any(token.norm != token.text for token in own)
    tokens = [
        Token(text[start:end], start, end, norm="" if changed else text[start:end], language=own[0].language)
        for start, end in spans
    ]
    if changed:
        gaps = ["", *(" " * (after.start > before.end) for before, after in pairwise(own))]
        tokens[0].norm = "".join(gap + token.norm for gap, token in zip(gaps, own, strict=True) if token.norm)
        tokens[0].change = next((token.change for token in own if token.change), None)
    return tokens


def alternatives_of(sentences: Iterable[Sentence]) -> Alternatives:
    found: Alternatives = {}
    for sentence in sentences:
        tokens = sentence.tokens
        for alternative in (one for token in tokens for one in token.alternatives or ()):
            start, end = tokens[alternative.tokens[0]].start, tokens[alternative.tokens[-1]].end
            found.setdefault(start, []).append((end, alternative))
    return found


def put_alternatives(alternatives: Alternatives, tokens: Sequence[Token]) -> None:
    """Put each on a sentence's new tokens. One that covers only part of a token is dropped."""
    lasts = {token.end: index for index, token in enumerate(tokens)} if alternatives else {}
    for first, token in enumerate(tokens if alternatives else ()):
        token.alternatives = [
            replace(alternative, tokens=range(first, lasts[end] + 1))
            for end, alternative in alternatives.get(token.start, ())
            if end in lasts
        ] or None
