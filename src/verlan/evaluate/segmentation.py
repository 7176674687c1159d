"""Token and sentence F1 on the raw text of a Universal Dependencies file, by spans of characters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verlan.document import Document, Token
from verlan.errors import InputError
from verlan.evaluate.scores import Matches
from verlan.formats.conllu import ConlluSentence

Span = tuple[int, int]


@dataclass
class Passage:
    """A paragraph or document of raw text, with the spans of its gold tokens and sentences."""

    text: str = ""
    tokens: list[Span] = field(default_factory=list)
    sentences: list[Span] = field(default_factory=list)


class SegmentationScores(NamedTuple):
    tokens: Matches
    sentences: Matches


def passages(sentences: Iterable[ConlluSentence]) -> Iterator[Passage]:
    """Sentences joined by spaces, up to each ``newpar`` or ``newdoc``; a file with neither is one passage.

    A multiword token counts as its words where they are slices of it (``do`` ``n't``), else as one (``du``).
    """
    passage = Passage()
    for sentence in sentences:
        if passage.text and any(comment.startswith(("newpar", "newdoc")) for comment in sentence.comments):
            yield passage
            passage = Passage()
        spans = _token_spans(sentence, len(passage.text))
        passage.tokens += spans
        passage.sentences.append((spans[0][0], spans[-1][1]))
        passage.text += sentence.text + " " * sentence.tokens[-1].row.space_after
    if passage.text:
        yield passage


def score_segmentation(
    gold: Iterable[Passage],
    tokenize: Callable[[str], Document],
    *,
    parts: Callable[[Token], list[Token]] = lambda token: [token],
) -> SegmentationScores:
    """Score a tokenizer. `parts` undoes its compounds, which Universal Dependencies leaves apart."""
    tokens = sentences = Matches(0, 0, 0)
    for passage in gold:
        found = [sentence.tokens for sentence in tokenize(passage.text).sentences]
        spans = [(part.start, part.end) for sentence in found for token in sentence for part in parts(token)]
        tokens = _adding(tokens, passage.tokens, spans)
        sentences = _adding(sentences, passage.sentences, [(one[0].start, one[-1].end) for one in found])
    return SegmentationScores(tokens, sentences)


def _adding(counts: Matches, gold: list[Span], predicted: list[Span]) -> Matches:
    matched = len(set(gold).intersection(predicted))
    return Matches(counts.gold + len(gold), counts.predicted + len(predicted), counts.matched + matched)


def _token_spans(sentence: ConlluSentence, offset: int) -> list[Span]:
    # The text may have a no-break space where a form has a plain one, or the reverse.
    text = sentence.text.replace("\xa0", " ")
    spans = []
    end = 0
    for row, words in sentence.tokens:
        forms = [sentence.rows[index].form for index in words]
        for form in forms if "".join(forms) == row.form else [row.form]:
            start = text.find(form.replace("\xa0", " "), end)
            if start < 0:
                raise InputError(f"sentence {sentence.comment('sent_id')}: its text lacks the token {form!r}")
            end = start + len(form)
            spans.append((offset + start, offset + end))
    return spans
