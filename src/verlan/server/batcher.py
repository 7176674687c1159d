"""One thread that analyses the posts of all requests, in their order of arrival.

A pipeline's caches cannot be shared between threads, and the event loop must stay free to answer. Small
requests that are waiting at the same time go through together, since a batch costs less than its posts apart.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple

from verlan.document import Document
from verlan.engine.protocol import Layer
from verlan.normalize.settings import ChangeOptions
from verlan.pipeline import Pipeline, Stage

_ENOUGH_CHARACTERS = 10_000
"""A larger batch is hardly faster, and would keep its first request waiting."""
_TURNS_OF_A_REQUEST = 3
"""Those of the event loop between a request's bytes and its place in the queue."""


class _Job(NamedTuple):
    settings: tuple[Pipeline, Stage, bool, frozenset[Layer] | None, ChangeOptions | None]
    """Jobs can run as one batch when these are equal."""
    texts: Sequence[str]
    future: asyncio.Future[list[Document]]


class Batcher:
    """For one event loop. No request is held back for others that have not yet reached the server."""

    def __init__(self) -> None:
        self._waiting: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="verlan")
        self._serving: asyncio.Task[None] | None = None

    def submit(
        self,
        pipeline: Pipeline,
        texts: Sequence[str],
        *,
        until: Stage,
        tokenized: bool,
        layers: frozenset[Layer] | None = None,
        change_options: ChangeOptions | None = None,
    ) -> asyncio.Future[list[Document]]:
        job = _Job((pipeline, until, tokenized, layers, change_options), texts, asyncio.Future())
        self._waiting.append(job)
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return job.future

    async def _serve(self) -> None:
        while self._waiting:
            await self._let_requests_in()
            if not (jobs := self._next_jobs()):
                continue
            outcomes = await asyncio.wrap_future(self._thread.submit(_run, jobs))
            for job, outcome in zip(jobs, outcomes, strict=True):
                if job.future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    job.future.set_exception(outcome)
                else:
                    job.future.set_result(outcome)

    async def _let_requests_in(self) -> None:
        """Let the loop write the answers that are ready, and read the requests that have arrived.

        Otherwise the clients split into groups that take turns, in smaller batches, and the two threads keep
        taking the interpreter from each other. The guard bounds the number of requests, and so this wait.
        """
        known = 0
        while known < len(self._waiting):
            known = len(self._waiting)
            for _ in range(_TURNS_OF_A_REQUEST):
                await asyncio.sleep(0)

    def _next_jobs(self) -> list[_Job]:
        jobs: list[_Job] = []
        size = 0
        while (
            self._waiting
            and size < _ENOUGH_CHARACTERS
            and (not jobs or self._waiting[0].settings == jobs[0].settings)
        ):
            if not (job := self._waiting.popleft()).future.cancelled():
                jobs.append(job)
                size += sum(map(len, job.texts))
        return jobs


def _run(jobs: Sequence[_Job]) -> list[list[Document] | Exception]:
    """If a batch fails, its jobs are run apart, so that only the request at fault fails."""
    pipeline, until, tokenized, layers, change_options = jobs[0].settings
    try:
        texts = chain.from_iterable(job.texts for job in jobs)
        results = pipeline.pipe(
            texts, until=until, tokenized=tokenized, layers=layers, change_options=change_options
        )
        documents = iter(list(results))
    except Exception as error:
        return [error] if len(jobs) == 1 else [_run([job])[0] for job in jobs]
    return [list(islice(documents, len(job.texts))) for job in jobs]
