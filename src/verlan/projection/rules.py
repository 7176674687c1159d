"""A language's ``projection.toml``. The defaults leave every decision to the engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verlan.errors import InputError
from verlan.languages import Language


@dataclass(frozen=True, kw_only=True)
class MetaRules:
    """What is meta-text, and how it hangs from the tree."""

    colon_tag: str
    credit: Mapping[str, str] = field(default_factory=dict)
    subject_before: Sequence[str] = ()
    subject_word: str | None = None
    object_after: Sequence[str] = ()
    object_after_lemmas: Sequence[str] = ()
    tops: Sequence[str] = ()
    wrapper: str | None = None
    phrases: Sequence[Mapping[str, Any]] = ()


@dataclass(frozen=True, kw_only=True)
class ProjectionRules:
    """The built-in languages' files say what each field means."""

    piece_tag: str = "Y"
    pieces_are_words: bool = False
    affix_tag: str | None = None
    affixes: Sequence[str] = ()
    joined_tags: Sequence[str] = ()
    anchors: Sequence[str] = ()
    clitic_hosts: Sequence[str] = ()
    kind_tags: Mapping[str, str] = field(default_factory=dict)
    outside: Mapping[str, Sequence[str]] = field(default_factory=dict)
    heart: Mapping[str, Any] = field(default_factory=dict)
    meta: MetaRules | None = None

    @classmethod
    def of(cls, language: Language) -> ProjectionRules:
        table = language.table("projection")
        try:
            meta = MetaRules(**table.pop("meta")) if "meta" in table else None
            return cls(**table, meta=meta)
        except TypeError as error:
            raise InputError.at(language.folder / "projection.toml", str(error)) from None

    def split_tag(self, tag: str) -> list[str]:
        """The tags of the words of a token: ``P+D+NC`` gives ``P+D`` and ``NC``."""
        tags: list[str] = []
        for part in tag.split("+"):
            if tags and f"{tags[-1]}+{part}" in self.joined_tags:
                tags[-1] += f"+{part}"
            else:
                tags.append(part)
        return tags if all(tags) else [tag]
