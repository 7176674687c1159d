"""Learning from gold examples, each of which teaches the heads whose layers it has."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from verlan.neural.heads import Example, Head
from verlan.neural.heads.tags import TagHead
from verlan.neural.sentences import Sentences
from verlan.neural.training.corpus import DEVICE, on_device
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import Batch, Objective

_TOLD = 0.03
"""The share of words whose tag the encoder is told, so that a tree follows the tags that a user imposes."""


def supervision(model: TorchModel, examples: Sequence[Example]) -> Objective:
    """The loss on a treebank.

    For examples that follow other conventions, auxiliary layers add a correction to a head's outputs. Those
    layers absorb the disagreement, so the head learns from these examples and keeps its own conventions.
    """
    corpus, network = model.read(Sentences.of(one.request for one in examples)), model.network
    golds = {head.name: _Gold(head, examples) for head in model.heads}
    corrections = nn.ModuleDict(
        {
            name: nn.Linear(model.shape.width, len(output.rows))
            for gold in golds.values()
            if gold.foreign.any()
            for name, output in gold.head.outputs(model.shape).items()
        }
    ).to(DEVICE)
    for parameter in corrections.parameters():
        nn.init.zeros_(parameter)

    def head_loss(gold: _Gold, batch: Batch, states: Tensor, real: Tensor) -> Tensor:
        own, foreign = network.heads.of(gold.head, states), gold.foreign[batch, None, None]
        for name in gold.head.outputs(model.shape) if foreign.any() else ():
            own[name] = own[name] + on_device(foreign) * corrections[name](states)
        return gold.head.loss(own, real, gold.head.gold_targets(gold.padded(batch), real))

    def loss(batch: Batch) -> Tensor:
        inputs = corpus.inputs(batch)[0]
        if tags := golds.get(TagHead.name):
            inputs = with_some_tags(inputs, tags.own_classes(batch, inputs["real"].shape[1]))
        states = network.encoder(**inputs)
        total = 0 * states.sum()  # A batch that teaches no head still has a gradient.
        for gold in golds.values():
            if len(rows := np.flatnonzero(gold.present[batch])):
                chosen, length = on_device(rows), int(corpus.sentences.lengths[batch[rows]].max())
                total += head_loss(
                    gold, batch[rows], states[chosen, :length], inputs["real"][chosen, :length]
                )
        return total

    return Objective(corpus, loss, corrections)


def with_some_tags(inputs: dict[str, Tensor], tags: Tensor) -> dict[str, Tensor]:
    """The encoder's inputs, with the tags of a few more words given. `tags` is -1 where none may be."""
    told = (torch.rand(tags.shape, device=tags.device) < _TOLD) & inputs["real"] & (inputs["given"] == 0)
    return inputs | {"given": torch.where(told, tags + 1, inputs["given"])}


class _Gold:
    """What some examples teach one head."""

    def __init__(self, head: Head, examples: Sequence[Example]) -> None:
        self.head = head
        self.present = np.array([head.is_in(one.gold) for one in examples])
        self.foreign = np.array([head.name in one.foreign for one in examples]) & self.present
        self._numbers: dict[int, NDArray[np.int32]] = {
            at: np.array(head.numbers(examples[at].gold, len(examples[at].request.words)), np.int32)
            for at in np.flatnonzero(self.present).tolist()
        }

    def padded(self, batch: Batch) -> Tensor:
        """As [sentence, row, column]."""
        own = [self._numbers[at] for at in batch]
        padded = np.full((len(own), max(map(len, own)), own[0].shape[1]), -1)
        for row, numbers in zip(padded, own, strict=True):
            row[: len(numbers)] = numbers
        return on_device(padded)

    def own_classes(self, batch: Batch, length: int) -> Tensor:
        """The first column as [sentence, word]; -1 in sentences that lack it or follow other conventions."""
        classes = np.full((len(batch), length), -1)
        for row, at in zip(classes, batch, strict=True):
            if self.present[at] and not self.foreign[at]:
                row[: len(self._numbers[at])] = self._numbers[at][:, 0]
        return on_device(classes)
