import pytest
from typer.testing import CliRunner

from verlan.cli import app
from verlan.corpus.analyser import Outcome
from verlan.corpus.output import Formatter
from verlan.corpus.reading import Columns
from verlan.corpus.rows import Row
from verlan.document.fields import STEPS


@pytest.fixture(scope="session")
def write():
    """Writes documents as `verlan parse` would, each with its columns. A language code is a foreign post."""

    def write(path, posts, steps=STEPS):
        names = dict.fromkeys(["text", *posts[0][1]], "string")
        formatter = Formatter(format=path.suffix[1:], steps=steps, columns=Columns(names, ("text",), False))
        outcomes = [Outcome(None, one) if isinstance(one, str) else Outcome(one, "fr") for one, _ in posts]
        rows = [
            Row(number, number, text, {"text": text, **columns})
            for number, (document, columns) in enumerate(posts, 1)
            for text in [getattr(document, "text", "hola")]
        ]
        with path.open("wb") as stream:
            formatter.assemble([formatter.chunk_bytes(rows, outcomes)], stream)
        return path

    return write


@pytest.fixture(scope="session")
def folder(tmp_path_factory, write, analysed_posts):
    folder = tmp_path_factory.mktemp("search")
    for format in ("parquet", "csv", "xlsx", "jsonl", "conllu"):
        write(folder / f"posts.{format}", analysed_posts)
    return folder


@pytest.fixture
def search(folder, monkeypatch):
    """The lines that the command prints, then its notes; or its error."""
    monkeypatch.chdir(folder)

    def search(pattern, *options, file="posts.parquet", input=None):
        result = CliRunner().invoke(app, ["search", pattern, str(file), *map(str, options)], input=input)
        if result.exception:
            assert isinstance(result.exception, ValueError) and hasattr(result.exception, "at"), (
                result.exc_info
            )
            return str(result.exception)
        return result.stdout.splitlines() + result.stderr.splitlines()

    return search
