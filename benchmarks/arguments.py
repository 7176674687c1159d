"""The command line that the benchmarks share."""

import argparse
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import verlan
from verlan.pipeline.options import ENGINES, STAGES

LANGUAGES = ("fr", "en")

_SHARED: dict[str, dict[str, Any]] = {
    "lang": {"dest": "languages", "nargs": "+", "choices": LANGUAGES, "default": LANGUAGES},
    "split": {"choices": ("dev", "test"), "default": "test"},
    "stage": {"choices": STAGES, "default": "parse"},
    "engine": {"choices": ENGINES, "help": "default: the model's own"},
    "model-fr": {"default": "fr", "metavar": "FOLDER", "help": "default: the shipped one"},
    "model-en": {"default": "en", "metavar": "FOLDER", "help": "default: the shipped one"},
    "spacy-fr": {"type": Path, "help": "the folder of fr_core_news_md"},
    "spacy-en": {"type": Path, "help": "the folder of en_core_web_md"},
}


def parser_for(
    description: str | None, *shared: str, tables: Collection[str] = ()
) -> argparse.ArgumentParser:
    """``DATA_DIR``, the shared options that are named, and ``--only`` to choose among `tables`."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    for name in shared:
        parser.add_argument(f"--{name}", **_SHARED[name])
    if tables:
        parser.add_argument("--only", nargs="+", choices=list(tables), default=list(tables))
    return parser


def pipeline_of(options: argparse.Namespace, lang: str) -> verlan.Pipeline:
    """The one that ``--model-fr`` or ``--model-en`` and any ``--engine`` name, loaded once."""
    return _load(getattr(options, f"model_{lang}"), engine=getattr(options, "engine", None))


_load = cache(verlan.load)


def analyser_of(options: argparse.Namespace, lang: str) -> Any:
    """Whatever is scored: `pipeline_of`, or else the spaCy pipeline that is named for the language."""
    model = spacy_model(options, lang)
    return _spacy_reader(model) if model else pipeline_of(options, lang)


@cache
def _spacy_reader(model: Path) -> Any:
    from benchmarks.spacy_documents import SpacyReader

    return SpacyReader(model)


def spacy_model(options: argparse.Namespace, lang: str) -> Path | None:
    return getattr(options, f"spacy_{lang}")


def engine_option(engine: str | None) -> list[str]:
    """What to add to a ``verlan`` command."""
    return ["--engine", engine] if engine else []
