"""Where compiled kernels are kept, and telling a user why the first run is slow."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def ensure_kernel_cache() -> None:
    """Numba refuses to load a kernel that it can cache neither beside its source nor in the user's home.

    Give it a private temporary folder then. This must run before the first kernel is imported.
    """
    if "NUMBA_CACHE_DIR" in os.environ or not hasattr(os, "getuid"):
        return
    home = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME", "~/.cache")
    in_home = Path(os.path.expanduser(home), "numba")  # noqa: PTH111
    if _writable(Path(__file__).parents[1] / "__pycache__") or _writable(in_home):
        return
    import tempfile

    folder = Path(tempfile.gettempdir(), f"verlan-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    # The cache holds code, so nobody else may have been able to write to it.
    private = status.st_uid == os.getuid() and not status.st_mode & 0o077
    os.environ["NUMBA_CACHE_DIR"] = str(folder) if private else tempfile.mkdtemp(prefix=folder.name)
    if "numba" in sys.modules:
        sys.modules["numba"].config.reload_config()


def _writable(folder: Path) -> bool:
    """Whether a folder can be written to, or made."""
    while not os.path.lexists(folder) and folder != folder.parent:
        folder = folder.parent
    return os.access(folder, os.W_OK | os.X_OK) and folder.is_dir()


def on_first_compilation(call: Callable[[], None]) -> None:
    """Call once if Numba compiles a kernel in this process. Loading one from the cache does not count."""
    from numba.core import event

    calls = [call]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, compilation: Any) -> None:
            while calls:
                calls.pop()()

        def on_end(self, compilation: Any) -> None:
            """Numba requires this method."""

    event.register("numba:compile", Listener())
