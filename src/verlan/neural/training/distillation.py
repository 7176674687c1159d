"""Teaching a small encoder to say of raw text what a large one says (Hinton, Vinyals and Dean, 2015)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import NamedTuple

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

_BATCHES_IN_FILE = 50


def commonest_features(sentences: Sentences, lexicon: Lexicon, most: int) -> Features:
    """A small encoder's vocabulary."""
    counts = zip(sentences.spellings, np.bincount(sentences.numbers).tolist(), strict=True)
    return Features.commonest(((word, typed, count) for (word, typed, _), count in counts), lexicon, most)


class Lesson(NamedTuple):
    """What a teacher says of some text. Its heads are cheap to apply again, so only their input is kept."""

    heads: Heads
    """Those that it teaches, whose labels must be the same in the student."""
    layers: HeadLayers
    vectors: Tensor
    """For each word of the text, at two bytes a unit."""
    imitation: float = 1.5
    """The weight of those vectors as a target, beside the answers of the heads."""
    temperature: float = 1.5
    """A fine-tuned teacher is too sure of itself. Softened, it also tells which readings come second."""
    weight: float = 1.0
    """That of the whole lesson, beside the others."""


@torch.no_grad()
def lesson_of(
    teacher: TorchModel, text: Sentences, report: Callable[[str], None], folder: Path | None
) -> Lesson:
    """With a `folder`, an interrupted reading resumes."""
    corpus = teacher.read(text)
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
    return Lesson(teacher.heads, deepcopy(teacher.network.heads), vectors)


def _encode(teacher: TorchModel, corpus: Corpus, batch: Batch) -> tuple[Tensor, Tensor]:
    """The teacher is told no tag, so that the student learns to doubt those that links and smileys get."""
    inputs, places = corpus.inputs(batch)
    with mixed_precision():
        states = teacher.network.encoder(**inputs | {"given": torch.zeros_like(inputs["given"])})
    return places[inputs["real"]], states[inputs["real"]].bfloat16()


def imitation(student: TorchModel, text: Sentences, lessons: Sequence[Lesson]) -> Objective:
    """The loss against all that some teachers say of one text. Of two that teach a head, the last counts."""
    network, corpus, width = student.network, student.read(text), student.shape.width
    imitators = nn.ModuleList(nn.Linear(width, lesson.vectors.shape[1]) for lesson in lessons).to(DEVICE)
    for lesson, imitate in zip(lessons, imitators, strict=True):
        if lesson.vectors.shape[1] == width:  # As when a model rehearses what it knew.
            nn.init.eye_(imitate.get_parameter("weight"))
    weights = {head.name: lesson.weight for lesson in lessons for head in lesson.heads}

    def loss(batch: Batch) -> Tensor:
        inputs, places = corpus.inputs(batch)
        real, wanted = inputs["real"], [lesson.vectors[places].float() for lesson in lessons]
        with torch.no_grad():
            targets = {
                head.name: head.soft_targets(lesson.layers.of(head, vectors), real, lesson.temperature)
                for lesson, vectors in zip(lessons, wanted, strict=True)
                for head in lesson.heads
            }
        if TagHead.name in targets:
            inputs = with_some_tags(inputs, targets[TagHead.name][0].argmax(dim=-1))
        states = network.encoder(**inputs)
        total = 0 * states.sum()
        for lesson, imitate, vectors in zip(lessons, imitators, wanted, strict=True):
            distances = functional.mse_loss(imitate(states).float(), vectors, reduction="none").mean(dim=-1)
            total += lesson.weight * lesson.imitation * (distances * real).sum()
        for head in student.heads:
            if head.name in targets:
                own = network.heads.of(head, states)
                total += weights[head.name] * head.loss(own, real, targets[head.name])
        return total

    return Objective(corpus, loss, imitators)
