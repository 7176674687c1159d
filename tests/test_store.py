import json

import numpy as np
import pytest

from verlan.errors import ModelError
from verlan.store import FORMAT_VERSION, MANIFEST, Model, pack_strings, unpack_strings

SOURCE = {"name": "Toy", "authors": "none", "licence": "MIT"}


@pytest.fixture
def model(tmp_path):
    model = Model.create(tmp_path / "model", "fr")
    model.write("part", {"weights": np.arange(4.0)}, settings={"rate": 2}, data=[SOURCE], scores={"f1": 1.5})
    return model


def test_a_part_reads_back(model):
    opened = Model.open(model.folder)
    assert opened.language == "fr"
    assert "part" in opened
    assert opened.read("part")["weights"].tolist() == [0, 1, 2, 3]
    assert opened.settings("part") == {"rate": 2}


def test_two_writers_keep_each_others_parts(model):
    Model.open(model.folder).write("second", {"a": np.zeros(1)})
    model.write("third", {"a": np.ones(1)})
    assert set(Model.open(model.folder).manifest["parts"]) == {"part", "second", "third"}


def test_a_copied_part_keeps_its_credits(model, tmp_path):
    copy = Model.create(tmp_path / "copy", "fr")
    copy.copy_part(model, "part")
    assert copy.manifest["parts"]["part"]["data"] == [SOURCE]
    assert copy.read("part")["weights"].tolist() == [0, 1, 2, 3]


def test_a_truncated_or_missing_part_is_refused(model):
    path = model.folder / "part.npz"
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(ModelError, match="damaged or truncated"):
        model.read("part")
    path.unlink()
    with pytest.raises(ModelError, match="cannot be read"):
        model.read("part")
    with pytest.raises(ModelError, match="has no other"):
        model.read("other")


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format": 1, "language": "fr", "parts": {"a": {}}}', "damaged"),
        (json.dumps({"format": FORMAT_VERSION + 1}), "upgrade Verlan"),
    ],
)
def test_a_bad_manifest_is_refused(tmp_path, manifest, cause):
    (tmp_path / MANIFEST).write_text(manifest)
    with pytest.raises(ModelError, match=cause):
        Model.open(tmp_path)


def test_a_folder_without_a_manifest_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not a shipped model"):
        Model.open(tmp_path)


def test_objects_are_never_pickled(model):
    with pytest.raises(ValueError, match="pickle"):
        model.write("objects", {"a": np.array([{}], dtype=object)})


@pytest.mark.parametrize("strings", [[], [""], ["été", "", "a\rb", "🦊 \u2028"]])
def test_strings_round_trip(strings):
    assert unpack_strings(pack_strings(strings)) == strings
