"""Annotated posts with the columns that came with them: their id, their author, their date."""

from collections.abc import Iterator
from typing import Any

from verlan.document import Document
from verlan.document.fields import fields_of
from verlan.formats.files import Source
from verlan.formats.jsonl import read_objects
from verlan.formats.readers import read_documents


def read_with_columns(path: Source, format: str) -> Iterator[tuple[Document, dict[str, Any]]]:
    """They are the other keys of JSONL. Other formats have none."""
    if format == "jsonl":
        ours = {"error", *(field.name for field in fields_of(Document))}
        for document, post in read_objects(path):
            yield document, {name: value for name, value in post.items() if name not in ours}
    else:
        yield from ((document, {}) for document in read_documents(path, format=format))
