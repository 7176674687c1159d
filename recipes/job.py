"""What a step is given to work with."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verlan.languages import Language
from verlan.store import Arrays, Model
from verlan.training.workspace import Report


@dataclass(frozen=True)
class Job:
    language: Language
    model: Model
    """The step's own copy of the parts of the steps that it needs. What it writes here joins the model."""
    credits: list[dict[str, str]]
    """The cards of its sources, and of those of its teachers."""
    folder: Path
    """For results that later steps read but that do not ship."""
    results: Mapping[str, Path]
    """The `folder` of each step that it needs."""
    checkpoints: Path
    """Kept if the step is interrupted, for as long as its data, settings and earlier steps are the same."""
    threads: int
    report: Report

    def write(self, part: str, arrays: Arrays, settings: Mapping[str, Any] | None = None) -> None:
        """Store a part, with the step's sources on its card."""
        self.model.write(part, arrays, settings=settings, data=self.credits)
