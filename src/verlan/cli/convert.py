"""``verlan convert``."""

from pathlib import Path
from typing import Annotated

import typer

from verlan.cli.options import UTF_8, Encoding


def convert(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="With none, standard input.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "--to",
            help=(
                "brackets, tagged, conllu, jsonl, iob2, vertical, multilexnorm or text. "
                "Default: by -o, or brackets."
            ),
        ),
    ] = None,
    source_format: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="brackets, tagged, conllu, jsonl, iob2, multilexnorm or posts. Default: detected.",
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    lang: Annotated[
        str | None, typer.Option(help="For CoNLL-U's universal tags and heads. Default: by the tags.")
    ] = None,
    traces: Annotated[bool, typer.Option(help="Keep traces and their indices in brackets.")] = True,
    functions: Annotated[bool, typer.Option(help="Keep function labels in trees.")] = True,
    encoding: Encoding = UTF_8,
) -> None:
    """Convert treebanks and analysed posts from one format to another."""
    from verlan.formats import convert as conversion
    from verlan.formats.detect import OUTPUT_SUFFIXES, format_of_suffix, unknown_suffix
    from verlan.formats.files import STANDARD_STREAM
    from verlan.formats.output import is_standard_output, open_output
    from verlan.languages import load_language

    files = files or [Path(STANDARD_STREAM)]
    if output is None or is_standard_output(output):
        format = format or "brackets"
    elif not (format := format or format_of_suffix(output)):
        raise unknown_suffix(output, OUTPUT_SUFFIXES)
    settings = conversion.ConversionSettings(
        source_format=source_format and source_format.lower(),
        language=load_language(lang).name if lang else None,
        traces=traces,
        functions=functions,
        encoding=encoding,
    )
    with open_output(output, inputs=files) as stream:
        stream.writelines(conversion.convert(files, format.lower(), settings))
