"""What counts when trees are compared: a language's own conventions, or an EVALB parameter file's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from verlan.errors import InputError
from verlan.formats.files import Source, read_lines, source_name
from verlan.languages import Language
from verlan.languages.shapes import Scoring
from verlan.tree import split_label
from verlan.treebank.clean import TRACE, category

_LABEL_END = {"evalb": re.compile("[-=]"), "evalb_spmrl": re.compile("[-=#]")}
QUOTES = frozenset("'\"/")
_VALUE_COUNTS = {"EQ_LABEL": 2, "EQ_WORD": 2} | dict.fromkeys(
    ["DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED", "DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL"],
    1,
)


@dataclass(frozen=True)
class Conventions:
    """The defaults count every token and every bracket."""

    ignored_tags: frozenset[str] = frozenset({TRACE})
    """A token with one of these gold tags takes no room in the span of a bracket."""
    ignored_labels: frozenset[str] = frozenset()
    ignored_functions: frozenset[str] = frozenset()
    same_labels: Mapping[str, str] = field(default_factory=dict)
    labelled: bool = True
    program: Literal["verlan", "evalb", "evalb_spmrl"] = "verlan"
    """Whose reading of labels and tags to follow. Both EVALBs count the wrapper unless told not to."""
    quote_tags: frozenset[str] = frozenset()
    """EVALB keeps an ignored quote if its two tags are among these and the predicted one is not ignored."""
    cutoff: int | None = None
    """EVALB's second summary is of the sentences up to this length."""
    lengthless_tags: frozenset[str] = frozenset({TRACE})
    """The tags that do not count towards `cutoff`."""

    @classmethod
    def of(cls, language: Language) -> Conventions:
        """From a language's ``scoring.toml``."""
        table = language.read("scoring", Scoring)
        return cls(
            ignored_tags=frozenset({TRACE, *table.ignored_tags}),
            ignored_labels=frozenset(table.ignored_labels),
            ignored_functions=frozenset(table.ignored_functions),
            same_labels=table.same_labels,
        )

    @classmethod
    def read(cls, path: Source, *, spmrl: bool | None = None) -> Conventions:
        """From an EVALB parameter file.

        The two programs read one file differently. Unless `spmrl` says which to follow, a file that deletes
        ``VROOT``, as those of the SPMRL shared tasks do, is read as ``evalb_spmrl`` reads it.
        """
        parameters = _read_parameters(path)
        deleted = frozenset(label for (label,) in parameters["DELETE_LABEL"])
        spmrl = "VROOT" in deleted if spmrl is None else spmrl
        program: Literal["evalb", "evalb_spmrl"] = "evalb_spmrl" if spmrl else "evalb"
        same: dict[str, str] = {}
        for first, second in parameters["EQ_LABEL"]:
            kept, merged = same.get(first, first), same.get(second, second)
            same = {label: kept if name == merged else name for label, name in same.items()} | {merged: kept}
        # evalb_spmrl cuts the deleted labels too: -NONE- becomes the empty label of the French wrapper.
        labels = {_LABEL_END[program].split(label)[0] for label in deleted} if spmrl else deleted
        return cls(
            ignored_tags=frozenset() if spmrl else deleted,
            ignored_labels=frozenset(same.get(label, label) for label in labels),
            same_labels=same,
            labelled=int([["1"], *parameters["LABELED"]][-1][0]) != 0,
            program=program,
            quote_tags=frozenset(tag for (tag,) in parameters["QUOTE_LABEL"]),
            cutoff=int([["40"], *parameters["CUTOFF_LEN"]][-1][0]),
            lengthless_tags=frozenset(tag for (tag,) in parameters["DELETE_LABEL_FOR_LENGTH"]),
        )

    def label(self, label: str) -> str | None:
        """What a bracket is scored as, without its function; ``None`` if it does not count."""
        name = category(label) if self.program == "verlan" else _LABEL_END[self.program].split(label)[0]
        name = self.same_labels.get(name, name)
        if name in self.ignored_labels:
            return None
        return name if self.labelled else ""

    def function(self, label: str) -> str:
        """A label's functions, in a fixed order."""
        return "-".join(sorted(set(split_label(label)[1].split("-")) - self.ignored_functions))

    def tag(self, tag: str) -> str:
        """What a tag is scored as."""
        if self.program == "verlan":
            return category(tag)
        name = tag if self.program == "evalb" else _LABEL_END[self.program].split(tag)[0]
        return self.same_labels.get(name, name)

    def takes_room(self, tag: str, found: str | None, *, is_quote: bool) -> bool:
        """Whether a token with this gold tag and this predicted one counts towards the spans of brackets."""
        ignored = self.ignored_tags
        return tag not in ignored or (is_quote and {tag, found} <= self.quote_tags and found not in ignored)


def _read_parameters(path: Source) -> dict[str, list[list[str]]]:
    """The values on each line of a parameter file, by keyword."""
    parameters: dict[str, list[list[str]]] = {keyword: [] for keyword in _VALUE_COUNTS}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        keyword, *values = line.split()
        keyword = keyword.upper()
        if keyword not in _VALUE_COUNTS:
            raise InputError.at(source_name(path), f"{keyword[:40]!r} is not an EVALB parameter", number)
        if len(values) != _VALUE_COUNTS[keyword]:
            raise InputError.at(
                source_name(path), f"{keyword} takes {_VALUE_COUNTS[keyword]} value(s)", number
            )
        if keyword in ("LABELED", "CUTOFF_LEN") and not re.fullmatch("[0-9]{1,9}", values[0]):
            raise InputError.at(source_name(path), f"{keyword} takes a whole number", number)
        parameters[keyword].append(values)
    return parameters
