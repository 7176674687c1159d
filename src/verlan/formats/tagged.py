"""Tagged text: ``token/TAG``, one sentence a line."""

import re
from collections.abc import Iterable, Iterator

from verlan.document import Token
from verlan.errors import InputError
from verlan.formats.brackets import Entry
from verlan.formats.files import Source, read_lines, source_name
from verlan.tree import Tree, unescape_leaf

_ITEM = re.compile(r"[^ \t]+")
_TAGGED_ITEM = re.compile(r"(.+)/([^/]+)")
_IDENTIFIER = re.compile(r"[^\t/]+\t")


def read_tagged(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[Entry]:
    """The sentences of a file, as trees without brackets. Blank lines and ``--ids`` are passed over."""
    for number, line in enumerate(read_lines(path, encoding=encoding), 1):
        leaves, tags = [], []
        for item in _items(line):
            tagged = _TAGGED_ITEM.fullmatch(item[0])
            if not tagged:
                cause = f"expected token/TAG, found {item[0][:40]!r}"
                raise InputError.at(source_name(path), cause, number, item.start() + 1)
            leaves.append(unescape_leaf(tagged[1]))
            tags.append(joined(tagged[2]))
        if leaves:
            yield Entry(Tree(tuple(leaves), tuple(tags)), number)


def is_tagged(line: str) -> bool:
    """Whether a line is a tagged sentence."""
    items = _items(line)
    return bool(items) and all(_TAGGED_ITEM.fullmatch(item[0]) for item in items)


def tagged_line(tokens: Iterable[Token]) -> str:
    """One sentence. A token with no tag is written bare."""
    return " ".join(
        [f"{joined(token.text)}/{token.tag}" if token.tag else joined(token.text) for token in tokens]
    )


def joined(text: str) -> str:
    """A token or tag with ``_`` for its inner white space, or in its place if it is nothing else."""
    return text if text.isalnum() else "_".join(text.split()) or "_"


def _items(line: str) -> list[re.Match[str]]:
    prefix = _IDENTIFIER.match(line)
    return list(_ITEM.finditer(line, prefix.end() if prefix else 0))
