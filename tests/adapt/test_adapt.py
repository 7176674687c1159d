import shutil
from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random

import pytest

import verlan
from verlan.adapt import AdaptSettings, adapt, labelling
from verlan.adapt.selection import Selector, sample_posts
from verlan.formats.brackets import parse_tree
from verlan.grammar.sampling import sample_trees
from verlan.grammar.settings import TrainingSettings
from verlan.training import train
from verlan.training.model import score_model
from verlan.tree import Tree

SETTINGS = AdaptSettings(shortest=5, rare_below=5, bootstrap_sentences=10)


def with_robots(tree, tag="ROBOT"):
    """The new domain says `r2` for `cat`, and the source treebank has no tag for it."""
    tags = tuple(tag if leaf == "cat" else own for leaf, own in zip(tree.leaves, tree.tags, strict=True))
    return replace(tree, leaves=tuple("r2" if leaf == "cat" else leaf for leaf in tree.leaves), tags=tags)


@pytest.fixture(scope="module")
def given(toy_trees, toy_language, tmp_path_factory):
    tagged = [replace(with_robots(tree), brackets=()) for tree in toy_trees]
    folder, settings = tmp_path_factory.mktemp("given") / "model", TrainingSettings(cycles=2, grammars=1)
    return train([*toy_trees, *tagged], folder, language=toy_language, settings=settings).folder


@pytest.fixture(scope="module")
def raw(toy_trees):
    return [" ".join(with_robots(tree).leaves) for tree in toy_trees]


def grammar_tags(folder):
    return verlan.load(folder).engine.parser.product.backbone.tags


@pytest.mark.parametrize("retrain_baseline", [False, True])
def test_the_bootstrap_teaches_the_grammar_a_tag_it_never_saw(
    given, raw, toy_trees, tmp_path, retrain_baseline
):
    lines, dev = [], [with_robots(tree) for tree in toy_trees[:50]]
    options = {"source": toy_trees, "dev": dev, "settings": SETTINGS, "retrain_baseline": retrain_baseline}
    model = adapt(given, raw, tmp_path / "new", report=lines.append, **options)
    assert "ROBOT" not in grammar_tags(given)
    assert "ROBOT" in grammar_tags(model.folder)
    assert "(NP-SBJ (D the) (ROBOT r2))" in str(
        verlan.load(model.folder)("the r2 sees the dog").sentences[0].tree
    )
    assert "Bootstrapping tags: ROBOT (10)" in lines
    assert [line.split(",")[0] for line in lines[-2:]] == ["Before", "After"]


def test_gold_trees_of_the_domain_are_learned(given, raw, toy_trees, tmp_path):
    gold = [parse_tree("(GREETING (UH hi) (NP (N bird)))")] * 20
    model = adapt(given, raw, tmp_path / "new", source=toy_trees, treebank=gold, settings=SETTINGS)
    assert verlan.load(model.folder)("hi bird").sentences[0].tree == gold[0]


def test_an_interrupted_run_resumes_without_labelling_again(given, raw, toy_trees, tmp_path, monkeypatch):
    def interrupt(line):
        if line.startswith("Cycle"):
            raise KeyboardInterrupt

    whole = adapt(given, raw, tmp_path / "whole", source=toy_trees, settings=SETTINGS)
    with pytest.raises(KeyboardInterrupt):
        adapt(given, raw, tmp_path / "new", source=toy_trees, settings=SETTINGS, report=interrupt)
    monkeypatch.delattr(labelling, "ordered_map")
    assert adapt(given, raw, tmp_path / "new", source=toy_trees, settings=SETTINGS).digest == whole.digest


def test_too_little_text_and_nothing_else_to_learn_from_is_refused(given, raw, tmp_path):
    with pytest.raises(verlan.InputError, match="--source"):
        adapt(given, raw, tmp_path / "new", settings=SETTINGS, forget=True)


def test_with_no_source_the_new_grammars_keep_what_the_posts_do_not_show(given, toy_trees, tmp_path):
    model = adapt(given, ["the dog sees the big bird"], tmp_path / "new", settings=SETTINGS)
    assert score_model(verlan.load(model.folder), toy_trees).f1 > 99


@pytest.fixture
def with_reference(given, toy_trees, tmp_path):
    folder = shutil.copytree(given, tmp_path / "given")
    (folder / "language/reference.txt").write_text("".join(f"{' '.join(one.leaves)}\n" for one in toy_trees))
    return folder


def test_grammars_that_lose_what_their_base_knew_are_refused(with_reference, toy_trees, tmp_path):
    flat = [replace(tree, brackets=tree.brackets[:1]) for tree in toy_trees] * 5
    run = partial(adapt, with_reference, ["the dog sees the bird"], tmp_path / "new", source=flat)
    with pytest.raises(verlan.InputError, match=r"F1 falls from 100.0 to .*--forget"):
        run()
    assert not (tmp_path / "new").exists()
    assert run(forget=True).folder.exists()


def test_drawn_trees_have_the_rules_and_words_of_the_treebank(given, toy_trees):
    def shapes(trees):
        return Counter((tree.tags, tuple(bracket[1:] for bracket in tree.brackets)) for tree in trees)

    drawn = sample_trees(verlan.load(given).engine.parser.product, 10_000, Random(0))
    assert {leaf for tree in drawn for leaf in tree.leaves} == {
        leaf for tree in toy_trees for leaf in tree.leaves
    }
    for shape, count in shapes(toy_trees).most_common(2):
        assert shapes(drawn)[shape] / len(drawn) == pytest.approx(count / len(toy_trees), abs=0.07)


def test_selection_keeps_sentences_of_a_fit_length_with_one_unknown_pair(given):
    def tagged(text):
        return Tree(*zip(*(pair.split("/") for pair in text.split()), strict=True))

    one = tagged("the/D zork/N sees/V the/D dog/N")
    others = [tagged("the/D zork/N sees/V the/D blap/N"), tagged("the/D zork/N sees/V")]
    selector = Selector(verlan.load(given).engine.parser.product, SETTINGS)
    assert selector.for_self_training([one, *others, one], Random(0)) == [one]
    safe, risky = tagged("the/D r2/NEW sees/V the/D dog/N"), tagged("the/D r2/NEW sees/V the/D blap/N")
    assert selector.for_bootstrap([one, safe, risky], Random(0)) == {"NEW": [safe]}
    assert selector.for_bootstrap([one, risky], Random(0)) == {"NEW": [risky]}


def test_a_large_corpus_is_sampled_throughout():
    kept = sample_posts((f"{number:06}" for number in range(100_000)), 6_000, Random(0))
    assert 500 <= len(kept) <= 1_000
    assert 0.4 < sum(int(post) < 50_000 for post in kept) / len(kept) < 0.6
