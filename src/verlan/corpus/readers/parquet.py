"""Parquet, a few rows at a time whatever the size of its row groups."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from verlan.corpus.arrow_values import Categories, to_values
from verlan.corpus.readers.table import STRING, ReadingSettings, Record, Table
from verlan.errors import InputError
from verlan.formats.files import one_line, source_name

_BATCH_ROWS = 1000
_BUFFER_BYTES = 1 << 16
"""Without a buffer, Arrow reads a whole column of a row group at once."""
_PARTITION = re.compile(r"(\w+)=(.*)")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def open_parquet(path: Path) -> pq.ParquetFile:
    if not path.is_file():
        raise InputError.at(
            source_name(path), "Parquet is read from its end, so it cannot come through a pipe"
        )
    try:
        return pq.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if getattr(error, "errno", None):  # Arrow's OSError for a damaged footer has none.
            raise
        raise damaged(path, error) from None


def read_parquet(path: Path, settings: ReadingSettings) -> Table:
    """The rows of a file. Their values are those of `to_values`."""
    file = open_parquet(path)
    rows = 0
    shared = {name: value for name, value in partition(path) if name not in file.schema_arrow.names}

    def read() -> Iterator[Record]:
        nonlocal rows
        with file:
            try:
                for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                    if not rows:
                        columns.update(_categories(batch))
                    names = batch.schema.names
                    for values in zip(*map(to_values, batch.columns), strict=True):
                        rows += 1
                        yield Record(rows, dict(zip(names, values, strict=True)) | shared)
            except (pa.ArrowException, OSError, ValueError) as error:
                raise damaged(path, error) from None

    total = file.metadata.num_rows
    columns = {
        column.name: column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        for column in file.schema_arrow
    } | dict.fromkeys(shared, STRING)
    records = read()
    head = list(islice(records, settings.sample_rows))
    return Table(chain(head, records), lambda: rows / (total or 1), columns, [one.fields for one in head])


def partition(path: Path) -> Iterator[tuple[str, str | None]]:
    """Spark, Arrow and Dask move a column out of the files, and into folders named like ``year=2024``."""
    for folder in filter(None, map(_PARTITION.fullmatch, path.parent.parts)):
        yield folder[1], None if folder[2] == _NULL_PARTITION else unquote(folder[2])


def _categories(batch: pa.RecordBatch) -> Iterator[tuple[str, Categories]]:
    for field, column in zip(batch.schema, batch.columns, strict=True):
        if pa.types.is_dictionary(field.type):
            yield field.name, Categories.of(field, column)


def damaged(path: Path, error: Exception) -> InputError:
    return InputError.at(path, f"not a readable Parquet file ({one_line(str(error))})")
