from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.clusters import Clusters
from verlan.engine import Request
from verlan.errors import InputError
from verlan.languages.lexicon import Entry, Lexicon
from verlan.store import Model
from verlan.tagger import Tagger, TaggerSettings, jackknife
from verlan.tree import Tree


def tree(text):
    return Tree(*zip(*(word.rsplit("/", 1) for word in text.split()), strict=True))


def tags_of(tagger, text):
    return " ".join(tagger.tag([Request(text.split())])[0])


SENTENCES = [
    tree(pattern.format(word))
    for pattern, word in product(
        ["Il/CLS-SUJ la/CLO {}/V ./PONCT", "La/DET {}/NC tombe/V ./PONCT"],
        ["porte", "ferme", "place", "garde"],
    )
]


@pytest.fixture(scope="module")
def tagger():
    return Tagger.train(SENTENCES, Lexicon(), None)


@pytest.fixture(scope="module")
def shipped():
    return {language: Tagger.load(Model.open(language)) for language in ("fr", "en")}


def test_learns_from_context_with_no_lexicon_or_clusters(tagger):
    assert tagger.tags == ("CLO", "CLS", "DET", "NC", "PONCT", "V")
    assert tags_of(tagger, "il la montre") == "CLS CLO V"
    assert tags_of(tagger, "LA MONTRE TOMBE") == "DET NC V"


@pytest.mark.parametrize("resource", ["lexicon", "clusters"])
def test_a_resource_tells_unseen_words_apart(resource):
    words = ["".join(letters) for letters in product("bcdf", "aeio", "klmn")]
    kinds = dict(zip(words, np.random.default_rng(0).choice(["0", "1"], len(words)).tolist(), strict=True))
    lexicon = Lexicon.build(Entry(word, kind, word) for word, kind in kinds.items() if resource == "lexicon")
    seen = [Tree((word,), (kinds[word],)) for word in words[:48]]
    trained = Tagger.train(seen, lexicon, Clusters(kinds) if resource == "clusters" else None)
    assert trained.tag([Request([word]) for word in words[48:]]) == [[kinds[word]] for word in words[48:]]


def test_auxiliary_corpora_teach_words_but_not_their_conventions():
    main = [tree("go/VB to/IN town/NN")] * 5
    other = [tree("go/VB to/TO town/NN"), tree("wow/UH")] * 20
    trained = Tagger.train(main, Lexicon(), None, auxiliary=[other])
    assert (tags_of(trained, "go to town"), tags_of(trained, "wow")) == ("VB IN NN", "UH")


def test_the_seed_decides_the_model(tagger):
    again, other = (Tagger.train(SENTENCES, Lexicon(), None, seed=seed).to_arrays() for seed in (0, 1))
    assert all(np.array_equal(array, again[name]) for name, array in tagger.to_arrays().items())
    assert not np.array_equal(again["hidden"], other["hidden"])


def test_round_trip(tagger, tmp_path):
    model, requests = Model.create(tmp_path, "fr"), [Request(["la", "place"])]
    model.write("tagger", tagger.to_arrays())
    assert np.array_equal(Tagger.load(model).marginals(requests), tagger.marginals(requests))


def test_a_given_tag_is_kept_and_informs_its_neighbours(tagger):
    words, verb = ["la", "porte"], tagger.tags.index("V")
    as_clitic, as_article = (tagger.marginals([Request(words, {0: tag})]) for tag in ("CLO", "DET"))
    assert as_clitic[0].tolist() == [1, 0, 0, 0, 0, 0]
    assert as_clitic[1, verb] > as_article[1, verb]


def test_a_given_tag_that_the_tagger_lacks_constrains_nothing(tagger):
    request = Request(["La", "porte"], {1: "HT"})
    assert np.array_equal(tagger.marginals([request]), tagger.marginals([Request(request.words)]))
    assert tagger.tag([request]) == [["DET", "HT"]]


def test_a_huge_sentence_of_new_words_keeps_its_given_tags(tagger):
    before = tagger.marginals([Request(["la", "porte"])])
    words = [f"w{number}" for number in range(35_000)]
    marginals = tagger.marginals(
        [Request(["la"]), Request(words, {4_999: "CLS", 5_000: "CLO"}), Request(["la", "porte"])]
    )
    assert marginals[5_000, 1] == marginals[5_001, 0] == 1
    assert np.array_equal(marginals[-2:], before)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.lists(st.text() | st.sampled_from(["la", "\n", "İ", "\ud800", "a-" * 300]), max_size=12),
        max_size=6,
    )
)
def test_any_words_get_marginals_that_ignore_the_batch(shipped, sentences):
    french, requests = shipped["fr"], [Request(words) for words in sentences]
    together = french.marginals(requests)
    assert together.sum(axis=1) == pytest.approx(np.ones(sum(map(len, sentences))), abs=1e-4)
    assert together.tolist() == [row for request in requests for row in french.marginals([request]).tolist()]
    assert list(map(len, french.tag(requests))) == list(map(len, sentences))


def test_threads_share_a_tagger(tagger):
    batches = [[Request([f"{batch}x{word}", "la"]) for word in range(300)] for batch in "abcdefgh"]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(tagger.marginals, batches))
    alone = Tagger(tagger.to_arrays(), Lexicon(), None)
    assert all(map(np.array_equal, results, map(alone.marginals, batches)))


def test_jackknifing_never_shows_a_sentence_to_its_tagger():
    sentences, quick = [tree("a/A"), tree("b/B"), tree("c/C")], TaggerSettings(fewest_steps=30)
    tags = jackknife(sentences, Lexicon(), None, quick, folds=5, extra=[tree("c/C")])
    assert tags[0] != ["A"] and tags[1] != ["B"] and tags[2] == ["C"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Tagger.train([Tree((), ())], Lexicon(), None), "not 0"),
        (lambda _: Tagger.train([tree(f"a/T{n}") for n in range(1025)], Lexicon(), None), "not 1025"),
        (lambda _: TaggerSettings(hidden_size=30), "multiples of 8"),
        (lambda _: jackknife(SENTENCES, Lexicon(), None, folds=1), "at least 2 folds"),
        (lambda tagger: tagger.tag([Request(["la"], {1: "V"})]), "word 1 of 1"),
    ],
)
def test_refusals(tagger, call, message):
    with pytest.raises(InputError, match=message):
        call(tagger)


@pytest.mark.parametrize("language", ["fr", "en"])
def test_shipped_taggers_were_trained_with_the_lexicon_and_clusters_beside_them(language):
    model = Model.open(language)
    present = {part: model.manifest["parts"][part]["sha256"] for part in ("lexicon", "clusters")}
    assert model.settings("tagger")["trained_with"] == present
