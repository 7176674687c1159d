from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.engine import Request
from verlan.formats.brackets import parse_tree
from verlan.grammar import search
from verlan.grammar.engine import GrammarEngine
from verlan.grammar.parser import Parser
from verlan.grammar.product import Product
from verlan.grammar.settings import ParserSettings, TerminalSettings, TrainingSettings
from verlan.grammar.terminals import WordClasses
from verlan.grammar.training import Trainer
from verlan.languages import load_language
from verlan.tree import Bracket
from verlan.treebank.clean import strip_functions

WORDS = ["the", "a", "cat", "fish", "sees", "with", "hat", "lens", "big", "zork", "!", "("]


def train(trees, language, levels=TerminalSettings.levels, cycles=3):
    classes = WordClasses(load_language(language), levels, None)
    trainer = Trainer(trees, classes, TrainingSettings(terminals=TerminalSettings(levels=levels)))
    grammars = [trainer.unsplit()] * 2
    for cycle in range(cycles):
        grammars = [trainer.cycle(grammar, [seed, cycle]) for seed, grammar in enumerate(grammars)]
    return Product.from_arrays(trainer.product(grammars).to_arrays(), classes, trainer.settings.terminals)


@pytest.fixture(scope="module")
def parser(toy_trees, toy_language):
    return Parser(train(toy_trees, toy_language))


def parse(parser, text, **constraints):
    return parser.parse([Request(text.split(), **constraints)])[0]


def right(parser, trees):
    found = parser.parse([Request(tree.leaves) for tree in trees])
    return sum(one.tree == strip_functions(tree) for one, tree in zip(found, trees, strict=True))


def test_substates_learn_an_attachment_that_the_plain_grammar_cannot(parser, toy_trees, toy_language):
    assert right(parser, toy_trees) == len(toy_trees)
    assert right(Parser(train(toy_trees, toy_language, cycles=0)), toy_trees) < 0.85 * len(toy_trees)


def test_the_bridge_terminals_parse_and_the_original_words_come_back(toy_trees, toy_language):
    assert right(Parser(train(toy_trees, toy_language, levels=("signature", "bridge"))), toy_trees) == len(
        toy_trees
    )


def test_a_bracket_constraint_moves_an_attachment(parser):
    found = parse(parser, "the cat sees the dog with a lens", brackets=[Bracket("NP", 3, 8)])
    assert Bracket("NP", 3, 8) in found.tree.brackets
    assert found.fallback is None


def test_a_tag_constraint_is_followed(parser):
    assert parse(parser, "the cat fish the dog", tags={2: "V"}).tree.tags[2] == "V"


def test_a_tag_the_grammar_lacks_is_put_back(parser):
    found = parse(parser, "the zork sees the dog", tags={1: "NEW"})
    assert str(found.tree) == "(ROOT (S (NP (D the) (NEW zork)) (VP (V sees) (NP (D the) (N dog)))))"
    assert found.fallback is None


@pytest.mark.parametrize(
    ("text", "constraints", "fallback"),
    [
        ("the cat the the dog", {}, "wider beam"),
        ("the cat sees the dog", {"tags": {0: "P", 1: "P"}}, "tags dropped"),
        ("the cat sees the dog", {"brackets": [Bracket("PP", 1, 3)]}, "constraints dropped"),
        ("the cat sees the dog", {"brackets": [Bracket("NEW", 0, 2)]}, "constraints dropped"),
        ("the cat", {}, "fragments"),
        ("the cat sees the dog " * 40, {}, "pieces"),
    ],
)
def test_each_fallback_is_reported(parser, text, constraints, fallback):
    found = parse(parser, text, **constraints)
    assert found.fallback == fallback
    assert list(found.tree.leaves) == text.split()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=30), max_size=4))
def test_any_words_get_a_tree_that_does_not_depend_on_the_batch(parser, batch):
    together = parser.parse([Request(words) for words in batch])
    assert together == [parser.parse([Request(words)])[0] for words in batch]
    for words, (tree, confidence, *_) in zip(batch, together, strict=True):
        assert list(tree.leaves) == words
        assert parse_tree(str(tree)) == tree
        assert 0 <= confidence <= 1


def test_a_forest_too_large_is_pruned_until_it_fits(fr, monkeypatch):
    sentence = "le chat de la voisine de mon frère dort sur le toit de la maison du port"
    words = sentence.split()
    monkeypatch.setattr(search, "MOST_EDGES", 150)
    found = Parser(GrammarEngine(fr.model).parser.product, ParserSettings()).parse([Request(words)])[0]
    assert found.fallback is None
    assert found.tree.leaves == tuple(words) and len(found.tree.brackets) > 5


def test_threads_share_a_parser(parser, toy_trees):
    batches = [[Request(tree.leaves) for tree in toy_trees[start::4]] for start in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, batches)) == list(map(parser.parse, batches))
