"""Everything that sets a pipeline apart from another. A pipeline pickles as this."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from verlan.engine.protocol import Layer
from verlan.errors import InputError
from verlan.grammar.settings import ParserSettings
from verlan.normalize.settings import ChangeOptions

Stage = Literal["tokenize", "normalize", "tag", "parse"]
"""The last stage to run."""

Style = Literal["auto", "nested", "flat", "learned"]
"""How to bracket clauses where a language's treebanks disagree; ``learned`` leaves the engine's way."""

STAGES, STYLES, ENGINES = get_args(Stage), get_args(Style), ("neural", "grammar")


def check_choice(value: str, choices: Sequence[str], what: str) -> None:
    """Refuse a value that is not among `choices`. `what` has its article: ``"a stage"``."""
    if value not in choices:
        raise InputError(f"{value}: not {what}; choose among {', '.join(choices)}")


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `load`."""

    model: Path
    engine: str
    normalize: bool
    rules: tuple[Path, ...]
    keep: tuple[str, ...]
    change_options: ChangeOptions
    tokenizer_data: tuple[Path, ...]
    noisiness_threshold: float | None
    functions: bool
    style: Style
    parser: ParserSettings
    layers: tuple[Layer, ...] | None
