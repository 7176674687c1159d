from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.languages import load_language
from verlan.normalize import keep_as_typed
from verlan.normalize.batch import LatticeBuilder
from verlan.normalize.entries import Entries, EntrySettings
from verlan.normalize.lattice import SPAN, NGrams, best_path, costs_in_context
from verlan.normalize.normalizer import PART, tables_digest
from verlan.normalize.rules import Rules
from verlan.store import Model

FRAGMENTS = "c t a dire j' qil N U L pa gon na do nt dont i m ETE ' - _ ! :) @a é ß İ 2m1 sooo est -ce"
POSTS = st.text(max_size=30) | st.lists(
    st.sampled_from([*FRAGMENTS.split(), *" " * 12, "\n", "\u00a0", "\u00ad"]), max_size=16
).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(code=st.sampled_from(["fr", "en"]), text=POSTS, pretokenized=st.booleans())
def test_links_cover_every_token_and_word_once(read, code, text, pretokenized):
    document = read(code, text, pretokenized=pretokenized)
    for sentence in document.sentences:
        links = sentence.alignment
        assert [place for link in links for place in link.tokens] == list(range(len(sentence.tokens)))
        assert [place for link in links for place in link.words] == list(range(len(sentence.words)))
        assert all(word.text for word in sentence.words)
        for link in links:
            first, *others = (sentence.tokens[place] for place in link.tokens)
            assert document.text[first.start : first.end] == first.text
            assert first.norm and all(token.norm == "" for token in others)
            assert first.change or first.norm == first.text
    norms = "".join(token.norm for sentence in document.sentences for token in sentence.tokens)
    assert "".join(document.normalized.split()) == "".join(norms.split())


def test_keep_as_typed_undoes_the_normaliser(read):
    document = read("fr", "c a dire  qil dort")
    keep_as_typed(document)
    (sentence,) = document.sentences
    assert document.normalized == document.text
    assert [word.text for word in sentence.words] == [token.norm for token in sentence.tokens]
    assert [token.norm for token in sentence.tokens] == ["c", "a", "dire", "qil", "dort"]


def test_a_post_reads_the_same_in_any_batch(load, read):
    posts = ["sa", "va bien", "", "c", "t la", "Il a mangé.", "JE SUIS LA", "ils on", "mangé " * 9000]
    normalizer = load("fr")
    documents = [normalizer.tokenizer(post) for post in posts]
    normalizer(documents)
    assert documents == [read("fr", post) for post in posts]


@pytest.mark.parametrize("text", ["sa va", "c t la", "il a mangé", "je c pa", "ou et tu"])
def test_the_search_finds_the_best_of_all_paths(load, text):
    normalizer, ngrams = load("fr"), NGrams.from_arrays(Model.open("fr").read(PART))
    lattice = LatticeBuilder(normalizer.entries)([normalizer.tokenizer(text)], pretokenized=False)
    edges, first = lattice.edges, lattice.first
    priors = np.random.default_rng(0).integers(-200, 200, len(edges))

    def score(choices):
        path, place = np.full(len(choices), -1), 0
        while place < len(choices):
            path[place] = choices[place]
            place += edges[choices[place], SPAN]
        costs = costs_in_context(ngrams, edges, first, path, np.array([0]))[0]
        return priors[path[path >= 0]].sum() - costs @ ngrams.weights

    best = max(map(score, product(*map(range, first[:-1], first[1:]))))
    assert score(best_path(ngrams, edges, first, priors)) == best


def test_caches_are_bounded(load):
    normalizer = load("en")
    entries = Entries(normalizer.entries.candidates, None, Rules(), settings=EntrySettings(remembered=20))
    builder = LatticeBuilder(entries)
    builder([normalizer.tokenizer(f"word{number}x some thing") for number in range(100)], pretokenized=False)
    assert builder.position.cache_info().currsize == 20
    assert entries.of_run.cache_info().currsize <= 20


@pytest.mark.parametrize("code", ["fr", "en"])
def test_the_shipped_edges_were_built_from_the_shipped_rules(code):
    assert Model.open(code).read(PART)["tables_digest"].tobytes() == tables_digest(load_language(code))
