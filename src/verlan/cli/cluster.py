"""``verlan cluster``."""

from pathlib import Path
from typing import Annotated

import typer

from verlan.cli.options import AUTO_ENCODING, Column, PostEncoding, say
from verlan.tree import unescape_leaf


def cluster(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="One post a line, or tables. With none, standard input."),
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
    column: Column = None,
    encoding: PostEncoding = AUTO_ENCODING,
) -> None:
    """Group words by their contexts into Brown clusters, and write bits, word and count on each line."""
    from verlan.clusters import ClusterSettings, brown_clusters
    from verlan.corpus.paths import files_at
    from verlan.corpus.reading import read_clean_texts
    from verlan.formats.files import STANDARD_STREAM
    from verlan.formats.output import open_output

    settings = ClusterSettings(clusters=clusters, min_count=min_count, max_words=max_words, fold=fold)
    files = files or [Path(STANDARD_STREAM)]
    lines = read_clean_texts(files, column=column, encoding=encoding, say=say)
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
    with open_output(output, inputs=[file for path in files for file in files_at(path)]) as stream:
        stream.writelines(brown_clusters(sentences, settings).lines())
