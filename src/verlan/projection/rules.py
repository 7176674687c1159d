"""A language's ``projection.toml``. The defaults leave every decision to the engine."""

from __future__ import annotations

from functools import cached_property

from verlan.languages import Language
from verlan.languages.shapes import Label, Labels, Words
from verlan.languages.tables import Table


class Heart(Table):
    """The verb that a heart stands for after certain words, as in ``je t'<3``."""

    after: Words
    word: Label
    tag: Label


class MetaPhrase(Table):
    """The phrase that holds a run of meta-text tokens of these kinds."""

    label: Label
    kinds: Words


class MetaRules(Table, dict=True):
    """What is meta-text, and how it hangs from the tree."""

    colon_tag: Label
    credit: dict[str, Label] = {}
    subject_before: Labels = ()
    subject_word: Label | None = None
    object_after: Labels = ()
    object_after_lemmas: Words = ()
    tops: Labels = ()
    wrapper: Label | None = None
    phrases: tuple[MetaPhrase, ...] = ()

    @cached_property
    def phrase_of_kind(self) -> dict[str, int]:
        """The index of the first of `phrases` that holds each kind."""
        return {kind: index for index, one in reversed(list(enumerate(self.phrases))) for kind in one.kinds}


class ProjectionRules(Table):
    """The built-in languages' files say what each field means."""

    piece_tag: Label = "Y"
    pieces_are_words: bool = False
    affix_tag: Label | None = None
    affixes: Words = ()
    joined_tags: Labels = ()
    anchors: Labels = ()
    clitic_hosts: Labels = ()
    kind_tags: dict[str, Label] = {}
    outside: dict[str, Labels] = {}
    heart: Heart | None = None
    meta: MetaRules | None = None

    @classmethod
    def of(cls, language: Language) -> ProjectionRules:
        return language.read("projection", cls)

    def split_tag(self, tag: str) -> list[str]:
        """The tags of the words of a token: ``P+D+NC`` gives ``P+D`` and ``NC``."""
        tags: list[str] = []
        for part in tag.split("+"):
            if tags and f"{tags[-1]}+{part}" in self.joined_tags:
                tags[-1] += f"+{part}"
            else:
                tags.append(part)
        return tags if all(tags) else [tag]
