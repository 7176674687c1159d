"""Every way of writing a document as text, by the name that ``--format`` takes."""

from collections.abc import Callable, Iterable

from verlan.document import Document
from verlan.errors import InputError
from verlan.formats import multilexnorm
from verlan.formats.conllu_writer import write_conllu
from verlan.formats.files import one_line
from verlan.formats.iob import write_iob
from verlan.formats.jsonl import json_line, to_json
from verlan.formats.tagged import joined, tagged_line
from verlan.formats.vertical import write_vertical

Identifier = str | int | None


def render(document: Document, format: str, *, id: Identifier = None) -> str:
    """One post, with its final line end. A post with no sentence gives a line only in text and JSONL.

    `id` and a tab start each line of ``brackets``, ``tagged`` and ``text``. In ``jsonl`` it is a key.
    ``conllu`` makes its ``sent_id`` from it, which the UD validator requires.
    """
    if format not in WRITERS:
        raise InputError(f"{format}: not an output format ({', '.join(WRITERS)})")
    return WRITERS[format](document, id)


def _brackets(document: Document, id: Identifier) -> str:
    if any(sentence.tree is None for sentence in document.sentences):
        raise InputError("the brackets format needs trees, and this text has not been parsed")
    return _lines((str(sentence.tree) for sentence in document.sentences), id)


def _tagged(document: Document, id: Identifier) -> str:
    return _lines((tagged_line(sentence.tokens) for sentence in document.sentences), id)


def _text(document: Document, id: Identifier) -> str:
    if document.normalized is not None:
        return _lines([" ".join(document.normalized.splitlines())], id)
    tokens = [joined(token.text) for sentence in document.sentences for token in sentence.tokens]
    return _lines([" ".join(tokens)], id)


def _jsonl(document: Document, id: Identifier) -> str:
    post = to_json(document)
    return json_line(post if id is None else {"id": id, **post}) + "\n"


def _multilexnorm(document: Document, id: Identifier) -> str:
    pairs = [
        (token.text, token.text if token.norm is None else token.norm)
        for sentence in document.sentences
        for token in sentence.tokens
    ]
    return multilexnorm.write(pairs) if pairs else ""


def _lines(lines: Iterable[str], id: Identifier) -> str:
    prefix = "" if id is None else f"{one_line(str(id))}\t"
    return "".join([f"{prefix}{line}\n" for line in lines])


WRITERS: dict[str, Callable[[Document, Identifier], str]] = {
    "brackets": _brackets,
    "tagged": _tagged,
    "text": _text,
    "jsonl": _jsonl,
    "conllu": write_conllu,
    "multilexnorm": _multilexnorm,
    "vertical": write_vertical,
    "iob2": lambda document, id: write_iob(document),
}
