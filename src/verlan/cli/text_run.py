"""From the options of a text command to a run."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from verlan.cli.progress import Reporter, announce_compilation
from verlan.cli.text import TextOptions
from verlan.compilation import ensure_kernel_cache
from verlan.corpus.analyser import AUTO, Analyser
from verlan.corpus.encoding import COMPRESSORS, TABLES, Encoder, format_of_output
from verlan.corpus.readers.table import ReadingSettings
from verlan.corpus.reading import Columns, Corpus
from verlan.corpus.rows import Row
from verlan.corpus.running import RunSettings, refuse_overwriting, run
from verlan.errors import InputError
from verlan.formats.files import STANDARD_STREAM, read_lines
from verlan.grammar.settings import ParserSettings
from verlan.languages import load_language
from verlan.pipeline.workers import collect_seldom
from verlan.store import Model

_IN_A_PIPE = {"parse": "brackets", "tag": "tagged", "normalize": "text", "tokenize": "text"}
_PARTITION_ROWS = 10_000
"""Some ten seconds of parsing: long beside the cost of a task, and little to lose with a worker."""
_INTERRUPTED = 130


def run_command(stage: Any, options: TextOptions) -> None:
    """Run one of the four commands."""
    ensure_kernel_cache()
    collect_seldom()
    target = None if options.output in (None, STANDARD_STREAM) else Path(str(options.output))
    refuse_overwriting([path for path in map(Path, options.keep or ()) if _is_file(path)], target)
    partition_rows = _partition_rows(options, target)
    format = _format(stage, options, target, partitioned=bool(partition_rows))
    analyser = _analyser(stage, options)
    try:
        with Reporter(
            quiet=options.quiet, shares_terminal=target is None and sys.stdout.isatty()
        ) as reporter:
            rows = _rows(options, format, reporter)
            if options.suggest_rules:
                _suggest_rules(rows, analyser, target)
                return
            on_terminal = target is None and sys.stdout.isatty()
            suffix = target.suffix.lower() if target and not partition_rows else None
            encoder = Encoder(
                format=format,
                until=stage,
                columns=rows.columns if isinstance(rows, Corpus) else Columns({}),
                rows=options.rows.lower(),
                ids=options.ids,
                language=analyser.language == AUTO,
                compression=suffix if suffix in COMPRESSORS else None,
                width=shutil.get_terminal_size().columns if on_terminal else Encoder.width,
                colour=on_terminal,
            )
            settings = RunSettings(
                workers=options.workers,
                scheduler=options.scheduler,
                partition_rows=partition_rows,
                prepare=None if stage == "tokenize" or options.quiet else announce_compilation,
            )
            tally = run(rows, analyser, encoder, target, settings, reporter)
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    except KeyboardInterrupt:
        print("verlan: interrupted" + "; the same command resumes" * bool(target), file=sys.stderr)
        sys.exit(_INTERRUPTED)
    except OSError as error:
        if target and target.with_name(f".{target.name}.partial").exists():
            error.strerror = f"{error.strerror}; the same command resumes"
        raise
    reporter.sum_up(tally)


def _analyser(stage: Any, options: TextOptions) -> Analyser:
    if options.model and options.lang not in (None, AUTO):
        code = load_language(Model.open(options.model).language).code
        if code != load_language(options.lang).code:
            raise InputError.at(options.model, f"this model is for {code}, not for --lang {options.lang}")
    keep: list[str] = []
    for item in options.keep or ():
        if _is_file(Path(item)):
            keep += read_lines(item)
        elif item.lower().endswith(".txt"):
            raise InputError.at(item, "no such file of words to keep")
        else:
            keep.append(item)
    lang = options.lang or AUTO
    return Analyser(
        options.model or (lang if Path(lang).is_dir() else lang.lower()),
        until=stage,
        tokenized=options.tokenized,
        engine=options.engine,
        normalize=options.normalize,
        rules=[path.resolve(strict=True) for path in options.rules or ()],
        keep=keep,
        tokenizer_data=[path.resolve(strict=True) for path in options.tokenizer_data or ()],
        noisiness_threshold=options.noisiness_threshold,
        functions=options.functions,
        parser=ParserSettings(grammars=options.grammars),
    )


def _is_file(path: Path) -> bool:
    return os.path.exists(path) and not path.is_dir()  # noqa: PTH110 - a word may be too long for a name


def _rows(options: TextOptions, format: str, reporter: Reporter) -> Corpus | Sequence[Row]:
    if options.text is not None:
        if options.files:
            raise InputError(f"{options.files[0]}: give files or --text, not both; is --text in quotes?")
        # Bytes of the command line that are not text become replacement characters.
        texts = [os.fsencode(text).decode(errors="replace") for text in options.text]
        return [Row(number, number, text, {}) for number, text in enumerate(texts, 1)]
    if not options.files and sys.stdin.isatty():
        reporter.say("type one post a line; Ctrl-D ends")
    # A stream of objects whose text is named needs no sample, and so gets each answer at once.
    promptly = options.column and not options.files and not options.output and format not in TABLES
    settings = ReadingSettings(
        column=options.column,
        id_column=options.id_column,
        format=options.input_format and options.input_format.lower(),
        encoding=options.encoding,
        header=not options.no_header,
        paragraphs=options.paragraphs,
        promptly=bool(promptly),
    )
    return Corpus(options.files or [STANDARD_STREAM], settings, say=reporter.say)


def _partition_rows(options: TextOptions, target: Path | None) -> int | None:
    if target is None:
        if options.partition_rows:
            raise InputError("--partition-rows needs a folder to write: -o FOLDER/")
        return None
    is_folder = str(options.output).endswith(("/", os.sep)) or target.is_dir()
    if is_folder or options.partition_rows or (options.scheduler and not target.suffix):
        return options.partition_rows or _PARTITION_ROWS
    return None


def _format(stage: str, options: TextOptions, target: Path | None, *, partitioned: bool) -> str:
    on_terminal = target is None and sys.stdout.isatty()
    if options.format:
        if options.format.lower() == "parquet" and on_terminal:
            raise InputError("Parquet is not for a terminal; give -o FILE.parquet")
        return options.format.lower()
    if target and (format := format_of_output(target)):
        return format
    if partitioned:
        return "parquet"
    if target and Path(target.name.lower().removesuffix(".gz")).suffix and not options.suggest_rules:
        raise InputError.at(target, "the suffix names no format; give --format")
    if options.rows.lower() != "post":
        return "csv"
    return "pretty" if on_terminal else _IN_A_PIPE[stage]


def _suggest_rules(rows: Corpus | Sequence[Row], analyser: Analyser, target: Path | None) -> None:
    raise InputError("--suggest-rules is not available yet")
