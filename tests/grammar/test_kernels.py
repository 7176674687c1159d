"""The kernels against an enumeration of every derivation, in plain float64."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from verlan.engine import Request
from verlan.formats.brackets import parse_tree
from verlan.grammar.coarse_tables import Sentence
from verlan.grammar.forest import TOP
from verlan.grammar.inside_outside import inside, new_chart, outside
from verlan.grammar.latent import stride_of
from verlan.grammar.parser import Parser
from verlan.grammar.settings import ParserSettings, TerminalSettings, TrainingSettings
from verlan.grammar.terminals import WordClasses, substate_ratios
from verlan.grammar.training import Trainer
from verlan.languages import load_language

EXACT = ParserSettings(
    least_tag=0.02, beam=0, coarse_threshold=1e-19, projected_threshold=0, fine_threshold=0, least_rule=0
)
SENTENCES = [
    "fish",
    "the fish sees fish",
    "the cat sees the dog with a lens",
    "a zork likes the big fish with a hat",
]
ODD_TREES = [
    "(S (NP (N fish)) (VP (V sees) (NP (N cat))))",
    "(NP (N fish))",
    "(S (NP (NP (N cat)) (PP (P with) (NP (N hat)))) (VP (V run)))",
]


@pytest.fixture(scope="module")
def trainer(toy_trees, toy_language):
    # No merging, so that four cycles give sixteen substates: two vectors a symbol.
    settings = TrainingSettings(split_iterations=3, merge_iterations=1, merge_share=0.1, noise=0.9)
    classes = WordClasses(load_language(toy_language), TerminalSettings().levels, None)
    return Trainer([*toy_trees, *map(parse_tree, ODD_TREES * 5)], classes, settings)


@pytest.fixture(scope="module")
def grammars(trainer):
    found = []
    for seed, cycles in enumerate((4, 2)):
        grammar = trainer.unsplit()
        for cycle in range(cycles):
            grammar = trainer.cycle(grammar, [seed, cycle])
        found.append(grammar)
    assert found[0].sizes.max() > 8
    return found


@pytest.fixture(scope="module")
def parser(trainer, grammars):
    return Parser(trainer.product(grammars), EXACT)


def tensors(rules, weights):
    """Each rule as a dense, smoothed [parent, left, right] array."""
    owners = np.repeat(np.arange(len(rules)), np.diff(weights.first_chunk))
    values = (weights.values.astype(np.uint32) << 16).view(np.float32)
    dense = [np.zeros(weights.sizes[symbols]) for symbols in rules]
    for chunk, lane in zip(*np.nonzero(values), strict=True):
        parent, left, right = weights.chunks[chunk]
        dense[owners[chunk]][parent, left, right + lane] = values[chunk, lane]
    return [
        (1 - a) * block + a * block.mean(axis=0) for block, a in zip(dense, weights.smoothing, strict=True)
    ]


def derivations(backbone, leaves, length):
    """Every derivation: ("word", position, leaf) or ((rule, start, split, end), left or None, right)."""
    rules = list(enumerate(backbone.parsing_rules.tolist()))

    @cache
    def below(symbol, start, end):
        if end - start == 1:
            own = range(leaves.first[start], leaves.first[end])
            return [("word", start, leaf) for leaf in own if leaves.symbols[leaf] == symbol]
        return [
            ((rule, start, split, end), first, second)
            for rule, (parent, left, right) in rules[: backbone.binary_count]
            if parent == symbol
            for split in range(start + 1, end)
            for first in above(left, start, split)
            for second in above(right, split, end)
        ]

    @cache
    def above(symbol, start, end):
        chains = [
            (rule, bottom) for rule, (top, _, bottom) in rules[backbone.binary_count :] if top == symbol
        ]
        return [
            ((rule, start, start, end), None, child)
            for rule, bottom in chains
            for child in below(bottom, start, end)
        ]

    return above(0, 0, length)


def vector(node, dense, emissions, sizes):
    if node is None:
        return np.ones(1)
    if node[0] == "word":
        return emissions[node[2], : sizes[node[2]]].astype(float)
    children = [vector(child, dense, emissions, sizes) for child in node[1:]]
    return np.einsum("abc,b,c->a", dense[node[0][0]], *children)


def parts(node):
    if node is None:
        return []
    return [node] if node[0] == "word" else [node[0], *parts(node[1]), *parts(node[2])]


def oracle(parser, leaves, length, member):
    """The sentence's probability, and the posterior of each anchored rule and leaf."""
    backbone = parser.product.backbone
    weights = parser._search._weights[member]
    dense, sizes = tensors(backbone.parsing_rules, weights), weights.sizes[leaves.symbols]
    mass, whole, emissions = defaultdict(float), 0.0, leaves.emissions(member)
    for derivation in derivations(backbone, leaves, length):
        probability = vector(derivation, dense, emissions, sizes)[0]
        whole += probability
        for part in parts(derivation):
            mass[part] += probability
    return whole, {part: own / whole for part, own in mass.items()}


def leaves_of(parser, words):
    keys = parser.product.terminals.keys(words)
    return parser._leaves(keys, parser.product.terminals.tag_probabilities(keys), EXACT.least_tag)


@pytest.mark.parametrize("text", SENTENCES)
@pytest.mark.parametrize("member", [0, 1, 2])
def test_inside_and_outside_sum_over_every_derivation(parser, text, member):
    words, search = text.split(), parser._search
    leaves = leaves_of(parser, words)
    whole, posteriors = oracle(parser, leaves, len(words), member)
    sentence = Sentence(leaves.first, leaves.symbols, leaves.scores, *parser._constraints((), len(words)))
    (items, edges), weights = search.forest(sentence, EXACT), search._weights[member]
    chart = new_chart(stride_of(weights.sizes), len(items))

    assert inside(weights, items, edges, leaves.emissions(member), chart) == pytest.approx(
        math.log2(whole), abs=1e-4
    )
    outside(weights, items, edges, chart, np.empty((0, 8), np.float32))
    found = {}
    for item in items[TOP:]:
        if item["leaf"] >= 0:
            found["word", item["start"], item["leaf"]] = item["posterior"]
        for edge in edges[item["first_edge"] : item["last_edge"]]:
            found[edge["rule"], item["start"], items[edge["right"]]["start"], item["end"]] = edge["posterior"]
    decisions = {part for part in posteriors if part[0] == "word" or search._scored[part[0]]}
    assert decisions <= found.keys() <= posteriors.keys()
    assert found == pytest.approx({part: posteriors[part] for part in found}, abs=1e-4)


@pytest.mark.parametrize("text", SENTENCES)
def test_decoding_maximises_the_product_of_rule_posteriors(parser, text):
    words, backbone = text.split(), parser.product.backbone
    leaves = leaves_of(parser, words)
    voters = [oracle(parser, leaves, len(words), member)[1] for member in (1, 2)]

    def score(derivation):
        decisions = [
            part for part in parts(derivation) if part[0] == "word" or parser._search._scored[part[0]]
        ]
        return sum(math.log(max(voter[part], 1e-6)) for voter in voters for part in decisions)

    best = parts(max(derivations(backbone, leaves, len(words)), key=score))
    tags = [backbone.tags[leaves.symbols[part[2]] - backbone.first_tag] for part in best if part[0] == "word"]
    brackets = [
        (label, part[1], part[3])
        for part in best
        if part[0] != "word"
        for label in parser._search._labels[part[0]]
    ]
    tree = parser.parse([Request(words)])[0].tree
    assert (list(tree.tags), list(tree.brackets)) == (tags, brackets)


def test_expected_counts_add_up_to_the_treebank_counts(trainer, grammars):
    for grammar in grammars:
        rule, _, values = grammar.rules.entries()
        assert np.bincount(rule, values) == pytest.approx(trainer.backbone.counts, rel=0.01)
        assert grammar.leaves.sum(axis=1) == pytest.approx(trainer._counts, rel=0.01)


def test_em_raises_the_likelihood(trainer):
    grammar, likelihoods = trainer.unsplit().split(np.random.default_rng(0), 0.3), []
    for _ in range(8):
        grammar, likelihood, _ = trainer.reestimate(grammar)
        likelihoods.append(likelihood)
    assert likelihoods[1:] == sorted(likelihoods[1:])
    assert likelihoods[-1] > likelihoods[0] + 100


def test_projecting_a_split_grammar_back_gives_the_grammar(grammars):
    grammar = grammars[1]
    split = grammar.split(np.random.default_rng(0), 0)
    back = split.projected(split.lineage[-1])
    assert back.sizes.tolist() == grammar.sizes.tolist()
    assert back.rules.values == pytest.approx(grammar.rules.values, rel=1e-5)
    assert back.leaves == pytest.approx(grammar.leaves, rel=1e-5)


def test_a_word_never_seen_has_its_tags_own_substates():
    prior = np.array([[0.25, 0.75]], np.float32)
    nothing = [(np.zeros((1, 2), np.float32), np.zeros(1, np.float32))]
    assert substate_ratios(prior, nothing, TerminalSettings()) == pytest.approx(np.ones((1, 2)))


def test_pruning_keeps_the_best_tree(parser):
    pruned = Parser(parser.product, replace(ParserSettings(), least_tag=EXACT.least_tag))
    requests = [Request(text.split()) for text in SENTENCES]
    assert [found.tree for found in pruned.parse(requests)] == [
        found.tree for found in parser.parse(requests)
    ]
