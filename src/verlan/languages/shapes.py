"""The keys that each table of a language may have, and their types. The built-in tables say what they mean.

The tokenizer's, the normaliser's and the head rules' own readers check theirs, entry by entry.
"""

from typing import Annotated

from msgspec import Meta, Struct

Label = Annotated[str, Meta(pattern=r"\A\S+\Z")]
Labels = tuple[Label, ...]
Words = tuple[str, ...]


class _Closed(Struct, forbid_unknown_fields=True):
    """A misspelt key is refused, or it would pass for one left to its default."""


class Identity(Struct):
    code: str = ""
    name: str = ""


class Scheme(Struct):
    top: Label | None = None
    tags: Labels = ()
    piece_tags: Labels = ()
    phrases: Labels = ()
    functions: Labels = ()


class Grammar(Struct):
    endings: Words = ()
    tag_families: tuple[Labels, ...] = ()


class Scoring(_Closed):
    ignored_tags: Labels = ()
    ignored_labels: Labels = ()
    ignored_functions: Labels = ()
    same_labels: dict[str, Label] = {}


class Clause(_Closed):
    opener: Label
    flat: Label
    outer: Label
    inner: Label


class Styles(_Closed):
    verb: Label | None = None
    coordination: Label | None = None
    punctuation: Label | None = None
    clauses: tuple[Clause, ...] = ()


class UniversalRule(_Closed):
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


class Universal(_Closed):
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


class Heart(_Closed):
    after: Words
    word: Label
    tag: Label


class MetaPhrase(_Closed):
    label: Label
    kinds: Words


class MetaText(Struct):
    colon_tag: Label
    credit: dict[str, Label] = {}
    subject_before: Labels = ()
    subject_word: Label | None = None
    object_after: Labels = ()
    object_after_lemmas: Words = ()
    tops: Labels = ()
    wrapper: Label | None = None
    phrases: tuple[MetaPhrase, ...] = ()


class Projection(Struct):
    piece_tag: Label | None = None
    pieces_are_words: bool = False
    affix_tag: Label | None = None
    affixes: Words = ()
    joined_tags: Labels = ()
    anchors: Labels = ()
    clitic_hosts: Labels = ()
    kind_tags: dict[str, Label] = {}
    outside: dict[str, Labels] = {}
    heart: Heart | None = None
    meta: MetaText | None = None


SHAPES: dict[str, type[Struct]] = {
    "language": Identity,
    "scheme": Scheme,
    "grammar": Grammar,
    "scoring": Scoring,
    "styles": Styles,
    "upos": Universal,
    "projection": Projection,
}
