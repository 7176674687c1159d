import pytest

from verlan.store import Model
from verlan.tokenize import Tokenizer


@pytest.fixture(scope="session")
def tokenizers():
    return {code: Tokenizer.load(Model.open(code)) for code in ("fr", "en")}
