"""Analysing text that another tool has already cut into tokens.

The models only know their treebank's way of cutting, so they run on Verlan's own tokens. The result is then
projected onto the other tool's, just as it is projected from standard words onto tokens as typed.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from verlan.document import Document, Sentence, Token, Word
from verlan.engine import Analysis
from verlan.integrations.foreign_sentences import (
    alternatives_of,
    put_alternatives,
    recut_sentences,
    recut_tokens,
)
from verlan.pipeline import Pipeline, Stage
from verlan.projection.onto_tokens import token_tags

Spans = list[tuple[int, int]]


class Cutting(NamedTuple):
    """How the other tool cuts a text, in characters."""

    text: str
    tokens: Spans
    """The start and end of each token."""
    sentence_starts: Sequence[int] | None = None
    """Where its sentences start, if they are to be kept."""
    tokenized: Document | None = None
    """The text in Verlan's tokens, if it has been through the pipeline's tokenizer."""

    def holder(self, character: int) -> int:
        """The index of the token that holds a character."""
        return bisect_right(self.tokens, (character, len(self.text))) - 1


def parse_onto(pipeline: Pipeline, cuttings: Sequence[Cutting]) -> list[Document]:
    """Parsed documents whose tokens, and sentences if it has any, are the other tool's.

    Spelling is always settled on Verlan's own tokens and sentences. The other tool's tokens of white space
    or of HTML tags are left out.
    """
    documents: dict[int, Document] = {}
    stages: dict[bool, Stage] = {False: "parse", True: "normalize"}
    for has_sentences, stage in stages.items():
        group = {
            at: one for at, one in enumerate(cuttings) if (one.sentence_starts is not None) == has_sentences
        }
        if ready := {at: one.tokenized for at, one in group.items() if one.tokenized}:
            pipeline.analyse(list(ready.values()), until=stage)
        if raw := {at: one.text for at, one in group.items() if at not in ready}:
            documents.update(zip(raw, pipeline.batch(list(raw.values()), until=stage), strict=True))
        documents |= ready
    pairs = [(documents[at], cutting) for at, cutting in enumerate(cuttings)]
    unparsed = []
    for document, cutting in pairs:
        if (starts := _other_starts(document, cutting)) is not None:
            recut_sentences(document, starts)
            unparsed.append(document)
    if unparsed:
        pipeline.annotate(unparsed)
    for document, cutting in pairs:
        document.sentences = [_projected(pipeline, own, cutting) for own in document.sentences]
    return [document for document, _ in pairs]


def _other_starts(document: Document, cutting: Cutting) -> Sequence[int] | None:
    """Where the sentences must start, if not where Verlan's do: none may start inside a foreign token."""
    if cutting.sentence_starts is not None or len(document.sentences) < 2:
        return cutting.sentence_starts
    starts = [
        start
        for before, after in pairwise(document.sentences)
        if (start := cutting.tokens[cutting.holder(after.tokens[0].start)][0]) >= before.tokens[-1].end
    ]
    return starts if len(starts) < len(document.sentences) - 1 else None


def _projected(pipeline: Pipeline, own: Sentence, cutting: Cutting) -> Sentence:
    first, last = cutting.holder(own.tokens[0].start), cutting.holder(own.tokens[-1].end - 1)
    spans, own_spans = cutting.tokens[first : last + 1], _spans(own.tokens)
    if spans != own_spans:
        spans = _overlapping(spans, own.tokens, cutting.text)
    if spans == own_spans:
        return own
    ud_words, alternatives = own.ud_words, alternatives_of([own])
    sentence = _realigned(own, Cutting(cutting.text, spans))
    put_alternatives(alternatives, sentence.tokens)
    if own.normalized_tree:
        confidences = [word.tag_confidence for word in own.words if word.tag_confidence is not None]
        analysis = Analysis(own.normalized_tree, own.confidence or 0.0, own.fallback)
        pipeline.attach(sentence, analysis._replace(tag_confidences=confidences))
    else:
        tags = token_tags(sentence, [word.tag or "" for word in own.words], pipeline.projection)
        for token, tag in zip(sentence.tokens, tags, strict=True):
            token.tag = tag
    # A token of mojibake may end in a space, which the other tool leaves out: hence each `min`.
    for word in ud_words:
        word.tokens = sentence.words[word.word].tokens
        word.end = min(word.end, spans[word.tokens[-1]][1])
    for entity in own.entities or ():
        entity.tokens = range(bisect_left(spans, (entity.start + 1,)) - 1, bisect_left(spans, (entity.end,)))
        entity.end = min(entity.end, spans[entity.tokens[-1]][1])
        entity.text = cutting.text[entity.start : entity.end]
    sentence.ud_words, sentence.entities = ud_words, own.entities
    return sentence


def _overlapping(spans: Spans, own: Sequence[Token], text: str) -> Spans:
    """Those that share a character, other than white space, with one of Verlan's tokens."""
    ends = [token.end for token in own]
    return [
        (start, end)
        for start, end in spans
        if own[bisect_right(ends, start)].start < end and not text[start:end].isspace()
    ]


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
        run = range(start, end)
        sentence.words += [
            Word(word.text, run, word.tag, word.lemma, word.tag_confidence)
            for word in own.words[word_start:word_end]
        ]
        sentence.tokens += recut_tokens(
            own.tokens[own_start:own_end], foreign.tokens[start:end], foreign.text
        )
    return sentence


def _spans(tokens: Sequence[Token]) -> Spans:
    return [(token.start, token.end) for token in tokens]
