"""Rows of input, and the chunks in which they are analysed, written and resumed."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from queue import Empty, Queue
from threading import Thread
from typing import Any, NamedTuple

from verlan.corpus.cells import cell_text
from verlan.errors import InputError

_ROW_WEIGHT = 20
"""What a row costs apart from its text, in characters."""
_MOST_ROWS_AHEAD = 1000
_PAUSE = 0.05
"""Seconds of silence after which the rows so far are analysed, as their writer may await the results."""


class Row(NamedTuple):
    """One post of the input."""

    number: int
    """Its rank in the whole input, from 1."""
    id: str | int
    """From the id column; failing that, its line in a text file or its rank in a table."""
    text: str | None
    fields: dict[str, Any]
    """Every column of the input; none for plain text."""
    error: str | None = None
    """Why the row could not be read."""


@dataclass
class Chunk:
    """Rows that go to a worker together."""

    rows: list[Row]
    weight: int
    share_read: float | None = None
    """How much of the input lies before the end of this chunk, from 0 to 1, where that is known."""


def post_in(cell: Any) -> tuple[str | None, str | None]:
    """The `text` and `error` of the row whose post is in this cell."""
    try:
        return cell_text(cell), None
    except InputError as error:
        return None, str(error)


def in_chunks(rows: Iterable[Row | None], *, weight: int, most_rows: int) -> Iterator[Chunk | None]:
    """Chunks of about `weight` characters. A pause, ``None``, ends a chunk early and is passed on."""
    chunk = Chunk([], 0)
    try:
        for row in rows:
            if row is not None:
                chunk.rows.append(row)
                chunk.weight += _ROW_WEIGHT + len(row.text or "")
            if chunk.rows and (row is None or chunk.weight >= weight or len(chunk.rows) >= most_rows):
                yield chunk
                chunk = Chunk([], 0)
            if row is None:
                yield None
    except Exception:
        if chunk.rows:
            yield chunk
        raise
    if chunk.rows:
        yield chunk


def with_pauses(rows: Iterable[Row]) -> Iterator[Row | None]:
    """The rows of a terminal or a pipe, with ``None`` wherever the next one keeps us waiting."""
    queue: Queue[Row | BaseException] = Queue(_MOST_ROWS_AHEAD)

    def read(kept_open: object) -> None:
        try:
            for row in rows:
                queue.put(row)
            queue.put(StopIteration())
        except Exception as error:
            queue.put(error)

    # Python aborts if it closes standard input on exit while a thread waits on it. The thread's reference
    # to it prevents that.
    Thread(target=read, args=[sys.stdin], daemon=True).start()
    while True:
        try:
            item = queue.get(timeout=_PAUSE)
        except Empty:
            yield None
            item = queue.get()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, BaseException):
            raise item
        yield item
