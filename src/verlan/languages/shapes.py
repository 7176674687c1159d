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


class UniversalRule(Table):
    """A word takes `upos` if it has one of `tags` and meets each condition that is not empty."""

    upos: Label
    tags: frozenset[str]
    words: frozenset[str] = frozenset()
    lemmas: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    """Of its token. A word of digits is a ``number`` whatever its token says."""
    previous: frozenset[str] = frozenset()
    """The tag of the word before."""
    next: frozenset[str] = frozenset()
    """The tag of the first word after it whose tag is not in `skip`."""
    skip: frozenset[str] = frozenset()
    parents: frozenset[str] = frozenset()
    """The phrase just above it."""
    before_phrases: frozenset[str] = frozenset()
    """A phrase that follows it under the same parent."""


class Universal(Table):
    tags: dict[str, Label] = {}
    rule: tuple[UniversalRule, ...] = ()
    """The first that fits overrides `tags`."""
    contractions: dict[str, tuple[tuple[str, str, Label], ...]] = {}
    """For ``word/TAG``, the form, lemma and tag of each word that UD cuts it into."""
    clitics: frozenset[str] = frozenset()
    """Words that form a multiword token with the word they are attached to."""
    subjects: frozenset[str] = frozenset()
    predicates: frozenset[str] = frozenset()
    """The function labels of what never heads a copula's clause, and of what does."""
