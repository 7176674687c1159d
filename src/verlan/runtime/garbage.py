"""Documents hold no cycles, so the time that the garbage collector spends looking for some is lost."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000
"""More than a batch holds, so that it is gone before the collector looks at it."""


def collect_seldom() -> None:
    """Spare a process that is ours alone most collections, those of its exit included."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """The same for a while, in a process that is the caller's.

    Only the call that raises the threshold puts it back, so calls may nest and overlap in threads.
    """
    usual = gc.get_threshold()[0]
    if not 0 < usual < _ALLOCATIONS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(usual)
