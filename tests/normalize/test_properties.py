from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from verlan.document import Document, Sentence, Token
from verlan.errors import InputError
from verlan.formats.jsonl import from_json, to_json
from verlan.languages import load_language
from verlan.normalize import Normalizer, keep_as_typed
from verlan.normalize.part import PART, StoredShortlists, upgraded
from verlan.normalize.propose import Proposer
from verlan.normalize.rewrite import as_typed
from verlan.normalize.rules import Rules
from verlan.normalize.search import SPAN, NGrams, best_path, costs_in_context
from verlan.normalize.shortlists import Shortlists, ShortlistSettings
from verlan.store import Model
from verlan.tokenize import Tokenizer

FRAGMENTS = (
    "c t a dire j' qil N U L pa gon na do nt dont i m ETE ' - _ ! :) @a é ß İ 2m1 sooo est -ce the 2 g 𝗰 `"
)
ODD = ["\n", "\u00a0", "\u00ad", "\u0301", "\ud800", "\0", "&amp;", "&#95;", "<boundary>", "z" * 199]
TEXTS = st.lists(st.sampled_from([*FRAGMENTS.split(), *" " * 12, *ODD]), max_size=16).map("".join)
POSTS = st.text(st.characters(exclude_categories=()), max_size=30) | TEXTS
MARKS = "a c t _ __ '_ = | , [a] [^] $ # é ß İ ' \u200b l' :)"
SIDES = st.lists(st.sampled_from(MARKS.split()), min_size=1, max_size=3)


def assert_linked(document):
    for sentence in document.sentences:
        links = sentence.alignment
        assert [place for link in links for place in link.tokens] == list(range(len(sentence.tokens)))
        assert [place for link in links for place in link.words] == list(range(len(sentence.words)))
        assert all(word.text.strip() for word in sentence.words)
        for link in links:
            first, *others = (sentence.tokens[place] for place in link.tokens)
            assert document.text[first.start : first.end] == first.text
            assert first.norm and all(token.norm == "" for token in others)
            assert 0 <= first.change.confidence <= 1 if first.change else first.norm == as_typed(first)
    norms = "".join(token.norm for sentence in document.sentences for token in sentence.tokens)
    assert "".join(document.normalized.split()) == "".join(norms.split())


@settings(derandomize=True, max_examples=200, deadline=None)
@given(code=st.sampled_from(["fr", "en"]), text=POSTS, pretokenized=st.booleans())
def test_links_cover_every_token_and_word_once(read, code, text, pretokenized):
    document = read(code, text, pretokenized=pretokenized, alternatives=3)
    assert_linked(document)
    assert from_json(to_json(document), language=code) == document


@settings(derandomize=True, max_examples=200, deadline=None)
@given(typed=SIDES.map(" ".join), standard=SIDES.map(" ".join), pretokenized=st.booleans())
@example(typed="a c", standard="t _", pretokenized=True)
def test_a_rule_is_refused_or_keeps_the_links(read, bare_language, typed, standard, pretokenized):
    path = bare_language.folder / "mine.txt"
    path.write_text(f"{typed} -> {standard}", encoding="utf-8")
    try:
        normalizer = Normalizer(bare_language, Tokenizer(bare_language), rules=[path])
    except InputError as error:
        assert "mine.txt:1: " in str(error)
    else:
        assert_linked(read(normalizer, f"a {typed} {typed.upper()}", pretokenized=pretokenized))


@pytest.fixture(scope="module")
def bare_language(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it")
    (folder / "language.toml").write_text('code = "it"')
    return load_language(folder)


def test_a_long_sentence_is_read_like_its_parts(read):
    (sentence,) = read("en", "i dont know " * 400, pretokenized=True).sentences
    assert [word.text for word in sentence.words] == ["I", "do", "n't", "know"] * 400


def test_a_long_run_of_glued_tokens_stays_as_typed(load):
    tokens = [Token("u", place, place + 1) for place in range(500)]
    document = Document("u" * 500, [Sentence(tokens)])
    load("en")([document])
    assert [word.text for word in document.sentences[0].words] == ["u"] * 500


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
    lattice = normalizer.propose([normalizer.tokenizer(text)], pretokenized=False)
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


@pytest.mark.parametrize("code", ["fr", "en"])
def test_the_shipped_shortlists_were_built_from_the_shipped_rules(load, code):
    assert StoredShortlists.read(upgraded(Model.open(code).read(PART)), load(code).speller)


def test_caches_are_bounded(load):
    normalizer = load("en")
    shortlists = Shortlists(normalizer.speller, None, Rules(), settings=ShortlistSettings(remembered=20))
    propose = Proposer(shortlists)
    propose([normalizer.tokenizer(f"word{number}x some thing") for number in range(100)], pretokenized=False)
    assert propose.position.cache_info().currsize == 20
    assert shortlists.of_run.cache_info().currsize <= 20
