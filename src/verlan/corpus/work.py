"""What a worker does with a chunk, and what is done about a post that kills its worker."""

from __future__ import annotations

import io
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verlan.corpus.analyser import HARMLESS, Analyser, Outcome, described
from verlan.corpus.output import Formatter
from verlan.corpus.rows import Chunk, Row, in_chunks
from verlan.pipeline import BATCH_CHARACTERS
from verlan.pipeline.workers import Pool, WorkerDiedError

CHUNK_ROWS = 1000


@dataclass
class Tally:
    """What became of the rows so far."""

    rows: int = 0
    failed: int = 0
    first_failure: str | None = None
    other_languages: dict[str, int] = field(default_factory=dict)

    def add(self, other: Tally) -> None:
        self.rows += other.rows
        self.failed += other.failed
        self.first_failure = self.first_failure or other.first_failure
        self.other_languages = dict(Counter(self.other_languages) + Counter(other.other_languages))


class Formatted(NamedTuple):
    """The bytes of a chunk in the output, and what became of its rows."""

    content: bytes
    tally: Tally


@dataclass(frozen=True)
class Work:
    """Analyses and formats a chunk. If `standalone`, the result is a whole file."""

    analyser: Analyser
    formatter: Formatter
    standalone: bool = False

    def __call__(self, chunk: Chunk) -> Formatted:
        tally = Tally()
        if not self.standalone:
            return Formatted(self._format(chunk.rows, tally), tally)
        smaller = in_chunks(chunk.rows, weight=BATCH_CHARACTERS, most_rows=CHUNK_ROWS)
        file = io.BytesIO()
        self.formatter.assemble((self._format(one.rows, tally) for one in smaller if one), file)
        return Formatted(file.getvalue(), tally)

    def _format(self, rows: list[Row], tally: Tally) -> bytes:
        outcomes = analyse_rows(self.analyser, rows)
        try:
            content = self.formatter.chunk_bytes(rows, outcomes)
        except Exception:
            outcomes = list(map(self._writable, rows, outcomes))
            content = self.formatter.chunk_bytes(rows, outcomes)
        tally.rows += len(rows)
        for row, (document, language, error) in zip(rows, outcomes, strict=True):
            if error:
                tally.failed += 1
                tally.first_failure = tally.first_failure or f"row {row.number:,}: {error}"
            elif document is None and language:
                tally.other_languages[language] = tally.other_languages.get(language, 0) + 1
        return content

    def _writable(self, row: Row, outcome: Outcome) -> Outcome:
        try:
            self.formatter.chunk_bytes([row], [outcome])
        except Exception as error:
            return Outcome(None, outcome.language, described(error))
        return outcome


def analyse_rows(analyser: Analyser, rows: list[Row]) -> list[Outcome]:
    """One outcome for each row, those that could not be read included."""
    analysed = iter(analyser([row.text or "" for row in rows if not row.error]))
    return [Outcome(None, error=row.error) if row.error else next(analysed) for row in rows]


def rescue(pool: Pool, work: Work, chunk: Chunk) -> Formatted:
    """Format a chunk that kills workers. The posts that do so are found by halving, and marked."""
    # If a harmless post kills a worker too, the chunk is not at fault: the run stops, and can be resumed.
    pool.submit(work, Chunk([Row(0, 0, HARMLESS, {})], 0)).result()

    def cleared(rows: list[Row]) -> list[Row]:
        try:
            pool.submit(work, Chunk(rows, 0)).result()
        except WorkerDiedError:
            if len(rows) == 1:
                return [rows[0]._replace(error="the worker died each time it took this post")]
            return cleared(rows[: len(rows) // 2]) + cleared(rows[len(rows) // 2 :])
        return rows

    return pool.submit(work, replace(chunk, rows=cleared(chunk.rows))).result()
