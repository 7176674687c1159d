"""Everything that sets a pipeline apart from another. A pipeline pickles as this."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from verlan.grammar.settings import ParserSettings

Stage = Literal["tokenize", "normalize", "tag", "parse"]
"""The last stage to run."""

Style = Literal["auto", "nested", "flat", "learned"]
"""How to bracket clauses where a language's treebanks disagree; ``learned`` leaves the engine's way."""

ENGINES = ("grammar",)


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `load`."""

    model: Path
    engine: str
    normalize: bool
    rules: tuple[Path, ...]
    keep: tuple[str, ...]
    tokenizer_data: tuple[Path, ...]
    noisiness_threshold: float | None
    functions: bool
    style: Style
    parser: ParserSettings
