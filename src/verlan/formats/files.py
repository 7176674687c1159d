"""Text files in and out: standard streams, compression by suffix, and outputs that appear whole."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from verlan.errors import InputError

Source = str | os.PathLike[str]

STANDARD_STREAM = "-"
MAX_LINE_LENGTH = 50_000_000
"""In characters: far above any post or tree, and stops a file with no line ends from filling memory."""
MAX_BLOCK_LINES = 1_000_000
"""Between two blank lines, where those end a sentence or a post. A file without any is not read whole."""

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_WRITING: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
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
    """Whether a file's name ends in ``.gz``, ``.bz2`` or ``.xz``."""
    return Path(path).suffix.lower() in _COMPRESSED


def content_suffix(path: Source) -> str:
    """The suffix that tells a file's format, in lower case: ``.mrg`` for ``train.MRG.gz``."""
    return Path(Path(path).stem if is_compressed(path) else path).suffix.lower()


@contextmanager
def open_text(
    path: Source, *, encoding: str = "utf-8-sig", errors: str = "strict", newline: str | None = None
) -> Iterator[TextIO]:
    """Open a file, or standard input for ``-``, for reading. The default encoding drops a byte-order mark."""
    with ExitStack() as stack:
        if str(path) == STANDARD_STREAM:
            binary = sys.stdin.buffer
        else:
            binary = stack.enter_context(_COMPRESSED.get(Path(path).suffix.lower(), open)(path, "rb"))
        try:
            text = io.TextIOWrapper(binary, encoding=encoding, errors=errors, newline=newline)
        except LookupError:
            raise InputError(f"{encoding}: not a text encoding") from None
        try:
            yield text
        except UnicodeError as error:
            raise InputError.at(source_name(path), f"{_not_text(encoding)} ({error})") from None
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            if getattr(error, "errno", None) or not is_compressed(path):  # bad gzip and bzip2 have no errno
                raise
            raise InputError.at(source_name(path), f"the compressed data is damaged ({error})") from None
        finally:
            if not text.closed:
                text.detach()  # or collecting the wrapper would close standard input


def read_lines(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[str]:
    """The lines of a file without their ends. Only LF, CRLF and CR end a line."""
    if isinstance(path, StartedFile):
        yield from path.lines
        return
    # Decoding runs a block ahead of the lines, so bad bytes are carried through to be placed exactly.
    with open_text(path, encoding=encoding, errors="surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
            line = line.removesuffix("\n")
            if len(line) > MAX_LINE_LENGTH:
                cause = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                raise InputError.at(source_name(path), cause, number)
            if not line.isascii() and (bad := _UNDECODED.search(line)):
                cause = f"{_not_text(encoding)} (byte 0x{ord(bad[0]) & 0xFF:02x})"
                raise InputError.at(source_name(path), cause, number, bad.start() + 1)
            yield line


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


@contextmanager
def atomic_output(path: Source) -> Iterator[TextIO]:
    """Write UTF-8 to a file that appears whole or not at all, or to standard output for ``-``.

    Half a surrogate pair, which JSON can hold and UTF-8 cannot, is written as its escape.
    """
    if str(path) == STANDARD_STREAM:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(**_WRITING)
        yield sys.stdout
        return
    opener = _COMPRESSED.get(Path(path).suffix.lower(), open)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must not be replaced
        with opener(path, "wt", **_WRITING) as text:
            yield text
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with opener(partial, "wt", **_WRITING) as text:
            if target.exists():
                shutil.copymode(target, partial)
            yield text
        partial.replace(target)
    except OSError as error:
        if str(error.filename) == str(partial):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def one_line(text: str) -> str:
    """Text fit for one field of one line: each run of white space is one space."""
    return " ".join(text.split())


def _not_text(encoding: str) -> str:
    return f"the file is not {encoding.upper().removesuffix('-SIG')} text"
