"""From an engine's analysis of standard words, given by hand, to UD words and entities."""

import pytest

from verlan.document import Word
from verlan.engine import Analysis, Dependencies, Morphology
from verlan.formats.brackets import parse_tree
from verlan.tree import Bracket
from verlan.ud.entities import entities_of
from verlan.ud.morphology import Dictionary
from verlan.ud.words import UdBuilder


@pytest.fixture(scope="module")
def build(fr, en):
    builders = {
        nlp.language.code: UdBuilder(nlp.language.code, Dictionary(nlp.language.code, nlp.lexicon))
        for nlp in (fr, en)
    }

    def build(language, text, tags, analysis, start=0):
        (sentence,) = fr.tokenizer.pretokenized(text).sentences
        lemma = builders[language].dictionary.lemma
        for at, (token, tag) in enumerate(zip(sentence.tokens, tags, strict=True)):
            sentence.words.append(Word(token.text, range(at, at + 1), tag, lemma(token.text, tag)))
        return builders[language](sentence, analysis, start)

    return build


def learned(*words):
    """Each word is its UPOS, head and relation, and any features."""
    upos, heads, relations, features, *_ = zip(*([*word.split(), ""] for word in words), strict=False)
    arcs = Dependencies(list(map(int, heads)), relations, [0.9] * len(words))
    return Analysis(morphology=Morphology(upos, features), dependencies=arcs)


def arcs(words):
    return " ".join(f"{word.text}/{word.deprel}/{word.head}" for word in words)


@pytest.mark.parametrize(
    ("language", "tree", "expected"),
    [
        (
            "fr",
            "(SENT (NP-SUJ (DET le) (NC chat)) (VN (V est)) (AP-ATS (ADJ noir)) (PONCT .))",
            "le/det/2 chat/nsubj/4 est/cop/4 noir/root/0 ./punct/4",
        ),
        (
            "fr",
            "(SENT (VN (CLS-SUJ il) (V parle)) (PP-DE_OBJ (P+D du) (NP (NC film))))",
            "il/nsubj/2 parle/root/0 de/case/5 le/det/5 film/obl:arg/2",
        ),
        (
            "en",
            "(S (NP-SBJ (PRP we)) (VP (VBP like) (NP (JJ big) (NNS cats) (CC and) (NNS dogs))))",
            "we/nsubj/2 like/root/0 big/amod/4 cats/obj/2 and/cc/6 dogs/conj/4",
        ),
    ],
)
def test_relations_are_derived_from_a_tree(build, language, tree, expected):
    tree = parse_tree(tree)
    tags = [tag.partition("-")[0] for tag in tree.tags]
    assert arcs(build(language, " ".join(tree.leaves), tags, Analysis(tree))) == expected


def test_meta_text_hangs_from_the_root_and_has_no_confidence(build):
    tags = ["NPP", "CLS", "V", "I", "NPP"]
    words = build("fr", "@zoe il pleut :) http://a.fr", tags, learned("PRON 2 expl:subj", "VERB 0 root"), 1)
    assert arcs(words) == "@zoe/vocative/3 il/expl:subj/3 pleut/root/0 :)/discourse/3 http://a.fr/parataxis/3"
    assert [word.confidence for word in words] == [None, 0.9, 0.9, None, None]


def test_a_relation_that_does_not_fit_its_tag_is_replaced_and_loses_its_confidence(build):
    words = build(
        "fr", "il dort bien", ["CLS", "V", "ADV"], learned("PRON 2 nsubj", "VERB 0 root", "ADV 2 det")
    )
    assert (words[2].deprel, words[2].confidence) == ("advmod", 0.0)


def test_a_crossing_mark_does_not_cross_the_mark_before_it(build):
    analysis = learned("NOUN 0 root", "ADJ 1 amod", "PUNCT 1 punct", "PUNCT 2 punct", "ADV 1 advmod")
    words = build("fr", "chat noir , ... ici", ["NC", "ADJ", "PONCT", "PONCT", "ADV"], analysis)
    assert words[2].head == words[3].head


@pytest.mark.parametrize(
    ("word", "tag", "given", "expected"),
    [
        ("dettes", "NC", "NOUN Gender=Masc|Number=Sing", "dette Gender=Fem|Number=Plur"),
        ("jours", "NC", "NOUN Gender=Masc|Number=Plur", "jour Gender=Masc|Number=Plur"),
        ("élève", "NC", "NOUN Gender=Fem|Number=Sing", "élève Gender=Fem|Number=Sing"),
        (
            "dormiront",
            "V",
            "VERB VerbForm=Inf",
            "dormir Mood=Ind|Number=Plur|Person=3|Tense=Fut|VerbForm=Fin",
        ),
    ],
)
def test_the_lexicon_overrules_an_engine_only_where_the_form_leaves_no_doubt(
    build, word, tag, given, expected
):
    (found,) = build("fr", word, [tag], learned(given.replace(" ", " 0 root ")))
    assert f"{found.lemma} {found.feats}" == expected


@pytest.mark.parametrize(
    ("words", "tense"),
    [
        ("tirait ouvrait courait essayait faisions", "Ind Imp"),
        ("tirerait ouvrirait courrait irait", "Cnd Pres"),
        ("tirera courra irons", "Ind Fut"),
        ("tira prit fut partit firent vint", "Ind Past"),
        ("tirent courons finit peut essaient préfèrent", "Ind Pres"),
    ],
)
def test_a_french_tense_is_read_from_the_ending(build, words, tense):
    for word in words.split():
        features = build("fr", word, ["V"], learned("VERB 0 root"))[0].features
        assert f"{features['Mood']} {features['Tense']}" == tense, word


def test_an_entity_leaves_out_mentions(fr):
    post = fr("avec @zoe Martin", until="normalize")
    (entity,) = entities_of(post.sentences[0], post.text, [Bracket("PER", 1, 3)], [0.8])
    assert (entity.text, entity.start, entity.confidence) == ("Martin", 10, 0.8)
