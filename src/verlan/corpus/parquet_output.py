"""Parquet cannot be appended to, so each chunk is an Arrow batch, and they become row groups at the end."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from verlan.corpus.arrow_values import schema_of, to_column
from verlan.runtime.batching import in_batches

_ROW_GROUP_BYTES = 8 << 20
"""Before compression. Readers like larger groups, but a whole one is held in memory while it is written."""


def chunk_bytes(rows: Sequence[Sequence[Any]], types: dict[str, Any]) -> bytes:
    """Rows as one compressed Arrow stream."""
    schema, sink = schema_of(types), pa.BufferOutputStream()
    columns = list(map(to_column, zip(*rows, strict=True), types.values()))
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, schema, options=options) as writer:
        writer.write_batch(pa.record_batch(columns, schema=schema))
    return sink.getvalue().to_pybytes()


def assemble(chunks: Iterable[bytes], types: dict[str, Any], stream: IO[bytes]) -> None:
    """Write one Parquet file. The same chunks give the same bytes."""
    options = pa.ipc.IpcReadOptions(use_threads=False)
    with pq.ParquetWriter(stream, schema_of(types), compression="zstd") as writer:
        tables = (pa.ipc.open_stream(content, options=options).read_all() for content in chunks)
        for group in in_batches(tables, lambda table: table.nbytes, _ROW_GROUP_BYTES):
            writer.write_table(pa.concat_tables(group).unify_dictionaries())
