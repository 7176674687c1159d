"""The files or text of a treebank, or of any output of ``verlan parse``, tables and folders included."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from verlan.corpus.paths import SUFFIXES, files_at, is_table
from verlan.corpus.reading import read_clean_texts
from verlan.formats import detect, read_documents
from verlan.formats.files import AUTO_ENCODING, Lines, Source, StartedFile, one_line

_TABLES = [suffix for suffix, format in SUFFIXES.items() if format in ("csv", "tsv", "xlsx", "parquet")]
_TREE = re.compile(r"\s*\((ROOT|TOP|SENT|S)?\s*\([A-Z][^\s()]*(\s|$)")


def tree_files(paths: Iterable[Path]) -> list[Path]:
    """Each file, and in place of a folder its treebanks and tables."""
    return [file for path in paths for file in files_at(path, suffixes=[*detect.SUFFIXES, *_TABLES])]


def texts_in(
    file: Path,
    *,
    column: str | None = None,
    encoding: str = AUTO_ENCODING,
    say: Callable[[str], None] = lambda note: None,
) -> Iterator[str]:
    """The posts of a corpus, or the sentences of a treebank, each on one line.

    A post may start with anything, so only its suffix, or a first line like a tree's, makes a treebank.
    """
    source: Source = file
    if not (column or is_table(file) or file.is_dir() or file.suffix.lower() == ".zip"):
        source = lines = Lines(file, encoding)
        if _TREE.match(lines.start) or detect.format_of_suffix(file) not in (None, "text"):
            started = StartedFile(file, (line.rstrip("\r\n") for line in lines))
            return (one_line(post.text) for post in read_documents(started))
    return map(one_line, read_clean_texts([source], column=column, encoding=encoding, say=say))
