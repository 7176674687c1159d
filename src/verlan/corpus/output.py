"""Analysed rows as the bytes of an output, a chunk at a time."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import IO, Any

from verlan.corpus.analyser import Outcome
from verlan.corpus.carried import Carrier, as_text, free_names, json_value
from verlan.corpus.csv_output import csv_text
from verlan.corpus.reading import Columns
from verlan.corpus.rows import Row
from verlan.corpus.tables import result_columns, result_rows
from verlan.document import Document, Sentence, Token
from verlan.document.fields import Step
from verlan.errors import InputError
from verlan.formats import html
from verlan.formats.conllu_writer import write_conllu
from verlan.formats.detect import format_of_suffix
from verlan.formats.files import Source, content_suffix, one_line, zstd
from verlan.formats.jsonl import json_line, to_json
from verlan.formats.vertical import write_vertical
from verlan.formats.writers import WRITERS, render
from verlan.pipeline.layers import require
from verlan.tree import Bracket, Tree

TABLES = ("csv", "tsv", "xlsx", "parquet")
FORMATS = (*WRITERS, "pretty", "html", *TABLES)

# Each of these formats reads streams set end to end as one, so workers compress their own chunks.
COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=6, mtime=0),
    ".bz2": bz2.compress,
    ".xz": partial(lzma.compress, preset=1),
    ".zst": zstd.compress,
}
_NEEDED: dict[str, Step] = {"brackets": "trees", "tagged": "tags", "iob2": "entities"}
_JSON_KEYS = ("text", "normalized", "sentences", "language", "error")
_UNTAGGED = "X"


def format_of_output(path: Source) -> str | None:
    """The format that the name of an output asks for."""
    name = content_suffix(path)[1:]
    format = name if name in FORMATS else format_of_suffix(path)
    return format if format in FORMATS else None


@dataclass(frozen=True, kw_only=True)
class Formatter:
    """One output's format and options."""

    format: str
    steps: tuple[Step, ...]
    columns: Columns
    rows: str = "post"
    ids: bool = False
    language: bool = False
    """Whether JSONL gives each post's language. Tables always do."""
    compression: str | None = None
    width: int = 100
    colour: bool = False

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise InputError(f"{self.format}: not an output format ({', '.join(FORMATS)})")
        require(_NEEDED.get(self.format, "tokenize"), self.steps, f"the {self.format} format needs")
        result_columns(self.rows, self.steps)
        if self.rows != "post" and self.format not in TABLES:
            raise InputError(f"--rows is for tables ({', '.join(TABLES)}), not for {self.format}")
        if self.compression and self.is_assembled:
            raise InputError(f"{self.format} is compressed already; leave {self.compression} out of its name")

    @property
    def is_assembled(self) -> bool:
        """Whether the file is built from its chunks at the end. Other formats just set them end to end."""
        return self.format in ("parquet", "xlsx")

    def head(self) -> bytes:
        """What comes before the first chunk."""
        if self.format in ("csv", "tsv"):
            return self._bytes(csv_text([list(self._carrier().schema)], self.format))
        return self._bytes(html.header() if self.format == "html" else "")

    def tail(self) -> bytes:
        """What comes after the last."""
        return self._bytes(html.footer()) if self.format == "html" else b""

    def chunk_bytes(self, rows: Sequence[Row], outcomes: Sequence[Outcome]) -> bytes:
        """The bytes of one chunk."""
        if self.format not in TABLES:
            writers = {
                "jsonl": self._jsonl,
                "pretty": self._pretty,
                "html": self._html,
                "conllu": self._conllu,
                "vertical": self._vertical,
            }
            return self._bytes("".join(map(writers.get(self.format, self._lines), rows, outcomes)))
        carrier = self._carrier()
        carried = [carrier.cells(row, typed=self.format == "parquet") for row in rows]
        table = [carried[index] + cells for index, cells in result_rows(outcomes, self.rows, self.steps)]
        if not self.is_assembled:
            return self._bytes(csv_text(table, self.format))
        return self._assembler().chunk_bytes(table, carrier.schema)

    def assemble(self, chunks: Iterable[bytes], stream: IO[bytes]) -> None:
        """Write a whole output from its formatted chunks."""
        if self.is_assembled:
            self._assembler().assemble(chunks, self._carrier().schema, stream)
            return
        stream.write(self.head())
        for content in chunks:
            stream.write(content)
            stream.flush()
        stream.write(self.tail())

    def _assembler(self) -> Any:
        """`parquet_output` or `xlsx_output`, whose libraries are slow to import."""
        return import_module(f"verlan.corpus.{self.format}_output")

    def _carrier(self) -> Carrier:
        results = result_columns(self.rows, self.steps)
        return Carrier(self.columns, results, with_text=self.rows == "post", with_id=self.ids)

    def _bytes(self, text: str) -> bytes:
        content = text.encode(errors="replace")
        return COMPRESSORS[self.compression](content) if self.compression else content

    def _jsonl(self, row: Row, outcome: Outcome) -> str:
        post: dict[str, Any] = {"id": row.id} if self.ids else {}
        names = free_names(row.fields, [*post, *_JSON_KEYS], any_case=False)
        for name, value in row.fields.items():
            if not (
                (name == "text" and name in self.columns.texts)
                or (name == "id" and value == post.get("id", ()))
            ):
                post[names[name]] = json_value(value)
        post |= to_json(outcome.document or Document(row.text or ""))
        if self.language:
            post["language"] = outcome.language
        if outcome.error:
            post["error"] = outcome.error
        return json_line(post) + "\n"

    def _lines(self, row: Row, outcome: Outcome) -> str:
        if self.format == "iob2" and not outcome.document:
            return ""  # Tags that all say O would claim that the post has no entity.
        return render(
            outcome.document or _unanalysed(row, outcome), self.format, id=row.id if self.ids else None
        )

    def _conllu(self, row: Row, outcome: Outcome) -> str:
        metadata = {
            name: text
            for name, value in row.fields.items()
            if name not in self.columns.texts and (text := as_text(value)) and not text.isspace()
        }
        lines = write_conllu(outcome.document or _unanalysed(row, outcome), row.id, metadata)
        if outcome.document:
            return lines
        note = f"error = {one_line(outcome.error)}" if outcome.error else f"language = {outcome.language}"
        return lines.replace("\n", f"\n# {note}\n", 1)

    def _vertical(self, row: Row, outcome: Outcome) -> str:
        if outcome.error:
            return ""  # The words of the message would be counted as those of the corpus.
        carried = {
            name: as_text(value) for name, value in row.fields.items() if name not in self.columns.texts
        }
        columns = dict(zip(free_names(carried, ["language"]).values(), carried.values(), strict=True))
        document = outcome.document or _unanalysed(row, outcome)
        return write_vertical(document, row.id, columns | {"language": outcome.language})

    def _html(self, row: Row, outcome: Outcome) -> str:
        return html.write_html(outcome.document or _unanalysed(row, outcome), row.id if self.ids else None)

    def _pretty(self, row: Row, outcome: Outcome) -> str:
        from rich.console import Console

        from verlan.formats.pretty import Pretty, plain

        text = io.StringIO()
        console = Console(file=text, width=self.width, force_terminal=self.colour)
        console.print(Pretty(outcome.document or Document(""), row.id if self.ids else None), end="")
        if not outcome.document:
            note = outcome.error or f"in another language ({outcome.language}); --lang forces one"
            console.print(plain(f"not analysed: {note}", "yellow"), end="\n\n")
        return text.getvalue()


def _unanalysed(row: Row, outcome: Outcome) -> Document:
    """A stand-in for a foreign or failed post: its words under one phrase, whose label gives the reason."""
    text = (row.text or "") if not outcome.error else f"[error: {outcome.error}]"
    tokens, end = [], 0
    for word in text.split():
        start = text.index(word, end)
        tokens.append(Token(word, start, end := start + len(word), tag=_UNTAGGED))
    label = "ERROR" if outcome.error else f"FOREIGN-{outcome.language}"
    leaves = tuple(token.text for token in tokens)
    tree = Tree(leaves, (_UNTAGGED,) * len(tokens), (Bracket(label, 0, len(tokens)),))
    return Document(text, [Sentence(tokens, tree=tree)], text)
