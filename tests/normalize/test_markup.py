"""What sites and word processors add to a text: HTML entities and list bullets."""

import pytest

import verlan

ENTITIES = [
    ("en", "Tom &amp; Jerry &lt;3", "Tom & Jerry <3", ["Tom", "&", "Jerry", "<3"]),
    ("en", "I don&#39;t", "I don't", ["I", "do", "n't"]),
    ("fr", "l&#39;eau", "l'eau", ["l'", "eau"]),
    ("fr", "un caf&eacute;", "un café", ["un", "café"]),
]


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(("code", "text", "normalized", "words"), ENTITIES)
def test_entities_are_decoded(code, text, normalized, words, normalize):
    document = verlan.load(code, normalize=normalize)(text)
    (sentence,) = document.sentences
    assert document.normalized == normalized
    assert [word.text for word in sentence.words] == [token.norm for token in sentence.tokens] == words
    assert all(text[token.start : token.end] == token.text for token in sentence.tokens)
    assert not any(token.change for token in sentence.tokens)


def test_the_decoded_spelling_is_the_one_corrected(read):
    assert read("fr", "c&#39;est d&eacute;ja l&#39;ete").normalized == "c'est déjà l'été"


def test_a_link_keeps_its_parameters(read):
    text = "see https://example.org/?a=1&copy=2&reg=3"
    assert read("en", text).normalized == text


@pytest.mark.parametrize(
    ("text", "is_bullet"),
    [("o Traitement de la douleur", True), ("o une baisse de tension", True), ("o moins tu es là", False)],
)
def test_a_bullet_is_no_word(load, text, is_bullet):
    lattice = load("fr").propose([load("fr").tokenizer.pretokenized(text)], pretokenized=True)
    assert (len(lattice.positions[1].candidates) == 1) == is_bullet
