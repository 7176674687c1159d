"""Parquet cannot be appended to, so its pieces are Arrow batches, gathered into row groups at the end."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from verlan.corpus.readers.parquet import is_moment

_ROW_GROUP_BYTES = 8 << 20
"""Before compression. Readers like larger groups, but a whole one is held in memory while it is written."""


def to_piece(rows: Sequence[Sequence[Any]], types: dict[str, Any]) -> bytes:
    """Rows as one compressed Arrow stream."""
    schema, sink = pa.schema(types), pa.BufferOutputStream()
    columns = [
        pa.array(cells, pa.string()).cast(kind) if is_moment(kind) else pa.array(cells, kind)
        for cells, kind in zip(zip(*rows, strict=True), schema.types, strict=True)
    ]
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, schema, options=options) as writer:
        writer.write_batch(pa.record_batch(columns, schema=schema))
    return sink.getvalue().to_pybytes()


def write_pieces(pieces: Iterable[bytes], types: dict[str, Any], stream: IO[bytes]) -> None:
    """Write one Parquet file. The same pieces give the same bytes."""
    options = pa.ipc.IpcReadOptions(use_threads=False)
    with pq.ParquetWriter(stream, pa.schema(types), compression="zstd") as writer:
        group, size = [], 0
        for piece in pieces:
            group.append(pa.ipc.open_stream(piece, options=options).read_all())
            size += group[-1].nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))
