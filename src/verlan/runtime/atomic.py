"""Files that appear whole or not at all, whenever the process is stopped and however full the disk is."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_file(target: Path) -> Iterator[BinaryIO]:
    """Write to a hidden draft beside `target`, which replaces it only if the block ends without an error."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with draft.open("wb") as stream:
            if target.exists():  # The draft of a private file is private from its first byte.
                draft.chmod(stat.S_IMODE(target.stat().st_mode) | stat.S_IWUSR)
            yield stream
        put_in_place(draft, target)
    except OSError as error:
        if str(error.filename) == str(draft):
            error.filename = str(target)
        raise
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(finished: Path, target: Path) -> None:
    """Make a finished file the `target`, on the same disk. An older target passes on its permissions."""
    with finished.open("ab") as stream:
        os.fsync(stream.fileno())  # After a power cut, the new name must not lead to an empty file.
    if target.exists():
        shutil.copymode(target, finished)
    finished.replace(target)
