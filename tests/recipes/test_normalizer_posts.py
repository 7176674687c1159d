"""From edits of characters to the labels of tokens, and to the pairs that ship."""

import pytest

from recipes.labels import LabelledPost, located_edits
from recipes.normalizer_posts import as_labelled_post, as_post, reconciled, seen_pairs
from verlan.languages import load_language
from verlan.tokenize import Tokenizer


def post_of(code, text, *marks):
    return as_post(
        LabelledPost(text, "", list(located_edits(text, marks)), []), Tokenizer(load_language(code))
    )


@pytest.mark.parametrize(
    ("code", "text", "marks", "expected"),
    [
        ("fr", "j ai ta clé", ["j ai=>j'ai"], "j'|ai|ta|clé"),
        ("fr", "il ta dis", ["ta dis=>t'a dit"], "il|t'a|dit"),
        ("fr", "peut être l'ete", ["peut être=>peut-être", "ete=>été"], "peut-être||l'|été"),
        ("en", "i dont no", ["i=>I", "dont=>don't", "no=>know"], "i|don't|know"),
    ],
)
def test_an_edit_is_shared_out_among_its_tokens(code, text, marks, expected):
    post = post_of(code, text, *marks)
    assert "|".join(token.standard for token in post) == expected
    assert as_labelled_post(post).standard.lower().split() == [one for one in expected.split("|") if one]


def test_a_pair_of_words_is_counted_where_it_was_right_too(fr):
    joined = post_of("fr", "peut être sa", "peut être=>peut-être", "sa=>ça")
    posts = [joined, joined, post_of("fr", "il peut être sur tout", "sur tout=>surtout")]
    seen = seen_pairs(posts, fr.normalizer.vocabulary, fr.normalizer.speller.rules)
    assert (seen["peut être"], seen["sa"]) == ({"peut-être": 2, "peut être": 1}, {"ça": 2})
    assert "sur tout" not in seen


def test_of_two_conventions_the_one_that_corrects_a_spelling_wins():
    first = post_of("en", "k c u bro", "u=>you", "bro=>brother")
    second = post_of("en", "k u bro", "k=>ok", "u=>your")
    standards = [[token.standard for token in posts[0]] for posts in reconciled([first] * 2, [second] * 2)]
    assert standards == [[None, "c", "you", "brother"], ["ok", None, None]]
