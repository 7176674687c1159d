"""Text that a terminal shows and does not obey. A post may hold codes that clear the screen, or worse."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from typing import Any

# Control characters drive a terminal, and direction marks reorder what is printed after them.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_ANY = re.compile(_UNPRINTABLE)
_ANY_BUT_LAYOUT = re.compile(rf"(?![\t\n]|\r\n){_UNPRINTABLE}")


def escaped(text: str, *, keep_layout: bool = False) -> str:
    """Each control character as Python would write it; with `keep_layout`, all but tabs and line ends."""
    return (_ANY_BUT_LAYOUT if keep_layout else _ANY).sub(lambda match: ascii(match[0])[1:-1], text)


class _EscapingStream(io.BufferedIOBase):
    """Passes UTF-8 on to a terminal, escaped. Closing it leaves the terminal open."""

    def __init__(self, terminal: Any) -> None:
        self.terminal = terminal
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def write(self, content: Any) -> int:
        self.terminal.write(escaped(self._decoder.decode(bytes(content)), keep_layout=True).encode())
        self.terminal.flush()
        return len(content)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.terminal.fileno()


def escaping(binary: Any) -> Any:
    """A binary stream that is safe to write posts to. Files and pipes get every byte as it is."""
    return _EscapingStream(binary) if binary.isatty() else binary


@contextmanager
def escaping_terminals() -> Iterator[None]:
    """Escape whatever standard output and standard error send to a terminal, however it is written."""
    with (
        _escaping_text(sys.stdout) as output,
        _escaping_text(sys.stderr) as messages,
        redirect_stdout(output),
        redirect_stderr(messages),
    ):
        yield


def with_colours(stream: Any) -> Any:
    """A standard stream that lets codes through again, for a caller that has `escaped` the user's text."""
    return getattr(stream, "unescaped", stream)


def _escaping_text(stream: Any) -> AbstractContextManager[Any]:
    """To be closed after use: Colorama keeps the stream, and at exit sends a code to it if it is open."""
    if not isinstance(stream, io.TextIOWrapper) or not stream.isatty():
        return nullcontext(stream)
    text: Any = io.TextIOWrapper(escaping(stream.buffer), "utf-8", "backslashreplace", write_through=True)
    text.unescaped = stream
    return text
