import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from verlan.cli import app
from verlan.clusters import Clusters

TREES = "(S (NP-SBJ (NNS cats)) (VP (VBP nap)))\n(S (NP-SBJ (NNS cats)) (VP (VBP eat) (NP (NN fish))))\n"
POSTS = "Le conseil a voté le budget de la ville.\n\njsé pa si c tjs ok mdrrr\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.mrg").write_text(TREES)
    Path("posts.txt").write_text(POSTS)


def run(*arguments, input=None):
    result = CliRunner().invoke(app, list(arguments), input=input)
    return str(result.exception) if result.exception else result.stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["NP"], "(NP (NN fish))\n"),
        (["@NP", "--count"], "3\n"),
        (["@NP", "--words", "--tally"], "2\tcats\n1\tfish\n"),
        (
            ["VP <# __=v ?< NP=o", "-n", "v", "-n", "o", "-w", "--where"],
            "a.mrg:1\tnap\t\na.mrg:2\teat\tfish\n",
        ),
        (["VP", "-n", "v"], "the pattern names no node v; write it as in NP=v"),
    ],
)
def test_search(arguments, expected):
    assert run("search", *arguments, "a.mrg") == expected


def test_half_a_surrogate_pair_is_printed_as_its_escape():
    token = '{"text": "\\ud83d", "start": 0, "end": 1}'
    sentence = f'{{"tokens": [{token}], "tree": "(NP (NN \\ud83d))"}}'
    Path("a.jsonl").write_text(f'{{"text": "\\ud83d", "sentences": [{sentence}]}}\n')
    printed = subprocess.check_output([sys.executable, "-m", "verlan", "search", "NP", "a.jsonl"])
    assert printed == b"(NP (NN \\ud83d))\n"


def test_search_in_jsonl_from_a_pipe():
    assert run("search", "NP", input=run("convert", "a.mrg", "--to", "jsonl")) == "(NP (NN fish))\n"


@pytest.mark.parametrize(
    ("options", "words"), [([], {"L'ami!", "l'ami"}), (["--lang", "fr", "--fold"], {"l'", "ami", "!"})]
)
def test_cluster(options, words):
    assert run("cluster", "-o", "paths", *options, input="L'ami! l'ami\n" * 2) == ""
    assert set(Clusters.read("paths").paths) == words


def test_cluster_keeps_its_input():
    assert "overwrite an input" in run("cluster", "posts.txt", "-o", "./posts.txt")
    assert Path("posts.txt").read_text() == POSTS


def test_noisiness_of_each_line():
    rows = [line.split("\t") for line in run("noisiness", "posts.txt", "--lines").splitlines()]
    assert [text for _, text in rows] == POSTS.splitlines()
    assert [float(score) > 1 for score, _ in rows] == [False, False, True]


def test_noisiness_of_a_treebank_is_that_of_its_words():
    text = run("noisiness", "--lang", "en", input="cats nap\ncats eat fish\n")
    assert text == run("noisiness", "--lang", "en", input=TREES)
    assert text.replace("<stdin>", "a.mrg") == run("noisiness", "--lang", "en", "a.mrg")


def test_noisiness_against_a_given_reference():
    Path("same.txt").write_text(POSTS * 50)
    assert run("noisiness", "posts.txt", "--reference", "same.txt") == "0.000\tposts.txt\n"
    assert run("noisiness", input="\n") == "<stdin>: no text to score"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id;texte\n1;le thé est prêt\n2;ça va\n".encode("cp1252")),
        (
            "a.json",
            '{"data": [{"content": "<p>le <b>thé</b> est prêt</p>"}, {"content": "Ã§a va"}]}'.encode(),
        ),
        ("a.txt", "1/2/24, 14:05 - Zoé: le thé est prêt\n1/2/24, 14:06 - Bob: ça va\n".encode("utf-16")),
    ],
    ids=["Excel", "JSON", "WhatsApp"],
)
def test_an_export_is_scored_and_clustered_like_its_posts(name, content):
    Path(name).write_bytes(content)
    Path("clean.txt").write_text("le thé est prêt\nça va\n", encoding="utf-8")
    scores = run("noisiness", "--lang", "fr", "--lines", "clean.txt")
    assert scores.endswith("\tça va\n") and run("noisiness", "--lang", "fr", "--lines", name) == scores
    cluster = ["cluster", "--clusters", "2", "--min-count", "1"]
    assert "\tthé\t1\n" in run(*cluster, name) == run(*cluster, "clean.txt")


def test_the_end_of_a_run_counts_the_rows_without_a_text():
    Path("a.jsonl").write_text('{"text": "a"}\n{"text": "b"}\n{"id": 3}\n' * 2)
    result = CliRunner().invoke(app, ["tokenize", "--lang", "en", "a.jsonl"])
    assert result.stderr.endswith("verlan: rows that have no 'text': 2, from a.jsonl:3\n")
