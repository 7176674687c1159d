"""Analysed posts as flat tables: a row for each post, token or phrase."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from verlan.corpus.analyser import Outcome
from verlan.corpus.post_columns import ARROW_TYPES, post_columns
from verlan.document import Document, Sentence, Token
from verlan.document.fields import STEPS, Field, Step, fields_of
from verlan.document.text import standard_text
from verlan.errors import InputError
from verlan.formats.json_objects import DIGITS
from verlan.formats.tagged import joined
from verlan.pipeline.options import Stage, steps_until


class _Table(NamedTuple):
    """The names and Arrow types of some columns, and the function that gives their rows for a post."""

    columns: dict[str, str]
    rows: Callable[[Document], Iterable[Sequence[Any]]]


def result_columns(rows: str, until: Stage) -> dict[str, str]:
    """The names and Arrow types of the columns that `result_rows` fills."""
    return {"language": "string", **_table(rows, steps_until(until)).columns, "error": "string"}


def result_rows(outcomes: Sequence[Outcome], rows: str, until: Stage) -> Iterator[tuple[int, list[Any]]]:
    """Rows, each with the index of its post. A post that has none gets one of nulls, so that none is lost."""
    table = _table(rows, steps_until(until))
    nulls = [[None] * len(table.columns)]
    for index, (document, language, error) in enumerate(outcomes):
        for cells in (document and list(table.rows(document))) or nulls:
            yield index, [language, *cells, error]


def _table(rows: str, steps: Collection[Step]) -> _Table:
    if rows not in _TABLES:
        raise InputError(f"{rows}: not a kind of row ({', '.join(_TABLES)})")
    needed, make = _TABLES[rows]
    if needed not in steps:
        raise InputError(f"{rows} rows need {needed}, which only parsing gives")
    return make(steps)


def _post_table(steps: Collection[Step]) -> _Table:
    columns = [column for column in post_columns(steps) if column.in_tables]
    cells = [column.as_flat for column in columns]
    types = {column.name: column.flat_type for column in columns}
    return _Table(types, lambda document: [[cell(document) for cell in cells]])


def _token_table(steps: Collection[Step]) -> _Table:
    fields = _simple_fields(Token, steps)
    columns = {"sentence": "int64", "token": "int64"} | _types(fields)
    if "tags" in steps:
        columns["lemma"] = "string"

    def rows(document: Document) -> Iterator[Sequence[Any]]:
        for number, sentence in enumerate(document.sentences):
            tokens = sentence.tokens
            lemmas = [_lemmas(sentence)] if "tags" in steps else []
            cells = [_cells(field, tokens) for field in fields]
            yield from zip([number] * len(tokens), range(len(tokens)), *cells, *lemmas, strict=True)

    return _Table(columns, rows)


def _phrase_table(steps: Collection[Step]) -> _Table:
    numbers = dict.fromkeys(("sentence", "phrase", "parent", "start", "end"), "int64")
    texts = dict.fromkeys(
        ("label", "function", "text", "normalized", "head", "head_tag", "head_lemma"), "string"
    )
    return _Table(numbers | texts, _phrases)


_TABLES: dict[str, tuple[Step, Callable[[Collection[Step]], _Table]]] = {
    "post": ("tokenize", _post_table),
    "token": ("tokenize", _token_table),
    "phrase": ("trees", _phrase_table),
}
"""For each kind of row, the step without which there are none, and what makes its table."""


def _simple_fields(described: type, steps: Collection[Step]) -> list[Field]:
    """The fields that fit a cell: the offsets first, then the others in the order of their steps."""
    fields = [
        field
        for field in fields_of(described)
        if field.type in ARROW_TYPES and field.key.in_tables and field.key.step in steps
    ]
    return sorted(fields, key=lambda field: (field.name not in ("start", "end"), STEPS.index(field.key.step)))


def _types(fields: Iterable[Field]) -> dict[str, str]:
    return {field.name: ARROW_TYPES[field.type] for field in fields}


def _cells(field: Field, items: Sequence[Any]) -> Iterable[Any]:
    values = map(field.of if field.member else attrgetter(field.attribute), items)
    return [value and round(float(value), DIGITS) for value in values] if field.type is float else values


def _phrases(document: Document) -> Iterator[list[Any]]:
    for number, sentence in enumerate(document.sentences):
        phrases, lemmas = sentence.tree.phrases() if sentence.tree else [], _lemmas(sentence)
        ranks = {phrase.index: rank for rank, phrase in enumerate(phrases)}
        for rank, phrase in enumerate(phrases):
            tokens, head, parent = sentence.tokens[phrase.start : phrase.end], phrase.head, phrase.parent
            start, end = tokens[0].start, tokens[-1].end
            yield [
                *(number, rank, None if parent is None else ranks[parent.index], start, end),
                *(phrase.label, phrase.function or None, document.text[start:end], standard_text(tokens)),
                *(head.leaves[0], head.label, lemmas[head.start]),
            ]


def _lemmas(sentence: Sentence) -> list[str | None]:
    """For each token, the lemmas of the words that its run is read as."""
    lemmas: list[str | None] = [None] * len(sentence.tokens)
    for link in sentence.alignment:
        lemma = " ".join([joined(sentence.words[index].lemma or "") for index in link.words]).strip()
        lemmas[link.tokens.start : link.tokens.stop] = [lemma or None] * len(link.tokens)
    return lemmas
