import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.languages.lexicon import Entry, Lexicon, without_accents
from verlan.languages.spelling import canonical
from verlan.store import Model

ENTRIES = [
    Entry("suis", "V", "être", "1s"),
    Entry("suis", "V", "suivre", "1s"),
    Entry("été", "NC", "été"),
    Entry("été", "VPP", "être"),
    Entry("pierre", "NC", "pierre"),
    Entry("Pierre", "NPP", "Pierre"),
    Entry("Nîmes", "NPP", "Nîmes"),
    Entry("parce que", "CS", "parce que"),
    Entry("aujourd'hui", "ADV", "aujourd'hui"),
    Entry("il", "CLS", "il"),
    *(Entry(f"{stem}ons", "V", f"{stem}er") for stem in ("parl", "chant", "dans", "aim", "jou")),
    *(Entry(f"{stem}issons", "V", f"{stem}ir") for stem in ("fin", "grand", "roug", "chois")),
]
SMALL = Lexicon.build(
    ENTRIES,
    examples=[Entry("Il", "CLS", "lui"), Entry("kifs", "NC", "kif"), Entry("PIERRE", "NC", "PIERRE")],
    name_tags=["NPP"],
)


@pytest.mark.parametrize(
    ("word", "listed", "tags"),
    [
        ("été", True, ("NC", "VPP")),
        ("e\u0301te\u0301", True, ("NC", "VPP")),
        ("Été", False, ("NC", "VPP")),
        ("ete", False, ()),
        ("Pierre", True, ("NPP",)),
        ("parce_que", True, ("CS",)),
        ("aujourd’hui", True, ("ADV",)),
        ("aujourd'_hui", True, ("ADV",)),
        ("kifs", False, ()),
        ("", False, ()),
        ("\n", False, ()),
        ("\ud800", False, ()),
    ],
)
def test_look_up(word, listed, tags):
    assert (word in SMALL, SMALL.tags(word)) == (listed, tags)


@pytest.mark.parametrize(
    ("word", "tag", "lemma"),
    [
        ("suis", "V", "être"),
        ("ÉTÉ", "VPP", "être"),
        ("ete", "NC", "été"),
        ("Pierre", "NC", "pierre"),
        ("nimes", "NPP", "Nîmes"),
        ("Doctolib", "NPP", "Doctolib"),
        ("parce que", "CS", "parce que"),
        ("snake_case", "NC", "snake_case"),
        ("il", "CLS", "lui"),
        ("kifs", "NC", "kif"),
        ("kiffons", "V", "kiffer"),
        ("blorpissons", "V", "blorpir"),
        ("kiffons", "NC", "kiffons"),
        ("ons", "V", "ons"),
        ("PIERRE", "NC", "PIERRE"),
        ("ADSL", "NC", "ADSL"),
        ("Bidule", "NC", "bidule"),
        ("cœur", "NC", "cœur"),
    ],
)
def test_lemma(word, tag, lemma):
    assert SMALL.lemma(word, tag) == lemma


def test_a_model_without_a_lexicon_has_an_empty_one(tmp_path):
    empty = Lexicon.load(Model.create(tmp_path, "xx"))
    assert (list(empty), "a" in empty, empty.tags("a"), empty.lemma("Haus", "NN")) == ([], False, (), "Haus")


def test_round_trip(tmp_path):
    model = Model.create(tmp_path, "fr")
    model.write("lexicon", SMALL.to_arrays())
    loaded = Lexicon.load(model)
    assert set(loaded) == {canonical(entry.word) for entry in ENTRIES}
    assert (loaded.lemma("kiffons", "V"), loaded.lemma("il", "CLS")) == ("kiffer", "lui")


WORDS = st.text("aAeéÉ1:-ß😀", min_size=1, max_size=4)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.dictionaries(WORDS, WORDS, min_size=50, max_size=100), st.lists(WORDS))
def test_agrees_with_a_dictionary(lemmas, others):
    lexicon = Lexicon.build([Entry(word, "X", lemma) for word, lemma in lemmas.items()], name_tags=["X"])
    assert {word: lexicon.lemma(word, "X") for word in lexicon} == lemmas
    assert [word in lexicon for word in others] == [word in lemmas for word in others]


def test_without_accents_leaves_other_scripts_alone():
    assert without_accents("Ça été naïf, й 한 😀") == "Ca ete naif, й 한 😀"


@pytest.mark.parametrize(
    ("language", "cases"),
    [
        (
            "fr",
            "sommes/V/être sommes/NC/somme yeux/NC/oeil belles/ADJ/beau déçues/ADJ/déçu "
            "-t-elle/CLS/lui instagrammaient/V/instagrammer",
        ),
        (
            "en",
            "went/VBD/go saw/NN/saw saw/VBD/see mice/NNS/mouse better/JJR/good n't/RB/not "
            "retweeted/VBD/retweet",
        ),
    ],
)
def test_shipped_lemmas(language, cases):
    lexicon = Lexicon.load(Model.open(language))
    rows = [case.split("/") for case in cases.split()]
    assert [[word, tag, lexicon.lemma(word, tag)] for word, tag, _ in rows] == rows
