"""The labels that a project allows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verlan.annotate.draft import FUNCTIONS, TREES, WORDS, Draft
from verlan.errors import InputError
from verlan.languages import Language
from verlan.languages.shapes import LabelScheme
from verlan.tree import ROOT, Tree, split_label
from verlan.treebank.clean import category

KINDS = ("tag", "phrase", "function")

# Brackets and spaces would break a tree's text; a hyphen or = starts a function, and a number is an index.
_NAME = re.compile(r"-[A-Z]+-|(?!\d+$)[^\s()=/\x00-\x1f-]{1,40}")


class Problem(NamedTuple):
    """What keeps a layer from being validated, and the words that it is about."""

    layer: int
    message: str
    start: int
    end: int


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or name == ROOT:
        raise InputError(
            f"{name[:50]!r} cannot be a label: use 1 to 40 characters, without spaces or ( ) - = /"
        )


@dataclass(frozen=True)
class Scheme:
    """A kind with no labels at all, as in a language without ``scheme.toml``, allows any."""

    labels: Mapping[str, Sequence[str]]
    top: str | None = None
    """The phrase that every sentence must have at its top."""

    @classmethod
    def of(cls, language: Language) -> "Scheme":
        """The labels of trees over standard words."""
        table = language.read("scheme", LabelScheme)
        return cls({kind: getattr(table, f"{kind}s") for kind in KINDS}, table.top)

    def unknown(self, kind: str, label: str, *, joined_tags: bool = True) -> Iterator[tuple[str, str]]:
        """The kind and name of each part of a tag or phrase label that the scheme lacks."""
        name, known = category(label), self.labels[kind]
        # A treebank over tokens as typed joins the tags of a contraction: CLS+V.
        joined = joined_tags and kind == "tag" and all(part in known for part in name.split("+"))
        if known and name not in known and not joined:
            yield kind, name
        for part in label.split("+"):
            for function in filter(None, split_label(part)[1].split("-")):
                if self.labels["function"] and function not in self.labels["function"]:
                    yield "function", function

    def check(self, kind: str, label: str) -> None:
        for part in [label] if _NAME.fullmatch(label) else label.split("-"):
            check_name(part)
        for own_kind, name in self.unknown(kind, label):
            raise InputError(_lacks(own_kind, name))

    def check_function(self, function: str) -> None:
        """Empty for none. Penn treebanks join several: ``LOC-PRD``."""
        for name in function.split("-") if function else ():
            self.check("function", name)

    def strangers(self, draft: Draft) -> Iterator[tuple[str, str, int, int]]:
        """Every use of a label that the scheme lacks: its kind, its name and its words."""
        for at, word in enumerate(draft.words):
            yield from ((*found, at, at + 1) for found in self.unknown("tag", word.label))
        for label, start, end, _ in draft.phrases:
            yield from ((*found, start, end) for found in self.unknown("phrase", label))

    def problems(self, draft: Draft) -> list[Problem]:
        layers = dict(zip(KINDS, (WORDS, TREES, FUNCTIONS), strict=True))
        found = [
            Problem(layers[kind], _lacks(kind, name), i, j) for kind, name, i, j in self.strangers(draft)
        ]
        for (start, end), tree in zip(draft.sentences, draft.trees(), strict=True):
            found += [Problem(TREES, message, start, end) for message in self._top_problems(tree)]
        return found

    def tree_problems(self, tree: Tree) -> Iterator[str]:
        """Those of a tree over standard words, where a tag is never two joined."""
        yield from self._top_problems(tree)
        for kind, labels in (("tag", tree.tags), ("phrase", [bracket.label for bracket in tree.brackets])):
            for label in labels:
                yield from (_lacks(*found) for found in self.unknown(kind, label, joined_tags=False))

    def _top_problems(self, tree: Tree) -> Iterator[str]:
        tops = [at for at, bracket in enumerate(tree.brackets) if category(bracket.label) == self.top]
        if self.top and (tops != [0] or tree.brackets[0][1:] != (0, len(tree))):
            yield f"a sentence needs one {self.top}, over all its words"


def _lacks(kind: str, name: str) -> str:
    return f"“{name}” is not a {kind} of this project's scheme"
