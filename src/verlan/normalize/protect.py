"""Finds the text that only looks misspelt: commands, identifiers, and what a language's table lists."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from verlan.normalize.lattice import Placed
from verlan.normalize.orthography import Orthography

_PROGRAMS = "sudo|apt-get|apt-cache|dpkg|pip3|npm|chmod|chown|grep|ssh|mkdir|wget|systemctl|ifconfig"
"""Commands that are words in no language. Their first arguments are protected too."""
_SHORT_COMMANDS = "cd|cp|dd|df|du|ip|ln|ls|mv|ps|rm|sh|su|tar|tr|vi|wc"
"""Commands that may be shorthand, unless an option or a path follows."""
_NAME = r"[a-z][\w.+-]{0,40}+"

_CODE = re.compile(
    rf"""
      ```.*?```
    | \b(?:{_PROGRAMS})\b(?:\ +-{{0,2}}{_NAME}){{0,3}}+
    | \b(?:{_SHORT_COMMANDS})(?:(?:\ +--?[A-Za-z]\w*+)++|(?=\ +(?:[~/]|\.\.?/|\.\.(?!\.))))
    | (?:(?<![\w'’-]){_NAME})?\ (?:-[A-Za-z](?![\w'’])|--[a-z][\w-]++)     # an option, and its command
    | (?<!\S)[/$][A-Za-z]\w*+                                              # /join, $HOME
    | (?<![\w.])(?:\w{{1,40}}+\.){{0,6}}+\w{{1,40}}+\((?:\)|\w{{1,40}}+[,=.]\w)  # os.getcwd()
    | (?<!\w)[A-Za-z]\w{{0,40}}+=[a-z\d"']\w*+                             # lang=fr
    """,
    re.VERBOSE | re.DOTALL,
)
_HAS_SIGN_OF_CODE = re.compile(r"[`/$~.(=-](?:(?<!\S.)|(?<=\w[(=])|(?<=`))").search
_HAS_PROGRAM = re.compile(_PROGRAMS).search
"""These two are much quicker than `_CODE`, and one of them finds something wherever that does."""
_IDENTIFIER = re.compile(r"(?<=[^\W_])_++(?=[^\W_])")
"""Where a user cut the tokens, an underscore joins the words of a compound instead."""


def protected_positions(
    text: str, sentences: Sequence[Placed], orthography: Orthography, *, pretokenized: bool
) -> Iterator[int]:
    """The positions of a post's lattice whose tokens overlap protected text."""
    patterns = [orthography.protected]
    if _HAS_SIGN_OF_CODE(text) or _HAS_PROGRAM(text):
        patterns.append(_CODE)
    if not pretokenized and "_" in text:
        patterns.append(_IDENTIFIER)
    spans = [match.span() for pattern in patterns for match in pattern.finditer(text)]
    if not spans:
        return
    numbers, starts, ends = [], [], []
    for placed in sentences:
        tokens = placed.sentence.tokens
        for number in range(placed.start, placed.start + len(placed.bounds) - 1):
            run = placed.tokens(number)
            numbers.append(number)
            starts.append(tokens[run[0]].start)
            ends.append(tokens[run[-1]].end)
    for start, end in spans:
        yield from numbers[bisect_right(ends, start) : bisect_right(starts, end - 1)]
