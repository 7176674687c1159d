"""Floors on the shipped models' tags and trees, for posts that no training sees.

``fr.mrg`` and ``en.mrg`` are model-written and model-labelled, over the tokens as typed. Each floor is some
points under what the models reach, so that another seed passes and a broken part does not.
"""

from pathlib import Path

import pytest

import verlan
from verlan.training import read_training_trees
from verlan.training.model import score_model
from verlan.training.treebanks import token_line


def gold(code):
    return read_training_trees([Path(__file__).with_name(f"{code}.mrg")])


@pytest.mark.parametrize("engine", ["neural", "grammar"])
@pytest.mark.parametrize(("code", "tags", "brackets", "functions"), [("fr", 97, 94, 92), ("en", 97, 93, 87)])
def test_floors(code, engine, tags, brackets, functions):
    nlp, trees = verlan.load(code, engine=engine, style="nested"), gold(code)
    scores = score_model(nlp, trees)
    assert scores.tag_accuracy >= tags
    assert scores.f1 >= brackets
    assert score_model(nlp, trees, functions=True).function_f1 >= functions


def test_the_projects_treebank_has_none_of_the_posts(informal):
    """Their words may be spelled otherwise there, so the standard words are compared."""
    nlp = verlan.load("fr")
    posts = nlp.pipe(map(token_line, gold("fr")), until="normalize", tokenized=True)
    own = {tuple(word.text for word in post.sentences[0].words) for post in posts}
    assert own.isdisjoint(tree.leaves for tree in read_training_trees(informal))
