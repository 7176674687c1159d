import json
import pickle
import shutil
import subprocess
import sys
import unicodedata
from itertools import count, islice
from random import Random

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verlan
from verlan.engine import Request
from verlan.grammar.settings import ParserSettings
from verlan.pipeline import LONGEST_POST
from verlan.store import Model
from verlan.tree import unescape_leaf
from verlan.treebank.clean import strip_functions


def only(document):
    (sentence,) = document.sentences
    return sentence


def shape(document):
    return [(sentence.tree.tags, sentence.tree.brackets) for sentence in document.sentences]


def test_a_noisy_post_becomes_words_and_a_tree(tmp_path, dictate):
    (tmp_path / "rules.txt").write_text("g t -> j'étais\n", encoding="utf-8")
    dictate("(SENT (VN (CLS-SUJ j') (V étais)) (ADV là))")
    document = verlan.load("fr", rules=[tmp_path / "rules.txt"])("g t là :(")
    sentence = only(document)
    assert document.normalized == "j'étais là :("
    assert [token.tag for token in sentence.tokens] == ["Y", "CLS+V", "ADV", "I"]
    assert str(sentence.tree) == "(ROOT (SENT (VN-SUJ (Y g) (CLS+V t)) (ADV là) (FRAG (I :-LRB-))))"
    assert str(sentence.normalized_tree).startswith("(ROOT (SENT (VN (CLS-SUJ j') (V étais))")


@pytest.mark.parametrize(
    ("language", "text", "token", "tag"),
    [
        ("fr", "RT @lou: on part #enfin", "RT", "META"),
        ("fr", "RT @lou: on part #enfin", "@lou", "NPP"),
        ("fr", "RT @lou: on part #enfin", "#enfin", "HT"),
        ("fr", "va sur https://example.org ce soir", "https://example.org", "NPP"),
        ("fr", "trop bien : - ) merci", ": - )", "I"),
        ("fr", "Je t'<3", "<3", "V"),
        ("en", "I <3 this town", "<3", "VBP"),
        ("en", "nice one :-) thanks", ":-)", "NFP"),
        ("en", "***** big sale", "*****", "NFP"),
        ("en", "write to jo@example.org today", "jo@example.org", "ADD"),
        ("en", "thanks @jo for that", "@jo", "ADD"),
    ],
)
def test_entities_have_their_tags(request, language, text, token, tag):
    for until in ("tag", "parse"):
        document = request.getfixturevalue(language)(text, until=until)
        assert {one.text: one.tag for sentence in document.sentences for one in sentence.tokens}[token] == tag


@pytest.mark.parametrize(
    ("language", "text"), [("fr", "le train est encore en retard"), ("en", "the train is late again")]
)
def test_meta_text_does_not_disturb_the_parse(request, language, text):
    nlp = request.getfixturevalue(language)
    plain, framed = only(nlp(text)).tree, only(nlp(f"RT @lou: {text} https://example.org #sncf #tgv")).tree
    inner = [
        (label, start - 3, end - 3)
        for label, start, end in framed.brackets
        if start >= 3 and end <= len(plain) + 3
    ]
    assert inner == list(plain.brackets[1:])
    assert framed.brackets[0] == (plain.brackets[0].label, 0, len(framed))


@pytest.mark.parametrize(
    ("language", "plain", "twin"),
    [
        ("en", "she didn't come", "she didn’t come"),
        ("fr", "j'arrive à l'école", "j’arrive à l’école"),
        ("fr", "j'arrive à l'école", unicodedata.normalize("NFD", "j'arrive à l'école")),
    ],
)
def test_typography_changes_nothing_but_the_surface(request, language, plain, twin):
    nlp = request.getfixturevalue(language)
    assert shape(nlp(twin)) == shape(nlp(plain))
    assert "".join(only(nlp(twin)).tree.leaves) == twin.replace(" ", "")


@pytest.mark.parametrize(
    "text",
    [
        "my friend(s) left :-( bye",
        "call (555)010-0199",
        "oh well :\\",
        "Might the rain stop",
        "u did what?!?!?!",
    ],
)
def test_nltk_reads_the_tree_and_its_leaves_are_the_tokens(en, text):
    for sentence in en(text).sentences:
        leaves = [unescape_leaf(leaf) for leaf in nltk.Tree.fromstring(str(sentence.tree)).leaves()]
        assert leaves == [token.text.replace(" ", "_") for token in sentence.tokens]
        assert sentence.fallback is None


def test_between_like_tags_a_confident_tagger_has_the_last_word():
    en = verlan.load("en", engine="grammar")
    # In a jumble, the tagger and the grammars are bound to disagree often.
    words = [
        "Sent",
        "on",
        "10:22",
        "AM",
        "cats",
        ",",
        "etc",
        "Great",
        "Service",
        "left",
        "that",
        "runs",
        "up",
    ]
    posts = [" ".join(Random(seed).sample(words, 6)) for seed in range(40)]
    plain = verlan.load("en", parser=ParserSettings(confident_tag=1.1))

    def tags(nlp, until):
        return [
            token.tag for post in nlp.pipe(posts, until=until, tokenized=True) for token in only(post).tokens
        ]

    def agreement(nlp):
        return sum(one == other for one, other in zip(tags(nlp, "parse"), tags(en, "tag"), strict=True))

    assert agreement(en) > agreement(plain)


def test_words_that_look_like_tags_get_a_whole_tree(fr):
    assert only(fr("je suis en PROD NC ADV")).tree.brackets[0] == ("SENT", 0, 6)


def test_an_endless_sentence_is_parsed_in_pieces(en):
    documents = list(en.pipe(["hi there", "and then we left " * 400, "bye now"]))
    assert [sum(len(sentence.tree) for sentence in one.sentences) for one in documents] == [2, 1600, 2]
    assert documents[1].sentences[0].fallback == "pieces"


def test_impossible_tags_still_give_a_tree():
    en = verlan.load("en", engine="grammar")
    (found,) = en.engine.parse(
        [Request(["a", "b"], brackets=[verlan.Bracket("NOPE", 0, 2)], tags={0: "POS"})]
    )
    assert found.tree.leaves == ("a", "b")
    assert found.fallback


def test_one_result_for_each_post(fr):
    documents = list(fr.pipe(["ok", "a\n\nb", ""]))
    assert [[sentence.tree.leaves for sentence in one.sentences] for one in documents] == [
        [("ok",)],
        [("a",), ("b",)],
        [],
    ]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(
        st.text(max_size=8)
        | st.sampled_from(["c t", "qil", "RT", "@a", ":", "#b", "<3", "via", "je", "(", "dont"]),
        max_size=8,
    ),
    st.booleans(),
)
def test_any_text_is_covered_by_trees_with_exact_offsets(fr, en, pieces, tokenized):
    text = " ".join(pieces)
    for document in (fr(text, tokenized=tokenized), en(text, tokenized=tokenized)):
        for sentence in document.sentences:
            assert sentence.tree.leaves == tuple(
                document.text[start:end] for start, end in sentence.tree.offsets
            )
            assert [at for link in sentence.alignment for at in link.tokens] == list(
                range(len(sentence.tokens))
            )
            assert len(sentence.normalized_tree) == len(sentence.words)
            assert len(nltk.Tree.fromstring(str(sentence.tree)).leaves()) == len(sentence.tokens)


def test_a_result_does_not_depend_on_the_batch(fr):
    posts = ["jsp koi fer", "Le chat dort.", "@lou tu viens ? :)", "sa marche pa"]
    assert list(fr.pipe(posts)) == [fr(post) for post in posts]


def test_pipe_is_lazy(fr):
    posts = (f"post {number}" for number in count())
    assert [one.text for one in islice(fr.pipe(posts, until="tokenize"), 2)] == ["post 0", "post 1"]


def test_pipelines_and_documents_pickle():
    nlp = verlan.load("fr", keep=["pa"])
    document, stored = nlp("c pa mal"), pickle.dumps(nlp)
    assert len(stored) < 2000
    assert pickle.loads(stored)("c pa mal") == pickle.loads(pickle.dumps(document)) == document
    assert document.normalized.endswith(" pa mal")


def test_options_turn_stages_off():
    nlp = verlan.load("fr", normalize=False, functions=False, parser=ParserSettings(grammars=1))
    document = nlp("le chat dor")
    assert document.normalized == "le chat dor"
    assert only(document).tree.brackets and only(document).tree == strip_functions(only(document).tree)


def test_routing_normalises_only_the_noisy_posts():
    posts = ["kestu fé 2m1 jsp koi fer", "Les habitants de la commune ont recu une lettre du maire."]
    scores = [verlan.load("fr").noisiness.score(post) for post in posts]
    routed = verlan.load("fr", noisiness_threshold=sum(scores) / 2)
    assert [one.normalized != one.text for one in routed.pipe(posts, until="normalize")] == [True, False]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda nlp: nlp(None), "must be a string"),
        (lambda nlp: nlp("x" * (LONGEST_POST + 1)), "the limit is"),
        (lambda nlp: nlp("x", until="chunk"), "not a stage"),
        (lambda nlp: nlp.pipe("one post"), "several posts"),
        (lambda nlp: verlan.load("fr", engine="magic"), "not an engine"),
    ],
)
def test_bad_calls_name_their_cause(fr, call, cause):
    with pytest.raises(verlan.InputError, match=cause):
        call(fr)


@pytest.mark.parametrize("fault", ["truncated", "missing", "newer"])
def test_a_bad_model_is_refused_when_loaded(fr, tmp_path, fault):
    folder = shutil.copytree(fr.model.folder, tmp_path / "model")
    grammar = folder / "grammar.npz"
    if fault == "truncated":
        grammar.write_bytes(grammar.read_bytes()[:1000])
    elif fault == "missing":
        grammar.unlink()
    else:
        (folder / "manifest.json").write_text(json.dumps(fr.model.manifest | {"format": 99}))
    with pytest.raises(
        verlan.ModelError, match={"missing": "cannot be read", "newer": "upgrade"}.get(fault, fault)
    ):
        verlan.load(folder)


def test_importing_loads_nothing_heavy():
    code = "import sys, verlan, verlan.cli; print({'numba', 'numpy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_confidences_are_lowered_on_posts_and_not_on_edited_prose(fr, tmp_path):
    def confidences(odds):
        model = Model.open(shutil.copytree(fr.model.folder, tmp_path / str(odds)))
        model.settings("neural")["post_odds"] = {"tags": odds, "trees": odds}
        model.write_manifest()
        texts = ["mdr tu viens ce soir", "La Commission a adopté le rapport du Conseil en 1998."]
        sentences = map(only, verlan.load(model.folder).pipe(texts))
        return [(sentence.confidence, sentence.words[0].tag_confidence) for sentence in sentences]

    (post, prose), (doubted_post, doubted_prose) = confidences(1), confidences(0.5)
    assert doubted_prose == prose
    assert doubted_post == pytest.approx([sure / (2 - sure) for sure in post])
