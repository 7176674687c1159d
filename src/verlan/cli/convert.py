"""``verlan convert``."""

from pathlib import Path
from typing import Annotated

import typer

from verlan.cli.options import UTF_8, Encoding
from verlan.errors import InputError


def convert(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="With none, standard input.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "--to",
            help="brackets, tagged, conllu, jsonl, multilexnorm or text. Default: as -o ends, or brackets.",
        ),
    ] = None,
    source_format: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="brackets, tagged, conllu, jsonl, multilexnorm or posts. Default: by suffix, or by content.",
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
    from verlan.formats.detect import format_of_suffix
    from verlan.formats.files import STANDARD_STREAM, atomic_output
    from verlan.languages import load_language

    target = output or Path(STANDARD_STREAM)
    format = format or ("brackets" if str(target) == STANDARD_STREAM else format_of_suffix(target))
    if format is None:
        raise InputError.at(target, "the suffix names no format; give --format")
    settings = conversion.ConversionSettings(
        source_format=source_format and source_format.lower(),
        language=load_language(lang).name if lang else None,
        traces=traces,
        functions=functions,
        encoding=encoding,
    )
    with atomic_output(target) as stream:
        stream.writelines(conversion.convert(files or [Path(STANDARD_STREAM)], format.lower(), settings))
