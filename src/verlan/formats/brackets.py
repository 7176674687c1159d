"""Penn and French bracketed trees: any root, one a line or indented, with traces and functions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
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
_LEXEME = re.compile(r"\(\s*+([^\s()]++)[ \t]++([^ \t()]++)\s*+\)|\(\s*+([^\s()]*)|(\))|([^\s()]+)")
_TAGGED, _OPEN, _CLOSE, _BARE, _WRAPPER = range(2, 7)
"""The kinds of lexeme. The first four are the numbers of their last groups in `_LEXEME`."""
_COMMENT = re.compile(r"(#|%%|\*x\*)[^\t]*$")
_IDENTIFIER = re.compile(r"[^\s(][^\t(]*\t(?=\()")
_LONGEST_CUT, _LONGEST_CACHED = 100_000, 60
_UNCLOSED = Bracket("", 0, 0)

_Lexeme = tuple[int, str, str, int]
"""Its kind, its label or word, its leaf if it is tagged, and its offset."""
_OpenNode = tuple[str, int, int, tuple[int, int]]
"""A label, its first leaf, its place among the brackets (-1 for a wrapper), and its line and offset."""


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
    # Every node of a treebank goes through this loop, so its state is kept in local variables.
    opened: list[_OpenNode] = []
    leaves, tags, brackets = list[str](), list[str](), list[Bracket]()
    word = None  # The leaf of the innermost open node, when a line ends before its closing bracket.
    nodes = start_line = 0

    for number, line in enumerate(lines, first_line):
        base = 0
        if not opened and not line.startswith("("):
            if _COMMENT.match(line):
                continue
            if prefix := _IDENTIFIER.match(line):
                base = prefix.end()
        for stretch in stretches(line[base:]):
            for kind, text, leaf, offset in (_lexemes if len(stretch) > _LONGEST_CACHED else _recent)(
                stretch
            ):
                if not opened:
                    start_line = number
                if kind == _CLOSE:
                    if not opened:
                        raise _fault(
                            source, "a closing bracket matches no opening one", number, base + offset
                        )
                    label, start, slot, place = opened.pop()
                    if word is None and start < len(leaves):
                        if slot >= 0:
                            brackets[slot] = shared_bracket(label, start, len(leaves))
                    elif word is None and label not in WRAPPERS:
                        raise _fault(source, f"({label} has no word or phrase under it", *place)
                    elif slot >= 0:
                        brackets.pop()
                    if word is not None:
                        tags.append(label)
                        leaves.append(unescape_leaf(word))
                        word = None
                elif kind == _BARE:
                    if word == TRACE:  # MASC has `(NP-SBJ -NONE- *-1)`: a trace that lost its own brackets
                        tags.append(TRACE)
                        leaves.append(unescape_leaf(text))
                        word, nodes = None, nodes + 1
                    elif cause := _why_not_a_leaf(text, opened, word, len(leaves)):
                        raise _fault(source, cause, number, base + offset)
                    else:
                        word = text
                elif word is not None:
                    cause = f"the word {word[:40]!r} has no tag, or lacks its closing bracket"
                    raise _fault(source, cause, number, base + offset)
                elif kind == _TAGGED:
                    tags.append(text)
                    leaves.append(leaf)
                    nodes += 1
                elif kind == _WRAPPER and base + offset == 0 and leaves:
                    cause = f"a new tree starts, but the one from line {start_line} lacks a closing bracket"
                    raise _fault(source, cause, number, 0)
                else:
                    slot = len(brackets) if kind == _OPEN or wrappers else -1
                    opened.append((text, len(leaves), slot, (number, base + offset)))
                    if slot >= 0:
                        brackets.append(_UNCLOSED)
                    nodes += 1
                if nodes > MAX_NODES:
                    cause = f"the tree from line {start_line} is over the limit of {MAX_NODES:,} nodes"
                    raise _fault(source, cause, number, base + offset)
                if not opened:
                    yield Entry(
                        Tree(tuple(leaves), tuple(tags), tuple(brackets)) if leaves else None, start_line
                    )
                    leaves, tags, brackets, nodes = [], [], [], 0
            base += len(stretch)
    if opened:
        cause = f"the tree lacks {len(opened)} closing bracket(s) at the end of the input"
        raise _fault(source, cause, *opened[0][3])


def stretches(line: str) -> Iterable[str]:
    """A line cut before each opening bracket. Treebanks have the same stretches over and over."""
    return (line,) if len(line) > _LONGEST_CUT or "\n" in line else line.replace("(", "\n(").split("\n")


def _lexemes(stretch: str) -> Iterator[_Lexeme]:
    for lexeme in _LEXEME.finditer(stretch):
        kind = lexeme.lastindex or _BARE
        if kind == _TAGGED:
            yield kind, intern(lexeme[1]), unescape_leaf(lexeme[2]), lexeme.start()
        else:
            is_wrapper = kind == _OPEN and lexeme[kind] in WRAPPERS
            yield _WRAPPER if is_wrapper else kind, lexeme[kind], "", lexeme.start()


@lru_cache(maxsize=1 << 16)
def _recent(stretch: str) -> tuple[_Lexeme, ...]:
    return tuple(_lexemes(stretch))


def _why_not_a_leaf(text: str, opened: Sequence[_OpenNode], word: str | None, leaves: int) -> str | None:
    if not opened:
        return f"expected a bracketed tree, found {text[:40]!r}"
    label, start, *_ = opened[-1]
    if word is not None:
        return f"({label} has more than one word; join them with _"
    return f"the word {text[:40]!r} has no tag" if start < leaves or not label else None


def _fault(source: str, cause: str, line: int, offset: int) -> InputError:
    return InputError.at(source, cause, line, offset + 1)
