"""Analysed posts as flat tables: a row for each post, token, phrase, UD word or entity."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from verlan.corpus.analyser import Outcome
from verlan.corpus.post_columns import ARROW_TYPES, post_columns
from verlan.document import Document, Entity, Sentence, Token, UdWord
from verlan.document.fields import STEPS, Field, Step, fields_of
from verlan.document.text import standard_text
from verlan.errors import InputError
from verlan.formats.json_objects import DIGITS
from verlan.formats.tagged import joined
from verlan.pipeline.layers import require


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


def _ud_word_table(steps: Collection[Step]) -> _Table:
    """Words count from 1 here, so that `head` is the `ud_word` of another row."""
    fields = _simple_fields(UdWord, steps)
    of_head = ("text", "lemma", "upos")
    columns = {"sentence": "int64", "ud_word": "int64"} | _types(fields)

    def rows(document: Document) -> Iterator[Sequence[Any]]:
        for number, sentence in enumerate(document.sentences):
            words = sentence.ud_words
            cells = [_cells(field, words) for field in fields]
            heads = [
                [getattr(words[one.head - 1], name) if one.head else None for one in words]
                for name in of_head
            ]
            yield from zip([number] * len(words), range(1, len(words) + 1), *cells, *heads, strict=True)

    return _Table(columns | {f"head_{name}": "string" for name in of_head}, rows)


def _entity_table(steps: Collection[Step]) -> _Table:
    fields = _simple_fields(Entity, steps)

    def rows(document: Document) -> Iterator[Sequence[Any]]:
        for number, sentence in enumerate(document.sentences):
            entities = sentence.entities or []
            cells = [_cells(field, entities) for field in fields]
            yield from zip([number] * len(entities), range(len(entities)), *cells, strict=True)

    return _Table({"sentence": "int64", "entity": "int64"} | _types(fields), rows)


_TABLES: dict[str, tuple[Step, Callable[[Collection[Step]], _Table]]] = {
    "post": ("tokenize", _post_table),
    "token": ("tokenize", _token_table),
    "phrase": ("trees", _phrase_table),
    "ud_word": ("dependencies", _ud_word_table),
    "entity": ("entities", _entity_table),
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
