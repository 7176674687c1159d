"""``verlan noisiness``."""

from pathlib import Path
from typing import Annotated

import typer

from verlan.cli.options import AUTO_ENCODING, Column, PostEncoding, say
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
    encoding: PostEncoding = AUTO_ENCODING,
) -> None:
    """Say how far each file, or each line, is from edited text: 0 is edited, and above 1 is noisy."""
    from verlan.corpus.trees import texts_in
    from verlan.formats.files import STANDARD_STREAM, source_name
    from verlan.formats.output import refuse_overwriting
    from verlan.noisiness import Reference, count_trigrams
    from verlan.store import Model, shipped_languages

    files = files or [Path(STANDARD_STREAM)]
    refuse_overwriting([*files, reference] if reference else files, STANDARD_STREAM)
    if reference:
        references = [Reference.of(texts_in(reference, encoding=encoding, say=say))]
    else:
        references = [Reference.load(Model.open(name)) for name in ([lang] if lang else shipped_languages())]
    for file in files:
        if lines:
            for text in texts_in(file, column=column, encoding=encoding, say=say):
                print(f"{min(edited.score(text) for edited in references):.3f}\t{text}")
        elif trigrams := count_trigrams(texts_in(file, column=column, encoding=encoding, say=say)):
            print(f"{min(edited.score_trigrams(trigrams) for edited in references):.3f}\t{source_name(file)}")
        else:
            raise InputError.at(source_name(file), "no text to score")
