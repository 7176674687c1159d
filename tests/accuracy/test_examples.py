"""Examples of what the shipped models decide. Retraining moves single outputs, so only rates are tested."""

from statistics import mean

import pytest

import verlan
from verlan.clusters import Clusters
from verlan.engine import Request
from verlan.formats.brackets import parse_tree
from verlan.grammar.functions import FunctionLabeller
from verlan.grammar.settings import ParserSettings
from verlan.store import Model
from verlan.tagger import Tagger
from verlan.treebank.clean import strip_functions

PHRASES = [
    ("fr", "g t pa grd chose en fet :(", "(VN-SUJ (Y g) (CLS+V t))"),
    ("fr", "on part demain pour #Lyon", "(P pour) (NP (HT #Lyon))"),
    ("fr", "@lou a gagné le match", "(NP-SUJ (NPP @lou))"),
    ("fr", "je vois la mer", "(SENT (VN (CLS-SUJ je) (V vois)) (NP-OBJ (DET la) (NC mer)))"),
    ("fr", "jadore ce film", "(VN-SUJ (CLS+V jadore)) (NP-OBJ (DET ce) (NC film))"),
    ("fr", "le chat de la voisine de mon frère dort sur le toit de la maison", "(VN (V dort))"),
    ("en", "@lou is the best", "(ADD @lou)) (VP (VBZ is)"),
    ("en", "I really love #python", "(VP (VBP love) (NP (ADD #python)))"),
    ("en", "the dog sleeps", "(S (NP-SBJ (DT the) (NN dog)) (VP (VBZ sleeps)))"),
    ("en", "The cat sees it.", "(NP-SBJ (DT The) (NN cat)) (VP (VBZ sees) (NP (PRP it)))"),
    ("en", "The zorbling cats slept.", "(NNS cats)) (VP (VBD slept)) (. .)"),
]
TABLE_4 = (
    "sa/PRO fé/V o/P+D moins/ADV 6/DET mois/NC qe/CS les/DET preliminaires/NC sont/V sauté/VPP "
    "c/Y a/Y dire/CC qil/CS+CLS yen/CLO+CLO a/V presk/ADV pa/ADV"
)
"""The last column, in Seddah et al. (2012)."""
TAGGED = {
    "fr": [
        "Le/DET boucher/NC ferme/V la/DET porte/NC et/CC il/CLS la/CLO repeint/V ./PONCT",
        "regarde/VIMP cette/DET vidéo/NC mdr/I",
        "pourquoi/ADVWH tu/CLS pars/V à/P toulouse/NPP",
        "il/CLS faut/V que/CS tu/CLS viennes/VS :-)/I",
    ],
    "en": [
        "They/PRP refuse/VBP to/TO permit/VB us/PRP a/DT permit/NN ./.",
        "which/WDT bus/NN goes/VBZ to/IN leeds/NNP",
    ],
}
WITH_FUNCTIONS = {
    "fr": [
        "(SENT (VN (CLS-SUJ je) (CLO-A_OBJ lui) (V donne)) (NP-OBJ (DET un) (NC livre)) (PONCT .))",
        "(SENT (NP-SUJ (DET le) (NC film)) (VN (V est)) (AP-ATS (ADJ long)))",
        "(SENT (VN (CLS-SUJ on) (V parle)) (PP-DE_OBJ (P de) (NP (PRO toi))))",
        "(SENT (VN (CLS-SUJ il) (V dort)) (PP-MOD (P depuis) (NP (NC midi))))",
    ],
    "en": [
        "(S (NP-SBJ (PRP we)) (VP (VBD left) (PP-TMP (IN on) (NP (NNP Monday)))) (. .))",
        "(S (NP-SBJ (DT the) (NN film)) (VP (VBZ is) (ADJP-PRD (JJ long))))",
        "(S (NP-SBJ (PRP she)) (VP (VBZ works) (PP-LOC (IN in) (NP (NNP Paris)))))",
        "(S (ADVP-TMP (RB then)) (NP-SBJ (PRP he)) (VP (VBD slept)))",
    ],
}
SPELLINGS = {
    "fr": "bcp/beaucoup tjs/toujours ds/dans qd/quand pr/pour",
    "en": "tmr/tomorrow ppl/people pls/please abt/about cuz/because",
}
REGISTERS = {
    "jai oublié de venir lol": "nested",
    "mdr tu as essayé de dormir ?": "nested",
    "je viens de finir mon taf :)": "nested",
    "Le conseil municipal a décidé de reporter le vote du budget de la commune.": "flat",
    "La commission a proposé de réduire les aides versées aux États membres.": "flat",
    "Il est recommandé de surveiller la fonction rénale chez ces patients.": "flat",
}
CASED = ["Which bus goes to Leeds", "We met Sarah in London", "My dog hates the rain", "I lost the keys"]
PLAIN = ["Le chat dort sur le lit.", "Je vois la mer.", "Il a mangé une pomme.", "Nous partons demain."]
NONSENSE = ["de que le zorgl si par où gnu en", "si de mais le en qui par", "par le si dont ni que de blorg"]

languages = pytest.mark.parametrize("code", ["fr", "en"])


def words_and_tags(tagged):
    return zip(*(word.rsplit("/", 1) for word in tagged.split()), strict=True)


@pytest.mark.parametrize("engine", ["neural", "grammar"])
def test_most_examples_have_their_phrase(engine, assert_rate):
    pipelines = {code: verlan.load(code, engine=engine) for code in ("fr", "en")}
    trees = [(str(pipelines[code](text).sentences[0].tree), phrase) for code, text, phrase in PHRASES]
    assert_rate([(phrase if phrase in tree else tree, phrase) for tree, phrase in trees], 0.8)


@pytest.mark.parametrize("until", ["tag", "parse"])
def test_most_tags_of_the_papers_table_4(fr, until, assert_rate):
    tokens, tags = words_and_tags(TABLE_4)
    found = fr(" ".join(tokens), until=until, tokenized=True).sentences[0].tokens
    assert_rate(zip((token.tag for token in found), tags, strict=True), 0.75)


@languages
def test_the_tagger_reads_most_ambiguous_words(code, assert_rate):
    tagger, results = Tagger.load(Model.open(code)), []
    for words, tags in map(words_and_tags, TAGGED[code]):
        results += zip(tagger.tag([Request(words)])[0], tags, strict=True)
    assert_rate(results, 0.9)


@pytest.mark.parametrize("tags", ["unseen", "all", "none"])
def test_every_way_of_supplying_tags_finds_most_of_them(tags, assert_rate):
    engine, results = verlan.load("en", parser=ParserSettings(tags=tags), functions=False).engine, []
    for words, gold in map(words_and_tags, [*TAGGED["en"], "The/DT zorbling/JJ cats/NNS slept/VBD ./."]):
        (found,) = engine.parse([Request(words)])
        assert found.fallback is None
        results += zip(found.tree.tags, gold, strict=True)
    assert_rate(results, 0.75)


@languages
def test_the_labeller_restores_the_functions_of_most_trees(code, assert_rate):
    gold = list(map(parse_tree, WITH_FUNCTIONS[code]))
    found = FunctionLabeller.load(Model.open(code)).label(list(map(strip_functions, gold)))
    assert_rate(zip(map(str, found), map(str, gold), strict=True), 0.75)


@languages
def test_most_abbreviations_are_nearer_their_word_than_the_others_in_the_clusters(code, assert_rate):
    path = Clusters.load(Model.open(code)).path
    typed, standard = words_and_tags(SPELLINGS[code])

    def nearest(word):
        """By the length of the start that two paths share."""
        return max(standard, key=lambda other: sum(path(word)[:n] == path(other)[:n] for n in range(30)))

    assert_rate(zip(map(nearest, typed), standard, strict=True), 0.6)


def test_most_sentences_get_the_style_of_their_register(fr, assert_rate):
    trees = (str(post.sentences[0].tree) for post in fr.pipe(REGISTERS))
    styles = ("nested" if "(P de) (VPinf (VN" in tree else "flat" for tree in trees)
    assert_rate(zip(styles, REGISTERS.values(), strict=True), 0.8)


def test_case_seldom_changes_the_tree(en, assert_rate):
    def shape(text):
        return [(sentence.tree.tags, sentence.tree.brackets) for sentence in en(text).sentences]

    assert_rate([(shape(twin), shape(text)) for text in CASED for twin in (text.lower(), text.upper())], 0.75)


def test_nonsense_is_less_sure_than_plain_sentences(fr):
    def confidences(texts):
        sentences = [post.sentences[0] for post in fr.pipe(texts)]
        least_sure_tags = (min(word.tag_confidence for word in one.words) for one in sentences)
        return mean(one.confidence for one in sentences), mean(least_sure_tags)

    (plain_trees, plain_tags), (odd_trees, odd_tags) = confidences(PLAIN), confidences(NONSENSE)
    assert 0 < odd_trees < 0.8 < plain_trees <= 1
    assert 0 < odd_tags < plain_tags <= 1
