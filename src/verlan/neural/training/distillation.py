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
from verlan.neural.heads import Heads
from verlan.neural.heads.tags import TagHead
from verlan.neural.readers import Features
from verlan.neural.sentences import Sentences
from verlan.neural.training.corpus import DEVICE, Corpus, mixed_precision
from verlan.neural.training.model import INFERENCE_BATCH, TorchModel
from verlan.neural.training.network import HeadLayers
from verlan.neural.training.optimise import Batch, Objective, save
from verlan.neural.training.supervision import with_some_tags

_IMITATION = 1.5
"""The weight of the teacher's word vectors as a target, beside its answers."""
_BATCHES_IN_FILE = 50


def commonest_features(sentences: Sentences, lexicon: Lexicon, most: int) -> Features:
    """A small encoder's vocabulary."""
    counts = zip(sentences.spellings, np.bincount(sentences.numbers).tolist(), strict=True)
    return Features.commonest(((word, typed, count) for (word, typed, _), count in counts), lexicon, most)


@torch.no_grad()
def word_vectors(
    teacher: TorchModel, corpus: Corpus, report: Callable[[str], None], folder: Path | None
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


def _encode(teacher: TorchModel, corpus: Corpus, batch: Batch) -> tuple[Tensor, Tensor]:
    """The teacher is told no tag, so that the student learns to doubt those that links and smileys get."""
    inputs, places = corpus.inputs(batch)
    with mixed_precision():
        states = teacher.network.encoder(**inputs | {"given": torch.zeros_like(inputs["given"])})
    return places[inputs["real"]], states[inputs["real"]].bfloat16()


def imitation(
    student: TorchModel, text: Sentences, heads: Heads, teacher: HeadLayers, vectors: Tensor
) -> Objective:
    """The loss against a teacher, of which only the last layers and the `word_vectors` of `text` are needed.

    It teaches the given `heads`, whose labels must be the same in both.
    """
    network, corpus = student.network, student.read(text)
    imitate = nn.Linear(student.shape.width, teacher.shape.width).to(DEVICE)
    if student.shape.width == teacher.shape.width:  # As when a model rehearses what it knew.
        nn.init.eye_(imitate.weight)

    def loss(batch: Batch) -> Tensor:
        inputs, places = corpus.inputs(batch)
        real, wanted = inputs["real"], vectors[places].float()
        with torch.no_grad():
            targets = {head.name: head.soft_targets(teacher.of(head, wanted), real) for head in heads}
        if TagHead.name in targets:
            inputs = with_some_tags(inputs, targets[TagHead.name][0].argmax(dim=-1))
        states = network.encoder(**inputs)
        distances = functional.mse_loss(imitate(states).float(), wanted, reduction="none").mean(dim=-1)
        answers = sum(head.loss(network.heads.of(head, states), real, targets[head.name]) for head in heads)
        return answers + _IMITATION * (distances * real).sum()

    return Objective(corpus, loss, imitate)
