import gzip
from pathlib import Path

import pytest
from typer.testing import CliRunner

from verlan.cli import app

PENN = "( (S (NP-SBJ-1 (-NONE- *))\n  (VP (VB Go) (ADVP-DIR (RB home)))\n  (. !)))\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.mrg").write_text(PENN)


def convert(*arguments, input=None):
    return CliRunner().invoke(app, ["convert", *arguments], input=input)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "(ROOT (S (NP-SBJ-1 (-NONE- *)) (VP (VB Go) (ADVP-DIR (RB home))) (. !)))\n"),
        ("--no-traces", "(ROOT (S (VP (VB Go) (ADVP-DIR (RB home))) (. !)))\n"),
        ("--no-traces --no-functions", "(ROOT (S (VP (VB Go) (ADVP (RB home))) (. !)))\n"),
        ("--format tagged", "Go/VB home/RB !/.\n"),
        ("--to text", "Go home !\n"),
    ],
)
def test_from_standard_input(options, expected):
    assert convert(*options.split(), input=PENN).stdout == expected


@pytest.mark.parametrize(
    ("name", "format"), [("b.jsonl", "brackets"), ("b.conllu.gz", "tagged"), ("b.tagged", "tagged")]
)
def test_round_trip_by_suffix(name, format):
    convert("a.mrg", "-o", name)
    assert (
        convert(name, "--to", format).stdout == convert("a.mrg", "--to", format, "--no-traces").stdout != ""
    )


def test_conllu_takes_its_language_from_the_tags_and_numbers_its_sentences():
    convert("a.mrg", "a.mrg", "-o", "b.conllu.gz")
    text = gzip.decompress(Path("b.conllu.gz").read_bytes()).decode()
    assert (
        "# sent_id = 2-1\n# text = Go home !\n1\tGo\tgo\tVERB\tVB\tMood=Imp|VerbForm=Fin\t0\troot\t_\t_\n"
        in text
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.mrg -o out.xml", "the suffix names no format"),
        ("a.mrg --from xml", "not an input format"),
        ("a.mrg b.norm -o out.tagged", "b.norm: the file has no tags"),
    ],
)
def test_a_refusal_writes_nothing(arguments, message):
    Path("b.norm").write_text("u\tyou\n")
    assert message in str(convert(*arguments.split()).exception)
    assert not list(Path().glob("*out*"))
