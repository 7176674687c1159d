"""What a language's ``tokenize.toml``, and users' own files in the same form, tell the tokenizer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from verlan.languages import Language
from verlan.languages.tables import Table, read_table

LONGEST_ENTRY = 100
"""In characters. Entries are tried at each token, so their length bounds the time that a token takes."""

_MAY_HOLD_SPACES = (
    "smileys",
    "splits",
    "compounds",
    "not_compounds",
    "compound_endings",
    "inclusive_endings",
)
_COMPOUND_ENTRY = r"[^][]+|[^][ ]+ ?\[[^][]+]|\[[^][]+] ?(?:\* )?[^][ ]+"


class Tables(Table):
    """The keys of a tokenizer data file; docs/tokenization.md describes each."""

    smileys: frozenset[str] = frozenset()
    meta: frozenset[str] = frozenset({"RT"})
    words: frozenset[str] = frozenset()
    compounds: frozenset[str] = frozenset()
    not_compounds: frozenset[str] = frozenset()
    compound_endings: frozenset[str] = frozenset()
    abbreviations: frozenset[str] = frozenset()
    abbreviations_before_numbers: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    splits: frozenset[str] = frozenset()
    elisions: frozenset[str] = frozenset()
    clitics: frozenset[str] = frozenset()
    units: frozenset[str] = frozenset()
    split_prefixes: frozenset[str] = frozenset()
    joined_prefixes: frozenset[str] = frozenset()
    attached_endings: frozenset[str] = frozenset()
    inclusive_endings: frozenset[str] = frozenset()
    openers: frozenset[str] = frozenset()
    clipped_endings: frozenset[str] = frozenset()
    possessive_endings: frozenset[str] = frozenset()
    # A switch is None where a file does not set it, so that a user's file leaves the language's choice alone.
    split_hyphens: bool | None = None
    spaced_numbers: bool | None = None
    split_final_period: bool | None = None

    def __post_init__(self) -> None:
        for key in self.__struct_fields__:
            if isinstance(entries := getattr(self, key), frozenset):
                setattr(self, key, _checked_entries(entries, key))

    @classmethod
    def read(cls, language: Language, extra: Sequence[Path] = ()) -> Tables:
        """The tables of a language, with the entries of each file of `extra` added."""
        tables = cls()
        for added in (language.read("tokenize", cls), *(read_table(Path(path), cls) for path in extra)):
            for key in cls.__struct_fields__:
                value = getattr(added, key)
                if value is not None:
                    setattr(tables, key, value if isinstance(value, bool) else getattr(tables, key) | value)
        return tables


def _checked_entries(written: frozenset[str], key: str) -> frozenset[str]:
    entries = frozenset(" ".join(entry.split()) for entry in written) - {""}
    for entry in entries:
        if len(entry) > LONGEST_ENTRY:
            raise ValueError(f"{key}: {entry[:20]!r}… is longer than {LONGEST_ENTRY} characters")
        if " " in entry and key not in _MAY_HOLD_SPACES:
            raise ValueError(f"{key}: {entry!r} holds a space; list it under compounds")
        if key in ("compounds", "not_compounds") and not re.fullmatch(_COMPOUND_ENTRY, entry):
            forms = "'a b', 'word [a b]', '[a b] word' or '[a b] * word'"
            raise ValueError(f"{key}: {entry!r} is not written {forms}")
    return entries
