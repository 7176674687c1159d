"""Teaching a small encoder to say of raw text what a large one says (Hinton, Vinyals and Dean, 2015)."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from verlan.languages.lexicon import Lexicon
from verlan.neural.readers import Features
from verlan.neural.sentences import Sentences
from verlan.neural.training.corpus import DEVICE, Corpus, mixed_precision
from verlan.neural.training.learner import INFERENCE_BATCH, Learner
from verlan.neural.training.losses import Targets, spans_of, total_loss, with_some_tags
from verlan.neural.training.network import Heads
from verlan.neural.training.optimise import Batch, Lesson, save

_TEMPERATURE = 1.5
"""A fine-tuned teacher is too sure of itself; softened, it also tells which readings come second."""
_IMITATION = 1.5
"""The weight of the teacher's word vectors as a target, beside its answers."""
_BATCHES_IN_FILE = 50


def commonest_features(sentences: Sentences, lexicon: Lexicon, most: int) -> Features:
    """A small encoder's vocabulary."""
    counts = zip(sentences.spellings, np.bincount(sentences.numbers).tolist(), strict=True)
    return Features.commonest(((word, typed, count) for (word, typed, _), count in counts), lexicon, most)


@torch.no_grad()
def word_vectors(
    teacher: Learner, corpus: Corpus, report: Callable[[str], None], folder: Path | None
) -> Tensor:
    """The teacher's vector for each word, at two bytes a unit. Its heads are cheap to apply again."""
    total = len(corpus.sentences.numbers)
    vectors = torch.empty((total, teacher.shape.width), dtype=torch.bfloat16, device=DEVICE)
    batches, done = iter(corpus.batches(INFERENCE_BATCH)), 0
    while group := list(islice(batches, _BATCHES_IN_FILE)):
        path = folder / f"{done}.pt" if folder else None
        if path and path.exists():
            found = torch.load(path, map_location=DEVICE)
        else:
            found = [_encode(teacher, corpus, batch) for batch in group]
            if path:
                save(found, path)
        for places, own in found:
            vectors[places] = own
            done += len(places)
        report(f"The teacher has read {done:,} of {total:,} words")
    return vectors


def _encode(teacher: Learner, corpus: Corpus, batch: Batch) -> tuple[Tensor, Tensor]:
    """The teacher is told no tag: it is the student's business to see past those that kinds of token get."""
    inputs, places = corpus.inputs(batch)
    with mixed_precision():
        states = teacher.network.encoder(**inputs | {"given": torch.zeros_like(inputs["given"])})
    return places[inputs["real"]], states[inputs["real"]].bfloat16()


def imitation(student: Learner, text: Sentences, teacher_heads: Heads, vectors: Tensor) -> Lesson:
    """Learning from a teacher, of which only the heads and the `word_vectors` of `text` are needed."""
    network, corpus = student.network, student.read(text)
    imitate = nn.Linear(student.shape.width, teacher_heads.width).to(DEVICE)

    def loss(batch: Batch) -> Tensor:
        inputs, places = corpus.inputs(batch)
        real, wanted = inputs["real"], vectors[places].float()
        targets = _targets(teacher_heads, wanted, real)
        states = network.encoder(**with_some_tags(inputs, targets.tags.argmax(dim=-1)))
        distances = functional.mse_loss(imitate(states).float(), wanted, reduction="none").mean(dim=-1)
        answers = total_loss(network.heads, network.heads(states), targets, real)
        return answers + _IMITATION * (distances * real).sum()

    return Lesson(corpus, loss, imitate)


@torch.no_grad()
def _targets(heads: Heads, vectors: Tensor, real: Tensor) -> Targets:
    outputs, spans, length = heads(vectors), spans_of(real), real.shape[1]
    phrases = torch.sigmoid(heads.phrases(outputs) / _TEMPERATURE) * spans
    weights, cells = phrases.flatten(1).topk(min(length + 3, length * length))
    firsts, lasts = cells // length, cells % length
    tags, tag_functions, categories, functions = (
        (logits.float() / _TEMPERATURE).softmax(dim=-1)
        for logits in (outputs.tags, outputs.functions, *heads.classes(outputs, firsts, lasts))
    )
    return Targets(tags, tag_functions, phrases, spans, firsts, lasts, weights, categories, functions)
