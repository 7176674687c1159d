"""One loss for both ways of learning: from a treebank's classes, and from a teacher's probabilities."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from verlan.neural.training.network import Heads, Outputs

_GIVEN = 0.03
"""The share of words whose tag the encoder is told, so that a tree follows the tags that a user imposes."""
_FUNCTIONS = 0.5
"""The weight of function labels beside tags and brackets."""


class Targets(NamedTuple):
    """A class is a number, -1 to teach nothing, or a last axis of probabilities."""

    tags: Tensor
    tag_functions: Tensor
    phrases: Tensor
    """[sentence, first word, last word]: the probability of a phrase."""
    spans: Tensor
    """The same shape: which cells are taught."""
    firsts: Tensor
    """[sentence, span], with `lasts`: the spans whose classes are taught, each with its weight."""
    lasts: Tensor
    weights: Tensor
    categories: Tensor
    functions: Tensor


def spans_of(real: Tensor) -> Tensor:
    """The cells of [sentence, first word, last word] that are spans of real words."""
    return (real[:, :, None] & real[:, None, :]).triu()


def with_some_tags(inputs: dict[str, Tensor], tags: Tensor) -> dict[str, Tensor]:
    """`tags` is -1 where none may be told."""
    told = (torch.rand(tags.shape, device=tags.device) < _GIVEN) & inputs["real"] & (inputs["given"] == 0)
    return inputs | {"given": torch.where(told, tags + 1, inputs["given"])}


def total_loss(heads: Heads, outputs: Outputs, targets: Targets, real: Tensor) -> Tensor:
    """Summed over the batch."""
    phrases = functional.binary_cross_entropy_with_logits(
        heads.phrases(outputs), targets.phrases, targets.spans.float(), reduction="sum"
    )
    categories, functions = heads.classes(outputs, targets.firsts, targets.lasts)
    return (
        phrases
        + _entropy(outputs.tags, targets.tags, real)
        + _entropy(categories, targets.categories, targets.weights)
        + _FUNCTIONS * _entropy(outputs.functions, targets.tag_functions, real)
        + _FUNCTIONS * _entropy(functions, targets.functions, targets.weights)
    )


def _entropy(logits: Tensor, target: Tensor, weights: Tensor) -> Tensor:
    ignored = -100 if target.is_floating_point() else -1
    losses = functional.cross_entropy(
        logits.flatten(0, 1).float(), target.flatten(0, 1), reduction="none", ignore_index=ignored
    )
    return (losses * weights.flatten()).sum()
