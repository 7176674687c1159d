"""Annotated posts with the columns that came with them: their id, their author, their date."""

from collections.abc import Iterator
from typing import Any

from verlan.document import Document
from verlan.document.fields import fields_of
from verlan.formats.conllu import ConlluSentence, read_conllu
from verlan.formats.conllu_documents import conllu_document, conllu_posts
from verlan.formats.files import Source
from verlan.formats.jsonl import read_objects
from verlan.formats.readers import read_documents


def read_with_columns(path: Source, format: str) -> Iterator[tuple[Document, dict[str, Any]]]:
    """They are the other keys of JSONL, and the comments of CoNLL-U. Other formats have none."""
    if format == "jsonl":
        ours = {"error", *(field.name for field in fields_of(Document))}
        for document, post in read_objects(path):
            yield document, {name: value for name, value in post.items() if name not in ours}
    elif format == "conllu":
        for sentences in conllu_posts(read_conllu(path)):
            first = sentences[0]
            # A post that was not analysed is written as a stand-in, with a comment that gives the reason.
            is_stand_in = (first.comment("language") or first.comment("error")) and not first.has_tree()
            yield Document("") if is_stand_in else conllu_document(sentences), _comments(first)
    else:
        yield from ((document, {}) for document in read_documents(path, format=format))


def _comments(sentence: ConlluSentence) -> dict[str, Any]:
    columns = {"id": sentence.comment("newdoc id") or sentence.comment("sent_id")}
    for comment in sentence.comments:
        name, equals, value = map(str.strip, comment.partition("="))
        if equals and name not in ("newdoc id", "sent_id", "text"):
            columns[name.removeprefix("meta::")] = value
    return {name: value for name, value in columns.items() if value}
