"""From any format that Verlan reads to any that it writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any

from verlan.document import Document, Sentence
from verlan.errors import InputError
from verlan.formats.carried import read_with_columns
from verlan.formats.conllu import read_conllu
from verlan.formats.detect import detect
from verlan.formats.files import Source, source_name
from verlan.formats.jsonl import json_line
from verlan.formats.readers import document_of, read_documents, read_treebank, tree_of
from verlan.formats.scheme import language_of_tags
from verlan.formats.tagged import tagged_line
from verlan.formats.vertical import write_vertical
from verlan.formats.writers import WRITERS, render
from verlan.treebank.clean import clean, strip_functions, without_indices

_LANGUAGE_SAMPLE = 100
"""How many posts' tags tell a file's language."""


@dataclass(frozen=True, kw_only=True)
class ConversionSettings:
    source_format: str | None = None
    """With none, that of each file's suffix or first lines."""
    language: str | None = None
    """For CoNLL-U's universal tags and heads. With none, the language whose tags the file has."""
    traces: bool = True
    """Whether brackets keep traces and indices. No other format has a place for them."""
    functions: bool = True
    encoding: str = "utf-8-sig"


def convert(paths: Sequence[Source], format: str, settings: ConversionSettings) -> Iterator[str]:
    """The text of some files in another format, a post or a tree at a time."""
    if format not in WRITERS:
        raise InputError(f"{format}: not an output format ({', '.join(WRITERS)})")
    numbers = count(1)
    for path in paths:
        source_format, source = detect(path, format=settings.source_format, encoding=settings.encoding)
        if format == "brackets":
            yield from _brackets(source, source_format, settings)
            continue
        if format == source_format == "conllu":
            yield from map(str, read_conllu(source))
            continue
        if format == "vertical":
            for document, columns in read_with_columns(source, source_format):
                texts = {name: _as_text(value) for name, value in columns.items()}
                number = next(numbers)
                yield write_vertical(document, texts.pop("id", None) or number, texts)
            continue
        for document in _documents(source, source_format, settings):
            if format == "tagged":
                yield from (_tagged(sentence, path) for sentence in document.sentences)
            else:
                yield render(document, format, id=next(numbers) if format == "conllu" else None)


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json_line(value)


def _tagged(sentence: Sentence, path: Source) -> str:
    """Where only the standard words have tags, as in ``.posts``, they are what is written."""
    if (tree := tree_of(sentence)) is None:
        raise InputError.at(source_name(path), "the file has no tags; `verlan tag` adds them")
    if not all(token.tag for token in sentence.tokens):
        sentence = document_of(tree).sentences[0]
    return f"{tagged_line(sentence.tokens)}\n"


def _brackets(source: Source, format: str, settings: ConversionSettings) -> Iterator[str]:
    for tree in read_treebank(source, format=format):
        if kept := tree if settings.traces else clean(tree):
            yield f"{kept if settings.functions else strip_functions(kept)}\n"


def _documents(source: Source, format: str, settings: ConversionSettings) -> Iterator[Document]:
    documents = read_documents(source, format=format)
    sample = list(islice(documents, _LANGUAGE_SAMPLE))
    trees = (tree_of(sentence) for document in sample for sentence in document.sentences)
    language = settings.language or language_of_tags(tag for tree in trees if tree for tag in tree.tags)
    for document in chain(sample, documents):
        document.language = language
        for sentence in document.sentences:
            sentence.tree, sentence.normalized_tree = (
                tree and without_indices(tree, functions=settings.functions)
                for tree in (sentence.tree, sentence.normalized_tree)
            )
        yield document
