"""A picklable function from a table of posts to new columns, for pandas and Hugging Face ``datasets``."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from verlan.corpus.cells import cell_text
from verlan.document import Document
from verlan.errors import InputError
from verlan.pipeline import Pipeline, Stage, load
from verlan.pipeline.options import STAGES, check_choice


def _of_tokens(field: str) -> Callable[[Document], list[Any]]:
    return lambda post: [getattr(token, field) for sentence in post.sentences for token in sentence.tokens]


def _of_sentences(field: str) -> Callable[[Document], list[str]]:
    return lambda post: [str(getattr(sentence, field)) for sentence in post.sentences]


_COLUMNS: dict[str, tuple[Stage, Callable[[Document], Any]]] = {
    "tokens": ("tokenize", _of_tokens("text")),
    "normalized": ("normalize", lambda post: post.normalized),
    "norms": ("normalize", _of_tokens("norm")),
    "tags": ("tag", _of_tokens("tag")),
    "trees": ("parse", _of_sentences("tree")),
    "normalized_trees": ("parse", _of_sentences("normalized_tree")),
}
"""The stage that each column needs, and its value."""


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
        self.names = [
            name for name, (stage, _) in _COLUMNS.items() if STAGES.index(stage) <= STAGES.index(until)
        ]

    def __call__(self, table: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
        """One value for each row in each new column. A missing post gives what an empty one does."""
        if self.column not in table:
            raise InputError(
                f"{self.column}: no such column; pass the whole table, and name one with column="
            )
        if isinstance(posts := table[self.column], str):
            raise InputError("expected a table, found one row; with datasets.map, pass batched=True")
        columns: dict[str, list[Any]] = {self.prefix + name: [] for name in self.names}
        if taken := [name for name in columns if name in table]:
            raise InputError(f"{taken[0]}: the table already has this column; choose a prefix=")
        for document in self.pipeline.pipe((cell_text(post) or "" for post in posts), until=self.until):
            for name, values in zip(self.names, columns.values(), strict=True):
                values.append(_COLUMNS[name][1](document))
        return columns

    def features(self, existing: Mapping[str, Any]) -> Any:
        """The types of a mapped dataset, which ``datasets`` cannot guess from a batch of empty posts."""
        from datasets import Features, Value

        string = Value("string")
        added = {self.prefix + name: string if name == "normalized" else [string] for name in self.names}
        return Features({**existing, **added})
