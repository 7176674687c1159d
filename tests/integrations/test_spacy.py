import inspect
import json
import pickle
import shutil
from importlib.metadata import entry_points
from itertools import pairwise

import nltk
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy import displacy
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, DocBin

import verlan
from verlan.errors import InputError, ModelError
from verlan.formats.brackets import parse_tree
from verlan.grammar.settings import ParserSettings
from verlan.integrations.spacy import load, make_component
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


@pytest.fixture(scope="module")
def whole():
    return load("fr")


def attributes(doc):
    names = ("text", "norm_", "tag_", "lemma_", "pos_", "dep_", "ent_iob_", "ent_type_", "is_sent_start")
    return [(*(getattr(token, name) for name in names), token.head.i, str(token.morph)) for token in doc]


def trees(doc):
    return [sentence._.parse_string for sentence in doc.sents]


def check(doc):
    """Each sentence has a tree over exactly its tokens, and every constituent knows its relatives."""
    assert all(token.pos_ and token.dep_ and token.lemma_ and token.norm_ for token in doc)
    for sentence in doc.sents:
        assert [token.dep_ for token in sentence if token.head == token] == ["ROOT"]
        assert all(sentence.start <= token.head.i < sentence.end for token in sentence)
        tokens = [token for token in sentence if not token.text.isspace()]
        if not tokens:
            assert (sentence._.parse_string, sentence._.tree, list(sentence._.constituents)) == ("", None, [])
            continue
        assert nltk.Tree.fromstring(sentence._.parse_string).leaves() == [escape_leaf(t.text) for t in tokens]
        assert sentence._.parent is None
        constituents = list(sentence._.constituents)
        assert [span[0] for span in constituents if len(span) == 1] == tokens
        assert all(child._.parent == span for span in constituents for child in span._.children)


def test_the_entry_points_name_the_factories():
    assert entry_points(group="spacy_tokenizers")["verlan.Tokenizer.v1"].load().__name__ == "make_tokenizer"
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
    assert doc._.normalized == french.get_pipe("verlan").pipeline(text).normalized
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
def test_batches_and_processes_change_nothing(whole, processes):
    def results(docs):
        return [(trees(doc), attributes(doc), list(map(str, doc.noun_chunks))) for doc in docs]

    assert results(whole.pipe(POSTS, batch_size=3, n_process=processes)) == results(map(whole, POSTS))


def test_a_docbin_keeps_trees_if_it_keeps_user_data(french):
    docs = list(french.pipe(POSTS))

    def restored(**options):
        return DocBin().from_bytes(DocBin(docs=docs, **options).to_bytes()).get_docs(spacy.Vocab())

    assert list(map(trees, restored(store_user_data=True))) == list(map(trees, docs))
    assert list(map(attributes, restored())) == list(map(attributes, docs))
    with pytest.raises(InputError, match="store_user_data=True"):
        trees(next(restored()))


def test_a_pipeline_survives_disk_and_pickle(whole, tmp_path):
    whole.to_disk(tmp_path)
    post, doc = "c'est-à-dire #ok", whole("c'est-à-dire #ok")
    for again in (spacy.load(tmp_path)(post), pickle.loads(pickle.dumps(whole))(post), doc.copy()):
        assert (trees(again), attributes(again)) == (trees(doc), attributes(doc))


def test_a_saved_pipeline_carries_its_tokenizer_data(tmp_path):
    (tmp_path / "tokens.toml").write_text('smileys = ["<(^)"]')
    load("en", tokenizer_data=[tmp_path / "tokens.toml"]).to_disk(tmp_path / "saved")
    (tmp_path / "tokens.toml").unlink()
    assert [token.text for token in spacy.load(tmp_path / "saved")("hi <(^)")] == ["hi", "<(^)"]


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
    doc = blank("xx", model="fr", changes=["accent"], alternatives=1)("parce que bcp ont la fievre")
    assert doc._.normalized == "parce que bcp ont la fièvre"
    (alternative,) = doc[2]._.verlan.alternatives
    assert (alternative.text, alternative.tokens) == ("beaucoup", range(2, 3))
    assert (doc[5]._.verlan.change.kind, doc[1]._.verlan.language) == ("accent", "fr")


def test_the_config_takes_every_option_of_load():
    assert (
        inspect.signature(verlan.load).parameters.keys()
        <= inspect.signature(make_component).parameters.keys()
    )
    options = {"keep": ("A$AP",), "style": "flat", "noisiness_threshold": 0.5, "layers": "tags"}
    options |= {"parser": ParserSettings(grammars=1), "changes": "no-case"}
    assert load("en", **options).get_pipe("verlan").pipeline.options == verlan.load("en", **options).options
    with pytest.raises(InputError, match="disable: not an option"):
        load("en", disable=["ner"])


@pytest.mark.parametrize(
    "post", [*POSTS, "a\tb  \xa0c\r\n", "<p>il <b>dort</b></p><p>lÃ  oui</p>", "g t pa la"]
)
def test_the_whole_pipeline_keeps_the_text_and_gives_verlan_s_analysis(whole, french, fr, post):
    def words(document):
        return [
            (one.text, one.head, one.start) for sentence in document.sentences for one in sentence.ud_words
        ]

    doc = whole(post)
    assert (doc.text, doc._.normalized, words(doc._.verlan)) == (post, fr(post).normalized, words(fr(post)))
    assert len(list(doc.sents)) == (len(fr(post).sentences) or bool(post))
    assert french(post)._.normalized == doc._.normalized
    json.dumps(doc.to_json())
    if "<" not in post:
        check(doc)


def test_a_token_takes_the_analysis_of_its_main_word(whole):
    doc = whole("jsuis parti au marché parce ke jadore ça")
    assert [token.norm_ for token in doc] == [
        "je suis",
        "parti",
        "au",
        "marché",
        "parce",
        "que",
        "j'adore",
        "ça",
    ]
    assert [doc[at].lemma_ for at in (0, 2, 6)] == ["être", "à", "adorer"]
    assert [word.text for word in doc[0]._.ud_words] == ["je", "suis"]


def test_the_later_pieces_of_a_word_go_with_the_first(french):
    doc = french(Doc(french.vocab, ["il", "dor", "t"], [True, False, False]))
    assert (doc[1].lemma_, doc[2].dep_, doc[2].head, doc[2].pos_) == ("dormir", "goeswith", doc[1], "X")


@pytest.mark.parametrize(
    ("language", "post", "verb", "chunks"),
    [
        (
            "fr",
            "le petit chat mange une souris grise dans le jardin",
            "manger",
            ["le petit chat", "une souris grise", "le jardin"],
        ),
        ("en", "my old cat eats a mouse in the garden", "eat", ["my old cat", "a mouse", "the garden"]),
    ],
)
def test_spacy_s_tools_work(language, post, verb, chunks):
    nlp = load(language)
    doc = nlp(post)
    assert [chunk.text for chunk in doc.noun_chunks] == chunks
    (restored,) = DocBin(docs=[doc]).get_docs(nlp.vocab)
    assert [chunk.text for chunk in restored.noun_chunks] == chunks
    matcher, by_heads = Matcher(nlp.vocab), DependencyMatcher(nlp.vocab)
    matcher.add("verb", [[{"LEMMA": verb, "POS": "VERB", "MORPH": {"IS_SUPERSET": ["Tense=Pres"]}}]])
    assert [match[1:] for match in matcher(doc)] == [(3, 4)]
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "subject", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    by_heads.add("clause", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}, subject]])
    assert [tokens for _, tokens in by_heads(doc)] == [[3, 2]]
    assert "nsubj" in displacy.render(doc, jupyter=False)
    assert doc._.clauses[0].subject.text == chunks[0]


def test_entities_lie_on_whole_tokens_and_earlier_ones_are_kept(find_names):
    find_names(New_York="LOC", Zoé="PER")
    nlp = blank("xx", model="fr")
    doc = nlp("Zoé aime New  York")
    assert [(one.text, one.label_) for one in doc.ents] == [("Zoé", "PER"), ("New  York", "LOC")]
    assert "LOC" in displacy.render(doc, style="ent", jupyter=False)
    assert nlp(Doc(nlp.vocab, ["Zoé,", "viens"]))._.verlan.sentences[0].entities[0].tokens == range(1)
    labelled = Doc(nlp.vocab, ["Zoé", "dort"], ents=["B-CAT", "O"])
    assert [one.label_ for one in nlp(labelled).ents] == ["CAT"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_trained_pipeline_s_annotations_stay_unless_they_are_overwritten(overwrite, french):
    nlp, words = blank("xx", model="fr", overwrite=overwrite), ["jadore", "les", "chats", "noirs"]
    theirs = {
        "heads": [0, 2, 2, 2],
        "deps": ["ROOT", "det", "ROOT", "amod"],
        "pos": ["X"] * 4,
        "lemmas": words,
    }
    doc = nlp(Doc(nlp.vocab, words, [True, True, True, False], tags=["X"] * 4, **theirs))
    assert (doc._.normalized, doc[0].norm_) == ("j'adore les chats noirs", "j'adore")
    if overwrite:
        assert attributes(doc) == attributes(french(" ".join(words)))
    else:
        assert [sentence.text for sentence in doc.sents] == ["jadore", "les chats noirs"]
        assert (doc[0].lemma_, doc[0].pos_, doc[0].tag_, doc[2].dep_) == ("jadore", "X", "X", "ROOT")
    check(doc)


def test_layers_that_are_left_out_stay_empty():
    doc = blank("en", layers="tags")("i love u\nbye #now")
    assert (doc[2].norm_, doc[0].tag_, len(list(doc.sents)), doc.has_annotation("DEP")) == (
        "you",
        "PRP",
        2,
        False,
    )
    with pytest.raises(InputError, match="no trees"):
        trees(doc)
