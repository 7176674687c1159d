"""From the options of a text command to a run."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from verlan.cli.options import say
from verlan.cli.progress import Reporter, announce_compilation
from verlan.cli.text_options import TextOptions
from verlan.corpus.analyser import AUTO, Analyser
from verlan.corpus.output import COMPRESSORS, TABLES, Formatter, format_of_output
from verlan.corpus.paths import files_at
from verlan.corpus.readers.table import ReadingSettings
from verlan.corpus.reading import Columns, Corpus
from verlan.corpus.rows import Row
from verlan.corpus.running import RunSettings, run
from verlan.document.cleaning import clean
from verlan.errors import InputError
from verlan.formats.detect import OUTPUT_SUFFIXES, unknown_suffix
from verlan.formats.files import STANDARD_STREAM, read_lines
from verlan.formats.output import is_standard_output, open_output, refuse_overwriting
from verlan.grammar.settings import ParserSettings
from verlan.languages import load_language
from verlan.normalize.settings import ChangeOptions
from verlan.pipeline import LONGEST_POST, Stage
from verlan.runtime.terminal import with_colours
from verlan.store import MANIFEST, Model

_IN_A_PIPE = {
    "trees": "brackets",
    "dependencies": "conllu",
    "entities": "iob2",
    "tags": "tagged",
    "tokenize": "text",
}
"""The default format is that of the first of these steps that the run takes."""
_PARTITION_ROWS = 10_000
"""Some ten seconds of parsing: long beside the cost of a task, and little to lose with a worker."""
_POSTS_TO_CHOOSE_BY = 1000
_MODEL_FILES = (MANIFEST, "*.npz", "*.toml", "rules.txt", "language/*")
_INTERRUPTED = 130


def run_command(stage: Stage, options: TextOptions) -> None:
    """Run one of the four commands."""
    target = None if is_standard_output(options.output) else Path(str(options.output))
    # Checked now, or an earlier output that lies in an input folder would be read first.
    refuse_overwriting(_inputs(options), target)
    try:
        with Reporter(quiet=options.quiet, shares_terminal=_is_terminal(target)) as reporter:
            (_suggest_rules if options.suggest_rules else _analyse)(stage, options, target, reporter)
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        say(f"verlan: interrupted{_resumable(target)}")
        sys.exit(_INTERRUPTED)
    except OSError as error:
        error.strerror = error.strerror and error.strerror + _resumable(target)
        raise


def _inputs(options: TextOptions) -> list[Path]:
    """Every file that the run reads."""
    files = options.files or ([] if options.text else [Path(STANDARD_STREAM)])
    for path in files:
        if options.text is None and _is_like_a_post(str(path)):
            raise InputError.at(path, f"no such file; to analyse this as a post, give --text {str(path)!r}")
    folders = [Path(name) for name in (options.model, options.lang) if name and Path(name).is_dir()]
    return [
        *(file for path in files for file in files_at(path, options.input_format)),
        *(options.rules or ()),
        *(options.tokenizer_data or ()),
        *filter(_is_file, map(Path, options.keep or ())),
        *(file for folder in folders for name in _MODEL_FILES for file in folder.glob(name)),
    ]


def _is_like_a_post(argument: str) -> bool:
    """As opposed to the name of a file, which has a suffix, or a folder and no space."""
    if argument == STANDARD_STREAM or os.path.lexists(argument):
        return False
    return not re.search(r"\.[A-Za-z]\w{0,7}$", argument) and (" " in argument or os.sep not in argument)


def _analyse(stage: Stage, options: TextOptions, target: Path | None, reporter: Reporter) -> None:
    partition_rows = _partition_rows(options, target)
    analyser = _analyser(stage, options)
    format = _format(options, target, analyser, partitioned=bool(partition_rows))
    if options.alternatives and format != "jsonl":
        raise InputError(f"--alternatives needs --format jsonl; {format} has no place for them")
    if format == "brackets" and "trees" in analyser.steps:
        analyser = _analyser(stage, replace(options, layers="trees"))  # The others would not be written.
    # A stream of objects whose text is named needs no sample, and so gets each answer at once.
    promptly = not (options.files or target or format in TABLES)
    rows = _rows(options, reporter, promptly=promptly and options.column is not None)
    suffix = target.suffix.lower() if target and not partition_rows else None
    formatter = Formatter(
        format=format,
        steps=analyser.steps,
        columns=rows.columns if isinstance(rows, Corpus) else Columns({}),
        rows=options.rows.lower().replace("-", "_"),
        ids=options.ids,
        language=analyser.language == AUTO,
        compression=suffix if suffix in COMPRESSORS else None,
        width=shutil.get_terminal_size().columns if _is_terminal(target) else Formatter.width,
        colour=_is_terminal(target),
    )
    settings = RunSettings(
        workers=options.workers,
        scheduler=options.scheduler,
        partition_rows=partition_rows,
        prepare=None if stage == "tokenize" or options.quiet else announce_compilation,
    )
    # The pretty format escapes posts itself, before it colours them.
    with redirect_stdout(with_colours(sys.stdout) if format == "pretty" else sys.stdout):
        tally = run(rows, analyser, formatter, target, settings, reporter)
    if isinstance(rows, Corpus):
        rows.sum_up()
    reporter.sum_up(tally)


def _suggest_rules(stage: Stage, options: TextOptions, target: Path | None, reporter: Reporter) -> None:
    """A rule file is for one language: with ``auto``, that of most of the first posts."""
    from verlan.normalize import suggest_rules

    analyser, rows = _analyser(stage, options), _rows(options, reporter, promptly=False)
    if not options.quiet:
        announce_compilation()
    cleaned = (clean(row.text).text for row in rows if row.text and len(row.text) <= LONGEST_POST)
    posts = ((analyser.identify(text), text) for text in cleaned)
    first = list(islice(posts, _POSTS_TO_CHOOSE_BY))
    name = max(analyser.names, key=[language for language, _ in first].count)
    if analyser.language == AUTO:
        reporter.say(f"suggesting rules for the posts in {name}; see --lang")
    texts = (text for language, text in chain(first, posts) if language == name)
    with open_output(target, inputs=_inputs(options)) as stream:
        stream.writelines(f"{rule}\n" for rule in suggest_rules(texts, analyser.pipeline(name).normalizer))
        stream.flush()


def _is_terminal(target: Path | None) -> bool:
    return target is None and sys.stdout.isatty()


def _resumable(target: Path | None) -> str:
    from verlan.corpus.resuming import workspace_of

    return "; the same command resumes" if target and workspace_of(target).exists() else ""


def _analyser(stage: Stage, options: TextOptions) -> Analyser:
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
    # Bad values are refused now, before any post is read.
    ChangeOptions.of(options.min_confidence, options.changes, options.alternatives)
    lang = options.lang or AUTO
    engine = options.engine and options.engine.lower()
    if options.grammars and engine not in (None, "grammar"):
        raise InputError(f"--grammars is for the grammar engine, not for --engine {engine}")
    return Analyser(
        options.model or (lang if Path(lang).is_dir() else lang.lower()),
        until=stage,
        tokenized=options.tokenized,
        engine=engine,
        layers=options.layers,
        normalize=not options.no_normalize,
        rules=[path.resolve(strict=True) for path in options.rules or ()],
        keep=keep,
        min_confidence=options.min_confidence,
        changes=options.changes,
        alternatives=options.alternatives,
        tokenizer_data=[path.resolve(strict=True) for path in options.tokenizer_data or ()],
        noisiness_threshold=options.noisiness_threshold,
        functions=not options.no_functions,
        style=options.style.lower(),
        parser=ParserSettings(grammars=options.grammars) if options.grammars else None,
    )


def _is_file(path: Path) -> bool:
    return os.path.exists(path) and not path.is_dir()  # noqa: PTH110 - a word may be too long for a name


def _rows(options: TextOptions, reporter: Reporter, *, promptly: bool) -> Corpus | Sequence[Row]:
    if options.text is not None:
        if options.files:
            raise InputError(f"{options.files[0]}: give files or --text, not both; is --text in quotes?")
        # Bytes of the command line that are not text become replacement characters.
        texts = [os.fsencode(text).decode(errors="replace") for text in options.text]
        return [Row(number, number, text, {}) for number, text in enumerate(texts, 1)]
    if not options.files and sys.stdin.isatty():
        reporter.say("type one post a line; Ctrl-D ends")
    settings = ReadingSettings(
        column=options.column,
        id_column=options.id_column,
        format=options.input_format and options.input_format.lower(),
        encoding=options.encoding,
        header=not options.no_header,
        paragraphs=options.paragraphs,
        promptly=promptly,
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


def _format(options: TextOptions, target: Path | None, analyser: Analyser, *, partitioned: bool) -> str:
    on_terminal = _is_terminal(target)
    if options.format:
        if options.format.lower() in ("parquet", "xlsx") and on_terminal:
            raise InputError(f"{options.format} is not for a terminal; give -o FILE.{options.format.lower()}")
        return options.format.lower()
    if target and (format := format_of_output(target)):
        return format
    if partitioned:
        return "parquet"
    if target and Path(target.name.lower().removesuffix(".gz")).suffix:
        raise unknown_suffix(target, [*OUTPUT_SUFFIXES, ".html", *(f".{name}" for name in TABLES)])
    if options.rows.lower() != "post":
        return "csv"
    return (
        "pretty" if on_terminal else next(name for step, name in _IN_A_PIPE.items() if step in analyser.steps)
    )
