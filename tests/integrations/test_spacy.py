import pickle
import shutil
from importlib.metadata import entry_points
from itertools import pairwise

import nltk
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from verlan.errors import InputError, ModelError
from verlan.formats.brackets import parse_tree
from verlan.tree import escape_leaf

THE_CAT = "(S (NP-SBJ (DT The) (NN cat)) (VP (VBZ sees) (NP (PRP it))) (. .))"
POSTS = ["jadore ce film :) tu vien ?", "", " \n ", "  le  chat\n\ndort parce que #fatigue 😴 "]


def blank(language, *before, **config):
    nlp = spacy.blank(language)
    for name in before:
        nlp.add_pipe(name)
    nlp.add_pipe("verlan", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return blank("en")


@pytest.fixture(scope="module")
def french():
    """With spaCy's multi-language tokenizer, which loads far faster than its French one."""
    return blank("xx", model="fr")


def trees(doc):
    return [sentence._.parse_string for sentence in doc.sents]


def check(doc):
    """Each sentence has a tree over exactly its tokens, and every constituent knows its relatives."""
    for sentence in doc.sents:
        tokens = [token for token in sentence if not token.text.isspace()]
        if not tokens:
            assert (sentence._.parse_string, sentence._.tree, list(sentence._.constituents)) == ("", None, [])
            continue
        assert nltk.Tree.fromstring(sentence._.parse_string).leaves() == [escape_leaf(t.text) for t in tokens]
        assert sentence._.parent is None
        constituents = list(sentence._.constituents)
        assert [span[0] for span in constituents if len(span) == 1] == tokens
        assert all(child._.parent == span for span in constituents for child in span._.children)


def test_the_entry_point_names_the_factory():
    assert entry_points(group="spacy_factories")["verlan"].load().__name__ == "make_component"


def test_the_names_of_benepar(nlp, dictate):
    dictate(THE_CAT)
    doc = nlp("The cat sees it.")
    (sentence,) = doc.sents
    subject, predicate, _ = sentence._.children
    assert sentence._.labels == ("S",) and predicate._.labels == ("VP",)
    assert (subject.text, subject._.labels) == ("The cat", ("NP",))
    assert [span.text for span in subject._.constituents] == ["The cat", "The", "cat"]
    assert (doc[1]._.parse_string, doc[1]._.labels, doc[1]._.parent, doc[1].tag_) == (
        "(NN cat)",
        (),
        subject,
        "NN",
    )
    assert (doc[3]._.labels, doc[3]._.parent) == (("NP",), predicate)
    assert parse_tree(sentence._.parse_string) == sentence._.tree
    with pytest.raises(InputError, match="'cat sees' is not a constituent"):
        _ = doc[1:3]._.labels


def test_standard_forms_and_functions(french, dictate):
    dictate("(SENT (VN (CLS-SUJ j') (V adore)) (NP-OBJ (DET ce) (NC film)))")
    doc = french("jadore ce film")
    assert doc._.normalized == "j'adore ce film"
    assert [token._.normalized for token in doc] == ["j'adore", "ce", "film"]
    assert doc[1:]._.functions == ("OBJ",)


@pytest.mark.parametrize("post", POSTS)
def test_tokens_are_kept_and_the_analysis_is_verlan_s_own(french, post):
    doc, own = french(post), french.get_pipe("verlan").pipeline(post)
    assert [token.text_with_ws for token in doc] == [token.text_with_ws for token in french.make_doc(post)]
    assert [s.normalized_tree for s in doc._.verlan.sentences] == [s.normalized_tree for s in own.sentences]
    check(doc)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.data())
def test_any_way_of_cutting_tokens_and_sentences(french, data):
    text = "Qil dort. C t  bien,\nparce que :-) #ok\u200b \xa0 \ufeff&lt;3 \x00 👍🏽 dit-il (M. X.)"
    cuts = [0, *sorted(data.draw(st.sets(st.integers(1, len(text) - 1), max_size=40))), len(text)]
    words = [text[start:end] for start, end in pairwise(cuts)]
    flags = st.lists(st.booleans(), min_size=len(words) - 1, max_size=len(words) - 1)
    starts = data.draw(st.none() | flags.map(lambda rest: [True, *rest]))
    doc = french(Doc(french.vocab, words, [False] * len(words), sent_starts=starts))
    assert [token.text for token in doc] == words
    assert starts is None or [token.is_sent_start for token in doc] == starts
    check(doc)


def test_earlier_sentences_and_tags_are_kept():
    nlp = blank("en", "sentencizer", normalize=False)
    doc = nlp.make_doc("i like\nthis one. u too")
    doc[0].tag_ = "MINE"
    doc = nlp(doc)
    assert [sentence.text for sentence in doc.sents] == ["i like\nthis one.", "u too"]
    assert (doc[0].tag_, doc._.normalized) == ("MINE", doc.text)
    check(doc)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("processes", [1, 2])
def test_batches_and_processes_change_nothing(french, processes):
    expected = [trees(french(post)) for post in POSTS]
    assert [trees(doc) for doc in french.pipe(POSTS, batch_size=3, n_process=processes)] == expected


def test_a_docbin_keeps_trees_if_it_keeps_user_data(french):
    docs = list(french.pipe(POSTS))

    def restored(**options):
        return DocBin().from_bytes(DocBin(docs=docs, **options).to_bytes()).get_docs(spacy.Vocab())

    assert list(map(trees, restored(store_user_data=True))) == list(map(trees, docs))
    with pytest.raises(InputError, match="store_user_data=True"):
        trees(next(restored()))


def test_a_pipeline_survives_disk_and_pickle(french, tmp_path):
    french.to_disk(tmp_path)
    for again in (spacy.load(tmp_path), pickle.loads(pickle.dumps(french))):
        assert trees(again(POSTS[0])) == trees(french(POSTS[0]))


def test_a_saved_pipeline_carries_its_rule_files(tmp_path):
    files = [tmp_path / "work" / folder / "rules.txt" for folder in "ab"]
    for file, rule in zip(files, ["zzk -> chat", "zzq -> chien"], strict=True):
        file.parent.mkdir(parents=True)
        file.write_text(rule)
    nlp = spacy.blank("xx")
    nlp.add_pipe("verlan", config={"model": "fr", "rules": list(map(str, files))})
    nlp.to_disk(tmp_path / "work" / "saved")
    as_bytes, loaded = nlp.to_bytes(), spacy.load(tmp_path / "work" / "saved")
    shutil.rmtree(tmp_path / "work")
    loaded.to_disk(tmp_path / "again")
    copies = (
        loaded,
        pickle.loads(pickle.dumps(spacy.load(tmp_path / "again").get_pipe("verlan"))),
        nlp.from_bytes(as_bytes),
    )
    assert [copy(nlp.make_doc("zzk et zzq"))._.normalized for copy in copies] == ["chat et chien"] * 3


def test_merging_a_constituent_keeps_the_phrases_above_it(nlp, dictate):
    dictate(THE_CAT)
    doc = nlp("The cat sees it.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert doc[0]._.labels == ("NP",) and doc[0]._.parent == doc[:]
    with pytest.raises(InputError, match="have changed"):
        list(doc[:1]._.children)


def test_a_language_with_no_model_is_named():
    with pytest.raises(ModelError, match="xx: not a shipped model"):
        blank("xx")


def test_the_engine_is_an_option():
    assert blank("en", engine="grammar").get_pipe("verlan").pipeline.options.engine == "grammar"
    with pytest.raises(InputError, match="steam: not an engine"):
        blank("en", engine="steam")


def test_the_changes_can_be_chosen_and_alternatives_lie_on_spacys_tokens():
    doc = blank("xx", model="fr", changes=["accent"], alternatives=1)("parce que bcp de fievre")
    assert doc._.normalized == "parce que bcp de fièvre"
    (alternative,) = doc[2]._.verlan.alternatives
    assert (alternative.text, alternative.tokens) == ("beaucoup", range(2, 3))
    assert (doc[4]._.verlan.change.kind, doc[1]._.verlan.language) == ("accent", "fr")
