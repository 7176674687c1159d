"""A language is a folder of tables. Each stage reads its own file, and has defaults for a missing one."""

import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from verlan.errors import InputError
from verlan.languages.shapes import SHAPES

_BUILT_IN = Path(__file__).parent
_IDENTITY = "language.toml"

MAX_TABLE_LENGTH = 10_000_000
"""In characters: hundreds of thousands of entries. A corpus given by mistake is not read whole."""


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
    if not code:
        known = ", ".join(built_in_languages())
        raise InputError.at(
            name, f"not a built-in language ({known}) nor a folder whose {_IDENTITY} has a code"
        )
    return Language(code, folder)


def read_toml(path: Path) -> dict[str, Any]:
    """The content of a TOML file."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            content = file.read(MAX_TABLE_LENGTH + 1)
        if len(content) <= MAX_TABLE_LENGTH:
            return tomllib.loads(content)
        cause = f"larger than the limit of {MAX_TABLE_LENGTH:,} characters"
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except UnicodeDecodeError:
        cause = "not UTF-8 text; save it as UTF-8"
    except RecursionError:
        cause = "not TOML: nested too deeply"
    except ValueError as error:
        cause = f"not TOML such as words = ['a', 'b']: {error}"
    raise InputError.at(path, cause)


def _read_table(path: Path) -> dict[str, Any]:
    table = read_toml(path) if path.is_file() else {}
    if table and path.stem in SHAPES:
        try:
            msgspec.convert(table, SHAPES[path.stem])
        except msgspec.ValidationError as error:
            raise InputError.at(path, str(error)) from None
    return table
