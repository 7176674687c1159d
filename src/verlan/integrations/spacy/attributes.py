"""spaCy's own attributes, written as one array for each document: setting them one by one is far slower."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH
from spacy.tokens import Doc
from spacy.vocab import Vocab

from verlan.document import Document, Sentence, UdWord
from verlan.integrations.foreign_tokens import Cutting
from verlan.integrations.spacy.noun_chunks import noun_chunks

ASSIGNED = [
    *(f"token.{name}" for name in ("norm", "tag", "lemma", "pos", "morph", "head", "dep", "is_sent_start")),
    *("token.ent_iob", "token.ent_type", "doc.ents", "doc.sents"),
]
_COLUMNS = ["NORM", "TAG", "LEMMA", "POS", "MORPH", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE", "SENT_START"]
_NORM, _TAG, _LEMMA, _POS, _MORPH, _HEAD, _DEP, _IOB, _TYPE, _START = range(len(_COLUMNS))
_GROUPS = {
    "dependencies": {"LEMMA": [_LEMMA], "POS": [_POS], "MORPH": [_MORPH], "DEP": [_HEAD, _DEP]},
    "entities": {"ENT_IOB": [_IOB, _TYPE]},
}
"""The columns that each layer fills, under the attribute that tells whether a document has them already."""
_INSIDE, _OUTSIDE, _BEGINS = 1, 2, 3
_NOT_A_START = -1

Row = list[int]
"""A token's value in each column, as a signed number of 64 bits."""


class _Numbers(dict[str, int]):
    """The numbers by which spaCy knows strings. They last for one batch, as a memory zone may free them."""

    def __init__(self, add: Callable[[str], int]) -> None:
        self._add = add

    def __missing__(self, text: str) -> int:
        number = self._add(text)
        self[text] = signed = number - (number >> 63 << 64)
        return signed


def write_attributes(
    docs: Sequence[Doc],
    documents: Sequence[Document],
    cuttings: Sequence[Cutting],
    layers: Collection[str],
    *,
    overwrite: bool,
) -> None:
    """Fill each of `docs` from an analysis whose tokens are its own, white space and HTML tags aside."""
    groups = {name: own for layer in _GROUPS if layer in layers for name, own in _GROUPS[layer].items()}
    writers: dict[Vocab, _Rows] = {}
    for doc, document, cutting in zip(docs, documents, cuttings, strict=True):
        if not cutting.tokens:
            continue
        rows = writers.get(doc.vocab) or writers.setdefault(doc.vocab, _Rows(doc.vocab))
        array: Any = np.array(rows(document, cutting), np.int64).view(np.uint64)
        columns = [_NORM, _TAG]
        for name, own in groups.items():
            if overwrite or not doc.has_annotation(name):
                columns += own
        if cutting.sentence_starts is None and not doc.has_annotation("DEP"):
            columns.append(_START)
        if not overwrite and doc.has_annotation("TAG"):
            tags: Any = doc.to_array("TAG")
            array[:, _TAG] = np.where(tags, tags, array[:, _TAG])
        if len(columns) == len(_COLUMNS):
            doc.from_array(list(_COLUMNS), array)
        else:
            doc.from_array([_COLUMNS[column] for column in columns], array.take(columns, axis=1))
        if _DEP in columns:
            doc.noun_chunks_iterator = noun_chunks  # type: ignore[attr-defined]


class _Rows:
    """Gives a row for each of spaCy's tokens."""

    def __init__(self, vocab: Vocab) -> None:
        add = vocab.strings.add
        self._number = _Numbers(add)
        self._norm = _Numbers(lambda text: add(text.lower()))
        self._relation = _Numbers(lambda name: add("ROOT" if name == "root" else name))
        self._features = _Numbers(vocab.morphology.add)

    def __call__(self, document: Document, cutting: Cutting) -> list[Row]:
        rows: list[Row] = []
        for sentence in document.sentences:
            own = self._of_words(sentence) if sentence.ud_words else self._of_tokens(sentence)
            own[0][_START] = 1
            if sentence.entities:
                self._add_entities(sentence, own)
            rows += own
        return rows if len(rows) == len(cutting.tokens) else self._with_gaps(rows, document, cutting)

    def _of_tokens(self, sentence: Sentence) -> list[Row]:
        return [
            [
                self._norm[one.norm or one.text],
                self._number[one.tag or ""],
                0,
                0,
                0,
                0,
                0,
                _OUTSIDE,
                0,
                _NOT_A_START,
            ]
            for one in sentence.tokens
        ]

    def _of_words(self, sentence: Sentence) -> list[Row]:
        """A token takes the analysis of its main word. One that starts no word goes with the one before."""
        number, features, relation = self._number, self._features, self._relation
        tokens, words = sentence.tokens, sentence.ud_words
        ends = [token.end for token in tokens]
        holders = [bisect_right(ends, word.start) for word in words]
        mains: list[UdWord | None] = [None] * len(tokens)
        for holder, word in zip(holders, words, strict=True):
            rival = mains[holder]
            if rival is None or _rank(word, words) < _rank(rival, words):
                mains[holder] = word
        rows, last = self._of_tokens(sentence), 0
        for at, (row, main) in enumerate(zip(rows, mains, strict=True)):
            if main is None:
                analysis = (
                    number[tokens[at].text],
                    PARTS_OF_SPEECH["X"],
                    features[""],
                    last - at,
                    relation["goeswith"],
                )
            else:
                head, last = holders[main.head - 1] if main.head else at, at
                upos = PARTS_OF_SPEECH.get(main.upos, 0)
                analysis = number[main.lemma], upos, features[main.feats], head - at, relation[main.deprel]
            row[_LEMMA:_IOB] = analysis
        for at in _read_together(sentence):
            if held := words[bisect_left(holders, at) : bisect_right(holders, at)]:
                rows[at][_NORM] = self._norm[" ".join(word.text for word in held).replace("' ", "'")]
        return rows

    def _add_entities(self, sentence: Sentence, rows: list[Row]) -> None:
        """An entity takes the whole of each token that it touches, unless an earlier one has it."""
        for entity in sentence.entities or ():
            place = _BEGINS
            for at in entity.tokens:
                token = sentence.tokens[at]
                if token.start < entity.end and entity.start < token.end and rows[at][_IOB] == _OUTSIDE:
                    rows[at][_IOB], rows[at][_TYPE], place = place, self._number[entity.label], _INSIDE

    def _with_gaps(self, rows: list[Row], document: Document, cutting: Cutting) -> list[Row]:
        """Add white space and HTML tags. Each hangs from the token before or, if first, from the next."""
        starts = {token.start for sentence in document.sentences for token in sentence.tokens}
        places = [at for at, (start, _) in enumerate(cutting.tokens) if start in starts]
        placed = dict(zip(places, rows, strict=True))
        for rank, (at, row) in enumerate(placed.items()):
            row[_HEAD] = places[rank + row[_HEAD]] - at
        openers = {0, *(cutting.holder(start) for start in cutting.sentence_starts or ())}
        filled: list[Row] = []
        ahead: int | None = None
        for at in reversed(range(len(cutting.tokens))):
            if at in placed:
                filled.append(placed[at])
                ahead = at
            else:
                head = -1 if at not in openers else 0 if ahead is None else ahead - at
                filled.append(self._of_gap(cutting.text[slice(*cutting.tokens[at])], head))
                if len(filled) > 1 and filled[-2][_IOB] == _INSIDE:
                    filled[-1][_IOB:_START] = filled[-2][_IOB:_START]
            if at in openers:
                ahead = None
        filled.reverse()
        if places:
            filled[places[0]][_START] = _NOT_A_START
        filled[0][_START] = 1
        return filled

    def _of_gap(self, text: str, head: int) -> Row:
        tag, upos = ("_SP", "SPACE") if text.isspace() else ("", "X")
        analysis = self._number[text], PARTS_OF_SPEECH[upos], self._features[""], head
        relation = self._relation["dep" if head else "root"]
        return [self._norm[text], self._number[tag], *analysis, relation, _OUTSIDE, 0, _NOT_A_START]


def _rank(word: UdWord, words: Sequence[UdWord]) -> tuple[int, bool]:
    """A token's main word is the nearest to the root; among equals a verb, or else the first."""
    depth, head = 0, word.head
    while head:
        depth, head = depth + 1, words[head - 1].head
    return depth, word.upos not in ("VERB", "AUX")


def _read_together(sentence: Sentence) -> Iterator[int]:
    """The tokens of runs whose first token holds the spelling of all, which each one's own words replace."""
    for at, token in enumerate(sentence.tokens):
        if token.norm == "" and at:
            yield from (at - 1, at)
