"""Model folders: a JSON manifest, and one NumPy archive for each part. Nothing is pickled."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.errors import ModelError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent / "models"

Arrays = Mapping[str, NDArray[Any]]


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
            _ = manifest["language"] + "", [part["sha256"] for part in manifest["parts"].values()]
        except OSError:
            shipped = ", ".join(shipped_languages())
            raise ModelError(
                f"{name}: not a shipped model ({shipped}) nor a folder with {MANIFEST}"
            ) from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{folder / MANIFEST}: the manifest is damaged ({error!r})") from None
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
        with np.load(io.BytesIO(self._content(part)), allow_pickle=False) as archive:
            return dict(archive)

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
        _replace(self.folder / f"{part}.npz", content.getvalue())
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
        self.write(part, source.read(part), **{key: card[key] for key in card if key != "sha256"})

    def write_manifest(self) -> None:
        text = json.dumps(self.manifest, indent=1, ensure_ascii=False, sort_keys=True)
        _replace(self.folder / MANIFEST, f"{text}\n".encode())

    def _card(self, part: str) -> dict[str, Any]:
        if part not in self:
            raise ModelError(f"{self.folder}: this model has no {part}")
        return self.manifest["parts"][part]


def shipped_languages() -> list[str]:
    """The codes of the models inside the package."""
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}"))


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    """Strings without line feeds, as one array of UTF-8 bytes."""
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), dtype=np.uint8)


def unpack_strings(array: NDArray[np.uint8]) -> list[str]:
    """The inverse of `pack_strings`."""
    return array.tobytes().decode().split("\n")[:-1]


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
