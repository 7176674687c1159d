"""Between a learner and the arrays of a model's neural part."""

from collections.abc import Callable, Sequence

import torch

from verlan.engine import Request
from verlan.errors import InputError
from verlan.languages.lexicon import Lexicon
from verlan.neural.labels import Labels
from verlan.neural.readers import Features, load_reader
from verlan.neural.sentences import Sentences
from verlan.neural.settings import PART, Shape
from verlan.neural.training.export import export, weights_of
from verlan.neural.training.learner import Learner
from verlan.store import Arrays, Model

_SAMPLED_SENTENCES = 600
"""Enough to find the range of each layer's input."""


def arrays_of(learner: Learner, requests: Sequence[Request]) -> Arrays:
    """`requests` are typical input."""
    corpus = learner.read(Sentences.of(requests[:: -(-len(requests) // _SAMPLED_SENTENCES)]))
    samples = [corpus.inputs(batch)[0] for batch in corpus.batches(1_000)]
    return {**export(learner.network, samples), **learner.reader.to_arrays(), **learner.labels.to_arrays()}


def learner_of(model: Model, extend: Callable[[Labels], Labels]) -> Learner:
    """A model's small encoder. The labels that `extend` adds start untrained."""
    arrays = model.read(PART)
    reader, labels = load_reader(arrays, Lexicon.load(model)), Labels.from_arrays(arrays)
    if not isinstance(reader, Features):
        raise InputError.at(model.folder, "only a distilled model can be fine-tuned; train its encoder again")
    learner = Learner.small(reader, extend(labels), Shape(**model.settings(PART)["shape"]))
    stored, known, wanted = weights_of(arrays), _rows(labels), _rows(learner.labels)
    with torch.no_grad():
        for name, parameter in learner.network.named_parameters():
            layer = name.rpartition(".")[0]
            rows = [wanted[layer].index(row) for row in known[layer]] if layer in known else slice(None)
            parameter[rows] = stored[name].to(parameter.device)
    return learner


def _rows(labels: Labels) -> dict[str, list[str]]:
    """What each row stands for, in the layers that have one for each class."""
    words, spans = labels.of_words, labels.of_spans
    return {
        "encoder.given": ["", *words.categories],
        "heads.tags": [*words.categories],
        "heads.tag_functions": [*words.functions],
        "heads.categories": [*spans.categories],
        "heads.functions": [*spans.functions],
    }
