"""Whatever an engine says, the result is a tree that UD's validator accepts."""

import random
import re
from pathlib import Path

import pytest

from benchmarks.consistency import failing_posts
from verlan.engine import Analysis, Dependencies, Morphology
from verlan.ud.morphology import Dictionary
from verlan.ud.tables import UPOS
from verlan.ud.words import UdBuilder

POSTS = Path(__file__).parents[1] / "normalize" / "posts"
RELATIONS = """acl advcl advmod amod appos aux case cc ccomp compound conj cop csubj dep det discourse expl
    fixed flat goeswith iobj mark nmod nsubj nummod obj obl orphan parataxis punct reparandum vocative
    xcomp"""
FEATURES = ["", "", "Number=Sing", "ExtPos=ADV", "Mood=Ind|Tense=Pres|VerbForm=Fin", "Polarity=Neg"]


def posts(language):
    lines = (POSTS / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    return [re.sub(r"\{(.*?)>.*?\}", r"\1", line) for line in lines if line and not line.startswith("#")]


def random_analysis(chance, length):
    order = chance.sample(range(length), length)
    heads, relations = [0] * length, ["root"] * length
    for rank, word in enumerate(order[1:], 1):
        heads[word], relations[word] = chance.choice(order[:rank]) + 1, chance.choice(RELATIONS.split())
    morphology = Morphology(chance.choices(sorted(UPOS), k=length), chance.choices(FEATURES, k=length))
    return Analysis(morphology=morphology, dependencies=Dependencies(heads, relations))


@pytest.mark.parametrize("language", ["fr", "en"])
def test_posts_pass_every_level(request, language):
    documents = list(request.getfixturevalue(language).pipe(posts(language)))
    assert failing_posts(documents, language) == {}
    next(
        word for word in documents[3].sentences[0].ud_words if word.head and word.text.isalpha()
    ).deprel = "punct"
    assert failing_posts(documents, language)[3]["rel-upos-punct"] == 3


@pytest.mark.parametrize("language", ["fr", "en"])
def test_any_tree_is_repaired_to_level_three(request, language):
    nlp, chance = request.getfixturevalue(language), random.Random(0)
    build = UdBuilder(language, Dictionary(language, nlp.lexicon))
    documents = list(nlp.pipe(posts(language) * 4, until="tag"))
    for sentence in (sentence for document in documents for sentence in document.sentences):
        sentence.ud_words = build(sentence, random_analysis(chance, len(sentence.words)))
    faults = failing_posts(documents, language).values()
    assert [test for own in faults for test, level in own.items() if level <= 3] == []
