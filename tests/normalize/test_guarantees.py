"""What the rules and the code guarantee, whichever model is loaded."""

from functools import cache

import pytest

from verlan.languages import load_language
from verlan.normalize import Normalizer


@pytest.fixture(scope="module")
def by_rule(load):
    """A language's normaliser without a model, which applies only the rules that allow no doubt."""
    return cache(lambda code: Normalizer(load_language(code), load(code).tokenizer))


@pytest.mark.parametrize(
    ("code", "typed", "standard"),
    [
        ("fr", "bcp de monde", "beaucoup de monde"),
        ("fr", "Jsuis là", "Je suis là"),
        ("fr", "il ni a pa de place", "il n'y a pas de place"),
        ("fr", "c a dire", "c'est-à-dire"),
        ("en", "wheres the dog", "where's the dog"),
        ("en", "gonna eat alot", "going to eat a lot"),
        ("en", "their is no way", "there is no way"),
        ("en", "better then that", "better than that"),
    ],
)
def test_a_sure_rule_applies(by_rule, read, code, typed, standard):
    assert read(by_rule(code), typed).normalized == standard


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("fr", "@qil https://example.org/pa/ete #jtm :p"),
        ("fr", "wesh meuf lol"),
        ("en", "lol omg selfie"),
    ],
)
def test_links_mentions_and_listed_slang_are_never_changed(read, code, text):
    document = read(code, text)
    assert document.normalized == text
    assert not any(token.change for sentence in document.sentences for token in sentence.tokens)


@pytest.mark.parametrize(
    ("typed", "reading"),
    [("swayin", "swaying"), ("cuddlez", "cuddles"), ("tmrww", "tomorrow"), ("evry1s", "everyone's")],
)
def test_habits_and_endings_give_candidates(load, typed, reading):
    assert reading in load("en").speller((typed,))


@pytest.mark.parametrize(
    ("code", "text", "pretokenized", "norms", "words"),
    [
        ("fr", "qon dort", False, ["qu'on", "dort"], [("qu'", 0, 1), ("on", 0, 1), ("dort", 1, 2)]),
        ("fr", "c a dire", False, ["c'est-à-dire", "", ""], [("c'est-à-dire", 0, 3)]),
        ("fr", "c t", True, ["c'était", ""], [("c'", 0, 2), ("était", 0, 2)]),
        ("fr", "parce_que", True, ["parce_que"], [("parce_que", 0, 1)]),
        ("fr", "parce_ke", True, ["parce que"], [("parce que", 0, 1)]),
        ("en", "dont", False, ["do", "n't"], [("do", 0, 1), ("n't", 1, 2)]),
        ("en", "do nt", True, ["do", "n't"], [("do", 0, 1), ("n't", 1, 2)]),
        ("en", "dont", True, ["don't"], [("do", 0, 1), ("n't", 0, 1)]),
        ("en", "don't", True, ["don't"], [("do", 0, 1), ("n't", 0, 1)]),
        ("en", "gonna", False, ["going", "to"], [("going", 0, 1), ("to", 1, 2)]),
        ("en", "gon na", True, ["going", "to"], [("going", 0, 1), ("to", 1, 2)]),
    ],
)
def test_links_between_tokens_and_words(read, code, text, pretokenized, norms, words):
    (sentence,) = read(code, text, pretokenized=pretokenized).sentences
    assert [token.norm for token in sentence.tokens] == norms
    assert [(word.text, word.tokens.start, word.tokens.stop) for word in sentence.words] == words


@pytest.mark.parametrize(
    ("typed", "standard", "kind"),
    [
        ("deja", "déjà", "accent"),
        ("jai", "j'ai", "apostrophe"),
        ("troooop", "trop", "stretching"),
        ("bcp", "beaucoup", "abbreviation"),
        ("sa", "ça", "homophone"),
        ("jsuis", "je suis", "contraction"),
        ("ducoup", "du coup", "split"),
        ("week end", "week-end", "join"),
        ("c t", "c'était", "phrase"),
    ],
)
def test_the_reading_of_a_rule_is_a_candidate_of_its_kind(load, typed, standard, kind):
    candidates = load("fr").shortlists.of_run(tuple(typed.split())).candidates
    assert (standard, kind, len(typed.split())) in [candidate[:3] for candidate in candidates]


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        *(
            ("en", typed)
            for typed in ("nigga", "niggaaaa", "n1gger", "n*gger", "fagg0t", "f a g", "retrad", "reta rd")
        ),
        *(("fr", typed) for typed in ("negre", "pd", "pédééé", "bougnoul", "lpédé", "n è g r e", "tarlouz")),
    ],
)
def test_no_slur_is_written(load, read, code, typed):
    (sentence,) = read(code, f"so {typed} ok").sentences
    written = [token.norm for token in sentence.tokens if token.norm != token.text]
    assert not any(map(load(code).orthography.has_slur, written))


@pytest.mark.parametrize("code", ["fr", "en"])
def test_no_stored_reading_is_a_slur(load, code):
    normalizer = load(code)
    slurs = [word for word in normalizer.vocabulary.words if normalizer.orthography.slurs.fullmatch(word)]
    near = {word[:place] + word[place + 1 :] for word in slurs for place in range(len(word))}
    changes = [one.text for key in near for one in normalizer.shortlists.of_token(key).candidates if one.kind]
    assert len(changes) > 10
    assert not any(map(normalizer.orthography.has_slur, changes))
