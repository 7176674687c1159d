"""Reading text: files and standard input, decompressed as their suffix says."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from verlan.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

Source = str | os.PathLike[str]

STANDARD_STREAM = "-"
MAX_LINE_LENGTH = 50_000_000
"""In characters: far above any post or tree, and stops a file with no line ends from filling memory."""
MAX_BLOCK_LINES = 1_000_000
"""Between two blank lines, where those end a sentence or a post. A file without any is not read whole."""

AUTO_ENCODING = "auto"

_EXPORT_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
"""Those that platforms, Excel and Notepad write."""
_SAMPLE_BYTES = 1 << 23
"""The encoding is told from this much of a file: the first accent of an English table may come late."""
_START_BYTES = 1 << 20
_PIPE_BYTES = 1 << 16
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
"""Reddit's dumps are compressed with a window of 2 GB, which zstd refuses by default."""


def _open_zstd(file: Any, mode: Any, **options: Any) -> Any:
    return zstd.open(file, mode, options=_LONG_WINDOW if "r" in mode else None, **options)


COMPRESSED: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class StartedFile:
    """A file already read in part or whole. It stands for its path, since a pipe cannot be opened twice."""

    path: Source
    lines: Iterable[str]

    def __fspath__(self) -> str:
        return os.fspath(self.path)


def source_name(path: Source) -> str:
    """How messages name a file."""
    return "<stdin>" if os.fspath(path) == STANDARD_STREAM else os.fspath(path)


def is_compressed(path: Source) -> bool:
    """Whether a file's name ends in ``.gz``, ``.bz2``, ``.xz`` or ``.zst``."""
    return Path(path).suffix.lower() in COMPRESSED


def content_suffix(path: Source) -> str:
    """The suffix that tells a file's format, in lower case: ``.mrg`` for ``train.MRG.gz``."""
    return Path(Path(path).stem if is_compressed(path) else path).suffix.lower()


class Lines:
    """A text file, a `member` of a ZIP archive, or standard input for ``-``, to be read once.

    Lines come with their ends. Only LF, CRLF and CR end a line, and a byte-order mark is dropped.
    """

    def __init__(self, path: Source, encoding: str = "utf-8-sig", *, member: str | None = None) -> None:
        self.path, self.name = path, source_name(path) + (f"/{member}" if member else "")
        self._compressed = bool(member) or is_compressed(path)
        # The generator closes the file as soon as this object is dropped, even if it was never read.
        self._holder = _opened(path, member)
        with self._explaining_faults():
            self._on_disk, binary, sample = next(self._holder)
        self.encoding = _encoding_of(sample) if encoding == AUTO_ENCODING else encoding
        try:
            # Decoding runs a block ahead of the lines, so bad bytes are carried through to be placed exactly.
            self._text = io.TextIOWrapper(binary, self.encoding, "surrogateescape", newline="")
        except LookupError:
            raise InputError(f"{encoding}: not a text encoding") from None
        self.start = sample[:_START_BYTES].decode(self.encoding, "replace").removeprefix("\ufeff")
        """The beginning of the text, to tell its format by. Of a pipe, only what has arrived so far."""
        if sample.startswith(b"\x1f\x8b"):
            cause = "this is gzip data; pipe it through `gzip -dc`, or end its name in .gz"
            raise InputError.at(self.name, cause)
        if len(self.start) > 3 and 3 * self.start.count("\0") >= len(self.start):
            cause = "the text is full of NUL bytes; for UTF-16, give --encoding utf-16, or utf-16-le"
            raise InputError.at(self.name, cause, 1)
        self._is_empty = not sample

    def __fspath__(self) -> str:
        """An open file may be given in place of its path, since a pipe cannot be opened twice."""
        return os.fspath(self.path)

    def __iter__(self) -> Iterator[str]:
        return self.segments(MAX_LINE_LENGTH + 1, whole_lines=True)

    def segments(self, size: int, *, whole_lines: bool = False) -> Iterator[str]:
        """The lines, with any that has over `size` characters cut into several segments."""
        if self._is_empty:  # A terminal would wait for a second Ctrl-D.
            return
        number, column = 1, 1
        with self._explaining_faults():
            while segment := self._text.readline(size):
                if whole_lines and len(segment) == size and segment[-1] not in "\r\n":
                    cause = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                    raise InputError.at(self.name, cause, number)
                if not segment.isascii():
                    segment = segment.removeprefix("\ufeff") if number == column == 1 else segment
                    if bad := _UNDECODED.search(segment):
                        cause = self._not_text(f"byte 0x{ord(bad[0]) & 0xFF:02x}")
                        raise InputError.at(self.name, cause, number, column + bad.start())
                if segment:
                    yield segment
                    number, column = (number + 1, 1) if segment[-1] in "\r\n" else (number, column + size)

    def share_read(self) -> float:
        """From 0 to 1, for a regular file. It goes by the bytes on disk, so compressed files count too."""
        return self._on_disk.tell() / (os.fstat(self._on_disk.fileno()).st_size or 1)

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise InputError.at(self.name, self._not_text(str(error))) from None
        except (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, BadZipFile, OSError) as error:
            if getattr(error, "errno", None) or not self._compressed:  # Bad gzip and bzip2 have no errno.
                raise
            raise InputError.at(self.name, f"the compressed data is damaged ({error})") from None

    def _not_text(self, detail: str) -> str:
        name = self.encoding.upper().removesuffix("-SIG")
        return f"the file is not {name} text ({detail}); name its encoding, as in --encoding cp1252"


class _Borrowed(io.BufferedReader):
    """A stream that stays open when its reader is closed, as standard input must."""

    def close(self) -> None:
        pass


def _opened(path: Source, member: str | None) -> Iterator[tuple[Any, Any, bytes]]:
    """Yields once: the file on disk, its decompressed bytes, and a sample of their start."""
    with ExitStack() as stack:
        if str(path) == STANDARD_STREAM:
            buffer: Any = sys.stdin.buffer
            on_disk: Any = _Borrowed(getattr(buffer, "raw", buffer), _PIPE_BYTES)
        else:
            on_disk = stack.enter_context(Path(path).open("rb", _PIPE_BYTES))
        binary = on_disk
        if member:
            binary = stack.enter_context(ZipFile(on_disk).open(member))
        elif is_compressed(path):
            binary = stack.enter_context(COMPRESSED[Path(path).suffix.lower()](on_disk, "rb"))
        if on_disk.seekable():
            position = binary.tell()
            sample = binary.read(_SAMPLE_BYTES)
            binary.seek(position)
        else:
            sample = binary.peek(_PIPE_BYTES)
        yield on_disk, binary, sample


def _encoding_of(sample: bytes) -> str:
    with suppress(UnicodeDecodeError):  # Most files are UTF-8, and chardet is slow to load.
        if "\0" not in sample.decode():
            return "utf-8-sig" if sample.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet

    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_EXPORT_ENCODINGS)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def read_lines(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[str]:
    """The lines of a file without their ends."""
    if isinstance(path, StartedFile):
        yield from path.lines
    else:
        yield from (line.rstrip("\r\n") for line in Lines(path, encoding))


def read_blocks(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[list[tuple[int, str]]]:
    """The runs of lines between blank lines, each line with its number."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate(read_lines(path, encoding=encoding), 1):
        if line.strip(" \t"):
            block.append((number, line))
            if len(block) > MAX_BLOCK_LINES:
                cause = f"no blank line comes within the limit of {MAX_BLOCK_LINES:,} lines"
                raise InputError.at(source_name(path), cause, block[0][0])
        elif block:
            yield block
            block = []
    if block:
        yield block


def one_line(text: str) -> str:
    """Text fit for one field of one line: each run of white space is one space."""
    return " ".join(text.split())
