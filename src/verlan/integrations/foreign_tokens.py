"""Analysing text that another tool has already cut into tokens.

The models only know their treebank's way of cutting, so they run on Verlan's own tokens. The result is then
projected onto the other tool's, just as it is projected from standard words onto tokens as typed.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from verlan.document import Document, Sentence, Token
from verlan.engine import Analysis
from verlan.pipeline import Pipeline


def own_document(
    pipeline: Pipeline, text: str, foreign: Sequence[Token], sentence_starts: Sequence[int] | None
) -> Document:
    """The text in Verlan's tokens, in sentences that never cut a foreign token.

    `sentence_starts` are the characters at which the other tool starts a sentence, if it does.
    """
    if sentence_starts is not None:
        runs = (pipeline.tokenizer.tokens(text, *span) for span in pairwise([*sentence_starts, len(text)]))
        return Document(text, [Sentence(run) for run in runs if run], None, pipeline.language.name)
    document, starts = pipeline.tokenizer(text), [token.start for token in foreign]
    sentences: list[Sentence] = []
    for sentence in document.sentences:
        first = foreign[_holder(starts, sentence.tokens[0].start)]
        if sentences and first.start < sentences[-1].tokens[-1].end:
            sentences[-1].tokens += sentence.tokens
        else:
            sentences.append(sentence)
    document.sentences = sentences
    return document


def onto_foreign(pipeline: Pipeline, document: Document, foreign: Sequence[Token]) -> list[Sentence]:
    """The parsed sentences of `own_document` again, over the foreign tokens, which are filled in place."""
    starts = [token.start for token in foreign]
    sentences = []
    for own in document.sentences:
        first, last = _holder(starts, own.tokens[0].start), _holder(starts, own.tokens[-1].end - 1)
        sentence = _realigned(own, list(foreign[first : last + 1]))
        assert own.normalized_tree is not None and own.confidence is not None
        pipeline.attach(sentence, Analysis(own.normalized_tree, own.confidence, own.fallback))
        sentences.append(sentence)
    return sentences


def _realigned(own: Sentence, foreign: list[Token]) -> Sentence:
    """Links grow until both ways of cutting agree on their ends."""
    starts = [token.start for token in foreign]
    cuts = [(0, 0, 0)]  # in foreign tokens, own tokens and words
    for link in own.alignment[1:]:
        before, after = own.tokens[link.tokens.start - 1 : link.tokens.start + 1]
        if (holder := _holder(starts, after.start)) > _holder(starts, before.end - 1):
            cuts.append((holder, link.tokens.start, link.words.start))
    cuts.append((len(foreign), len(own.tokens), len(own.words)))
    words = []
    for (start, own_start, word_start), (end, own_end, word_end) in pairwise(cuts):
        words += [replace(word, tokens=range(start, end)) for word in own.words[word_start:word_end]]
        _set_norms(foreign[start:end], own.tokens[own_start:own_end])
    return Sentence(foreign, words)


def _set_norms(foreign: Sequence[Token], own: Sequence[Token]) -> None:
    changed = any(token.norm != token.text for token in own)
    for token in foreign:
        token.norm = "" if changed else token.text
    if changed:
        gaps = ["", *(" " * (after.start > before.end) for before, after in pairwise(own))]
        foreign[0].norm = "".join(
            gap + token.norm for gap, token in zip(gaps, own, strict=True) if token.norm
        )


def _holder(starts: Sequence[int], character: int) -> int:
    return bisect_right(starts, character) - 1
