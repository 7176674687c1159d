import random
from math import log2
from statistics import mean

import pytest

from verlan.errors import InputError
from verlan.noisiness import Reference, count_trigrams, prepare
from verlan.store import Model


def made_up_text(seed, sentences):
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdklmnprst" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(400)]
    rng.seed(seed)
    return [" ".join(rng.choices(words, [1 / rank for rank in range(1, 401)], k=8)) for _ in range(sentences)]


@pytest.fixture(scope="module")
def reference():
    return Reference.of(made_up_text(1, 1000))


@pytest.mark.parametrize("size", [1, 3, 10, 100])
def test_small_samples_do_not_look_noisy(reference, size):
    samples = [made_up_text(seed, size) for seed in range(2, 12)]
    assert mean(map(reference.score_corpus, samples)) < 0.2
    assert mean(reference.score_corpus(text.replace("a", "") for text in texts) for texts in samples) > 0.5


def test_the_plain_divergence_does_grow_as_samples_shrink(reference):
    assert reference.score_corpus(made_up_text(2, 1), corrected=False) > 2


def test_the_plain_divergence_is_kullback_leibler():
    reference = Reference.of(["ab"] * 3000 + ["cd"] * 1000)
    expected = 0.5 * log2(0.5 / 0.75) + 0.5 * log2(0.5 / 0.25)
    assert reference.score_corpus(["ab", "cd"], corrected=False) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "prepared"),
    [
        ("vu @zoe https://example.org/a #top zoe@example.org example.org/b ici", "vu ici"),
        ("Jane Doe @janedoe", ""),
        ("merci beaucoup @jane", "merci beaucoup"),
        ("l’ami, 12 ans…", "l ' ami , 00 ans . . ."),
        ("l' ami , 12 ans ...", "l ' ami , 00 ans . . ."),
        ("parce_que", "parce que"),
        ("a\ud800", "a ?"),
    ],
)
def test_prepare(text, prepared):
    assert prepare(text) == prepared


def test_characters_outside_the_alphabet_are_one(reference):
    text = "ba 😀 do 🦊 ☃"
    assert reference.score(text) == reference.score("ba ♥ do ♥ ♥")
    assert reference.score(text) == pytest.approx(reference.score_trigrams(count_trigrams([text])))


@pytest.mark.parametrize("text", ["", "  ", "@zoe #top"])
def test_no_content(reference, text):
    assert reference.score(text) == 0


def test_a_tiny_reference_is_refused():
    with pytest.raises(InputError, match="needs 1,000 characters"):
        Reference.of(["too short"])


@pytest.mark.parametrize(
    ("language", "edited", "noisy"),
    [
        ("fr", "Je ne sais pas si la réunion est maintenue.", "jsé pa si la réu é tjs ok mdrrr"),
        ("en", "I do not know whether the meeting is still on.", "idk if da mtg iz still on lolll"),
    ],
)
def test_shipped_references(language, edited, noisy):
    score = Reference.load(Model.open(language)).score
    assert score(edited) < 0.3
    assert score(noisy) > 1
