"""``verlan cluster``."""

from pathlib import Path
from typing import Annotated

import typer

from verlan.errors import InputError
from verlan.tree import unescape_leaf


def cluster(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="One post a line. With none, standard input."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    lang: Annotated[
        str | None,
        typer.Option(help="Tokenise as this language: a code or a folder. Default: split on spaces."),
    ] = None,
    tokenized: Annotated[
        bool, typer.Option("--tokenized", help="Each line is one sentence of space-separated tokens.")
    ] = False,
    clusters: Annotated[int, typer.Option("--clusters", "-c", help="How many clusters.")] = 1000,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out words seen fewer times.")] = 2,
    max_words: Annotated[
        int, typer.Option(min=1, help="The largest vocabulary; it bounds memory.")
    ] = 150_000,
    fold: Annotated[
        bool, typer.Option(help="Count together words that differ by case, digits, handle or link.")
    ] = False,
    encoding: Annotated[str, typer.Option(help="Of the input.", show_default="UTF-8")] = "utf-8-sig",
) -> None:
    """Group words by their contexts into Brown clusters, and write bits, word and count on each line."""
    from verlan.clusters import ClusterSettings, brown_clusters
    from verlan.formats.files import STANDARD_STREAM, atomic_output, read_lines

    settings = ClusterSettings(clusters=clusters, min_count=min_count, max_words=max_words, fold=fold)
    files = files or [Path(STANDARD_STREAM)]
    for file in files:
        if str(file) != STANDARD_STREAM:
            file.stat()  # a mistyped name fails now, not after the files before it
            if output and output.exists() and output.samefile(file):
                raise InputError.at(output, "the output would overwrite an input")
    lines = (line for file in files for line in read_lines(file, encoding=encoding))
    if lang and not tokenized:
        from verlan.languages import load_language
        from verlan.store import Model, shipped_languages
        from verlan.tokenize import Tokenizer

        shipped = lang in shipped_languages()
        tokenizer = Tokenizer.load(Model.open(lang)) if shipped else Tokenizer(load_language(lang))
        sentences = (
            [token.text for token in one.tokens] for line in lines for one in tokenizer(line).sentences
        )
    else:
        sentences = (unescape_leaf(line).split() for line in lines)
    with atomic_output(output or STANDARD_STREAM) as stream:
        stream.writelines(brown_clusters(sentences, settings).lines())
