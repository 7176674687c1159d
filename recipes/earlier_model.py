"""The model of an earlier release, from the repository's history. The small encoder starts from its weights.

Those took a large teacher and a GPU to learn, and starting from them lets a processor do the rest. Its
normaliser also reads the training text. It never saw the labelled posts, so it errs on them as a normaliser
does on new text, and those errors are what the encoder must learn to correct.
"""

import subprocess
import tarfile
from io import BytesIO

from recipes.corpus import Corpus
from recipes.job import Job
from recipes.sources import PROJECT
from verlan.errors import InputError
from verlan.languages.tables import Table
from verlan.store import Model

NEEDS = ()


class Options(Table):
    commit: str = ""
    """With none, the small encoder starts from nothing."""
    learned_from: list[Corpus] = []
    """The sources of that model's neural part, which the new one must credit too."""


def build(job: Job, options: Options) -> None:
    if not options.commit:
        return
    folder = f"{options.commit}:src/verlan/models/{job.language.code}"
    archive = subprocess.run(["git", "archive", folder], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        raise InputError(f"{folder}: git cannot read it; the recipes need a clone with its whole history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(job.folder, filter="data")


def of(job: Job) -> Model | None:
    """The earlier model, for a step that needs this one."""
    folder = job.results.get("earlier_model")
    return Model.open(folder) if folder and any(folder.iterdir()) else None
