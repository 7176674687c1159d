"""Penn and French bracketed trees: any root, one a line or indented, with traces and functions."""

import re
from collections.abc import Iterable, Iterator
from sys import intern
from typing import NamedTuple

from verlan.errors import InputError
from verlan.formats.files import Source, read_lines, source_name
from verlan.tree import ROOT, Bracket, Tree, shared_bracket, unescape_leaf
from verlan.treebank.clean import TRACE

WRAPPERS = frozenset({"", ROOT, "TOP", "VROOT", "S1"})
"""Labels that only wrap a tree, and are not one of its phrases."""
MAX_NODES = 1_000_000
"""In one tree. Nesting has no other limit; this one stops a missing bracket from filling memory."""

# A whole `(TAG leaf)` on one line is the common case, taken in one step. Any white space may indent, but
# only a space or a tab ends a leaf: real leaves hold no-break spaces and control characters.
_PIECE = re.compile(r"\(\s*+([^\s()]++)[ \t]++([^ \t()]++)\s*+\)|\(\s*+([^\s()]*)|(\))|([^\s()]+)")
_COMMENT = re.compile(r"(#|%%|\*x\*)[^\t]*$")
_IDENTIFIER = re.compile(r"[^\s(][^\t(]*\t(?=\()")


class Entry(NamedTuple):
    """A tree, or ``None`` for a failed parse, and the line it starts on."""

    tree: Tree | None
    line: int


def read_trees(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[Tree]:
    """The trees of a file with their traces and functions, less the outer wrapper."""
    for entry in parse_entries(read_lines(path, encoding=encoding), source_name(path)):
        if entry.tree is None:
            raise InputError.at(source_name(path), "the tree is empty", entry.line)
        yield entry.tree


def parse_tree(text: str, *, source: str = "<tree>", line: int = 1) -> Tree:
    """The one tree in a string. `source` and `line` say where it comes from, for messages."""
    entries = list(parse_entries(text.split("\n"), source, first_line=line))
    if len(entries) != 1:
        raise InputError.at(source, f"expected one tree, found {len(entries)}", line)
    if entries[0].tree is None:
        raise InputError.at(source, "the tree is empty", line)
    return entries[0].tree


def parse_entries(
    lines: Iterable[str], source: str, *, first_line: int = 1, wrappers: bool = False
) -> Iterator[Entry]:
    """Every tree in some lines, and every ``(())``. Comments and ``--ids`` prefixes are passed over.

    With `wrappers`, the outer ``ROOT`` or unlabelled bracket is kept as a phrase, which is how EVALB sees it.
    """
    builder = _Builder(source, wrappers)
    for number, line in enumerate(lines, first_line):
        position = 0
        if not builder.open and not line.startswith("("):
            if _COMMENT.match(line):
                continue
            if prefix := _IDENTIFIER.match(line):
                position = prefix.end()
        for piece in _PIECE.finditer(line, position):
            kind = piece.lastindex
            if not builder.open:
                builder.first_line = number
            if kind == 2:
                builder.add_tagged_leaf(piece[1], piece[2], number, piece.start())
            elif kind == 3:
                builder.open_node(piece[3], number, piece.start())
            elif kind == 4:
                builder.close_node(number, piece.start())
            else:
                builder.add_bare_word(piece[5], number, piece.start())
            if not builder.open:
                yield Entry(builder.finish(), builder.first_line)
    if builder.open:
        *_, number, offset = builder.open[0]
        cause = f"the tree lacks {len(builder.open)} closing bracket(s) at the end of the input"
        raise InputError.at(source, cause, number, offset + 1)


_OpenNode = tuple[str, int, int, int, int]
"""A label, its first leaf, its place among the brackets (-1 for a wrapper), its line and its offset."""


class _Builder:
    """The tree being read. Open nodes are a stack, so depth costs no recursion."""

    def __init__(self, source: str, keep_wrappers: bool) -> None:
        self.source = source
        self.keep_wrappers = keep_wrappers
        self.first_line = self.nodes = 0
        self.open: list[_OpenNode] = []
        self.leaves: list[str] = []
        self.tags: list[str] = []
        self.brackets: list[Bracket] = []
        self.word: str | None = None
        """The leaf of the innermost open node, when a line ends between a tag and its closing bracket."""

    def open_node(self, label: str, line: int, offset: int) -> None:
        self._check_room(line, offset)
        slot = len(self.brackets)
        if label in WRAPPERS:
            if offset == 0 and self.leaves:
                cause = f"a new tree starts, but the one from line {self.first_line} lacks a closing bracket"
                raise self._error(cause, line, offset)
            if not self.keep_wrappers:
                slot = -1
        if slot >= 0:
            self.brackets.append(_UNCLOSED)
        self.open.append((label, len(self.leaves), slot, line, offset))

    def close_node(self, line: int, offset: int) -> None:
        if not self.open:
            raise self._error("a closing bracket matches no opening one", line, offset)
        label, start, slot, line, offset = self.open.pop()
        if self.word is not None:
            word, self.word = self.word, None
            if slot >= 0:
                self.brackets.pop()
            self.add_tagged_leaf(label, word, line, offset)
        elif slot >= 0:
            if start < len(self.leaves):
                self.brackets[slot] = shared_bracket(label, start, len(self.leaves))
            elif label in WRAPPERS:
                self.brackets.pop()
            else:
                raise self._error(f"({label} has no word or phrase under it", line, offset)

    def add_tagged_leaf(self, tag: str, leaf: str, line: int, offset: int) -> None:
        self._check_room(line, offset)
        self.tags.append(intern(tag))
        self.leaves.append(unescape_leaf(leaf))

    def add_bare_word(self, word: str, line: int, offset: int) -> None:
        if not self.open:
            raise self._error(f"expected a bracketed tree, found {word[:40]!r}", line, offset)
        label, start, *_ = self.open[-1]
        if self.word == TRACE:  # MASC has `(NP-SBJ -NONE- *-1)`: a trace that lost its own brackets
            self.word = None
            self.add_tagged_leaf(TRACE, word, line, offset)
            return
        if self.word is not None:
            raise self._error(f"({label} has more than one word; join them with _", line, offset)
        if start < len(self.leaves) or not label:
            raise self._error(f"the word {word[:40]!r} has no tag", line, offset)
        self.word = word

    def finish(self) -> Tree | None:
        tree = Tree(tuple(self.leaves), tuple(self.tags), tuple(self.brackets)) if self.leaves else None
        self.leaves, self.tags, self.brackets, self.nodes = [], [], [], 0
        return tree

    def _check_room(self, line: int, offset: int) -> None:
        if self.word is not None:
            cause = f"the word {self.word[:40]!r} has no tag, or lacks its closing bracket"
            raise self._error(cause, line, offset)
        self.nodes += 1
        if self.nodes > MAX_NODES:
            cause = f"the tree from line {self.first_line} is over the limit of {MAX_NODES:,} nodes"
            raise self._error(cause, line, offset)

    def _error(self, cause: str, line: int, offset: int) -> InputError:
        return InputError.at(self.source, cause, line, offset + 1)


_UNCLOSED = Bracket("", 0, 0)
