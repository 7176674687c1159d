"""A language's tables for Universal Dependencies. docs/dependency-rules.md explains their keys."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from verlan.errors import InputError
from verlan.languages import load_language
from verlan.languages.shapes import Label
from verlan.languages.tables import Shape, Table, read_table
from verlan.ud.rules import Rules

UPOS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905

Lines = tuple[str, ...]


class TagRule(Table):
    """A word takes `upos` if it has one of `tags` and meets each condition that is not empty."""

    upos: Label
    tags: frozenset[str]
    words: frozenset[str] = frozenset()
    lemmas: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    """The kind of its token. A word of digits is a ``number`` whatever its token says."""
    previous: frozenset[str] = frozenset()
    """The tag of the word before."""
    next: frozenset[str] = frozenset()
    """The tag of the first word after it whose tag is not in `skip`."""
    skip: frozenset[str] = frozenset()
    parents: frozenset[str] = frozenset()
    """The phrase just above it."""
    before_phrases: frozenset[str] = frozenset()
    """A phrase that follows it under the same parent."""


class Lemmas(Table):
    tags: frozenset[str]
    of: dict[str, str]
    """For each lemma, its words between spaces."""


class Compounds(Table):
    """How a standard word such as ``parce que`` is cut into UD's words."""

    elided: Lines = ()
    """Beginnings that are words of their own: ``d'``."""
    whole: frozenset[str] = frozenset()
    """Words that are not cut after such a beginning."""
    parts: dict[str, str] = {}
    """For each tag, the words between spaces that have it inside a compound, whatever the lexicon says."""
    tags: dict[str, str] = {}
    """For a compound whose words have other tags than `parts` gives them: those tags, between spaces."""
    links: frozenset[str] = frozenset()
    """Last words that introduce what follows the compound: the ``de`` of ``au cours de``."""
    fixed: frozenset[str] = frozenset()
    """Compounds, with or without their link, whose later words are ``fixed`` to the first."""
    side_by_side: frozenset[str] = frozenset()
    """Compounds, less any link, whose words all have the same head and relation."""


class WordTable(Table, dict=True):
    """``upos.toml``: how a language's words and tags appear in Universal Dependencies."""

    tags: dict[str, Label] = {}
    rule: tuple[TagRule, ...] = ()
    """The first that fits overrides `tags`."""
    lemmas: tuple[Lemmas, ...] = ()
    contractions: dict[str, tuple[tuple[str, str, Label], ...]] = {}
    """For ``word/TAG``, the form, lemma and tag of each word that UD cuts it into."""
    compounds: Compounds | None = None
    clitics: frozenset[str] = frozenset()
    """Words that form a multiword token with the word they are attached to."""
    spaced_words: str = ".*"
    """A regular expression for the words that CoNLL-U may write with a space inside."""
    subjects: frozenset[str] = frozenset()
    predicates: frozenset[str] = frozenset()
    """The function labels of what never heads a copula's clause, and of what does."""
    auxiliaries: frozenset[str] = frozenset()
    copulas: frozenset[str] = frozenset()
    """The only lemmas that UD accepts as such. With none listed, any is accepted."""

    def __post_init__(self) -> None:
        try:
            re.compile(self.spaced_words)
        except re.error as error:
            raise ValueError(f"spaced_words is not a regular expression: {error}") from None

    @cached_property
    def rules(self) -> dict[str, list[TagRule]]:
        """By tag."""
        tags = {tag for rule in self.rule for tag in rule.tags}
        return {tag: [rule for rule in self.rule if tag in rule.tags] for tag in tags}

    @cached_property
    def contracted(self) -> dict[str, tuple[str, list[str]]]:
        """For ``de le``: the contraction ``du``, and the tags of its words."""
        return {
            " ".join(form for form, _, _ in parts): (key.rpartition("/")[0], [tag for _, _, tag in parts])
            for key, parts in self.contractions.items()
        }

    def tag(self, tag: str) -> str:
        """The universal tag for a tag alone. A compound tag gives that of its last part."""
        known = self.tags.get(tag) or self.tags.get(tag.rpartition("+")[2])
        return known or (tag if tag in UPOS else "X")


class DependencyTable(Table):
    """``dependencies.toml``: from phrases to heads and relations."""

    lists: dict[str, str] = {}
    separators: Lines = ()
    heads: Lines = ()
    relations: Lines = ()
    corrections: dict[str, Lines] = {}
    punctuation: Lines = ()
    meta: Lines = ()
    always: Lines = ()


class MorphologyTable(Table):
    """``morphology.toml``: lemmas in context, and features."""

    lists: dict[str, str] = {}
    lemmas: Lines = ()
    features: Lines = ()
    settled: Lines = ()
    allowed: dict[str, str] = {}


@lru_cache(maxsize=16)
def word_table(language: str | None) -> WordTable:
    """With no language or no table, tags that are already universal stay, and the others give ``X``."""
    return _read(language, "upos", WordTable)


class RuleBook:
    """The compiled rules of a language, each list followed by the rules that hold in any language."""

    def __init__(self, language: str | None) -> None:
        self.language, self.words = language, word_table(language)
        own = _read(language, "dependencies", DependencyTable)
        general = read_table(Path(__file__).with_name("dependencies.toml"), DependencyTable)
        compiled = self._compiler("dependencies", general.lists | own.lists)
        self.has_head_rules = bool(own.heads)
        self.separators = compiled(own.separators)
        self.heads = compiled(own.heads + general.heads)
        self.relations = compiled(own.relations + general.relations)
        self.usual_relations = compiled(general.relations)
        self.corrections = [compiled(lines) for lines in own.corrections.values()]
        self.punctuation = compiled(own.punctuation + general.punctuation)
        self.meta = compiled(own.meta + general.meta)
        self.always = compiled(own.always + general.always)
        morphology = _read(language, "morphology", MorphologyTable)
        compiled = self._compiler("morphology", morphology.lists)
        self.lemmas, self.features = compiled(morphology.lemmas), compiled(morphology.features)
        self.settled = compiled(morphology.settled)
        self._allowed = {upos: frozenset(listed.split()) for upos, listed in morphology.allowed.items()}

    def allows(self, upos: str, feature: str) -> bool:
        """Whether UD accepts a ``Name=Value`` with this tag in this language."""
        if not self._allowed:
            return True
        listed = self._allowed.get(upos, frozenset()) | self._allowed.get("any", frozenset())
        return feature in listed or feature.partition("=")[0] in listed

    def _compiler(self, name: str, spaced_lists: dict[str, str]) -> Callable[[Iterable[str]], Rules]:
        lists = {key: frozenset(listed.split()) for key, listed in spaced_lists.items()}
        lists |= {"subjects": self.words.subjects, "predicates": self.words.predicates}

        def compiled(lines: Iterable[str]) -> Rules:
            try:
                return Rules(lines, lists)
            except ValueError as error:
                raise InputError.at(
                    load_language(self.language).folder / f"{name}.toml", str(error)
                ) from None

        return compiled


rule_book = lru_cache(maxsize=16)(RuleBook)


def _read(language: str | None, name: str, shape: type[Shape]) -> Shape:
    return load_language(language).read(name, shape) if language else shape()
