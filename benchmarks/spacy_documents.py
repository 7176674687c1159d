"""A spaCy pipeline whose results are Verlan's documents, so that the same code scores both."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.tokens import Span

from verlan.document import Document, Entity, Sentence, Token, UdWord, Word

_TYPES = {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC", "PER": "PER", "LOC": "LOC", "ORG": "ORG"}
_TYPES |= dict.fromkeys(["MISC", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW"], "MISC")
"""The English models have the types of OntoNotes. Those left out, such as dates, are no names."""


class SpacyReader:
    def __init__(self, model: Path) -> None:
        self._nlp = spacy.load(model)

    def pipe(self, texts: Iterable[str], layers: object = None) -> Iterator[Document]:
        for doc in self._nlp.pipe(texts):
            yield Document(doc.text, [_sentence(span) for span in doc.sents if span.text.strip()])


def _sentence(span: Span) -> Sentence:
    kept = [token for token in span if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(kept, 1)}
    sentence = Sentence([Token(one.text, one.idx, one.idx + len(one)) for one in kept], entities=[])
    for at, (one, token) in enumerate(zip(kept, sentence.tokens, strict=True)):
        own, head = range(at, at + 1), 0 if one.head == one else numbers.get(one.head.i, 0)
        labels = one.lemma_, one.pos_, str(one.morph), head, one.dep_.lower()
        sentence.words.append(Word(one.text, own))
        sentence.ud_words.append(UdWord(one.text, *labels, own, at, token.start, token.end))
    for name in span.ents:
        if label := _TYPES.get(name.label_):
            sentence.entities.append(
                Entity(label, name.start_char, name.end_char, name.text, name.text, range(0))
            )
    return sentence
