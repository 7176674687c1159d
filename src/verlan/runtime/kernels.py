"""Numba's `njit`, with a disk cache that survives damage. Every kernel is declared with it."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps
from numba.extending import register_jitable


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """The cache files of one kernel. Whatever is damaged counts as missing, so it is compiled again.

    Numba itself trusts them: a file cut short by a crash or a full disk fails every later run, and changed
    machine code is executed. So each entry holds a checksum, and the key that it was saved under.
    """

    def save(self, key: Any, data: Any) -> None:
        content = dumps((key, data))
        with suppress(OSError):  # A full disk costs the next run some time, and must not end this one.
            super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            checksum, content = super().load(key)
            if zlib.crc32(content) == checksum:
                saved_key, data = pickle.loads(content)
                return data if saved_key == key else None
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}


class _LeanCache(FunctionCache):  # type: ignore[misc]
    """Before it loads a kernel, Numba imports its whole compiler: a fifth of a short run.

    The machine code of a kernel that does without Numba's runtime needs none of it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        return self._load_overload(signature, context)


def njit(*, cache: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator that takes the options of ``numba.njit``."""

    def decorate(function: Callable[..., Any]) -> Any:
        kernel = numba.njit(cache=cache, no_cfunc_wrapper=True, **options)(function)  # noqa: TID251
        if cache and not numba.config.DISABLE_JIT:
            kernel._cache._cache_file.__class__ = _CheckedFiles
            if options.get("_nrt") is False:
                kernel._cache.__class__ = _LeanCache
        return kernel

    return decorate


# Every new installation pays for compiling the kernels that analyse text. Without Numba's runtime they cannot
# allocate, so their callers bring the arrays, but they compile in half the time and count no references.
_LEAN: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}

kernel = njit(cache=True, **_LEAN)
"""For a function that Python calls."""

summing_kernel = njit(cache=True, fastmath={"reassoc", "contract"}, **_LEAN)
"""The same, with sums reordered so that they become vectors. The order depends on the arrays' sizes alone."""

step: Callable[[Any], Any] = register_jitable(forceinline=True, no_cfunc_wrapper=True, **_LEAN)
"""For a function that only kernels call."""
