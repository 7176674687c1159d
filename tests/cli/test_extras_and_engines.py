import pickle
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from verlan.cli import app
from verlan.corpus import Analyser
from verlan.errors import InputError

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys("fastapi uvicorn spacy dask distributed pandas nltk torch".split()))
from verlan.cli import app
from verlan.errors import MissingExtraError
for attempt in sys.argv[1:]:
    try:
        exec(attempt)
    except MissingExtraError as error:
        print(error)
"""
ATTEMPTS = {
    "app(['serve', '--port', '0'])": '".[server]"',
    "app(['annotate', 'serve', 'absent.db', '--port', '0'])": '".[server]"',
    "app(['tokenize', '--lang', 'en', '--text', 'a', '--scheduler', 'absent.json'])": '".[dask]"',
    "app(['train', 'absent.mrg', '--lang', 'en', '-o', 'absent', '--engine', 'neural'])": '".[train]"',
    "from verlan.corpus import analyse_frame": '".[dask]"',
    "import verlan.integrations.spacy": '".[spacy]"',
    "import verlan.integrations.nltk": "nltk",
}


def test_each_missing_extra_is_named():
    errors = subprocess.check_output([sys.executable, "-c", WITHOUT_EXTRAS, *ATTEMPTS], text=True)
    assert [line.rpartition("pip install ")[2] for line in errors.splitlines()] == list(ATTEMPTS.values())


@pytest.mark.parametrize(
    "command", [["parse", "--text", "a b"], ["serve", "--port", "0"], ["eval", "absent.mrg", "--model", "en"]]
)
def test_the_engine_reaches_the_model(command):
    with pytest.raises(InputError, match="steam: not an engine"):
        CliRunner().invoke(app, [*command, "--engine", "steam"], catch_exceptions=False)


def test_grammars_are_refused_beside_another_engine():
    with pytest.raises(InputError, match="--grammars is for the grammar engine"):
        CliRunner().invoke(app, ["parse", "--engine", "neural", "--grammars", "1"], catch_exceptions=False)


def test_the_engine_reaches_workers():
    with pytest.raises(InputError, match="steam: not an engine"):
        pickle.loads(pickle.dumps(Analyser("en", engine="steam")))(["a b"])
