"""``verlan noisiness``."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from verlan.cli.text import Column
from verlan.errors import InputError


def noisiness(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="One post a line, a table or a treebank. With none, standard input."
        ),
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(
            "--lang", "--model", help="A language or a model folder. Default: the closest shipped one."
        ),
    ] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Score each line or tree, not each file.")] = False,
    reference: Annotated[
        Path | None, typer.Option(help="Edited text or a treebank to compare with, in place of the model's.")
    ] = None,
    column: Column = None,
    encoding: Annotated[str, typer.Option(help="Of the input.", show_default="UTF-8")] = "utf-8-sig",
) -> None:
    """Say how far each file, or each line, is from edited text: 0 is edited, and above 1 is noisy."""
    from verlan.formats.files import STANDARD_STREAM, source_name
    from verlan.noisiness import Reference, count_trigrams
    from verlan.store import Model, shipped_languages

    if reference:
        references = [Reference.of(_texts(reference, encoding))]
    else:
        references = [Reference.load(Model.open(name)) for name in ([lang] if lang else shipped_languages())]
    for file in files or [Path(STANDARD_STREAM)]:
        if lines:
            for text in _texts(file, encoding, column):
                print(f"{min(edited.score(text) for edited in references):.3f}\t{text}")
        elif trigrams := count_trigrams(_texts(file, encoding, column)):
            print(f"{min(edited.score_trigrams(trigrams) for edited in references):.3f}\t{source_name(file)}")
        else:
            raise InputError.at(source_name(file), "no text to score")


def _texts(file: Path, encoding: str, column: str | None = None) -> Iterator[str]:
    """A post may start with anything, so only its suffix, or a first line like a tree's, makes a treebank."""
    import re

    from verlan.corpus.reading import is_table, read_texts
    from verlan.formats import read_documents
    from verlan.formats.detect import format_of_suffix
    from verlan.formats.files import StartedFile, one_line, read_lines

    if column or is_table(file) or file.is_dir():
        return map(one_line, read_texts([file], column=column, encoding=encoding))
    lines = read_lines(file, encoding=encoding)
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    lines = chain(head, lines)
    looks_like_tree = head and re.match(r"\s*\((ROOT|TOP|SENT|S)?\s*\([A-Z][^\s()]*(\s|$)", head[-1])
    if looks_like_tree or format_of_suffix(file) not in (None, "text"):
        return (" ".join(post.text.split()) for post in read_documents(StartedFile(file, lines)))
    return lines
