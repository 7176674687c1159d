"""Analysed posts as flat tables: a row for each post, token or phrase."""

from collections.abc import Iterator, Sequence
from typing import Any

from verlan.corpus.analyser import Outcome
from verlan.document import Document, Sentence, Token
from verlan.errors import InputError
from verlan.formats.tagged import joined
from verlan.pipeline.options import STAGES, Stage

_DIGITS = 4

# For each kind of row, the columns that each stage adds, in the order in which the functions below give them.
_ADDED: dict[str, dict[Stage, dict[str, str]]] = {
    "post": {
        "tokenize": {"sentences": "int64", "tokens": "string"},
        "normalize": {"normalized": "string"},
        "tag": {"tags": "string", "lemmas": "string"},
        "parse": {
            "tree": "string",
            "normalized_tree": "string",
            "confidence": "double",
            "fallback": "string",
        },
    },
    "token": {
        "tokenize": dict.fromkeys(("sentence", "token", "start", "end"), "int64")
        | {"text": "string", "kind": "string"},
        "normalize": {"norm": "string", "change": "string"},
        "tag": {"tag": "string", "lemma": "string"},
    },
    "phrase": {
        "parse": dict.fromkeys(("sentence", "phrase", "parent", "start", "end"), "int64")
        | dict.fromkeys(
            ("label", "function", "text", "normalized", "head", "head_tag", "head_lemma"), "string"
        )
    },
}


def result_columns(rows: str, until: Stage) -> dict[str, str]:
    """The names and Arrow types of the columns that `result_rows` fills."""
    if rows not in _ADDED:
        raise InputError(f"{rows}: not a kind of row ({', '.join(_ADDED)})")
    stages = STAGES[: STAGES.index(until) + 1]
    columns = {name: kind for stage in stages for name, kind in _ADDED[rows].get(stage, {}).items()}
    if not columns:
        raise InputError(f"{rows} rows need trees, which only parsing gives")
    return {"language": "string", **columns, "error": "string"}


def result_rows(outcomes: Sequence[Outcome], rows: str, until: Stage) -> Iterator[tuple[int, list[Any]]]:
    """Rows, each with the index of its post. A post that has none gets one of nulls, so that none is lost."""
    width = len(result_columns(rows, until)) - 2
    make = {"post": _post, "token": _tokens, "phrase": _phrases}[rows]
    for index, (document, language, error) in enumerate(outcomes):
        made = list(make(document, STAGES.index(until))) if document else []
        for cells in made or [[None] * width]:
            yield index, [language, *cells[:width], error]


def _post(document: Document, depth: int) -> Iterator[list[Any]]:
    """Each sentence is a line of its cell."""
    sentences = document.sentences
    tokens = "\n".join([_spaced([token.text for token in one.tokens]) for one in sentences])
    cells: list[Any] = [len(sentences), tokens, document.normalized]
    if depth >= STAGES.index("tag"):
        cells += [
            "\n".join([" ".join([token.tag or "_" for token in one.tokens]) for one in sentences]),
            "\n".join([_spaced([word.lemma or "_" for word in one.words]) for one in sentences]),
        ]
    if depth >= STAGES.index("parse"):
        confidences = [float(one.confidence) for one in sentences if one.confidence is not None]
        typed = [str(one.tree) for one in sentences]
        standard = [
            same if one.normalized_tree == one.tree else str(one.normalized_tree)
            for one, same in zip(sentences, typed, strict=True)
        ]
        cells += [
            "\n".join(typed),
            "\n".join(standard),
            round(min(confidences), _DIGITS) if confidences else None,
            next((one.fallback for one in sentences if one.fallback), None),
        ]
    yield cells


def _spaced(texts: list[str]) -> str:
    line = " ".join(texts)
    return line if line.split() == texts else " ".join(map(joined, texts))


def _tokens(document: Document, depth: int) -> Iterator[list[Any]]:
    for number, sentence in enumerate(document.sentences):
        for index, (token, lemma) in enumerate(zip(sentence.tokens, _lemmas(sentence), strict=True)):
            place = [number, index, token.start, token.end]
            yield [
                *place,
                token.text,
                token.kind,
                token.norm,
                token.change and token.change.kind,
                token.tag,
                lemma,
            ]


def _phrases(document: Document, depth: int) -> Iterator[list[Any]]:
    for number, sentence in enumerate(document.sentences):
        phrases, lemmas = sentence.tree.phrases() if sentence.tree else [], _lemmas(sentence)
        ranks = {phrase.index: rank for rank, phrase in enumerate(phrases)}
        for rank, phrase in enumerate(phrases):
            tokens, head, parent = sentence.tokens[phrase.start : phrase.end], phrase.head, phrase.parent
            start, end = tokens[0].start, tokens[-1].end
            yield [
                *(number, rank, None if parent is None else ranks[parent.index], start, end),
                *(phrase.label, phrase.function or None, document.text[start:end], _normalized(tokens)),
                *(head.leaves[0], head.label, lemmas[head.start]),
            ]


def _lemmas(sentence: Sentence) -> list[str | None]:
    """For each token, the lemmas of the words that its run is read as."""
    lemmas: list[str | None] = [None] * len(sentence.tokens)
    for link in sentence.alignment:
        lemma = " ".join([joined(sentence.words[index].lemma or "") for index in link.words]).strip()
        lemmas[link.tokens.start : link.tokens.stop] = [lemma or None] * len(link.tokens)
    return lemmas


def _normalized(tokens: Sequence[Token]) -> str:
    pieces, end = [], tokens[0].start
    for token in tokens:
        if token.norm != "":
            pieces.append(" " * (token.start > end) + (token.norm or token.text))
        end = token.end
    return "".join(pieces).strip()
