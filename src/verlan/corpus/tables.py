"""Analysed posts as flat tables: a row for each post, token, word, entity, clause or phrase."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from verlan.corpus import syntax_rows
from verlan.corpus.analyser import Outcome
from verlan.corpus.post_columns import ARROW_TYPES, post_columns
from verlan.document import Document, Entity, Token
from verlan.document.fields import STEPS, Field, Step, fields_of
from verlan.errors import InputError
from verlan.formats.json_objects import DIGITS
from verlan.pipeline.layers import require
from verlan.ud.names import entity_key


class _Table(NamedTuple):
    """The names and Arrow types of some columns, and the function that gives their rows for a post."""

    columns: dict[str, str]
    rows: Callable[[Document], Iterable[Sequence[Any]]]


def result_columns(rows: str, steps: Collection[Step]) -> dict[str, str]:
    """The names and Arrow types of the columns that `result_rows` fills."""
    return {"language": "string", **_table(rows, steps).columns, "error": "string"}


def result_rows(
    outcomes: Sequence[Outcome], rows: str, steps: Collection[Step]
) -> Iterator[tuple[int, list[Any]]]:
    """Rows, each with the index of its post. A post that has none gets one of nulls, so that none is lost."""
    table = _table(rows, steps)
    nulls = [[None] * len(table.columns)]
    for index, (document, language, error) in enumerate(outcomes):
        for cells in (document and list(table.rows(document))) or nulls:
            yield index, [language, *cells, error]


def _table(rows: str, steps: Collection[Step]) -> _Table:
    if rows not in _TABLES:
        raise InputError(f"{rows}: not a kind of row ({', '.join(_TABLES)})")
    needed, make = _TABLES[rows]
    require(needed, steps, f"{rows} rows need")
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
            lemmas = [syntax_rows.token_lemmas(sentence)] if "tags" in steps else []
            cells = [_cells(field, tokens) for field in fields]
            yield from zip([number] * len(tokens), range(len(tokens)), *cells, *lemmas, strict=True)

    return _Table(columns, rows)


def _word_table(steps: Collection[Step]) -> _Table:
    with_entities = "entities" in steps
    columns = syntax_rows.WORD_COLUMNS | (syntax_rows.WORD_ENTITY_COLUMNS if with_entities else {})
    return _Table(columns, partial(syntax_rows.word_rows, with_entities=with_entities))


def _entity_table(steps: Collection[Step]) -> _Table:
    fields = _simple_fields(Entity, steps)

    def rows(document: Document) -> Iterator[Sequence[Any]]:
        for number, sentence in enumerate(document.sentences):
            entities = sentence.entities or []
            cells = [_cells(field, entities) for field in fields]
            keys = [entity_key(entity.normalized) for entity in entities]
            yield from zip([number] * len(entities), range(len(entities)), *cells, keys, strict=True)

    return _Table({"sentence": "int64", "entity": "int64"} | _types(fields) | {"key": "string"}, rows)


_TABLES: dict[str, tuple[Step, Callable[[Collection[Step]], _Table]]] = {
    "post": ("tokenize", _post_table),
    "token": ("tokenize", _token_table),
    "word": ("dependencies", _word_table),
    "entity": ("entities", _entity_table),
    "clause": ("dependencies", lambda _: _Table(syntax_rows.CLAUSE_COLUMNS, syntax_rows.clause_rows)),
    "phrase": ("trees", lambda _: _Table(syntax_rows.PHRASE_COLUMNS, syntax_rows.phrase_rows)),
    "normalized_phrase": (
        "trees",
        lambda _: _Table(syntax_rows.PHRASE_COLUMNS, syntax_rows.normalized_phrase_rows),
    ),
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
    return {field.key.column or field.name: ARROW_TYPES[field.type] for field in fields}


def _cells(field: Field, items: Sequence[Any]) -> Iterable[Any]:
    values = map(field.of if field.member else attrgetter(field.attribute), items)
    return [value and round(float(value), DIGITS) for value in values] if field.type is float else values
