"""A picklable function from a table of posts to new columns, for pandas and Hugging Face ``datasets``."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from verlan.corpus.cells import cell_text
from verlan.corpus.post_columns import PostColumn, post_columns
from verlan.errors import InputError
from verlan.pipeline import Pipeline, Stage, load
from verlan.pipeline.layers import steps_of
from verlan.pipeline.options import STAGES, check_choice


class AddColumns:
    """``frame.assign(**add(frame))``, or ``dataset.map(add, batched=True)``.

    `model` is a pipeline, or what `verlan.load` takes. `column` holds the posts, and `prefix` goes before the
    name of each new column. It pickles as its options and the model's checksums, so a worker loads the model
    once, and a cache keyed on it notices a new model.
    """

    def __init__(
        self, model: str | Path | Pipeline, *, column: str = "text", until: Stage = "parse", prefix: str = ""
    ) -> None:
        check_choice(until, STAGES, "a stage")
        self.pipeline = model if isinstance(model, Pipeline) else load(model)
        self.column, self.until, self.prefix = column, until, prefix

    @property
    def _added(self) -> dict[str, PostColumn]:
        steps = steps_of(self.until, self.pipeline.layers_for(self.until))
        return {self.prefix + column.list_name: column for column in post_columns(steps)}

    def __call__(self, table: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
        """One value for each row in each new column. A missing post gives what an empty one does."""
        if self.column not in table:
            raise InputError(
                f"{self.column}: no such column; pass the whole table, and name one with column="
            )
        if isinstance(posts := table[self.column], str):
            raise InputError("expected a table, found one row; with datasets.map, pass batched=True")
        added = self._added
        columns: dict[str, list[Any]] = {name: [] for name in added}
        if taken := [name for name in columns if name in table]:
            raise InputError(f"{taken[0]}: the table already has this column; choose a prefix=")
        for document in self.pipeline.pipe((cell_text(post) or "" for post in posts), until=self.until):
            for name, column in added.items():
                columns[name].append(column.as_list(document))
        return columns

    def features(self, existing: Mapping[str, Any]) -> Any:
        """The types of a mapped dataset, which ``datasets`` cannot guess from a batch of empty posts."""
        from datasets import Features, Value

        features = dict(existing)
        for name, column in self._added.items():
            features[name] = Value(column.type)
            for _ in range(column.list_depth):
                features[name] = [features[name]]
        return Features(features)
