"""A language is a folder of tables. Each stage reads its own file, and has defaults for a missing one."""

import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from verlan.errors import InputError

_BUILT_IN = Path(__file__).parent
_IDENTITY = "language.toml"


@dataclass(frozen=True)
class Language:
    """A folder of language data."""

    code: str
    folder: Path

    @property
    def name(self) -> str:
        """What `load_language` takes to find this language again."""
        return self.code if self.folder.parent == _BUILT_IN else str(self.folder)

    def table(self, name: str) -> dict[str, Any]:
        """The content of ``<name>.toml``; empty if the language has no such file."""
        return _read_table(self.folder / f"{name}.toml")


def built_in_languages() -> list[str]:
    """The codes of the languages inside the package."""
    return sorted(path.parent.name for path in _BUILT_IN.glob(f"*/{_IDENTITY}"))


@lru_cache(maxsize=16)
def load_language(name: str | Path) -> Language:
    """A built-in language by its code, or any language by its folder."""
    folder = _BUILT_IN / name if name in built_in_languages() else Path(name).resolve()
    code = _read_table(folder / _IDENTITY).get("code")
    if not isinstance(code, str):
        known = ", ".join(built_in_languages())
        raise InputError.at(
            name, f"not a built-in language ({known}) nor a folder whose {_IDENTITY} has a code"
        )
    return Language(code, folder)


def _read_table(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError.at(path, str(error)) from None
