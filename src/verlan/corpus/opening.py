"""Opens one input: tells its format, hands it to that reader, and finds its text and id columns."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from verlan.corpus.paths import SUFFIXES
from verlan.corpus.readers.columns import id_column, named_column, text_column
from verlan.corpus.readers.delimited import looks_like_header, read_delimited
from verlan.corpus.readers.json_records import looks_like_json, read_json
from verlan.corpus.readers.plain import read_plain
from verlan.corpus.readers.table import FieldPath, ReadingSettings, Table
from verlan.corpus.readers.whatsapp import looks_like_whatsapp, read_whatsapp
from verlan.errors import InputError
from verlan.formats.files import Lines, content_suffix, is_compressed, source_name

_UNREADABLE = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "save this spreadsheet as .xlsx or CSV"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".rar"), "unpack this archive and give its folder"),
    **dict.fromkeys((".docx", ".doc", ".odt", ".pdf"), "save this document as plain text"),
}
_FIRST_LINE = re.compile(r"[^\r\n]*")


class Input(NamedTuple):
    """A file, or a member of the ZIP archive at `path`."""

    path: Path
    member: str | None = None
    lines: Lines | None = None
    """The file, if the caller has opened it already."""

    @property
    def name(self) -> str:
        return source_name(self.path) + (f"/{self.member}" if self.member else "")

    @property
    def suffix(self) -> str:
        return content_suffix(self.member or self.path)


@dataclass
class OpenInput:
    name: str
    table: Table
    is_plain: bool
    encoding: str | None
    """``None`` for the formats that are not text."""
    text: FieldPath = ("text",)
    id: FieldPath | None = None


def open_input(source: Input, settings: ReadingSettings, *, beside_tables: bool) -> OpenInput:
    """`beside_tables` says that other inputs are tables, which ``--column`` may be meant for."""
    name = source.name
    if source.suffix in _UNREADABLE:
        raise InputError.at(name, _UNREADABLE[source.suffix])
    format, encoding = settings.format or SUFFIXES.get(source.suffix), None
    if format in ("parquet", "xlsx"):
        table = _read_binary(source, format, settings)
    else:
        lines = source.lines or Lines(source.path, settings.encoding, member=source.member)
        if not settings.format and format in (None, "text"):
            format = _format_by_start(lines.start, settings, is_txt=bool(format), beside_tables=beside_tables)
        table, encoding = _read_text(lines, str(format), settings), lines.encoding
    opened = OpenInput(name, table, format == "text", encoding)
    if settings.paragraphs and not opened.is_plain:
        raise InputError.at(name, "--paragraphs is for plain text; in a table, each cell is one post")
    if table.columns:
        column, id = settings.column, settings.id_column
        opened.text = named_column(table, column, name) if column else text_column(table, name)
        opened.id = named_column(table, id, name) if id else id_column(table, opened.text)
    return opened


def _read_binary(source: Input, format: str, settings: ReadingSettings) -> Table:
    if source.member or is_compressed(source.path):
        raise InputError.at(source.name, f"{format} is not read from its start, so unpack this file first")
    if format == "parquet":
        from verlan.corpus.readers.parquet import read_parquet

        return read_parquet(source.path, settings)
    from verlan.corpus.readers.workbook import read_workbook

    return read_workbook(source.path, settings)


def _read_text(lines: Lines, format: str, settings: ReadingSettings) -> Table:
    if format in ("json", "jsonl"):
        return read_json(lines, settings)
    if format in ("csv", "tsv"):
        return read_delimited(lines, settings, usual_separator="\t" if format == "tsv" else ",")
    if format == "whatsapp":
        return read_whatsapp(lines)
    if settings.format and (settings.column or settings.id_column):
        raise InputError.at(lines.name, "plain text has no columns")
    table = read_plain(lines, settings)
    if not settings.format and looks_like_header(_first_line(lines.start)):
        table.note = "reading one post a line; if this is a table, name its text with --column"
    elif settings.column:
        table.note = f"its first line names no column {settings.column!r}; reading one post a line"
    return table


def _format_by_start(start: str, settings: ReadingSettings, *, is_txt: bool, beside_tables: bool) -> str:
    """The format of a pipe, a ``.txt`` file, or a file whose suffix is unknown."""
    named, first = settings.column or settings.id_column, _first_line(start)
    if not settings.paragraphs:
        if (named or not is_txt) and looks_like_json(start):
            return "json"
        if looks_like_whatsapp(start):
            return "whatsapp"
        # Excel's "Text" and "Unicode Text" are tables with tabs, in files that end in .txt.
        if not named and "\t" in first and looks_like_header(first.replace(",", " ").replace(";", " ")):
            return "tsv"
    if not named or (beside_tables and not looks_like_header(first, named)):
        return "text"
    return "csv"


def _first_line(start: str) -> str:
    return _FIRST_LINE.findall(start[:100_000])[0]
