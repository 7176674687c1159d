"""A lazy, ordered map over worker processes that may die."""

from __future__ import annotations

import os
import pickle
import signal
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from queue import SimpleQueue
from threading import Lock
from typing import Any, Protocol, TypeVar

from verlan.errors import InputError, VerlanError
from verlan.runtime.garbage import collect_seldom

Job = TypeVar("Job")
Result = TypeVar("Result")

_AHEAD = 3
"""Jobs in flight for each worker: none waits for work, and memory stays flat."""
_ATTEMPTS = 2
"""One death may be bad luck. A job that has killed two workers is the cause."""
_PATIENCE = 900
"""Seconds before a silent worker counts as dead: far more than the largest job takes, compiling included."""
_STARTING = Lock()
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerDiedError(VerlanError):
    """Every worker that took a job died of it."""


class Pending(Protocol):
    """A job under way."""

    def result(self) -> Any:
        """Wait for it. Raises what the job raised, or `WorkerDiedError`."""


class Pool(Protocol):
    """Somewhere to run jobs: processes here, or a cluster."""

    @property
    def size(self) -> int:
        """How many jobs run at once."""

    def submit(self, function: Callable[[Any], Any], job: Any) -> Pending: ...

    def close(self) -> None:
        """Drop the jobs that are left."""


def ordered_map(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Generator[Result, None, None]:
    """``map(function, jobs)``, in this process if there is one worker."""
    if workers < 1:
        raise InputError(f"there must be at least one worker, not {workers}")

    def results() -> Generator[Result, None, None]:
        if workers == 1:
            yield from map(function, jobs)
            return
        with closing(ProcessPool(workers)) as pool:
            for _, pending in submit_ahead(pool, function, jobs):
                yield pending.result()

    return results()


def submit_ahead(
    pool: Pool, function: Callable[[Job], Any], jobs: Iterable[Job | None]
) -> Generator[tuple[Job, Pending], None, None]:
    """Each job in order, with the next few already under way.

    ``None`` among the jobs says that the next may be long in coming, so those under way come out first. They
    do too before an error in making the jobs is raised.
    """
    window: deque[tuple[Job, Pending]] = deque()
    try:
        for job in jobs:
            if job is not None:
                window.append((job, pool.submit(function, job)))
            while len(window) >= (1 if job is None else _AHEAD * pool.size):
                yield window.popleft()
    except VerlanError:
        yield from window
        raise
    while window:
        yield window.popleft()


class ProcessPool:
    """Processes that start when first needed, and again when they die. The first one runs `prepare_first`.

    Each has a pipe of its own, where the usual executors share one queue. So a death is seen at once, even in
    the middle of an answer, it costs only the job that caused it, and no worker outlives a killed parent.
    """

    def __init__(self, size: int, *, prepare_first: Callable[[], None] | None = None) -> None:
        self.size = size
        self._workers = [_Worker(None if number else prepare_first) for number in range(size)]
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size)

    def submit(self, function: Callable[[Job], Result], job: Job) -> Future[Result]:
        return self._threads.submit(self._run, pickle.dumps((function, job)))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()

    def _run(self, request: bytes) -> Any:
        worker = self._idle.get()
        try:
            answer = worker.ask(request)
        finally:
            self._idle.put(worker)
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result


class _Worker:
    def __init__(self, prepare: Callable[[], None] | None) -> None:
        self._prepare = prepare
        self._process: Any = None
        self._pipe: Any = None
        self._retired = False
        self._lock = Lock()

    def ask(self, request: bytes) -> bytes:
        for _ in range(_ATTEMPTS):
            if not self._start():
                break
            with suppress(EOFError, OSError):
                self._pipe.send_bytes(request)
                if self._pipe.poll(_PATIENCE):
                    return self._pipe.recv_bytes()
            self.stop()
        raise WorkerDiedError("a worker process died twice on the same text; is memory short?")

    def retire(self) -> None:
        """From another thread: make `ask` fail now."""
        with self._lock:
            self._retired = True
            self._kill()

    def stop(self) -> None:
        with self._lock:
            if self._process is not None:
                self._kill()
                self._process.join()
                self._pipe.close()
                self._process = None

    def _kill(self) -> None:
        if self._process is not None and self._process.is_alive():
            os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def _start(self) -> bool:
        # Loky starts fresh processes as spawn does, but does not run the caller's script again in each.
        from loky.backend import get_context

        with _STARTING, self._lock:
            if self._process is None and not self._retired:
                context = get_context("loky")
                self._pipe, theirs = context.Pipe()
                process = context.Process(
                    target=_serve, args=(theirs, self._prepare), env=_ONE_THREAD, daemon=True
                )
                process.start()
                theirs.close()
                self._process = process
            return not self._retired


def _serve(pipe: Any, prepare: Callable[[], None] | None) -> None:
    # Ctrl-C reaches the whole group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    if prepare:
        prepare()
    with suppress(EOFError, OSError):
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))


def _answer(request: bytes) -> bytes:
    try:
        function, job = pickle.loads(request)
        return pickle.dumps((function(job), None))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))
