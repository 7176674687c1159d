"""A language is a folder of tables. Each stage reads its own file, and has defaults for a missing one."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from verlan.errors import InputError
from verlan.languages.shapes import Identity
from verlan.languages.tables import Shape, read_table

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

    def read(self, name: str, shape: type[Shape]) -> Shape:
        """The table ``<name>.toml``; the defaults of its shape if the language has no such file."""
        path = self.folder / f"{name}.toml"
        return read_table(path, shape) if path.is_file() else shape()


def built_in_languages() -> list[str]:
    """The codes of the languages inside the package."""
    return sorted(path.parent.name for path in _BUILT_IN.glob(f"*/{_IDENTITY}"))


@lru_cache(maxsize=16)
def load_language(name: str | Path) -> Language:
    """A built-in language by its code, or any language by its folder."""
    folder = _BUILT_IN / name if name in built_in_languages() else Path(name).resolve()
    code = (folder / _IDENTITY).is_file() and read_table(folder / _IDENTITY, Identity).code
    if not code:
        known = ", ".join(built_in_languages())
        raise InputError.at(
            name, f"not a built-in language ({known}) nor a folder whose {_IDENTITY} has a code"
        )
    return Language(code, folder)
