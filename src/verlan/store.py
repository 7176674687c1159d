"""Model folders: a JSON manifest, and one NumPy archive for each part. Nothing is pickled."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from verlan.errors import ModelError, VerlanError
from verlan.runtime.atomic import atomic_file

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent / "models"

Arrays = Mapping[str, NDArray[Any]]
_Built = TypeVar("_Built")


class _Card(msgspec.Struct):
    """What the manifest says of a part."""

    sha256: str
    settings: dict[str, Any] = {}
    data: list[dict[str, Any]] = []
    scores: dict[str, Any] = {}


class _Manifest(msgspec.Struct):
    format: int
    language: Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]+\Z")]
    parts: dict[Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*\Z")], _Card]
    """A part's name is that of its file, so it cannot lead out of the folder."""


class _Part(dict[str, NDArray[Any]]):
    """The arrays of a part, which knows whom to blame for a missing one."""

    path: Path

    def __missing__(self, name: str) -> NDArray[Any]:
        raise ModelError(f"{self.path}: this part of the model lacks the array {name!r}")


@dataclass(frozen=True)
class Model:
    """An open model folder. Parts are read when asked for, and checked against the manifest."""

    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, name: str | Path) -> Model:
        """Open a shipped model by its language code, or any model by its folder."""
        folder = SHIPPED / name if name in shipped_languages() else Path(name)
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            version = manifest["format"]
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{folder}: this model has format {version} and this Verlan reads up to "
                    f"{FORMAT_VERSION}; upgrade Verlan"
                )
            msgspec.convert(manifest, _Manifest)
            if version == 1:
                _migrate_from_format_1(manifest)
        except OSError:
            shipped = ", ".join(shipped_languages())
            raise ModelError(
                f"{name}: not a shipped model ({shipped}) nor a folder with {MANIFEST}"
            ) from None
        except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            raise ModelError(f"{folder / MANIFEST}: the manifest is damaged ({cause})") from None
        return cls(folder, manifest)

    @classmethod
    def create(cls, folder: Path, language: str) -> Model:
        """Open the model in `folder`, or start an empty one there."""
        if (folder / MANIFEST).exists():
            return cls.open(folder)
        folder.mkdir(parents=True, exist_ok=True)
        model = cls(folder, {"format": FORMAT_VERSION, "language": language, "parts": {}})
        model.write_manifest()
        return model

    @property
    def language(self) -> str:
        """What ``load_language`` takes: a code, or the language folder that the model carries."""
        carried = self.folder / "language"
        return str(carried.resolve()) if carried.is_dir() else self.manifest["language"]

    @property
    def digest(self) -> str:
        """Changes whenever a part does."""
        return " ".join(card["sha256"] for _, card in sorted(self.manifest["parts"].items()))

    def __contains__(self, part: str) -> bool:
        return part in self.manifest["parts"]

    def settings(self, part: str) -> dict[str, Any]:
        """The settings that a part was saved with."""
        return self._card(part).get("settings", {})

    def check(self) -> None:
        """Refuse the model now if any of its parts is missing or damaged."""
        for part in self.manifest["parts"]:
            self._content(part)

    def read(self, part: str) -> Arrays:
        """The arrays of one part."""
        content, arrays = io.BytesIO(self._content(part)), _Part()
        arrays.path = self.folder / f"{part}.npz"
        try:
            with np.lib.npyio.NpzFile(content, allow_pickle=False) as archive:
                arrays.update({name: np.asarray(array) for name, array in archive.items()})
        except Exception as error:  # zipfile, zlib and NumPy raise a dozen kinds between them
            raise ModelError(f"{arrays.path}: this part is not an archive of arrays ({error})") from None
        return arrays

    def build(self, part: str, constructor: Callable[[Arrays], _Built]) -> _Built:
        """What `constructor` makes of a part. If it trips over the arrays, the part is to blame."""
        try:
            return constructor(self.read(part))
        except VerlanError:
            raise
        except (ValueError, TypeError, LookupError, ArithmeticError) as error:
            path = self.folder / f"{part}.npz"
            raise ModelError(f"{path}: the arrays of this part do not fit together ({error})") from error

    def _content(self, part: str) -> bytes:
        """Kernels index arrays unchecked, so a file that has changed is refused."""
        card, path = self._card(part), self.folder / f"{part}.npz"
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: this part of the model cannot be read ({error.strerror})") from None
        if hashlib.sha256(content).hexdigest() != card["sha256"]:
            raise ModelError(f"{path}: this part of the model is damaged or truncated; copy it again")
        return content

    def write(
        self,
        part: str,
        arrays: Arrays,
        *,
        settings: Mapping[str, Any] | None = None,
        data: Sequence[Mapping[str, str]] = (),
        scores: Mapping[str, float] | None = None,
    ) -> None:
        """Add or replace a part. `data` lists what it learned from, with authors and licences."""
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **arrays)
        with atomic_file(self.folder / f"{part}.npz") as file:
            file.write(content.getvalue())
        self.manifest.update(Model.open(self.folder).manifest)
        self.manifest["parts"][part] = {
            "sha256": hashlib.sha256(content.getvalue()).hexdigest(),
            "settings": dict(settings or {}),
            "data": [dict(source) for source in data],
            "scores": dict(scores or {}),
        }
        self.write_manifest()

    def copy_part(self, source: Model, part: str) -> None:
        """Take a part from another model, with what its manifest says of it."""
        card = source._card(part)
        notes = {key: card[key] for key in ("settings", "data", "scores") if key in card}
        self.write(part, source.read(part), **notes)

    def write_manifest(self) -> None:
        text = json.dumps(self.manifest, indent=1, ensure_ascii=False, sort_keys=True)
        with atomic_file(self.folder / MANIFEST) as file:
            file.write(f"{text}\n".encode())

    def _card(self, part: str) -> dict[str, Any]:
        if part not in self:
            raise ModelError(f"{self.folder}: this model has no {part}")
        return self.manifest["parts"][part]


def _migrate_from_format_1(manifest: dict[str, Any]) -> None:
    """In memory only. A neural part always had tags and trees, and listed their two curves in that order."""
    manifest["format"] = 2
    if "neural" in manifest["parts"]:
        settings, layers = manifest["parts"]["neural"].setdefault("settings", {}), ["tags", "trees"]
        settings["layers"] = layers
        settings["calibration"] = dict(zip(layers, settings.get("calibration", ()), strict=False))


def shipped_languages() -> list[str]:
    """The codes of the models inside the package."""
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}"))


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    """Strings without line feeds, as one array of UTF-8 bytes."""
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), dtype=np.uint8)


def unpack_strings(array: NDArray[np.uint8]) -> list[str]:
    """The inverse of `pack_strings`."""
    *strings, rest = checked(array, np.uint8).tobytes().decode().split("\n")
    if rest:
        raise ValueError("a list of strings is cut short")
    return strings


def checked(array: NDArray[Any], kind: type, length: int | None = None) -> NDArray[Any]:
    """The array, if it has one dimension, this kind of number and this length. For `Model.build`."""
    if not np.issubdtype(array.dtype, kind) or array.ndim != 1 or length not in (None, len(array)):
        expected = f"{'a row of' if length is None else length} {kind.__name__}"
        raise ValueError(f"expected {expected}, found {array.dtype} of shape {array.shape}")
    return array
