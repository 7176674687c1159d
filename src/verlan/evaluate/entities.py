"""Named entities, which are right only with their exact characters and their type, as in CoNLL 2003."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from verlan.document import Document, Sentence
from verlan.evaluate.ruler import moved, squeezed
from verlan.evaluate.scores import LabelCounts


class Named(NamedTuple):
    """The characters of a sentence's tokens, less white space, and its entities among them."""

    text: str
    entities: list[tuple[int, int, str]]


def named_sentences(post: Document) -> list[Named]:
    return list(map(_named, post.sentences))


def _named(sentence: Sentence) -> Named:
    tokens = sentence.tokens
    forms = [squeezed(token.text) for token in tokens]
    starts = list(accumulate(map(len, forms), initial=0))

    def place(token: int, offset: int) -> int:
        return starts[token] + len(squeezed(tokens[token].text[: offset - tokens[token].start]))

    spans = [
        (place(one.tokens[0], one.start), place(one.tokens[-1], one.end), one.label)
        for one in sentence.entities or ()
    ]
    return Named("".join(forms), spans)


def score_entities(pairs: Iterable[tuple[Sequence[Named], Sequence[Named]]]) -> LabelCounts:
    """Each pair is some gold sentences and the predicted ones for their text."""
    counts = LabelCounts()
    for gold, found in pairs:
        text, other = ("".join(one.text for one in side) for side in (gold, found))
        wanted, entities = set(_end_to_end(gold)), list(_end_to_end(found))
        spans = moved([entity[:2] for entity in entities], other, text)
        given = {(*span, entity[2]) for span, entity in zip(spans, entities, strict=True)}
        for counter, own in (
            (counts.gold, wanted),
            (counts.predicted, given),
            (counts.matched, wanted & given),
        ):
            counter.update(label for _, _, label in own)
    return counts


def _end_to_end(sentences: Sequence[Named]) -> Iterator[tuple[int, int, str]]:
    done = 0
    for text, entities in sentences:
        yield from ((done + start, done + end, label) for start, end, label in entities)
        done += len(text)
