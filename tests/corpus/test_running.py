import gzip
import json

import pyarrow.parquet as pq
import pytest

from verlan.corpus import Analyser
from verlan.errors import InputError


def interrupt():
    raise KeyboardInterrupt


def content(path):
    return {part.name: part.read_bytes() for part in path.iterdir()} if path.is_dir() else path.read_bytes()


@pytest.fixture
def interrupted(convert, posts, tmp_path):
    def interrupted(name="out.jsonl", **settings):
        with pytest.raises(KeyboardInterrupt):
            convert(posts, tmp_path / name, then=interrupt, **settings)
        return tmp_path / name

    return interrupted


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("out.csv", {}),
        ("out.parquet", {}),
        ("out.xlsx", {}),
        ("out.jsonl.gz", {"output": {"compression": ".gz"}}),
        ("out", {"partition_rows": 110}),
    ],
)
def test_a_resumed_run_gives_the_bytes_of_a_whole_one(convert, interrupted, posts, tmp_path, name, settings):
    target = interrupted(name, **settings)
    assert not target.exists()
    log = convert(posts, target, **settings)
    assert log.reused == [True] * 3 + [False] * 4
    assert log.tally.rows == 750
    convert(posts, tmp_path / f"whole-{name}", **settings)
    assert content(target) == content(tmp_path / f"whole-{name}")
    assert not list(tmp_path.glob(".*.partial"))
    if name.endswith(".gz"):
        assert gzip.decompress(target.read_bytes()).count(b"\n") == 750


@pytest.mark.parametrize(
    ("file", "damage", "kept"),
    [
        ("data", lambda content: content[:-9], 2),
        ("data", lambda content: b"\0" + content[1:], 0),
        ("data", lambda content: content + b"half a chunk", 3),
        ("_journal", lambda content: content[:-1], 2),
        ("_journal", lambda content: content + b'{"rows": "ab', 3),
    ],
)
def test_torn_writes_are_done_again(convert, interrupted, posts, tmp_path, file, damage, kept):
    target = interrupted()
    (path,) = tmp_path.glob(f".out.jsonl.partial/*/{file}")
    path.write_bytes(damage(path.read_bytes()))
    assert convert(posts, target).reused.count(True) == kept
    convert(posts, tmp_path / "whole.jsonl")
    assert content(target) == content(tmp_path / "whole.jsonl")


@pytest.mark.parametrize(
    "change", [lambda text: text.replace("post 150 ", "POST 150 "), lambda text: text[: text.index("p150,")]]
)
def test_a_changed_input_is_noticed(convert, interrupted, posts, tmp_path, change):
    target = interrupted()
    posts.write_text(change(posts.read_text()))
    log = convert(posts, target)
    assert log.reused[:2] == [True, False]
    assert "the input has changed" in log.notes[0]
    convert(posts, tmp_path / "whole.jsonl")
    assert content(target) == content(tmp_path / "whole.jsonl")


def test_changed_options_are_noticed_and_do_not_cost_the_earlier_work(convert, interrupted, posts):
    target = interrupted()
    interrupted(analyser=Analyser("fr", until="tokenize"))
    assert convert(posts, target).reused.count(True) == 3
    interrupted()
    log = convert(posts, target, output={"ids": True})
    assert not any(log.reused)
    assert "other files, options or models" in log.notes[0]


def test_an_earlier_output_stays_until_the_new_one_is_whole(interrupted, tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    assert interrupted().read_text() == "earlier"


def test_two_runs_cannot_share_an_output(convert, posts, tmp_path):
    def second():
        with pytest.raises(InputError, match="another run"):
            convert(posts, tmp_path / "out.txt")

    convert(posts, tmp_path / "out.txt", then=second)
    assert (tmp_path / "out.txt").read_text().count("\n") == 750


def test_partitions_are_idempotent_and_leave_nothing_stale(convert, posts, tmp_path):
    target = tmp_path / "out"
    convert(posts, target, partition_rows=100)
    first = content(target)
    assert convert(posts, target, partition_rows=100).reused == [True] * 8
    assert content(target) == first
    posts.write_text("id,text\n1,only one\n")
    convert(posts, target, partition_rows=100)
    assert pq.read_table(target)["text"].to_pylist() == ["only one"]
    (target / "part-notes.docx").touch()
    with pytest.raises(InputError, match=r"it holds part-notes\.docx"):
        convert(posts, target, partition_rows=100)


def test_an_output_replaces_neither_an_input_nor_a_folder_of_other_files(convert, posts, tmp_path):
    (tmp_path / "link.csv").symlink_to(posts)
    (tmp_path / "hard.csv").hardlink_to(posts)
    for target in (posts, tmp_path / "link.csv", tmp_path / "hard.csv"):
        with pytest.raises(InputError, match="overwrite an input"):
            convert(posts, target)
    with pytest.raises(InputError, match="folder of the input"):
        convert(posts, tmp_path, partition_rows=9)
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis" / "part-1.tex").touch()
    with pytest.raises(InputError, match=r"it holds part-1\.tex"):
        convert(posts, tmp_path / "thesis", partition_rows=9)
    assert not list(tmp_path.glob(".*"))


def test_posts_that_kill_workers_or_writers_are_marked_in_place(convert, fragile, tmp_path):
    lines = [f"{number} {'x' * 22_000}" for number in range(12)]
    lines[4], lines[9] = "POISON", "UNWRITABLE"
    (tmp_path / "in.txt").write_text("\n".join(lines))
    log = convert(tmp_path / "in.txt", tmp_path / "out.jsonl", formatter=fragile, workers=2)
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [result["text"] for result in results] == lines
    assert [index for index, result in enumerate(results) if not result["sentences"]] == [4, 9]
    assert "worker died" in results[4]["error"]
    assert "KeyError" in results[9]["error"]
    assert log.tally.failed == 2
