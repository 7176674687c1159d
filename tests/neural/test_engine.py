import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verlan
from verlan import Bracket
from verlan.engine import Request
from verlan.formats.jsonl import from_json, to_json
from verlan.formats.posts import read_posts
from verlan.grammar.settings import ParserSettings
from verlan.store import Model
from verlan.tree import split_label
from verlan.treebank.clean import strip_functions

WORDS = ["je", "vois", "la", "fille", "avec", "un", "télescope"]


def categories(tree):
    return {(split_label(label)[0], start, end) for label, start, end in tree.brackets}


@pytest.fixture(scope="module")
def posts(informal):
    return [post.text for post in islice(read_posts(informal[0]), 150)]


def test_it_is_the_default_unless_the_grammars_are_set():
    engines = [verlan.load("fr", **options).options.engine for options in ({}, {"parser": ParserSettings()})]
    assert engines == ["neural", "grammar"]


def test_parsing_imports_no_training_library():
    code = "import sys, verlan; verlan.load('en')('hi'); print({'torch', 'transformers'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_post_gives_the_same_bits_alone_in_a_batch_and_in_threads(fr, posts):
    together = list(fr.pipe(posts))
    assert together == list(fr.pipe(posts[::-1]))[::-1]
    with ThreadPoolExecutor(3) as threads:
        assert together == list(threads.map(fr, posts))


def test_tags_are_the_same_with_and_without_a_tree(fr, posts):
    def words(until):
        return [sentence.words for post in fr.pipe(posts, until=until) for sentence in post.sentences]

    assert words("tag") == words("parse")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 6), st.integers(1, 7), st.sampled_from(["NP", "PP", "VN", "NOPE"]), st.integers(0, 6))
def test_any_phrase_and_tag_can_be_imposed(fr, start, length, label, tagged):
    pinned = Bracket(label, start, min(start + length, 7))
    (found,) = fr.engine.parse([Request(WORDS, tags={tagged: "ADV"}, brackets=[pinned])])
    assert pinned in categories(found.tree)
    assert split_label(found.tree.tags[tagged])[0] == "ADV"
    assert found.fallback is None
    assert found.tree.brackets[0] == ("SENT", 0, 7)


def test_constraints_hold_for_their_own_sentence_alone(fr):
    requests = [
        Request(WORDS, brackets=[Bracket("NP", 2, 7), Bracket("NOPE", 3, 5)]),
        Request(WORDS),
        Request(WORDS, tags={3: "ADJ", 6: "NOPE"}, brackets=[Bracket("AP", 3, 4)]),
    ]
    together = fr.engine.parse(requests)
    assert together == [fr.engine.parse([request])[0] for request in requests]
    assert len({one.tree for one in together}) == 3


def test_crossing_phrases_are_reported(fr):
    (found,) = fr.engine.parse([Request(WORDS, brackets=[Bracket("NP", 2, 5), Bracket("PP", 4, 7)])])
    assert found.fallback == "constraints dropped"


@pytest.mark.parametrize(
    "constraints",
    [{"tags": {7: "V"}}, {"brackets": [Bracket("NP", 2, 900)]}, {"brackets": [Bracket("NP", 3, 3)]}],
)
def test_constraints_outside_the_sentence_are_refused(fr, constraints):
    with pytest.raises(verlan.InputError, match="7 words"):
        fr.engine.parse([Request(WORDS, **constraints)])


def test_an_empty_request_has_an_empty_tree(fr):
    assert [len(found.tree) for found in fr.engine.parse([Request([]), Request(["oui"])])] == [0, 1]


def test_what_was_typed_is_read_beside_the_word(en):
    plain, shouted = en.engine.parse([Request(["us", "news"]), Request(["us", "news"], typed=["US", "news"])])
    assert plain.tag_confidences != shouted.tag_confidences


def test_a_long_sentence_is_windowed_and_keeps_every_word(fr):
    words = [*WORDS, ","] * 60
    for analyse in (fr.engine.tag, fr.engine.parse):
        (found,) = analyse([Request(words)])
        assert (list(found.tree.leaves), len(found.tag_confidences)) == (words, len(words))
    assert (found.fallback, found.tree.brackets[0]) == ("pieces", ("SENT", 0, 480))


def test_tag_confidences_survive_json(fr):
    post = to_json(fr("@lou tu vien ?"))
    assert to_json(from_json(post)) == post
    assert all(0 < word["tag_confidence"] <= 1 for word in post["sentences"][0]["words"])


def test_functions_can_be_left_out(fr, posts):
    full, bare = (
        [sentence.normalized_tree for post in nlp.pipe(posts[:10]) for sentence in post.sentences]
        for nlp in (fr, verlan.load("fr", functions=False))
    )
    assert bare == list(map(strip_functions, full)) != full


@pytest.mark.parametrize("name", ["categories", "widths", "graph", "tags"])
def test_a_part_whose_arrays_do_not_fit_is_refused(fr, tmp_path, name):
    model = Model.open(shutil.copytree(fr.model.folder, tmp_path / "model"))
    model.write(
        "neural",
        {**(arrays := model.read("neural")), name: arrays[name][:3]},
        settings=model.settings("neural"),
    )
    with pytest.raises(verlan.ModelError, match=r"neural\.npz"):
        verlan.load(model.folder)("oui")
