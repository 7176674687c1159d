"""A report as text: bare lines, an aligned table, CSV or TSV."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from verlan.corpus.csv_output import csv_text
from verlan.errors import InputError
from verlan.formats.files import content_suffix, one_line
from verlan.search.listing import Report

FORMATS = ("lines", "table", "csv", "tsv")
_TABLE_SUFFIXES = ("csv", "tsv", "xlsx", "parquet", "json", "jsonl")
"""Those that are not among `FORMATS` are refused, so that no file holds text under such a name."""
_ROWS_ALIGNED_TOGETHER = 1000
_WIDEST_COLUMN = 60
"""A longer cell is written whole, and pushes only its own row aside."""


def chosen_format(asked: str | None, output: Path | None, usual: str) -> str:
    """The format that is asked for by name or by the suffix of the output, or else the `usual` one."""
    suffix = content_suffix(output)[1:] if output else ""
    format = (asked or (suffix if suffix in _TABLE_SUFFIXES else usual)).lower()
    if format not in FORMATS:
        raise InputError(f"{format}: not a format of search results ({', '.join(FORMATS)})")
    return format


def text_of(report: Report, format: str) -> Iterator[str]:
    if format == "lines":
        return ("\t".join(map(_text, row)) + "\n" for row in report.rows)
    if format == "table":
        return _aligned(report)
    return (csv_text(block, format) for block in _blocks(report))


def _blocks(report: Report) -> Iterator[list[Sequence[Any]]]:
    """The header comes with the first rows, so that a search that fails at once writes nothing."""
    rows = chain([report.header], report.rows)
    return iter(lambda: list(islice(rows, _ROWS_ALIGNED_TOGETHER)), [])


def _aligned(report: Report) -> Iterator[str]:
    """Numbers and the left context of a concordance are set to the right. Columns widen as needed."""
    widths, to_the_right = [0] * len(report.header), [name == "left" for name in report.header]
    for block in _blocks(report):
        columns = []
        for at, cells in enumerate(zip(*block, strict=True)):
            to_the_right[at] |= any(isinstance(cell, int | float) for cell in cells)
            texts = list(map(_text, cells))
            sizes = list(map(cell_len, texts))
            widths[at] = min(_WIDEST_COLUMN, max(widths[at], *sizes))
            padded = zip(texts, (" " * (widths[at] - size) for size in sizes), strict=True)
            columns.append([gap + text if to_the_right[at] else text + gap for text, gap in padded])
        yield "".join(["  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True)])


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell if cell.isprintable() else one_line(cell)
    return "" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell)
