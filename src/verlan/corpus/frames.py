"""The text column of a Dask or pandas data frame, analysed into more columns."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from verlan.corpus.analyser import AUTO, Analyser
from verlan.corpus.carried import free_names
from verlan.corpus.rows import Row, in_chunks, post_in
from verlan.corpus.tables import result_columns, result_rows
from verlan.corpus.work import CHUNK_ROWS, analyse_rows
from verlan.errors import InputError, MissingExtraError
from verlan.pipeline import BATCH_CHARACTERS, Stage

try:
    import pandas as pd
except ImportError:
    raise MissingExtraError(
        "data frames need Verlan's `dask` extra; in Verlan's folder, run: pip install \".[dask]\""
    ) from None

_DTYPES = {"string": "string", "int64": "Int64", "double": "Float64", "bool": "boolean"}


def analyse_frame(
    frame: Any,
    column: str,
    *,
    lang: str | Path = AUTO,
    until: Stage = "parse",
    rows: str = "post",
    tokenized: bool = False,
    **options: Any,
) -> Any:
    """The frame with the columns of the analysis: lazily, partition by partition, if it is Dask's.

    With any `rows` but ``"post"``, a post's index and other columns are repeated on each of its
    rows. `options` are those of `verlan.load`. Each worker process loads its models once.
    """
    if column not in frame.columns:
        raise InputError(f"no column is named {column!r}; there are {', '.join(map(repr, frame.columns))}")
    analyser = Analyser(lang, until=until, tokenized=tokenized, **options)
    if isinstance(frame, pd.DataFrame):
        return _analyse_partition(frame, column, analyser, rows)
    meta = _analyse_partition(frame._meta, column, analyser, rows)
    return frame.map_partitions(_analyse_partition, column, analyser, rows, meta=meta)


def _analyse_partition(frame: Any, column: str, analyser: Analyser, rows: str) -> Any:
    types = result_columns(rows, analyser.steps)
    posts = (
        Row(number, number, text, {}, error)
        for number, (text, error) in enumerate(map(post_in, frame[column]))
    )
    owners, table = [], []
    for chunk in filter(None, in_chunks(posts, weight=BATCH_CHARACTERS, most_rows=CHUNK_ROWS)):
        outcomes = analyse_rows(analyser, chunk.rows)
        for index, cells in result_rows(outcomes, rows, analyser.steps):
            owners.append(chunk.rows[index].number)
            table.append(cells)
    carried = (frame if rows == "post" else frame.drop(columns=column)).iloc[owners]
    carried = carried.rename(columns=free_names(list(carried.columns), types))
    results = {
        name: pd.array([cells[index] for cells in table], dtype=_DTYPES[kind])
        for index, (name, kind) in enumerate(types.items())
    }
    return carried.assign(**results)
