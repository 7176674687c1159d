import importlib

import pytest

from verlan.corpus import Analyser, Corpus, ReadingSettings
from verlan.corpus.output import Formatter, format_of_output
from verlan.corpus.running import RunSettings, Watcher, run

FRAGILE = '''
import os
from verlan.corpus.output import Formatter

class Fragile(Formatter):
    """Kills its process on one post, as a crash in compiled code or a lack of memory would."""

    def chunk_bytes(self, rows, outcomes):
        texts = [outcome.document.text for outcome in outcomes if outcome.document]
        if "POISON" in texts:
            os._exit(9)
        if "UNWRITABLE" in texts:
            raise KeyError("no such tag")
        return super().chunk_bytes(rows, outcomes)
'''


class Log(Watcher):
    """Records a run, and calls `then` after its third new chunk."""

    def __init__(self, then=None):
        self.notes, self.reused, self.then = [], [], then

    def say(self, note):
        self.notes.append(note)

    def advance(self, tally, share_read, *, reused):
        self.tally = tally
        self.reused.append(reused)
        if self.then and self.reused.count(False) == 3:
            self.then()


@pytest.fixture
def notes():
    """What `read` was told."""
    return []


@pytest.fixture
def read(tmp_path, notes):
    """The rows of a file, which is first written if `content` is given."""

    def rows(name, content=None, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        corpus = Corpus([path], ReadingSettings(**options), say=notes.append)
        found = list(corpus)
        corpus.sum_up()
        notes[:] = [note.replace(f"{tmp_path}/", "") for note in notes]
        return found

    return rows


@pytest.fixture(scope="session")
def tokenizer():
    return Analyser("en", until="tokenize")


@pytest.fixture
def convert(tokenizer):
    def convert(
        source, target, *, analyser=tokenizer, then=None, formatter=Formatter, output=None, **settings
    ):
        corpus, log = Corpus([source]), Log(then)
        output = {"format": format_of_output(target) or "parquet"} | (output or {})
        chosen = formatter(steps=analyser.steps, columns=corpus.columns, **output)
        run(corpus, analyser, chosen, target, RunSettings(**{"workers": 1} | settings), log)
        return log

    return convert


@pytest.fixture
def posts(tmp_path):
    """Seven chunks of rows."""
    path = tmp_path / "posts.csv"
    filler = "x" * 420
    path.write_text("id,text\n" + "".join(f"p{number},post {number} {filler}\n" for number in range(750)))
    return path


@pytest.fixture(scope="session")
def fragile_folder(tmp_path_factory):
    """Workers have to import the class, so it cannot live in a test module."""
    folder = tmp_path_factory.mktemp("fragile")
    (folder / "fragile.py").write_text(FRAGILE)
    return folder


@pytest.fixture
def fragile(fragile_folder, monkeypatch):
    monkeypatch.syspath_prepend(fragile_folder)
    return importlib.import_module("fragile").Fragile
