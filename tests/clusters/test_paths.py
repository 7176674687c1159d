import pytest

from verlan.clusters import Clusters, fold
from verlan.errors import InputError
from verlan.store import Model

CLUSTERS = Clusters({"chat": "00", "Paris": "01", "paris": "10", "@user": "11", "0000": "11"})


@pytest.mark.parametrize(
    ("word", "folded"),
    [
        ("Été", "été"),
        ("aujourd’hui", "aujourd'hui"),
        ("parce que", "parce_que"),
        ("2031", "0000"),
        ("123456789", "00000"),
        ("@Zoé_12", "@user"),
        ("https://example.org/a", "http://"),
        ("zoe@example.org", "http://"),
        ("mdrrrrrr", "mdrrr"),
        ("@", "@"),
    ],
)
def test_fold(word, folded):
    assert fold(word) == folded == fold(folded)


@pytest.mark.parametrize(
    ("word", "path"),
    [("CHAT", "00"), ("Paris", "01"), ("PARIS", "10"), ("@zoe", "11"), ("1999", "11"), ("x", None)],
)
def test_the_exact_spelling_comes_first(word, path):
    assert CLUSTERS.path(word) == path


def test_decomposed_accents_in_a_file(tmp_path):
    (tmp_path / "paths").write_bytes("01\te\u0301te\u0301\t3\n".encode())
    assert Clusters.read(tmp_path / "paths").path("été") == "01"


def test_round_trips(tmp_path):
    model = Model.create(tmp_path, "fr")
    assert Clusters.load(model) is None
    model.write("clusters", CLUSTERS.to_arrays())
    (tmp_path / "paths").write_text("".join(CLUSTERS.lines()))
    assert Clusters.load(model) == CLUSTERS == Clusters.read(tmp_path / "paths")


@pytest.mark.parametrize(
    "content",
    ["0\tle\t9\n10\t7\t3\n", "\ufeff0\tle\t9\r\n\r\n10\t7\t3", "0 le 9\n10  7  3\n", "0\tle\n10\t7\t\n"],
)
def test_files_as_they_are_saved(tmp_path, content):
    (tmp_path / "paths").write_bytes(content.encode())
    assert Clusters.read(tmp_path / "paths").paths == {"le": "0", "7": "10"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0\tle\t9\nchat\t10\t3\n", "paths:2: expected bits"),
        ("0\tle\t9\n1\tle\t9\n", "paths:2: 'le' already has the path 0"),
        ("0\t\t9\n", "paths:1: expected bits"),
        ("\n", "no word clusters"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "paths").write_text(content)
    with pytest.raises(InputError, match=message):
        Clusters.read(tmp_path / "paths")
