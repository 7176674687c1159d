"""A model under construction. It lives beside its destination until whole, and survives being killed."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from verlan.errors import InputError
from verlan.languages import Language, built_in_languages
from verlan.runtime.atomic import atomic_file
from verlan.store import MANIFEST, Arrays, Model

_CHECKPOINTS = "verlan-checkpoints"

Report = Callable[[str], None]
"""Receives one line of progress at a time."""


def silent(_: str) -> None:
    """A `Report` that drops everything."""


def fingerprint(*things: Iterable[object]) -> str:
    """A short name for everything that a result depends on."""
    digest = hashlib.sha256()
    for thing in things:
        for item in thing:
            digest.update(f"{item}\n".encode(errors="surrogatepass"))
        digest.update(b"\0")
    return digest.hexdigest()[:16]


class Checkpoints:
    """Results kept on disk under a name that says what they depend on; with no folder, not kept."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder

    def __call__(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        if self.folder is None:
            return compute()
        path = self.folder / f"{name}.npz"
        if path.exists():
            with np.load(path, allow_pickle=False) as archive:
                return dict(archive)
        arrays = compute()
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic_file(path) as file:
            np.savez(file, allow_pickle=False, **arrays)
        return arrays


class Workspace:
    """``OUTPUT.partial``: checkpoints, and the models being built."""

    def __init__(self, output: Path, *, overwrite: bool) -> None:
        self._output = output = output.resolve()
        if output.exists() and (not output.is_dir() or any(output.iterdir())):
            if not (output / MANIFEST).is_file():
                raise InputError.at(output, "this exists and is not a model; choose another output")
            if not overwrite:
                raise InputError.at(output, "a model is already here; choose another output, or --overwrite")
        self.folder = output.with_name(f"{output.name}.partial")
        if self.folder.exists() and any(self.folder.iterdir()) and not (self.folder / _CHECKPOINTS).is_dir():
            raise InputError.at(self.folder, "this folder is needed for checkpoints; move it away")
        (self.folder / _CHECKPOINTS).mkdir(parents=True, exist_ok=True)
        self.checkpoints = Checkpoints(self.folder / _CHECKPOINTS)

    def new_model(
        self, language: Language, base: Model | None, parts: Iterable[str], name: str = "model"
    ) -> Model:
        """A model with those of `parts` that `base` has. It carries the language if that is the user's."""
        folder = self.folder / name
        shutil.rmtree(folder, ignore_errors=True)
        model = Model.create(folder, language.code)
        if language.name not in built_in_languages():
            (folder / "language").mkdir()
            for table in language.folder.iterdir():
                if table.suffix in (".toml", ".txt"):
                    shutil.copyfile(table, folder / "language" / table.name)
        for part in parts:
            if base and part in base:
                model.copy_part(base, part)
        return model

    def publish(self, model: Model) -> Model:
        """Move a finished model to the destination. Only the files of a model that was there are replaced.

        Files are renamed and never copied, so a full disk cannot leave half of each model.
        """
        if (self._output / MANIFEST).exists():
            if (self._output / "language").exists():
                shutil.rmtree(self.folder / "language", ignore_errors=True)
                (self._output / "language").rename(self.folder / "language")
            for path in sorted(model.folder.iterdir(), key=lambda path: path.name == MANIFEST):
                path.replace(self._output / path.name)
        else:
            if self._output.exists():
                self._output.rmdir()
            model.folder.rename(self._output)
        shutil.rmtree(self.folder)
        return Model.open(self._output)
