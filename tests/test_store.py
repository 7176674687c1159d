import hashlib
import json

import numpy as np
import pytest

from verlan.clusters import Clusters
from verlan.errors import ModelError
from verlan.languages.lexicon import Entry, Lexicon
from verlan.noisiness import Reference
from verlan.store import FORMAT_VERSION, MANIFEST, Model, pack_strings, unpack_strings
from verlan.tokenize import Tokenizer
from verlan.tokenize.weights import pack_weights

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
        pytest.param("[" * 100_000, "damaged", id="deep"),
        ('{"format": 1, "language": "\\u0000", "parts": {}}', "language"),
        ('{"format": 1, "language": "fr", "parts": {"a": {"sha256": 1}}}', "sha256"),
        ('{"format": 1, "language": "fr", "parts": {"a": {"sha256": "", "settings": []}}}', "settings"),
        ('{"format": 1, "language": "fr", "parts": {"../a": {"sha256": ""}}}', "parts"),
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


@pytest.mark.parametrize("content", [b"", b"text", b"PK\x03\x04" + bytes(40)])
def test_a_part_with_the_right_checksum_must_be_an_archive(model, content):
    (model.folder / "part.npz").write_bytes(content)
    model.manifest["parts"]["part"]["sha256"] = hashlib.sha256(content).hexdigest()
    with pytest.raises(ModelError, match=r"part\.npz: this part is not an archive"):
        model.read("part")


def test_a_missing_array_is_named(model):
    with pytest.raises(ModelError, match=r"part\.npz: .* lacks the array 'biases'"):
        model.read("part")["biases"]


PARTS = {
    "lexicon": (Lexicon, Lexicon.build([Entry("chats", "NC", "chat")], name_tags=["NPP"]).to_arrays()),
    "clusters": (Clusters, Clusters({"a": "0", "b": "1"}).to_arrays()),
    "tokenizer": (Tokenizer, {**pack_weights("compound", {"a b": 1}), **pack_weights("sentence", {".": 1})}),
    "noisiness": (
        Reference,
        {
            "trigrams": pack_strings(["abc", "bcd"]),
            "counts": np.array([3, 4]),
            "chance": np.array([2.0, 1.0]),
            "constants": np.array([0.01, 20]),
        },
    ),
}


@pytest.mark.parametrize("part", PARTS)
def test_missing_or_misshapen_arrays_are_refused(model, part):
    reader, arrays = PARTS[part]
    model.write(part, arrays)
    assert reader.load(model) is not None
    for name, array in arrays.items():
        others = {key: arrays[key] for key in arrays if key != name}
        changes = [{}, {name: array[None]}, {name: array.astype(str)}, {name: np.array(1)}]
        if len(array) and name != "chance":  # which may have any length
            changes.append({name: array[:-1]})
        for change in changes:
            model.write(part, others | change)
            with pytest.raises(ModelError, match=f"{part}.npz"):
                reader.load(model)
