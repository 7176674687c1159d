"""Analysing text that another tool has already cut into tokens.

The models only know their treebank's way of cutting, so they run on Verlan's own tokens. The result is then
projected onto the other tool's, just as it is projected from standard words onto tokens as typed.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from verlan.document import Document, Sentence, Token, Word
from verlan.engine import Analysis
from verlan.pipeline import Pipeline


class Cutting(NamedTuple):
    """How the other tool cuts a text, in characters."""

    text: str
    tokens: list[tuple[int, int]]
    """The start and end of each token that is not white space."""
    sentence_starts: Sequence[int] | None = None

    def holder(self, character: int) -> int:
        """The index of the token that holds a character."""
        return bisect_right(self.tokens, (character, len(self.text))) - 1


def parse_onto(pipeline: Pipeline, cuttings: Sequence[Cutting]) -> list[Document]:
    """Parsed documents whose tokens, and sentences if it has any, are the other tool's."""
    documents = [_own_document(pipeline, cutting) for cutting in cuttings]
    pipeline.analyse(documents)
    for document, cutting in zip(documents, cuttings, strict=True):
        document.sentences = [_projected(pipeline, own, cutting) for own in document.sentences]
    return documents


def _own_document(pipeline: Pipeline, cutting: Cutting) -> Document:
    """The text in Verlan's tokens, in sentences that never cut a foreign token."""
    text = cutting.text
    if cutting.sentence_starts is not None:
        spans = pairwise([*cutting.sentence_starts, len(text)])
        runs = (pipeline.tokenizer.tokens(text, *span) for span in spans)
        return Document(text, [Sentence(run) for run in runs if run], None, pipeline.language.name)
    document = pipeline.tokenizer(text)
    sentences: list[Sentence] = []
    for sentence in document.sentences:
        start, _ = cutting.tokens[cutting.holder(sentence.tokens[0].start)]
        if sentences and start < sentences[-1].tokens[-1].end:
            sentences[-1].tokens += sentence.tokens
        else:
            sentences.append(sentence)
    document.sentences = sentences
    return document


def _projected(pipeline: Pipeline, own: Sentence, cutting: Cutting) -> Sentence:
    first, last = cutting.holder(own.tokens[0].start), cutting.holder(own.tokens[-1].end - 1)
    foreign = Cutting(cutting.text, cutting.tokens[first : last + 1])
    if foreign.tokens == _spans(own.tokens):
        return own
    sentence = _realigned(own, foreign)
    assert own.normalized_tree is not None and own.confidence is not None
    pipeline.attach(sentence, Analysis(own.normalized_tree, own.confidence, own.fallback))
    return sentence


def _realigned(own: Sentence, foreign: Cutting) -> Sentence:
    """Links grow until both ways of cutting agree on their ends."""
    cuts = [(0, 0, 0)]  # in foreign tokens, own tokens and words
    for tokens, words in own.alignment[1:]:
        holder = foreign.holder(own.tokens[tokens.start].start)
        if foreign.tokens[holder][0] >= own.tokens[tokens.start - 1].end:
            cuts.append((holder, tokens.start, words.start))
    cuts.append((len(foreign.tokens), len(own.tokens), len(own.words)))
    sentence = Sentence([])
    for (start, own_start, word_start), (end, own_end, word_end) in pairwise(cuts):
        sentence.words += [Word(word.text, range(start, end)) for word in own.words[word_start:word_end]]
        sentence.tokens += _recut(own.tokens[own_start:own_end], foreign.tokens[start:end], foreign.text)
    _move_alternatives(own.tokens, sentence.tokens)
    return sentence


def _move_alternatives(own: list[Token], foreign: list[Token]) -> None:
    """Put each alternative on the other tool's tokens. One that covers only part of a token is dropped."""
    listed = [alternative for token in own for alternative in token.alternatives or ()]
    if not listed:
        return
    firsts = {token.start: index for index, token in enumerate(foreign)}
    lasts = {token.end: index for index, token in enumerate(foreign)}
    moved = defaultdict(list)
    for alternative in listed:
        first, last = firsts.get(own[alternative.tokens[0]].start), lasts.get(own[alternative.tokens[-1]].end)
        if first is not None and last is not None:
            moved[first].append(replace(alternative, tokens=range(first, last + 1)))
    for index, token in enumerate(foreign):
        token.alternatives = moved.get(index)


def _recut(own: list[Token], spans: list[tuple[int, int]], text: str) -> list[Token]:
    """Other tokens over the same characters. If any was rewritten, the first holds the whole spelling."""
    if spans == _spans(own):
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


def _spans(tokens: Sequence[Token]) -> list[tuple[int, int]]:
    return [(token.start, token.end) for token in tokens]
