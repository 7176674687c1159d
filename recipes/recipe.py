"""A language's recipe, ``languages/CODE.toml``: a table for each step, in the order in which they run.

The step ``[tagger]`` is the module `recipes.tagger`, which has:

- ``Options``, the shape of its table. Fields of the type `Corpus` name its sources.
- ``build(job, options)``, which writes its parts with `Job.write`.
- ``NEEDS``, the earlier steps whose results it reads. Without it, it gets all of them.
- ``TAUGHT_BY``, if it learns from another step's predictions, and so must credit that step's sources too.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from recipes.corpus import Corpus, Folders
from verlan.errors import InputError
from verlan.languages import Language, load_language
from verlan.languages.tables import check_table, read_toml

RECIPES = Path(__file__).parent / "languages"
RAW_TEXT = "raw_text"


def languages() -> list[str]:
    """The codes of the languages that have a recipe."""
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


@dataclass(frozen=True)
class Step:
    name: str
    module: ModuleType
    options: Any
    corpora: list[Corpus]
    """All that its options name."""
    needs: list[str]

    @property
    def settings(self) -> dict[str, Any]:
        """Its options, as JSON can hold them."""
        return msgspec.json.decode(msgspec.json.encode(self.options, enc_hook=repr))

    @property
    def teachers(self) -> list[str]:
        return [name for name in getattr(self.module, "TAUGHT_BY", ()) if name in self.needs]

    def missing(self) -> list[str]:
        """A line for each file that it lacks. Cleaned raw text is not there until its own step has run."""
        return [line for corpus in self.corpora if not corpus.is_cleaned for line in corpus.missing()]


@dataclass(frozen=True)
class Recipe:
    path: Path
    tables: dict[str, dict[str, Any]]
    folders: Folders

    @classmethod
    def of(cls, code: str, folders: Folders, changes: Sequence[Path] = ()) -> Recipe:
        """`changes` are TOML files whose values replace the recipe's.

        In them, ``[tagger]`` applies to every language that has that step, and ``[CODE.tagger]`` to one.
        """
        path = RECIPES / f"{code}.toml"
        tables = read_toml(path)
        steps = {step for other in RECIPES.glob("*.toml") for step in read_toml(other)}
        for file in changes:
            changed = _only_tables(read_toml(file), {*steps, *languages()}, file)
            tables = _merged(tables, {step: changed[step] for step in tables if step in changed})
            tables = _merged(tables, _only_tables(changed.get(code, {}), tables, file))
        return cls(path, tables, folders)

    @property
    def language(self) -> Language:
        return load_language(self.path.stem)

    def step(self, name: str) -> Step:
        """One step, checked. Its module is imported only now, since some take seconds to import."""
        place, corpora = f"{self.path} [{name}]", []
        if not Path(__file__).with_name(f"{name}.py").is_file():
            raise InputError.at(place, f"there is no module recipes/{name}.py to run this step")
        module = import_module(f"recipes.{name}")

        def corpus(kind: type, value: Any) -> Corpus:
            if not isinstance(value, str):
                raise ValueError("expected the name of a source")
            corpora.append(kind(value, self.folders))
            return corpora[-1]

        options = check_table(self.tables[name], module.Options, place, corpus)
        earlier = list(self.tables)[: list(self.tables).index(name)]
        wanted = {*getattr(module, "NEEDS", earlier), *getattr(module, "TAUGHT_BY", ())}
        step = Step(name, module, options, corpora, [other for other in earlier if other in wanted])
        # msgspec refuses an unknown key in a table, but not in the dataclasses of the library's settings.
        if unknown := next(_unknown_keys(self.tables[name], step.settings), None):
            raise InputError.at(place, f"unknown key {unknown!r}")
        return step


def _only_tables(changes: dict[str, Any], names: Container[str], file: Path) -> dict[str, Any]:
    for name, table in changes.items():
        if name not in names or not isinstance(table, dict):
            raise InputError.at(file, f"{name!r} is not the table of a step or a language")
    return changes


def _merged(table: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return table | {
        key: _merged(table[key], new) if isinstance(new, dict) and isinstance(table.get(key), dict) else new
        for key, new in changes.items()
    }


def _unknown_keys(written: Any, read: Any) -> Iterator[str]:
    if isinstance(written, dict) and isinstance(read, dict):
        for key, value in written.items():
            if key in read:
                yield from (f"{key}.{inner}" for inner in _unknown_keys(value, read[key]))
            else:
                yield key
