import numpy as np
import pytest

from verlan.runtime.unpacked import read_unpacked, save_unpacked
from verlan.store import Model

ARRAYS = {"numbers": np.arange(1000), "letters": np.frombuffer(b"abc", np.uint8)}
DAMAGES = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "holed": lambda content: content[:1000] + bytes(200) + content[1200:],
    "renamed": lambda content: content.replace(b"letters.npy", b"letterz.npy"),
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_copy_is_found_only_under_its_digest():
    assert read_unpacked("part", "1") is None
    save_unpacked("part", "1", ARRAYS)
    np.testing.assert_equal(read_unpacked("part", "1"), ARRAYS)
    assert read_unpacked("part", "2") is None


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_copy_counts_as_absent(cache, damage):
    save_unpacked("part", "1", ARRAYS)
    (file,) = cache.rglob("*.npz")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert read_unpacked("part", "1") is None


def test_a_copy_that_cannot_be_written_is_done_without(cache):
    cache.touch()
    assert "words" in Model.open("fr").read("identifier")


def test_only_shipped_models_are_copied(cache, tmp_path):
    own = Model.create(tmp_path / "own", "fr")
    own.write("part", ARRAYS)
    own.read("part")
    first, second = (dict(Model.open("fr").read("identifier")) for _ in range(2))
    np.testing.assert_equal(first, second)
    assert [file.name for file in cache.rglob("*.npz")] == ["fr-identifier.npz"]
