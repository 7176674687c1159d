from functools import cache

import pytest

from verlan.normalize import ChangeOptions, Normalizer
from verlan.store import Model
from verlan.tokenize import Tokenizer


@cache
def _tokenizer(code):
    return Tokenizer.load(Model.open(code))


def _load(code, **options):
    return Normalizer.load(Model.open(code), _tokenizer(code), **options)


_shipped = cache(_load)


@pytest.fixture(scope="session")
def load():
    """The shipped normaliser of a language; a fresh one if it is given options."""
    return lambda code, **options: _load(code, **options) if options else _shipped(code)


@pytest.fixture(scope="session")
def read(load):
    """Normalise one post, with a language's shipped normaliser or with the one given."""

    def read(normalizer, text, *, pretokenized=False, **options):
        normalizer = load(normalizer) if isinstance(normalizer, str) else normalizer
        document = (normalizer.tokenizer.pretokenized if pretokenized else normalizer.tokenizer)(text)
        normalizer([document], pretokenized=pretokenized, options=ChangeOptions.of(**options))
        return document

    return read
