"""What holds for every command: inputs are safe, terminals are safe, and help is readable."""

import os
import pty
import re
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from verlan.cli import app, main
from verlan.errors import InputError

CODES = "\x1b[2J\x9b1m\x07\u202e"
TREE = f"(ROOT (S (NN a{CODES}b) (NN tea)))\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.mrg").write_text(TREE)
    Path("in/a.txt").write_text(f"hi {CODES} you\n")


def verlan(line, *more):
    return CliRunner().invoke(app, [*line.split(), *more], catch_exceptions=False)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("convert in/a.mrg --to text", "a.mrg"),
        ("cluster in/a.txt", "a.txt"),
        ("cluster in", "a.txt"),
        ("tokenize in --lang en", "a.txt"),
        ("normalize in/a.txt --suggest-rules", "a.txt"),
        ("normalize --text hi --keep in/a.txt", "a.txt"),
        ("tokenize --text hi --format text --lang in", "language.toml"),
    ],
)
def test_no_name_of_an_input_can_be_the_output(command, name):
    Path("in/language.toml").write_text('code = "xx"')
    source = Path("in", name)
    before = source.read_bytes()
    Path("soft").symlink_to(source)
    Path("hard").hardlink_to(source)
    Path("linked").symlink_to("in")
    for target in (source, source.resolve(), f"in/../in/{name}", "soft", "hard", f"linked/{name}"):
        with pytest.raises(InputError, match="would overwrite an input"):
            verlan(command, "-o", str(target))
    assert source.read_bytes() == before


def run_main(monkeypatch, line, **streams):
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as end:
        for name, value in {"argv": ["verlan", *line.split()], **streams}.items():
            patch.setattr(sys, name, value)
        main()
    return end.value.code


@pytest.mark.parametrize(
    "command",
    [
        "convert in/a.mrg",
        "convert in/a.mrg -o /dev/stdout",
        "convert -o in/a.mrg",
        "search NN in",
        "noisiness in/a.mrg",
        "eval in/a.mrg in/a.mrg",
    ],
)
def test_a_redirection_cannot_reach_an_input(monkeypatch, capsys, command):
    with Path("in/a.mrg").open("a") as appended, Path("in/a.mrg").open() as read:
        assert run_main(monkeypatch, command, stdout=appended, stdin=read) == 2
    assert "would overwrite an input" in capsys.readouterr().err
    assert Path("in/a.mrg").read_text() == TREE


@pytest.mark.parametrize(
    "command",
    [
        *(f"tokenize in/a.txt --lang en --format {name}" for name in ("text", "csv", "conllu", "pretty")),
        "tokenize in/a.txt --lang en -o TERMINAL",
        "convert in/a.mrg",
        "convert in/a.mrg --to text -o TERMINAL",
        "search /a/|NN in/a.mrg",
        "noisiness in/a.txt --lines --lang en",
        "cluster in/a.txt --clusters 2 --min-count 1",
        f"convert absent{CODES}.mrg",
    ],
    ids=ascii,
)
def test_a_terminal_shows_escape_codes_and_does_not_obey_them(monkeypatch, command):
    ours, theirs = pty.openpty()
    with os.fdopen(theirs, "w", encoding="utf-8") as terminal:
        line = command.replace("TERMINAL", os.ttyname(theirs))
        run_main(monkeypatch, line, stdout=terminal, stderr=terminal)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
        while part := screen.read(4096):
            shown += part
    assert rb"\x1b" in shown
    assert not re.search("\x1b\\[2J|[\x9b\x07\u202e]", shown.decode())
    assert b"\x1b" not in shown or "pretty" in command


def test_a_pipe_gets_the_text_as_it_is():
    assert verlan("convert in/a.mrg").stdout == TREE


def command_names(command, name=""):
    yield name
    for word, one in getattr(command, "commands", {}).items():
        yield from command_names(one, f"{name} {word}")


def test_help_shows_no_python_type():
    for name in command_names(get_command(app)):
        assert not re.search(r"<[a-z]+[ >\[]|\]\.\.\.\]|Usage.*\{", verlan(f"{name} --help").stdout), name


def test_version():
    assert verlan("--version").stdout == f"verlan {version('verlan')}\n"


@pytest.mark.parametrize("post", ["jadore ça", "slt", "et/ou pas.", "mot " * 200], ids=lambda post: post[:9])
def test_a_post_in_place_of_a_file_is_pointed_to_text(post):
    with pytest.raises(InputError, match=f"give --text '{post}'"):
        verlan("parse", post)


def test_a_missing_file_is_not_taken_for_a_post():
    with pytest.raises(FileNotFoundError):
        verlan("parse", "my posts.csv")


@pytest.mark.parametrize("command", ["parse --text hi", "convert in/a.mrg"])
def test_an_unknown_suffix_lists_the_known_ones(command):
    with pytest.raises(InputError, match=r"out\.docx: .*\.mrg, .*\.conllu, \.jsonl"):
        verlan(command, "-o", "out.docx")
