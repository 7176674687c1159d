"""Outputs that appear whole, and whose unfinished work outlives Ctrl-C, ``kill -9`` and a full disk.

Work goes to a hidden folder beside the output. A journal there has a line for each chunk: a digest of its
rows and a checksum of its bytes. A later run reads the input again, pipes included, and keeps the chunks
for as long as both agree. So files may reach the disk in any order, and their dates do not matter.
"""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from verlan.corpus.output import Formatter
from verlan.corpus.rows import Chunk
from verlan.corpus.work import Formatted, Tally
from verlan.errors import InputError
from verlan.runtime.atomic import put_in_place

_JOURNAL = "_journal"
_OUR_FILE = re.compile(rf"part-\d{{6,}}\.[a-z]+|_run-[0-9a-f]{{16}}|{_JOURNAL}|\.DS_Store|Thumbs\.db")
_SUFFIXES = {"text": "txt", "pretty": "txt", "brackets": "mrg", "multilexnorm": "norm"}


def workspace_of(target: Path) -> Path:
    """Where the unfinished work of an output is."""
    real = target.resolve()
    return real.parent / f".{real.name}.partial"


class Output(ABC):
    """Call `reuse` on each chunk until it gives ``None``, `add` that one and the rest, then `finish`."""

    def __init__(self, target: Path, formatter: Formatter, fingerprint: str) -> None:
        self.name, self.target, self.formatter = target, target.resolve(), formatter
        self.fingerprint = fingerprint
        self.workspace = workspace_of(target)
        self.folder = self.workspace / fingerprint[:16]
        self.chunks_done = 0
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
        """The tally of the next chunk, if an earlier run did these very rows and its bytes are intact."""
        position = self._journal.tell()
        line = self._journal.readline()
        with suppress(ValueError, KeyError, TypeError, OSError):
            entry = json.loads(line)
            if entry["rows"] != _digest(chunk):
                self._say(f"the input has changed; doing it again from row {chunk.rows[0].number:,}")
            elif line.endswith(b"\n") and self._keep(entry["size"], entry["checksum"]):
                self.chunks_done += 1
                return Tally(**entry["tally"])
        self._journal.seek(position)
        return None

    def add(self, chunk: Chunk, formatted: Formatted) -> None:
        """Store the next chunk."""
        self._drop_the_rest()
        self._write(formatted.content)
        entry: dict[str, Any] = {"rows": _digest(chunk), "size": len(formatted.content)}
        entry |= {"checksum": zlib.crc32(formatted.content), "tally": asdict(formatted.tally)}
        self._journal.write(f"{json.dumps(entry)}\n".encode())
        self._journal.flush()
        self.chunks_done += 1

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
    """The chunks are appended to one file, which takes the name of the output at the end."""

    def _prepare(self) -> None:
        self.folder.mkdir(exist_ok=True)
        self._head = self.formatter.head()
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
        if self.formatter.is_assembled:
            whole = self.folder / "whole"
            self._journal.seek(0)
            self._data.seek(0)
            contents = (self._data.read(json.loads(line)["size"]) for line in self._journal)
            with whole.open("wb") as stream:
                self.formatter.assemble(contents, stream)
        else:
            self._write(self.formatter.tail())
        self._files.close()
        put_in_place(whole, self.target)


class Partitions(Output):
    """A folder with a file for each chunk. Its journal stays beside it, so that a second run does no work."""

    def _prepare(self) -> None:
        # Polars reads every file of a folder that is not empty. So the folder only gets an empty mark.
        mark = f"_run-{self.fingerprint[:16]}"
        self._kept_journal = self.target.with_name(f".{self.target.name}.journal")
        if self.target.exists() and (strangers := self._strangers()):
            raise InputError.at(self.name, f"this folder would be replaced, and it holds {strangers[0]}")
        if not self.folder.exists():
            self.folder.mkdir()
            if (self.target / mark).exists() and self._kept_journal.exists():
                with suppress(OSError):  # Where files cannot be linked, the work is done again.
                    for part in self.target.glob("part-*"):
                        (self.folder / part.name).hardlink_to(part)
                shutil.copyfile(self._kept_journal, self.folder / _JOURNAL)
        (self.folder / mark).touch()

    def _strangers(self) -> list[str]:
        if not self.target.is_dir():
            raise InputError.at(self.name, "this is a file, and the output is to be a folder")
        names = sorted(path.name for path in self.target.iterdir())
        is_ours = any(name.startswith("_run-") for name in names)
        return [name for name in names if not (is_ours and _OUR_FILE.fullmatch(name))]

    def _part(self, number: int) -> Path:
        format = self.formatter.format
        return self.folder / f"part-{number:06}.{_SUFFIXES.get(format, format)}"

    def _keep(self, size: int, checksum: int) -> bool:
        return zlib.crc32(self._part(self.chunks_done).read_bytes()) == checksum

    def _truncate(self) -> None:
        for part in self.folder.glob("part-*"):
            if int(part.stem.removeprefix("part-")) >= self.chunks_done:
                part.unlink()

    def _write(self, content: bytes) -> None:
        self._part(self.chunks_done).write_bytes(content)

    def _publish(self) -> None:
        if not self.chunks_done:
            with self._part(0).open("wb") as stream:
                self.formatter.assemble((), stream)
        self._files.close()
        (self.folder / _JOURNAL).replace(self._kept_journal)
        if self.target.exists():
            shutil.rmtree(self.workspace / "replaced", ignore_errors=True)
            self.target.rename(self.workspace / "replaced")
        self.folder.rename(self.target)


def _digest(chunk: Chunk) -> str:
    return hashlib.blake2b(repr(chunk.rows).encode(), digest_size=12).hexdigest()
