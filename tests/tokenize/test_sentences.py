import pytest

from verlan.languages import load_language
from verlan.tokenize import Tokenizer
from verlan.tokenize.training import train_tokenizer


def sentences_of(tokenizer, text):
    return [text[one.tokens[0].start : one.tokens[-1].end] for one in tokenizer(text).sentences]


MARKED = [
    ("fr", "Il pleut. ¦Tu viens ? ¦Non !"),
    ("fr", "trop bien. ¦tu viens ? ¦moi oui"),
    ("fr", "M. Martin est là. ¦Il attend."),
    ("fr", "Génial ! :) 😴 ¦On y va."),
    ("fr", "À lire. https://example.org #livre @zoe"),
    ("fr", "Quel match. ¦#Paris a gagné"),
    ("fr", "« Il pleut. » ¦Elle sort."),
    ("fr", "bof... pas terrible"),
    ("fr", "un\n\n¦deux\r\n¦trois\u2028¦quatre"),
    ("fr", "parce\n¦que"),
    ("fr", ":) ... Il pleut"),
    ("fr", "Il pleut.\u200b ¦Elle sort&#33; ¦Lui aussi"),
    ("fr", "de la vitamine C. ¦Ça va mieux, dit J. Le Goff."),
    ("en", "We need a plan B. ¦It failed."),
    ("en", "Mr. Smith met J. Jones. ¦They talked."),
    ("en", '"Really?" she asked.'),
    ("en", "1. Open the box."),
    ("en", "wow RT @zoe: The rain stopped"),
    ("en", "@zoe Thanks for that"),
    ("en", "so B A D I S it"),
]


def found_and_wanted(tokenizer, marked):
    return sentences_of(tokenizer, marked.replace("¦", "")), [one.strip() for one in marked.split("¦")]


@pytest.mark.parametrize(("code", "marked"), MARKED)
def test_sentences_by_rule(code, marked):
    found, wanted = found_and_wanted(Tokenizer(load_language(code)), marked)
    assert found == wanted


def test_the_learned_sentence_ends_keep_nearly_all_of_them(tokenizers, assert_rate):
    assert_rate([found_and_wanted(tokenizers[code], marked) for code, marked in MARKED], 0.9)


@pytest.mark.parametrize("text", ["", " ", "\n\xa0\t\n"])
def test_blank_text_has_no_sentence(tokenizers, text):
    assert tokenizers["fr"](text).sentences == []


def test_training_learns_unpunctuated_ends():
    language, text = load_language("en"), "see you soon Thanks again"
    learned = train_tokenizer(language, texts=[(text, {0, 13})] * 20)
    assert sentences_of(Tokenizer(language), text) == [text]
    assert sentences_of(Tokenizer(language, learned=learned), text) == ["see you soon", "Thanks again"]


def test_training_learns_compounds_their_endings_and_their_contexts():
    language = load_language("fr")
    words = [["il", "vit", "au_bord_de", "Paris"]] + [["il", "part", "sur_ce", "."], ["sur", "ce", "mur"]] * 5
    tokenizer = Tokenizer(language, learned=train_tokenizer(language, words=words))
    assert tokenizer.cut("au bord du lac") == ["au bord du", "lac"]
    assert tokenizer.cut("elle part sur ce") == ["elle", "part", "sur ce"]
    assert tokenizer.cut("sur ce mur") == ["sur", "ce", "mur"]
