import json
import re
import shutil
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from tokenizers.implementations import BertWordPieceTokenizer
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

import verlan
from verlan.adapt import adapt
from verlan.engine import Analysis, Request
from verlan.formats.brackets import parse_tree
from verlan.formats.conllu import ConlluSentence
from verlan.grammar.settings import TrainingSettings
from verlan.languages.lexicon import Lexicon
from verlan.neural.arcs import head_logits
from verlan.neural.calibration import Curve
from verlan.neural.chart import phrase_probabilities
from verlan.neural.heads import Example, Heads, dependencies
from verlan.neural.heads.trees import phrase_logits
from verlan.neural.readers import Features
from verlan.neural.sentences import Sentences
from verlan.neural.settings import NeuralSettings, Schedule, Shape
from verlan.neural.training import optimise, variation
from verlan.neural.training.model import TorchModel
from verlan.neural.training.supervision import supervision
from verlan.training import train
from verlan.training.gold import gold_examples, read_gold
from verlan.training.neural import train_neural
from verlan.tree import Bracket

SHAPE = Shape(layers=1, width=32, inner=32, heads=2, embedding=16, hidden=16, pointer=8)
QUICK = NeuralSettings(
    teaching=Schedule(epochs=10, rate=3e-3, batch=120, pretrained_rate=3e-3),
    distilling=Schedule(epochs=3, rate=1e-2, batch=150),
    tuning=Schedule(epochs=25, rate=1e-2, batch=60),
    shape=SHAPE,
)
RELEASED = Path(__file__).parents[1] / "released" / "neural"
EXPECTED = "(ROOT (S (NP-SBJ (D the) (A big) (N dog)) (VP (V likes) (NP-OBJ (D the) (N bird)))))"


def parsed(model, text="the big dog likes the bird"):
    return verlan.load(model.folder)(text).sentences[0]


@pytest.fixture(scope="module")
def encoder(toy_trees, tmp_path_factory):
    """A folder as the hub would give it."""
    folder = tmp_path_factory.mktemp("encoder")
    words = sorted({leaf for tree in toy_trees for leaf in tree.leaves} - {"likes"})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "like", "##s", *words]
    tokenizer = BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)})
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), initializer_range=0.1, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def distilled(toy_trees, toy_language, encoder, tmp_path_factory):
    raw = [" ".join(tree.leaves) for tree in toy_trees]
    output = tmp_path_factory.mktemp("distilled") / "model"
    options = {"language": toy_language, "encoder": encoder, "raw": raw, "dev": toy_trees[:40]}
    return train_neural(toy_trees, output, settings=QUICK, **options)


@pytest.fixture
def examples(toy_trees):
    return [Example(Request(tree.leaves), Analysis(tree)) for tree in toy_trees[:60]]


def small(examples):
    torch.manual_seed(0)
    words = [(word, word, 2) for example in examples for word in example.request.words]
    return TorchModel.small(Features.commonest(words, Lexicon(), 999), Heads({}).extended(examples, 1), SHAPE)


def test_an_encoder_is_kept_when_there_is_no_raw_text(toy_trees, toy_language, encoder, tmp_path):
    model = train_neural(
        toy_trees, tmp_path / "model", language=toy_language, encoder=encoder, settings=QUICK
    )
    assert str(parsed(model).tree) == EXPECTED
    assert len(parsed(model, "run").tree) == 1
    assert len(parsed(model, "likes " * 300).tree) == 300
    with pytest.raises(verlan.InputError, match="only a distilled model"):
        train_neural(toy_trees, tmp_path / "again", language=toy_language, base=model.folder)


def test_a_distilled_model_parses_with_calibrated_confidence(distilled):
    sentence = parsed(distilled)
    assert str(sentence.tree) == EXPECTED
    assert min(sentence.confidence, *(word.tag_confidence for word in sentence.words)) > 0.9
    assert Curve(*distilled.settings("neural")["calibration"]["tags"]) != Curve()


def test_a_model_names_none_of_its_trainers_folders(distilled, encoder):
    stored = distilled.read("neural")["graph"].tobytes() + json.dumps(distilled.manifest).encode()
    assert not re.search(rb"site-packages|\.py\b|" + re.escape(encoder.encode()), stored)


def test_fine_tuning_learns_new_labels_in_a_released_model(toy_trees, toy_language, tmp_path):
    order = parse_tree("(ROOT (ORDER (V run) (EXCL !)))")
    options = {"language": toy_language, "encoder": str(RELEASED), "settings": QUICK}
    tuned = train_neural([order] * 10 + toy_trees[:20], tmp_path / "tuned", **options)
    assert parsed(tuned, "run !").tree == order
    assert str(parsed(tuned).tree) == EXPECTED


@pytest.fixture(scope="module")
def universal(tmp_path_factory):
    """A treebank of dependencies, and other sentences with entities."""
    folder, animals = tmp_path_factory.mktemp("universal"), ["cat", "dog", "bird", "fish"]
    rows = [
        "the DET _ 2 det",
        "{} NOUN Case=Nom 3 nsubj",
        "sees VERB _ 0 root",
        "the DET _ 5 det",
        "{} NOUN Case=Acc 3 obj",
    ]
    line = "{}\t{}\t_\t{}\t_\t{}\t{}\t{}\t_\t_\n"
    block = "".join(line.format(number, *row.split()) for number, row in enumerate(rows, 1))
    (folder / "a.conllu").write_text(
        "".join(f"{block.format(*pair)}\n" for pair in product(animals, animals))
    )
    tagged = "the\tO\n{}\tO\nlikes\tO\nthe\tO\nbig\tB-PER\nbird\tI-PER\n\n"
    (folder / "b.iob2").write_text("".join(map(tagged.format, animals * 4)))
    return read_gold([folder])


def arcs(model):
    return [(word.upos, word.head, word.deprel) for word in parsed(model, "the dog sees the cat").ud_words]


ARCS = [("DET", 2, "det"), ("NOUN", 3, "nsubj"), ("VERB", 0, "root"), ("DET", 5, "det"), ("NOUN", 3, "obj")]


def test_fine_tuning_adds_layers_and_rehearses_those_that_it_had(distilled, universal, toy_trees, tmp_path):
    base, lines = shutil.copytree(distilled.folder, tmp_path / "base"), []
    (base / "language/reference.txt").write_text("".join(f"{' '.join(one.leaves)}\n" for one in toy_trees))
    settings = replace(QUICK, tuning=Schedule(epochs=8, rate=5e-3, batch=60), rehearsal=0.0)
    options = {"language": base / "language", "base": base, "settings": settings, "report": lines.append}
    tuned = train_neural(universal * 3, tmp_path / "tuned", dev=universal, **options)
    assert tuned.settings("neural")["layers"] == ["tags", "trees", "dependencies", "entities"]
    assert (
        tuned.settings("neural")["calibration"]["trees"]
        == distilled.settings("neural")["calibration"]["trees"]
    )
    assert arcs(tuned) == ARCS
    (entity,) = parsed(tuned, "the cat likes the big bird").entities
    assert (entity.label, entity.text, entity.confidence > 0.5) == ("PER", "big bird", True)
    assert str(parsed(tuned).tree) == EXPECTED
    assert lines[-1].startswith("On general text, agreement with the base model")


def test_a_language_with_only_dependencies_can_be_trained(universal, toy_language, encoder, tmp_path):
    sentences = [one for one in universal if isinstance(one, ConlluSentence)] * 8
    model = train_neural(
        sentences, tmp_path / "model", language=toy_language, encoder=encoder, settings=QUICK
    )
    assert model.settings("neural")["layers"] == ["tags", "dependencies"]
    assert (arcs(model), parsed(model).tree) == (ARCS, None)


@torch.no_grad()
def test_the_kernels_score_arcs_as_the_network_does(universal, distilled):
    examples = gold_examples(universal[:1], verlan.load(distilled.folder))
    model = small(examples)
    inputs = model.read(Sentences.of([examples[0].request])).inputs(np.array([0]))[0]
    outputs = model.network(inputs)
    expected = dependencies.head_logits(outputs | dict(model.network.heads.matrices), inputs["real"])[0]
    vectors = [outputs[name].numpy() for name in ("dependents", "governors", "reaches")]
    assert np.allclose(head_logits(*vectors, np.array([5]))[0], expected, atol=1e-4)


def test_a_head_gets_no_gradient_from_examples_that_lack_its_layer(examples):
    named = Example(examples[0].request, Analysis(entities=[Bracket("PER", 0, 1)]))
    model = small([*examples, named])
    supervision(model, examples).loss(np.arange(5)).backward()
    assert model.network.heads.entities.weight.grad is None
    assert model.network.heads.tags.weight.grad.any()


@pytest.fixture(scope="module")
def adapting(distilled, toy_trees, toy_language, tmp_path_factory):
    """`adapt`, on a model with both engines."""
    settings = TrainingSettings(cycles=1, grammars=1)
    both = train(toy_trees, tmp_path_factory.mktemp("both"), language=toy_language, settings=settings)
    both.copy_part(distilled, "neural")
    return partial(adapt, both.folder, ["the dog sees the big bird"], source=toy_trees)


def test_adapting_keeps_the_better_engine_unless_told_otherwise(adapting, distilled, toy_trees, tmp_path):
    lines = []
    kept = adapting(tmp_path / "kept", dev=toy_trees[:5], report=lines.append)
    assert verlan.load(kept.folder).options.engine == "neural"
    assert parsed(kept) == parsed(distilled)
    assert [line.split(",")[0] for line in lines if "held-out sentences (grammar)" in line] == [
        "Before",
        "After",
    ]
    assert "neural" not in adapting(tmp_path / "dropped", engine="grammar")


def test_adapting_teaches_gold_trees_to_the_neural_engine(adapting, tmp_path, monkeypatch):
    monkeypatch.setattr("verlan.training.neural.NeuralSettings", lambda: QUICK)
    order = parse_tree("(ROOT (ORDER (V run) (EXCL !)))")
    tuned = verlan.load(adapting(tmp_path / "tuned", treebank=[order] * 10).folder)
    assert (tuned.options.engine, tuned("run !").sentences[0].tree) == ("neural", order)


def test_an_interrupted_run_resumes_to_the_same_weights(examples, tmp_path, monkeypatch):
    def interrupt(line):
        if line.startswith("Saved at step 5 "):
            raise KeyboardInterrupt

    def learn(model, run):
        optimise.optimise(model.network, [supervision(model, examples)], run)

    monkeypatch.setattr(optimise, "SECONDS_BETWEEN_SAVES", 0)
    lines, straight, resumed = [], small(examples), small(examples)
    run = optimise.Run(schedule=Schedule(epochs=2, rate=1e-2, batch=120), report=lines.append)
    learn(straight, run)
    with pytest.raises(KeyboardInterrupt):
        learn(small(examples), replace(run, checkpoint=tmp_path / "state", report=interrupt))
    learn(resumed, replace(run, checkpoint=tmp_path / "state"))
    assert "Resuming after step 5" in lines
    assert all(map(torch.equal, straight.network.parameters(), resumed.network.parameters()))


@torch.no_grad()
def test_the_kernels_score_spans_as_the_network_does_whatever_the_padding(examples):
    model = small(examples)
    layers, corpus = model.network.heads, model.read(Sentences.of(one.request for one in examples))
    layers.matrices["widths"].normal_()
    padded = phrase_logits(model.network(corpus.inputs(np.arange(10))[0]) | dict(layers.matrices)).sigmoid()
    weights = [layers.arrays()[name] for name in ("widths", "phrase")]
    for number in range(10):
        alone, length = model.network(corpus.inputs(np.array([number]))[0]), len(examples[number].gold.tree)
        ends = alone["openings"].numpy(), alone["closings"].numpy()
        found, _ = phrase_probabilities(*ends, np.array([length]), *weights)
        assert np.allclose(np.triu(found[0]), padded[number, :length, :length].triu(), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no neural model to fine-tune"),
        ({"raw": ["a"]}, "raw text is for distilling"),
        ({"encoder": "./absent/encoder/here"}, "cannot be loaded"),
    ],
)
def test_what_cannot_be_trained_is_refused(toy_trees, toy_language, tmp_path, options, message):
    with pytest.raises(verlan.InputError, match=message):
        train_neural(toy_trees, tmp_path / "model", language=toy_language, **options)


def test_a_curve_recovers_the_true_rate_of_success():
    random = np.random.default_rng(0)
    claimed = random.uniform(0.5, 0.999, 20_000)
    right = random.random(len(claimed)) < Curve(0.6, -0.4)(claimed)
    assert np.allclose(Curve.fit(list(zip(claimed, right, strict=True))), (0.6, -0.4), atol=0.06)


def test_a_varied_copy_swaps_words_only_for_others_of_their_kind(fr, monkeypatch):
    monkeypatch.setattr(variation, "_FIXED", 2)
    lines = ["la chanson de Zorg", "la semaine de Blup", "la mange de zzz", "la de"]
    text = Sentences.of(Request(line.split()) for line in lines)
    varied = variation.with_variations(text, np.zeros(200, int), fr.lexicon, np.random.default_rng(0))
    copies = varied.numbers[len(text.numbers) :].reshape(200, 4).T
    words = [{varied.spellings[number][0] for number in column} for column in copies]
    assert words == [{"la"}, {"chanson", "semaine"}, {"de"}, {"Zorg", "Blup"}]
