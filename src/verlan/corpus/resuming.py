"""Outputs that appear whole, and whose unfinished work outlives Ctrl-C, ``kill -9`` and a full disk.

Work goes to a hidden folder beside the output. A journal there has a line for each piece: a digest of the
rows it came from and a checksum of its bytes. A later run reads the input again, pipes included, and keeps
pieces for as long as both agree. So nothing needs to be flushed in any order, and no date is trusted.
"""

from __future__ import annotations

import hashlib
import json
import shutil
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from verlan.corpus.jobs import Piece, Tally
from verlan.corpus.output import Encoder
from verlan.corpus.rows import Chunk
from verlan.errors import InputError
from verlan.runtime.atomic import put_in_place

_JOURNAL = "_journal"
"""Arrow, Dask and Spark pass over a file whose name starts with an underscore."""
_SUFFIXES = {"text": "txt", "pretty": "txt", "brackets": "mrg", "multilexnorm": "norm"}


def workspace_of(target: Path) -> Path:
    """Where the unfinished work of an output is."""
    real = target.resolve()
    return real.parent / f".{real.name}.partial"


class Output(ABC):
    """Call `reuse` on each chunk until it gives ``None``, `add` that one and the rest, then `finish`."""

    def __init__(self, target: Path, encoder: Encoder, fingerprint: str) -> None:
        self.name, self.target, self.encoder = target, target.resolve(), encoder
        self.fingerprint = fingerprint
        self.workspace = workspace_of(target)
        self.folder = self.workspace / fingerprint[:16]
        self.pieces = 0
        self._files = ExitStack()
        self._reusing = True

    @contextmanager
    def opened(self, say: Callable[[str], None]) -> Iterator[Output]:
        """Hold the workspace, which another run may not use meanwhile."""
        self._say = say
        try:
            self.workspace.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError.at(self.name, f"cannot be written ({error.strerror})") from None
        try:
            lock = FileLock(self.workspace / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError.at(self.name, "another run is writing this output") from None
        finished = False
        try:
            with lock, self._files:
                if not self.folder.exists() and any(self.workspace.glob(f"*/{_JOURNAL}")):
                    say("the unfinished run had other files, options or models; starting from the first row")
                self._prepare()
                self._journal = self._files.enter_context((self.folder / _JOURNAL).open("a+b"))
                self._journal.seek(0)
                yield self
                finished = True
        except OSError as error:
            error.filename = error.filename or str(self.name)
            raise
        finally:
            if finished or not any(path.stat().st_size for path in self.workspace.glob(f"*/{_JOURNAL}")):
                shutil.rmtree(self.workspace, ignore_errors=True)

    def reuse(self, chunk: Chunk) -> Tally | None:
        """The tally of the next chunk, if an earlier run did these very rows and its piece is intact."""
        position = self._journal.tell()
        line = self._journal.readline()
        with suppress(ValueError, KeyError, TypeError, OSError):
            entry = json.loads(line)
            if entry["rows"] != _digest(chunk):
                self._say(f"the input has changed; doing it again from row {chunk.rows[0].number:,}")
            elif line.endswith(b"\n") and self._keep(entry["size"], entry["checksum"]):
                self.pieces += 1
                return Tally(**entry["tally"])
        self._journal.seek(position)
        return None

    def add(self, chunk: Chunk, piece: Piece) -> None:
        """Store the next piece."""
        self._drop_the_rest()
        self._write(piece.content)
        entry: dict[str, Any] = {"rows": _digest(chunk), "size": len(piece.content)}
        entry |= {"checksum": zlib.crc32(piece.content), "tally": asdict(piece.tally)}
        self._journal.write(f"{json.dumps(entry)}\n".encode())
        self._journal.flush()
        self.pieces += 1

    def finish(self) -> None:
        """Put the output in its place."""
        self._drop_the_rest()
        self._publish()

    def _drop_the_rest(self) -> None:
        if self._reusing:
            self._reusing = False
            self._journal.truncate(self._journal.tell())
            self._truncate()

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _keep(self, size: int, checksum: int) -> bool: ...

    @abstractmethod
    def _truncate(self) -> None: ...

    @abstractmethod
    def _write(self, content: bytes) -> None: ...

    @abstractmethod
    def _publish(self) -> None: ...


class OneFile(Output):
    """The pieces set end to end, and at last renamed."""

    def _prepare(self) -> None:
        self.folder.mkdir(exist_ok=True)
        self._head = self.encoder.head()
        self._data = self._files.enter_context((self.folder / "data").open("a+b"))
        self._data.seek(0)
        if self._data.read(len(self._head)) != self._head:
            self._data.truncate(0)
            self._write(self._head)
        self._end = len(self._head)

    def _keep(self, size: int, checksum: int) -> bool:
        intact = zlib.crc32(self._data.read(size)) == checksum
        self._end += size * intact
        return intact

    def _truncate(self) -> None:
        self._data.truncate(self._end)
        self._data.seek(self._end)

    def _write(self, content: bytes) -> None:
        self._data.write(content)
        self._data.flush()

    def _publish(self) -> None:
        whole = self.folder / "data"
        if self.encoder.format == "parquet":
            whole = self.folder / "whole"
            self._journal.seek(0)
            self._data.seek(0)
            pieces = (self._data.read(json.loads(line)["size"]) for line in self._journal)
            with whole.open("wb") as stream:
                self.encoder.assemble(pieces, stream)
        else:
            self._write(self.encoder.tail())
        self._files.close()
        put_in_place(whole, self.target)


class Partitions(Output):
    """A folder with a file for each piece. It keeps its journal, so the same command again does no work."""

    def _prepare(self) -> None:
        mark = f"_run-{self.fingerprint[:16]}"
        if self.target.exists() and (strangers := self._strangers()):
            raise InputError.at(self.name, f"this folder would be replaced, and it holds {strangers[0]}")
        if not self.folder.exists():
            self.folder.mkdir()
            if (self.target / mark).exists():
                with suppress(OSError):  # Where files cannot be linked, the work is done again.
                    for part in self.target.glob("part-*"):
                        (self.folder / part.name).hardlink_to(part)
                shutil.copyfile(self.target / _JOURNAL, self.folder / _JOURNAL)
        (self.folder / mark).touch()

    def _strangers(self) -> list[str]:
        if not self.target.is_dir():
            raise InputError.at(self.name, "this is a file, and the output is to be a folder")
        ours = ("part-", "_run-", _JOURNAL, ".DS_Store") if (self.target / _JOURNAL).exists() else ()
        return sorted(path.name for path in self.target.iterdir() if not path.name.startswith(ours))

    def _part(self, number: int) -> Path:
        format = self.encoder.format
        return self.folder / f"part-{number:06}.{_SUFFIXES.get(format, format)}"

    def _keep(self, size: int, checksum: int) -> bool:
        return zlib.crc32(self._part(self.pieces).read_bytes()) == checksum

    def _truncate(self) -> None:
        for part in self.folder.glob("part-*"):
            if int(part.stem.removeprefix("part-")) >= self.pieces:
                part.unlink()

    def _write(self, content: bytes) -> None:
        self._part(self.pieces).write_bytes(content)

    def _publish(self) -> None:
        if not self.pieces:
            with self._part(0).open("wb") as stream:
                self.encoder.assemble((), stream)
        self._files.close()
        if self.target.exists():
            shutil.rmtree(self.workspace / "replaced", ignore_errors=True)
            self.target.rename(self.workspace / "replaced")
        self.folder.rename(self.target)


def _digest(chunk: Chunk) -> str:
    return hashlib.blake2b(repr(chunk.rows).encode(), digest_size=12).hexdigest()
