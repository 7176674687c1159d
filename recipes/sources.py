"""The table of sources, ``sources.toml``: where each comes from, its licence, and the use of each file."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Literal

from verlan.languages.tables import Table, read_table

PROJECT = Path(__file__).parents[1]
IN_PROJECT = "project:"
"""Begins the path of a file that is in this repository, and not in the data folder."""
USES = ("train", "unlabelled", "tune", "score")

Format = Literal["lines", "brackets", "masc", "posts", "conllu", "iob2", "multilexnorm", "pairs", "labels"]


class Licence(Table):
    name: str
    address: str = ""
    text: str = ""
    """The name of its file in ``licences/``, if it asks to be copied with the work."""
    commercial: bool = True
    """If false, no step may learn from a source under it."""


class Source(Table):
    name: str
    authors: str
    address: str
    version: str
    """For a pretrained encoder, the name of its checkpoint."""
    licences: list[str]
    format: Format = "lines"
    flat_clauses: bool = False
    """Whether its clauses must be rewritten in the nested style, which the engines learn."""
    tags_from_features: bool = False
    """Whether it has no tags of the model's own set, so that `recipes.ud_tags` must derive them."""
    train: list[str] = []
    unlabelled: list[str] = []
    tune: list[str] = []
    score: list[str] = []

    @property
    def files(self) -> dict[str, list[str]]:
        """The patterns of its files, by use."""
        return {use: getattr(self, use) for use in USES if getattr(self, use)}

    @property
    def reading(self) -> tuple[object, ...]:
        """What, beside its files, changes what a step learns from it."""
        return self.format, self.flat_clauses, self.tags_from_features, "" if self.files else self.version

    @property
    def terms(self) -> list[Licence]:
        return [table().licences[key] for key in self.licences]

    @property
    def card(self) -> dict[str, str]:
        """What a model's manifest says of it."""
        licence = "; ".join(licence.name for licence in self.terms)
        known = {"name": self.name, "authors": self.authors, "address": self.address, "version": self.version}
        return known | {"licence": licence}


class Sources(Table):
    licences: dict[str, Licence]
    sources: dict[str, Source]

    def __post_init__(self) -> None:
        for key, source in self.sources.items():
            if unknown := set(source.licences) - self.licences.keys():
                raise ValueError(f"the source {key} has the unknown licence {unknown.pop()}")

    def key_of(self, name: str) -> str:
        """The source that a card names."""
        return {source.name: key for key, source in self.sources.items()}[name]


@cache
def table() -> Sources:
    return read_table(Path(__file__).with_suffix(".toml"), Sources)
