"""Uncompressed copies of the shipped models' parts, kept beside the compiled kernels.

Inflating the parts is a fifth of a short run. A copy is never needed: one that is missing, damaged or made
from another release counts as absent, and one that cannot be written is done without.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.atomic import atomic_file
from verlan.runtime.kernel_cache import cache_folder


def read_unpacked(name: str, digest: str) -> dict[str, NDArray[Any]] | None:
    """The arrays that were saved under this name and digest. The archive has a checksum for each."""
    # On damaged bytes, zipfile and NumPy raise a dozen kinds of error between them.
    with suppress(Exception), _path(name).open("rb") as file:
        archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
        if archive["arr_0"].tolist() == [digest, *archive.files[:-1]]:
            return {key: archive[key] for key in archive.files[:-1]}
    return None


def save_unpacked(name: str, digest: str, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Replace the copy of this name. Its last array, ``arr_0``, holds the digest and the others' names."""
    with suppress(OSError):
        _path(name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(_path(name)) as file:
            np.savez(file, allow_pickle=False, **arrays, arr_0=np.array([digest, *arrays]))


def _path(name: str) -> Path:
    return cache_folder() / "verlan-models" / f"{name}.npz"
