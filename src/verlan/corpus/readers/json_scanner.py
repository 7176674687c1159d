"""A JSON document of any size, entered one level at a time. The standard library decodes the values."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from verlan.corpus.readers.table import DEEPEST_FIELD
from verlan.errors import InputError
from verlan.formats.files import MAX_LINE_LENGTH

BLOCK = 1 << 16
"""Characters read at once."""
TOO_DEEP = f"the JSON is nested more than {DEEPEST_FIELD} deep"

_DECODER = json.JSONDecoder(strict=False)
_BLANK = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_MARGIN = 12
"""A number or an error this near the end of what has been read may be due to the cut."""


class Scanner:
    """A position in JSON text that comes in segments. Only the current value is held in memory."""

    def __init__(self, segments: Iterable[str], name: str, line: int = 1) -> None:
        self.name, self.line = name, line
        self._segments, self._text, self._at = iter(segments), "", 0

    def peek(self) -> str:
        """The next character that is not blank; empty at the end."""
        while True:
            self._move(_BLANK.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, marks: str) -> str:
        """Pass the next character, which must be one of `marks`."""
        if not (mark := self.peek()):
            raise self._fault("the file ends too soon; was it cut short?")
        if mark not in marks:
            raise self._fault(f"found {mark!r} in place of {' or '.join(map(repr, marks))}")
        self._at += 1
        return mark

    def entries(self) -> Iterator[str | None]:
        """Enter an object or an array. After each key, or ``None`` in an array, the caller reads a value."""
        closing = "}" if self.take("{[") == "{" else "]"
        while self.peek() != closing:
            key = None
            if closing == "}":
                key = str(self.value())
                self.take(":")
            yield key
            if self.take("," + closing) == closing:
                return
        self.take(closing)

    def value(self) -> Any:
        """The next value, whole."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos + _MARGIN > len(self._text)
                if is_cut and self._read_more():
                    continue
                lines_down = self._text.count("\n", self._at, error.pos)
                raise self._fault(error.msg.removesuffix(" at").lower(), lines_down) from None
            except (ValueError, RecursionError) as error:
                raise self._fault(TOO_DEEP if isinstance(error, RecursionError) else str(error)) from None
            if end + _MARGIN > len(self._text) and isinstance(value, int | float) and self._read_more():
                continue
            source = self._text[self._at : end]
            if is_too_deep(value, source):
                raise self._fault(TOO_DEEP)
            self._move(end)
            return mended(value, source)

    def abandon(self) -> None:
        """Go to the end of the text without reading it."""
        self._segments, self._text, self._at = iter(()), "", 0

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """Double what is held, so that decoding a long value again and again takes linear time in all."""
        held = len(self._text) - self._at
        if held > MAX_LINE_LENGTH:
            raise self._fault(f"a value is longer than the limit of {MAX_LINE_LENGTH:,} characters")
        more, size = [], 0
        for segment in self._segments:
            more.append(segment)
            size += len(segment)
            if size >= max(min(held, MAX_LINE_LENGTH - held), BLOCK):
                break
        if more:
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return bool(more)

    def _fault(self, cause: str, lines_down: int = 0) -> InputError:
        return InputError.at(self.name, f"not readable as JSON ({cause})", self.line + lines_down)


def is_too_deep(value: Any, source: str) -> bool:
    """Whether a value, decoded from `source`, is nested past the limit."""
    if source.count("{") + source.count("[") <= DEEPEST_FIELD:
        return False
    depth, level = 0, [value]
    while level := [one for one in level if isinstance(one, dict | list)]:
        level = [inner for one in level for inner in (one.values() if isinstance(one, dict) else one)]
        depth += 1
    return depth > DEEPEST_FIELD


def mended(value: Any, source: str) -> Any:
    """Platforms cut posts in the middle of an emoji. UTF-8 cannot write that half, so it is replaced."""
    if not _ESCAPED_SURROGATE.search(source):
        return value
    text, halves = _SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
    return json.loads(text) if halves else value
