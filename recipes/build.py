"""Runs a recipe into a build folder, and skips the steps whose inputs have not changed.

BUILD/CODE/                     the model, assembled from the results of the steps
BUILD/steps/CODE/STEP/          a finished step: record.json, its parts in model/, other results in files/
BUILD/steps/CODE/STEP.partial/  the same while the step runs, with its checkpoints
"""

import shutil
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from recipes.corpus import Folders, HeldOut
from recipes.inputs import code_digest, commit, digest
from recipes.job import Job
from recipes.recipe import RAW_TEXT, Recipe, Step
from recipes.sources import PROJECT, table
from verlan.errors import InputError
from verlan.runtime.atomic import atomic_file
from verlan.store import FORMAT_VERSION, Model
from verlan.training.workspace import Report, fingerprint, silent

_RECORD = "record.json"


class Record(msgspec.Struct):
    """How a finished step was run. The manifest repeats it on the card of each of the step's parts."""

    step: str
    commit: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    """A digest of each source, of each step that it needed, of the language's tables and of the code."""
    sources: list[str]
    """The keys of the sources that it credits."""
    result: str
    """A digest of what it wrote."""
    seconds: int
    taught_by: list[str] = []


class Build:
    """The build of one language. With a `base` model, a step also gets the parts that are not built yet."""

    def __init__(
        self,
        code: str,
        data: Path,
        folder: Path,
        *,
        changes: Collection[Path] = (),
        base: Model | None = None,
        project: Path = PROJECT,
        threads: int = 1,
        report: Report = silent,
    ) -> None:
        self.code, self.base, self.threads, self.report = code, base, threads, report
        self.model_folder, self.steps_folder = folder / code, folder / "steps" / code
        if self.model_folder.exists() and not self.steps_folder.is_dir():
            raise InputError.at(self.model_folder, "this is not the result of a build; name another folder")
        cleaned = self.steps_folder / RAW_TEXT / "files"
        self.recipe = Recipe.of(code, Folders(data, project, cleaned), list(changes))

    def steps(self, names: Collection[str]) -> list[Step]:
        """Those of the named steps that the recipe has, in its order."""
        return [self.recipe.step(name) for name in self.recipe.tables if name in names]

    def run(self, steps: Iterable[Step]) -> list[str]:
        """Bring some steps up to date, then assemble the model. Returns the names of those that ran."""
        self.steps_folder.mkdir(parents=True, exist_ok=True)
        ran, version = [], commit()
        for step in steps:
            with FileLock(self.steps_folder / f"{step.name}.lock"):
                inputs, record = self._inputs(step), self.record(step.name)
                if record and (record.inputs, record.settings) == (inputs, step.settings):
                    self.report(f"{self.code} {step.name}: up to date")
                else:
                    self._run(step, inputs, version)
                    ran.append(step.name)
        with FileLock(self.steps_folder / "model.lock"):
            self._assemble()
        return ran

    def record(self, name: str) -> Record | None:
        """That of a step, if it has finished and all that it wrote is still whole."""
        folder = self.steps_folder / name
        try:
            record = msgspec.json.decode((folder / _RECORD).read_bytes(), type=Record)
        except (OSError, msgspec.DecodeError):
            return None
        return record if record.result == _result(folder) else None

    def _inputs(self, step: Step) -> dict[str, str]:
        inputs = {
            corpus.name: fingerprint([digest(corpus.files), corpus.source.reading]) for corpus in step.corpora
        }
        for name in step.needs:
            if record := self.record(name):
                inputs[f"[{name}]"] = record.result
            elif self.base:
                inputs[f"[{name}]"] = f"from another model, {fingerprint([self.base.digest])}"
            else:
                raise InputError(f"{self.code}: the step {step.name} needs {name}, which is not built yet")
        tables = sorted(filter(Path.is_file, self.recipe.language.folder.iterdir()))
        return inputs | {"language tables": digest(tables), "code": code_digest(step.module.__name__)}

    def _run(self, step: Step, inputs: dict[str, str], version: str) -> None:
        started, partial = time.monotonic(), self.steps_folder / f"{step.name}.partial"
        # Mending the code that stopped a step must not cost its checkpoints.
        checkpoints = partial / fingerprint([inputs | {"code": ""}, step.settings])
        for old in partial.glob("*"):
            if old != checkpoints:
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        for folder in (checkpoints, partial / "files"):
            folder.mkdir(parents=True, exist_ok=True)
        given = self._parts_of(step.needs)
        if self.base and not all(map(self.record, step.needs)):
            given = dict.fromkeys(self.base.manifest["parts"], self.base) | given
        model, sources = _model_of(given, partial / "model", self.code), self._credited(step)

        def report(line: str) -> None:
            self.report(f"{self.code} {step.name}: {line}")

        job = Job(
            language=self.recipe.language,
            model=model,
            credits=[table().sources[key].card for key in sources],
            folder=partial / "files",
            results={name: self.steps_folder / name / "files" for name in step.needs},
            checkpoints=checkpoints,
            threads=self.threads,
            report=report,
        )
        report("started")
        step.module.build(job, step.options)

        model = Model.open(model.folder)
        parts = model.manifest["parts"]
        own = {part: model for part in parts if part not in given or parts[part] != _card(given[part], part)}
        _model_of(own, model.folder, self.code)
        seconds = round(time.monotonic() - started)
        record = Record(
            step.name, version, step.settings, inputs, sources, _result(partial), seconds, step.teachers
        )
        with atomic_file(partial / _RECORD) as file:
            file.write(msgspec.json.format(msgspec.json.encode(record)))
        shutil.rmtree(self.steps_folder / step.name, ignore_errors=True)
        finished = partial.rename(self.steps_folder / step.name)
        shutil.rmtree(finished / checkpoints.name)

    def _credited(self, step: Step) -> list[str]:
        keys = [corpus.key for corpus in step.corpora if not isinstance(corpus, HeldOut)]
        for teacher in step.teachers:
            if record := self.record(teacher):
                keys += record.sources
            elif self.base and teacher in self.base:
                keys += [table().key_of(card["name"]) for card in _card(self.base, teacher)["data"]]
        return list(dict.fromkeys(keys))

    def _parts_of(self, names: Iterable[str]) -> dict[str, Model]:
        """Who has each part of some finished steps. A later step's part replaces an earlier one's."""
        parts = {}
        for name in names:
            if record := self.record(name):
                model = Model.open(self.steps_folder / name / "model")
                for part, card in model.manifest["parts"].items():
                    card["build"] = msgspec.structs.asdict(record) | self._teachers(record)
                    parts[part] = model
        return parts

    def _teachers(self, record: Record) -> dict[str, Any]:
        """The commit and settings of each step that a step learned from, directly or not."""
        found, names = {}, list(record.taught_by)
        for name in names:
            if teacher := self.record(name):
                found[name] = {"commit": teacher.commit, "settings": teacher.settings}
                names += [other for other in teacher.taught_by if other not in names]
        return {"taught_by": found}

    def _assemble(self) -> None:
        parts = self._parts_of(self.recipe.tables)
        if self.base:
            parts = dict.fromkeys(self.base.manifest["parts"], self.base) | parts
        _model_of(parts, self.model_folder, self.code)


def copy_model(model: Model, folder: Path) -> None:
    """Make `folder` hold this model and no other part."""
    _model_of(dict.fromkeys(model.manifest["parts"], model), folder, model.manifest["language"])


def _card(model: Model, part: str) -> dict[str, Any]:
    return model.manifest["parts"][part]


def _model_of(parts: dict[str, Model], folder: Path, code: str) -> Model:
    """Make `folder` a model of exactly these parts, each with its card, from the model that has it."""
    folder.mkdir(parents=True, exist_ok=True)
    for part, owner in parts.items():
        if owner.folder != folder:
            with atomic_file(folder / f"{part}.npz") as file:
                file.write((owner.folder / f"{part}.npz").read_bytes())
    cards = {part: _card(owner, part) for part, owner in parts.items()}
    Model(folder, {"format": FORMAT_VERSION, "language": code, "parts": cards}).write_manifest()
    for file in folder.glob("*.npz"):
        if file.stem not in parts:
            file.unlink()
    return Model.open(folder)


def _result(folder: Path) -> str:
    return digest([folder / "model", folder / "files"])
