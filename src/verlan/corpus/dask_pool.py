"""A Dask cluster as a pool of workers. Rows and results travel by the network, with no shared disk."""

from __future__ import annotations

import logging
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from verlan.errors import InputError, MissingExtraError, VerlanError
from verlan.formats.files import one_line
from verlan.pipeline.workers import WorkerDiedError
from verlan.runtime.garbage import collecting_seldom

try:
    import distributed
except ImportError:
    raise MissingExtraError(
        "--scheduler needs Verlan's `dask` extra; in Verlan's folder, run: pip install \".[dask]\""
    ) from None

_CONNECTING = 10
_RECOUNTING = 5
"""In seconds. Workers come and go as a batch system grants and ends their jobs."""


class DaskPool:
    """The workers of the scheduler at an address, or of the one that wrote a scheduler file."""

    def __init__(self, scheduler: str, *, say: Callable[[str], None]) -> None:
        self._scheduler, self._say = scheduler, say
        # These log the errors that we report, as tracebacks.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        where = {"scheduler_file" if Path(scheduler).is_file() else "address": scheduler}
        try:
            self._client = distributed.Client(**where, timeout=_CONNECTING, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError.at(
                scheduler, f"no Dask scheduler answers there ({one_line(str(error))})"
            ) from None
        self._workers, self._counted = -1, -float("inf")

    @property
    def size(self) -> int:
        if time.monotonic() > self._counted + _RECOUNTING:
            before = self._workers
            self._workers = len(self._ask(self._client.nthreads))
            self._counted = time.monotonic()
            if before and not self._workers:
                self._say(f"{self._scheduler} has no workers; waiting for some")
        return max(1, self._workers)

    def submit(self, function: Callable[[Any], Any], job: Any) -> _Task:
        # As bytes, which Dask neither searches for keys nor unpickles on its scheduler.
        request = pickle.dumps((function, job))
        return _Task(self, self._ask(lambda: self._client.submit(_run, request, pure=False)))

    def wait(self, future: Any) -> Any:
        """The result of a future. Dask itself gives the task of a dead worker to another."""
        while True:
            try:
                return self._ask(lambda: future.result(timeout=_RECOUNTING))
            except TimeoutError:
                _ = self.size

    def close(self) -> None:
        self._client.close()

    def _ask(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except distributed.KilledWorker:
            raise WorkerDiedError("every worker that takes a task dies; is memory short?") from None
        except Exception as error:
            if isinstance(error, distributed.CancelledError) or self._client.status != "running":
                raise VerlanError(
                    f"{self._scheduler}: lost the scheduler; the same command resumes"
                ) from None
            raise


class _Task:
    def __init__(self, pool: DaskPool, future: Any) -> None:
        self._pool, self._future = pool, future

    def result(self) -> Any:
        return self._pool.wait(self._future)


def _run(request: bytes) -> Any:
    with collecting_seldom():
        function, job = pickle.loads(request)
        return function(job)
