"""Kernels index unchecked, so a part whose arrays do not fit is refused before any of them runs."""

from pathlib import Path

import numpy as np
import pytest

from verlan.engine import Request
from verlan.errors import ModelError
from verlan.grammar.engine import GrammarEngine
from verlan.store import Model

MODEL = Model.open(Path(__file__).parents[1] / "released" / "model")
PARTS = {part: MODEL.read(part) for part in ("tagger", "grammar", "functions")}


@pytest.fixture
def refused(monkeypatch):
    def check(part, arrays):
        monkeypatch.setattr(Model, "read", lambda _, name: arrays if name == part else PARTS[name])
        with pytest.raises(ModelError, match=f"{part}.npz"):
            GrammarEngine(MODEL).parse([Request(["the", "cat"])])

    return check


def spoilt(name, array):
    yield array.astype(str)
    yield np.stack([array, array])
    if array.ndim:
        yield array.flat[0]
        yield array[..., :-1]
        yield array[: 0 if name == "templates" else -1]  # Any number of templates fits.


@pytest.mark.parametrize("part", PARTS)
def test_missing_misshapen_or_mistyped_arrays_are_refused(refused, part):
    for name, array in PARTS[part].items():
        others = {key: kept for key, kept in PARTS[part].items() if key != name}
        refused(part, others)
        for changed in spoilt(name, array):
            refused(part, others | {name: np.asarray(changed)})


@pytest.mark.parametrize(
    ("part", "name", "value"),
    [
        ("tagger", "sparse_tags", 999),
        ("tagger", "sparse_sizes", 999),
        ("functions", "templates", 999),
        ("functions", "templates", -1),
        ("grammar", "rules", 999),
        ("grammar", "rules", -1),
        ("grammar", "row_keys", 9999),
        ("grammar", "row_tags", 999),
        ("grammar", "sizes_1", 0),
        ("grammar", "row_lengths_1", 999),
        ("grammar", "offsets_1", 65535),
    ],
)
def test_an_index_out_of_bounds_is_refused(refused, part, name, value):
    array = PARTS[part][name].copy()
    array.flat[-1] = value
    refused(part, PARTS[part] | {name: array})
