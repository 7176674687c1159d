"""What each label means, in words that pages show beside it."""

from pathlib import Path

from msgspec.structs import asdict

from verlan.languages import Language
from verlan.languages.tables import Table, read_table

_SHARED = Path(__file__).with_suffix(".toml")

Glossary = dict[str, tuple[str, str]]
"""For each label, its meaning and an example. Stars mark the part of the example that bears the label."""


class Meanings(Table):
    """The shape of ``meanings.toml``."""

    tags: Glossary = {}
    phrases: Glossary = {}
    functions: Glossary = {}
    upos: Glossary = {}
    relations: Glossary = {}
    entities: Glossary = {}
    changes: Glossary = {}


def meanings_of(language: Language) -> dict[str, Glossary]:
    """A glossary for each kind of label: those that all languages share, and this language's own."""
    shared, own = asdict(read_table(_SHARED, Meanings)), asdict(language.read("meanings", Meanings))
    return {kind: shared[kind] | own[kind] for kind in shared}
