"""What a language's ``tokenize.toml``, and users' own files in the same form, tell the tokenizer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from verlan.errors import InputError
from verlan.languages import Language, read_toml

LONGEST_ENTRY = 100
"""In characters. Entries are tried at each token, so their length bounds the time that a token takes."""

_MAY_HOLD_SPACES = ("smileys", "splits", "compounds", "not_compounds", "compound_endings")
_COMPOUND_ENTRY = r"[^][]+|[^][ ]+ ?\[[^][]+]|\[[^][]+] ?(?:\* )?[^][ ]+"


@dataclass(frozen=True)
class Tables:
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
    clipped_endings: frozenset[str] = frozenset()
    possessive_endings: frozenset[str] = frozenset()
    split_hyphens: bool = False
    spaced_numbers: bool = False
    split_final_period: bool = False

    @classmethod
    def read(cls, language: Language, extra: Sequence[Path] = ()) -> Tables:
        """The tables of a language, with the entries of each file of `extra` added."""
        tables = cls()._with(language.table("tokenize"), language.folder / "tokenize.toml")
        for path in extra:
            tables = tables._with(read_toml(Path(path)), path)
        return tables

    def _with(self, table: dict[str, Any], path: Path) -> Tables:
        known = {field.name: getattr(self, field.name) for field in fields(self)}
        for typed, value in table.items():
            key = typed.lower()
            if key not in known:
                raise InputError.at(path, f"unknown key {typed!r}; the keys are {', '.join(known)}")
            if isinstance(known[key], bool):
                if not isinstance(value, bool):
                    raise InputError.at(path, f"{key} must be true or false")
                known[key] = value
            else:
                known[key] |= _entries(value, key, path)
        return replace(self, **known)


def _entries(value: object, key: str, path: Path) -> set[str]:
    if not isinstance(value, list) or not all(isinstance(entry, str) for entry in value):
        raise InputError.at(path, f"{key} must be a list of strings in quotes")
    entries = {" ".join(entry.split()) for entry in value} - {""}
    for entry in entries:
        if len(entry) > LONGEST_ENTRY:
            raise InputError.at(path, f"{key}: {entry[:20]!r}… is longer than {LONGEST_ENTRY} characters")
        if " " in entry and key not in _MAY_HOLD_SPACES:
            raise InputError.at(path, f"{key}: {entry!r} holds a space; list it under compounds")
        if key in ("compounds", "not_compounds") and not re.fullmatch(_COMPOUND_ENTRY, entry):
            forms = "'a b', 'word [a b]', '[a b] word' or '[a b] * word'"
            raise InputError.at(path, f"{key}: {entry!r} is not written {forms}")
    return entries
