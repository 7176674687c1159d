"""MultiLexNorm files: ``typed⇥standard`` for each token, and a blank line after each post."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verlan.errors import InputError
from verlan.formats.files import Source, one_line, read_blocks, source_name


class Pair(NamedTuple):
    """A token and its spelling: several words if it splits, and none if it joins the token before."""

    typed: str
    standard: str


def read(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[list[Pair]]:
    """The posts of a file."""
    for block in read_blocks(path, encoding=encoding):
        # Editors strip the tab from the end of a line whose second column is empty, but the first token of
        # a post has nothing to join.
        if "\t" not in block[0][1]:
            cause = "expected a token, a tab and its standard spelling"
            raise InputError.at(source_name(path), cause, block[0][0])
        pairs = []
        for number, line in block:
            typed, _, standard = line.rstrip(" \t").partition("\t")
            if not typed.strip(" ") or "\t" in standard:
                cause = "expected two columns: a token and its standard spelling"
                raise InputError.at(source_name(path), cause, number)
            pairs.append(Pair(typed.strip(" "), standard.strip(" ")))
        yield pairs


def write(pairs: Iterable[tuple[str, str]]) -> str:
    """One post as a block of lines, with the blank line that ends it."""
    return "".join(f"{one_line(typed)}\t{one_line(standard)}\n" for typed, standard in pairs) + "\n"
