"""A whole run: rows are read, analysed here or by workers, and written in order."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from verlan.corpus.analyser import Analyser
from verlan.corpus.output import Formatter
from verlan.corpus.reading import Corpus
from verlan.corpus.rows import Chunk, Row, in_chunks, with_pauses
from verlan.corpus.work import CHUNK_ROWS, Formatted, Tally, Work, rescue
from verlan.errors import InputError
from verlan.formats.output import refuse_overwriting
from verlan.pipeline.workers import Pool, ProcessPool, WorkerDiedError, submit_ahead
from verlan.runtime.terminal import escaping

_WORTH_WORKERS = {"tokenize": 2_000_000, "normalize": 600_000, "tag": 400_000, "parse": 200_000}
"""For each stage, the characters that take twice as long to analyse as a worker takes to start."""
_CHUNK_CHARACTERS = 50_000
"""A chunk is what a worker takes and what a resumed run keeps: under a second of work."""
_CHARACTERS_A_POST = 500
"""A partition of long posts has fewer rows, so that its memory and time stay bounded."""


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """Where the work is done. None of it changes the output but `partition_rows`."""

    workers: int | None = None
    """By default, every core once the input proves big."""
    scheduler: str | None = None
    """The address of a Dask scheduler, or the path of its scheduler file."""
    partition_rows: int | None = None
    """If given, the output is a folder of files of this many posts."""
    prepare: Callable[[], None] | None = None
    """Called in the first local process to analyse anything."""


class Watcher:
    """Told how a run goes. This one does nothing about it."""

    def say(self, note: str) -> None:
        """Something that the user would want to know."""

    def advance(self, tally: Tally, share_read: float | None, *, reused: bool) -> None:
        """A chunk is in the output, just done or `reused` from an interrupted run."""


def run(
    rows: Corpus | Sequence[Row],
    analyser: Analyser,
    formatter: Formatter,
    target: Path | None,
    settings: RunSettings | None = None,
    watcher: Watcher | None = None,
) -> Tally:
    """Analyse rows into `target`, or to standard output. After an interruption, the same call resumes."""
    settings, watcher = settings or RunSettings(), watcher or Watcher()
    inputs = rows.paths if isinstance(rows, Corpus) else []
    own_files = [*analyser.options.get("rules", ()), *analyser.options.get("tokenizer_data", ())]
    refuse_overwriting([*inputs, *map(Path, own_files)], target)
    work = Work(analyser, formatter, standalone=settings.partition_rows is not None)
    if target is None or (target.exists() and not target.is_file() and not target.is_dir()):
        return _to_stream(rows, work, target, settings, watcher)
    return _to_file(rows, work, target, settings, watcher)


def _to_file(
    rows: Corpus | Sequence[Row], work: Work, target: Path, settings: RunSettings, watcher: Watcher
) -> Tally:
    from verlan.corpus.resuming import OneFile, Partitions

    paths, reading = (rows.paths, rows.settings) if isinstance(rows, Corpus) else ([], None)
    inputs = [str(path.resolve()) for path in paths]
    identity = inputs, work.analyser.fingerprint, work.formatter, reading, settings.partition_rows
    fingerprint, tally = hashlib.sha256(repr(identity).encode()).hexdigest(), Tally()
    kind = Partitions if work.standalone else OneFile
    with kind(target, work.formatter, fingerprint).opened(watcher.say) as output:
        chunks = _chunks(rows, settings, promptly=False)
        left: list[Chunk] = []
        for chunk in filter(None, chunks):
            if (reused := output.reuse(chunk)) is None:
                left.append(chunk)
                break
            tally.add(reused)
            watcher.advance(tally, chunk.share_read, reused=True)
        if tally.rows:
            watcher.say(f"resuming: {tally.rows:,} rows were already done")
        with closing(_formatted_chunks(chain(left, chunks), work, settings, watcher)) as results:
            for chunk, formatted in results:
                output.add(chunk, formatted)
                tally.add(formatted.tally)
                watcher.advance(tally, chunk.share_read, reused=False)
        output.finish()
    return tally


def _to_stream(
    rows: Corpus | Sequence[Row], work: Work, device: Path | None, settings: RunSettings, watcher: Watcher
) -> Tally:
    tally = Tally()

    def contents(results: Iterable[tuple[Chunk, Formatted]]) -> Iterator[bytes]:
        for chunk, formatted in results:
            yield formatted.content
            tally.add(formatted.tally)
            watcher.advance(tally, chunk.share_read, reused=False)

    with (
        device.open("wb") if device else nullcontext(sys.stdout.buffer) as stream,
        closing(
            _formatted_chunks(_chunks(rows, settings, promptly=True), work, settings, watcher)
        ) as results,
    ):
        work.formatter.assemble(contents(results), escaping(stream) if device else stream)
        stream.flush()
    return tally


def _chunks(rows: Corpus | Sequence[Row], settings: RunSettings, *, promptly: bool) -> Iterator[Chunk | None]:
    """If `promptly`, a pause in a stream ends a chunk.

    Otherwise chunks depend on the input alone, so that every run gives the same bytes.
    """
    corpus = rows if isinstance(rows, Corpus) else None
    most_rows = settings.partition_rows or CHUNK_ROWS
    weight = max(_CHUNK_CHARACTERS, (settings.partition_rows or 0) * _CHARACTERS_A_POST)
    source = with_pauses(rows) if promptly and corpus and corpus.is_stream else rows
    for chunk in in_chunks(source, weight=weight, most_rows=most_rows):
        if chunk and corpus:
            chunk.share_read = corpus.share_read()
        yield chunk


def _formatted_chunks(
    chunks: Iterator[Chunk | None], work: Work, settings: RunSettings, watcher: Watcher
) -> Generator[tuple[Chunk, Formatted], None, None]:
    """Chunks are analysed in this process, until enough text comes without a pause to be worth workers."""
    enough = _WORTH_WORKERS[work.analyser.until] if settings.workers is None else 2 * _CHUNK_CHARACTERS
    prepare = [settings.prepare] if settings.prepare else []

    def here(waiting: list[Chunk]) -> Iterator[tuple[Chunk, Formatted]]:
        while waiting:
            if prepare:
                prepare.pop()()
            yield waiting[0], work(waiting.pop(0))

    waiting: list[Chunk] = []
    alone = settings.workers == 1 and not settings.scheduler
    try:
        for chunk in chunks:
            waiting += [chunk] if chunk else []
            if chunk is None or alone:
                yield from here(waiting)
            elif settings.scheduler or (len(waiting) > 1 and sum(one.weight for one in waiting) >= enough):
                if pool := _pool(settings, watcher):
                    break
                alone = True
        else:
            pool = None
    except InputError:
        yield from here(waiting)  # The rows before a fault in the input still get their answers.
        raise
    if pool is None:
        yield from here(waiting)
    else:
        yield from _pooled(pool, chain(waiting, chunks), work, watcher)


def _pooled(
    pool: Pool, chunks: Iterable[Chunk | None], work: Work, watcher: Watcher
) -> Iterator[tuple[Chunk, Formatted]]:
    with closing(pool):
        for chunk, pending in submit_ahead(pool, work, chunks):
            try:
                formatted = pending.result()
            except WorkerDiedError:
                watcher.say(f"workers die on rows {chunk.rows[0].number:,} and after; looking for the cause")
                formatted = rescue(pool, work, chunk)
            yield chunk, formatted


def _pool(settings: RunSettings, watcher: Watcher) -> Pool | None:
    if settings.scheduler:
        from verlan.corpus.dask_pool import DaskPool

        return DaskPool(settings.scheduler, say=watcher.say)
    from loky import cpu_count  # It heeds affinity and the limits of containers and of SLURM jobs.

    size = settings.workers or cpu_count()
    return ProcessPool(size, prepare_first=settings.prepare) if size > 1 else None
