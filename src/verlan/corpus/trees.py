"""The trees of a treebank, or of any output of ``verlan parse``, tables and folders included."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from verlan.corpus.reading import SUFFIXES, files_at, read_texts
from verlan.formats import detect, read_treebank
from verlan.formats.brackets import parse_tree
from verlan.formats.files import content_suffix
from verlan.tree import Tree

_TABLES = [suffix for suffix, format in SUFFIXES.items() if format in ("csv", "tsv", "parquet")]


def tree_files(paths: Iterable[Path]) -> list[Path]:
    """Each file, and in place of a folder its treebanks and tables."""
    return [file for path in paths for file in files_at(path, suffixes=[*detect.SUFFIXES, *_TABLES])]


def trees_in(file: Path, *, encoding: str = "utf-8-sig") -> Iterator[Tree]:
    """A table has them in its ``tree`` column, one on each line of a cell."""
    if content_suffix(file) not in _TABLES:
        yield from read_treebank(file, encoding=encoding)
        return
    for row, cell in enumerate(read_texts([file], column="tree", encoding=encoding), 1):
        for line in filter(None, cell.split("\n")):
            yield parse_tree(line, source=str(file), line=row)
