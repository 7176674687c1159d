"""Bracketed trees as their file wrote them, so that an export can give them back the same way."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from verlan.errors import InputError
from verlan.formats.brackets import WRAPPERS, parse_entries, parse_tree
from verlan.tree import ROOT, Tree
from verlan.treebank.clean import TRACE

_BRACKET = re.compile(r"[()]")
_LINE_BREAK = re.compile(r"[ \t]*\n\s*")
_FIRST_LABEL = re.compile(r"\(\s*([^\s()]*)")


def read(lines: Sequence[str], source: str) -> Iterator[tuple[Tree, str]]:
    """Each tree with its own text, on one line."""
    text, end = "\n".join(lines), 0
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    for tree, line in parse_entries(lines, source):
        if tree is None:
            raise InputError.at(source, "the tree is empty", line)
        start, depth = text.index("(", max(end, starts[line - 1])), 0
        for bracket in _BRACKET.finditer(text, start):
            depth, end = depth + (1 if bracket[0] == "(" else -1), bracket.end()
            if not depth:
                break
        yield tree, _LINE_BREAK.sub(" ", text[start:end]) + "\n"


def written_like(record: str, tree: Tree) -> str:
    """A tree on one line, under the root that `record` has: ``ROOT``, ``TOP``, one with no label, or none."""
    found = _FIRST_LABEL.match(record)
    inner = str(tree).removeprefix(f"({ROOT} ")[:-1]
    if found and found[1] in WRAPPERS:
        return f"({found[1]} {inner})\n"
    tops = sum(parents.count(-1) for parents in tree.parents())
    return f"{inner if tops == 1 else tree}\n"


def with_words(record: str, words: Sequence[str]) -> str:
    """The record over other words. Its traces stay."""
    tree, waiting = parse_tree(record), iter(words)
    leaves = (
        leaf if tag == TRACE else next(waiting) for leaf, tag in zip(tree.leaves, tree.tags, strict=True)
    )
    return written_like(record, replace(tree, leaves=tuple(leaves)))
