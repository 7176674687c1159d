"""The shapes of the tables that several packages read. The built-in tables say what each key means."""

from typing import Annotated

from msgspec import Meta

from verlan.languages.tables import Table

Label = Annotated[str, Meta(pattern=r"\A\S+\Z")]
Labels = tuple[Label, ...]
Words = tuple[str, ...]


class Identity(Table, forbid_unknown_fields=False):
    code: str = ""
    name: str = ""


class LabelScheme(Table, forbid_unknown_fields=False):
    top: Label | None = None
    tags: Labels = ()
    piece_tags: Labels = ()
    phrases: Labels = ()
    functions: Labels = ()


class GrammarHints(Table, forbid_unknown_fields=False):
    endings: Words = ()
    tag_families: tuple[Labels, ...] = ()


class Scoring(Table):
    ignored_tags: Labels = ()
    ignored_labels: Labels = ()
    ignored_functions: Labels = ()
    same_labels: dict[str, Label] = {}


class Clause(Table):
    opener: Label
    flat: Label
    outer: Label
    inner: Label


class Styles(Table):
    verb: Label | None = None
    coordination: Label | None = None
    punctuation: Label | None = None
    clauses: tuple[Clause, ...] = ()
