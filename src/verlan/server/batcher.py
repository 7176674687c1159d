"""One thread that analyses the posts of all requests, in their order of arrival.

A pipeline's caches cannot be shared between threads, and the event loop must stay free to answer. Small
requests that are waiting at the same time go through together, since a batch costs less than its posts apart.
"""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple

from verlan.document import Document
from verlan.engine.protocol import Layer
from verlan.normalize.settings import ChangeOptions
from verlan.pipeline import Pipeline, Stage

_ENOUGH_CHARACTERS = 10_000
"""A larger batch is hardly faster, and would keep its first request waiting."""


class _Job(NamedTuple):
    settings: tuple[Pipeline, Stage, bool, frozenset[Layer] | None, ChangeOptions | None]
    """Jobs can run as one batch when these are equal."""
    texts: Sequence[str]
    future: Future[list[Document]]


class Batcher:
    """A request that finds the thread free starts at once: none is held back to fill a batch."""

    def __init__(self) -> None:
        self._waiting: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="verlan")

    def submit(
        self,
        pipeline: Pipeline,
        texts: Sequence[str],
        *,
        until: Stage,
        tokenized: bool,
        layers: frozenset[Layer] | None = None,
        change_options: ChangeOptions | None = None,
    ) -> Future[list[Document]]:
        job = _Job((pipeline, until, tokenized, layers, change_options), texts, Future())
        self._waiting.append(job)
        self._thread.submit(self._run_next)
        return job.future

    def _run_next(self) -> None:
        jobs: list[_Job] = []
        size = 0
        while (
            self._waiting
            and size < _ENOUGH_CHARACTERS
            and (not jobs or self._waiting[0].settings == jobs[0].settings)
        ):
            if (job := self._waiting.popleft()).future.set_running_or_notify_cancel():
                jobs.append(job)
                size += sum(map(len, job.texts))
        if jobs:
            _run(jobs)


def _run(jobs: Sequence[_Job]) -> None:
    pipeline, until, tokenized, layers, change_options = jobs[0].settings
    try:
        texts = chain.from_iterable(job.texts for job in jobs)
        results = pipeline.pipe(
            texts, until=until, tokenized=tokenized, layers=layers, change_options=change_options
        )
        documents = iter(list(results))
    except Exception as error:
        if len(jobs) == 1:
            return jobs[0].future.set_exception(error)
        for job in jobs:  # so that only the request at fault fails
            _run([job])
    else:
        for job in jobs:
            job.future.set_result(list(islice(documents, len(job.texts))))
