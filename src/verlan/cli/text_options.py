"""The options of `parse`, `tag`, `normalize` and `tokenize`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from verlan.cli.options import AUTO_ENCODING
from verlan.normalize.settings import MIN_CONFIDENCE

_INPUT, _ANALYSIS, _OUTPUT, _RUNNING = "Input", "Analysis", "Output", "Running"


def _option(panel: str, help: str, *names: str, **details: Any) -> Any:
    return Option(*names, help=help, rich_help_panel=panel, **details)


@dataclass(kw_only=True)
class TextOptions:
    """The options of the four commands."""

    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE]...",
            help="One post a line, tables, platforms' exports, or folders. With none, standard input.",
        ),
    ] = None
    text: Annotated[list[str] | None, _option(_INPUT, "A post, in place of files.", "--text")] = None
    column: Annotated[
        str | None,
        _option(_INPUT, "The text column of a table, or a path such as data.text.", metavar="NAME"),
    ] = None
    id_column: Annotated[
        str | None, _option(_INPUT, "The column of ids. Default: one named id, or the like.", metavar="NAME")
    ] = None
    input_format: Annotated[
        str | None,
        _option(
            _INPUT,
            "text, csv, tsv, xlsx, json, jsonl, parquet or whatsapp. Default: by the suffix.",
            metavar="NAME",
        ),
    ] = None
    encoding: Annotated[str, _option(_INPUT, "auto is UTF-8, UTF-16 or Windows-1252.", metavar="NAME")] = (
        AUTO_ENCODING
    )
    no_header: Annotated[bool, _option(_INPUT, "The table's columns are named 1, 2, 3...", "--no-header")] = (
        False
    )
    paragraphs: Annotated[
        bool, _option(_INPUT, "Wrapped prose: a post runs up to a blank line.", "--paragraphs")
    ] = False
    tokenized: Annotated[
        bool, _option(_INPUT, "Each post is one sentence of tokens between spaces.", "--tokenized")
    ] = False

    lang: Annotated[
        str | None,
        _option(_ANALYSIS, "fr, en, auto, or a language folder.", metavar="NAME", show_default="auto"),
    ] = None
    model: Annotated[str | None, _option(_ANALYSIS, "A model folder.", metavar="DIR")] = None
    engine: Annotated[
        str | None, _option(_ANALYSIS, "neural or grammar. Default: the model's best.", metavar="NAME")
    ] = None
    layers: Annotated[
        str | None,
        _option(
            _ANALYSIS,
            "Between commas: tags, trees, dependencies, entities. Default: all that the model has.",
            metavar="NAMES",
        ),
    ] = None
    no_normalize: Annotated[bool, _option(_ANALYSIS, "Leave every word as typed.", "--no-normalize")] = False
    rules: Annotated[list[Path] | None, _option(_ANALYSIS, "Your own rewrite rules.", metavar="FILE")] = None
    keep: Annotated[
        list[str] | None,
        _option(_ANALYSIS, "A word never to rewrite, or a file of one a line.", metavar="WORD"),
    ] = None
    min_confidence: Annotated[
        float, _option(_ANALYSIS, "Make only the changes that are at least this sure.", metavar="P")
    ] = MIN_CONFIDENCE
    changes: Annotated[
        str | None,
        _option(_ANALYSIS, "The kinds of change to make, such as accent,typo or no-case.", metavar="KINDS"),
    ] = None
    alternatives: Annotated[
        int, _option(_ANALYSIS, "List up to N other readings of each token, in jsonl.", metavar="N")
    ] = 0
    tokenizer_data: Annotated[
        list[Path] | None, _option(_ANALYSIS, "Your own smileys and abbreviations.", metavar="FILE")
    ] = None
    noisiness_threshold: Annotated[
        float | None, _option(_ANALYSIS, "Normalise only the posts noisier than this.", metavar="BITS")
    ] = None
    no_functions: Annotated[bool, _option(_ANALYSIS, "Leave function labels out.", "--no-functions")] = False
    style: Annotated[
        str,
        _option(
            _ANALYSIS,
            "French clauses: nested as in FTB-UC, or flat as in Sequoia.",
            metavar="auto|nested|flat",
        ),
    ] = "auto"
    grammars: Annotated[
        int | None, _option(_ANALYSIS, "Use the grammar engine, with N grammars.", min=1, metavar="N")
    ] = None

    output: Annotated[
        str | None,
        _option(
            _OUTPUT,
            "A file, or FOLDER/ for partitions. Default: standard output.",
            "--output",
            "-o",
            metavar="FILE",
        ),
    ] = None
    format: Annotated[
        str | None,
        _option(
            _OUTPUT,
            "brackets, tagged, text, pretty, html, jsonl, conllu, vertical, iob2, "
            "multilexnorm, csv, tsv, xlsx or parquet. "
            "Default: by the suffix of -o; pretty on a terminal.",
            metavar="NAME",
        ),
    ] = None
    rows: Annotated[
        str,
        _option(
            _OUTPUT,
            "What a row of a table is: post, token, word, entity, clause, phrase or normalized_phrase.",
            metavar="NAME",
        ),
    ] = "post"
    ids: Annotated[bool, _option(_OUTPUT, "Put each post's id or line number before its lines.", "--ids")] = (
        False
    )
    partition_rows: Annotated[
        int | None,
        _option(_OUTPUT, "Posts in each file of a folder.", min=1, metavar="N", show_default="10,000"),
    ] = None
    suggest_rules: Annotated[
        bool, _option(_OUTPUT, "List frequent unknown words as rules to review.", "--suggest-rules")
    ] = False

    workers: Annotated[
        int | None, _option(_RUNNING, "Processes. Default: all cores, on a big input.", min=1, metavar="N")
    ] = None
    scheduler: Annotated[
        str | None,
        _option(_RUNNING, "Run on the Dask cluster at this address or scheduler file.", metavar="ADDRESS"),
    ] = None
    quiet: Annotated[
        bool, _option(_RUNNING, "No progress and no notes; failures are still counted.", "--quiet", "-q")
    ] = False
