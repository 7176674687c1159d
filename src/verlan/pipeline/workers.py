"""A lazy, ordered map over worker processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from verlan.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

_AHEAD = 3
"""Jobs in flight for each worker: none waits for work, and memory stays flat."""
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def ordered_map(function: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    """``map(function, jobs)``, in this process if there is one worker."""
    if workers < 1:
        raise InputError(f"there must be at least one worker, not {workers}")
    return map(function, jobs) if workers == 1 else _in_processes(function, jobs, workers)


def _in_processes(function: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    # Loky starts fresh processes as spawn does, but does not run the caller's script again in each.
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(workers, env=_ONE_THREAD)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(executor.submit(function, job))
            if len(pending) >= _AHEAD * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        executor.shutdown(kill_workers=bool(pending))
