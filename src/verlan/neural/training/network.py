"""The networks: a pretrained encoder or a small one, which give a vector for each word, and their heads."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from verlan.neural.chart import SpanWeights
from verlan.neural.labels import Labels
from verlan.neural.readers import WINDOW
from verlan.neural.settings import Shape

_FURTHEST = 16
"""Attention tells apart the distances up to this one."""


class Outputs(NamedTuple):
    """For each word: the logits of its tag and function, and its vectors as a span's first and last word."""

    tags: Tensor
    functions: Tensor
    openings: Tensor
    closings: Tensor


class Heads(nn.Module):
    """`chart` computes the same span scores at run time."""

    def __init__(self, width: int, hidden: int, pointer: int, labels: Labels) -> None:
        super().__init__()
        words, spans = labels.of_words, labels.of_spans
        self.width, self.hidden, self.pointer = width, hidden, pointer
        self.tags = nn.Linear(width, len(words.categories))
        self.tag_functions = nn.Linear(width, len(words.functions))
        self.openings, self.closings = (nn.Linear(width, hidden + pointer) for _ in range(2))
        self.widths = nn.Parameter(torch.zeros(WINDOW, hidden))
        self.phrase = nn.Linear(hidden, 1)
        self.categories = nn.Linear(hidden, len(spans.categories))
        self.functions = nn.Linear(hidden, len(spans.functions))
        with torch.no_grad():
            self.openings.weight.mul_(0.5)
            self.closings.weight.mul_(0.5)
            self.phrase.bias.fill_(-2)  # Few spans are phrases.

    def forward(self, states: Tensor) -> Outputs:
        layers = self.tags, self.tag_functions, self.openings, self.closings
        return Outputs(*(layer(states) for layer in layers))

    def phrases(self, outputs: Outputs) -> Tensor:
        """The logit that each span is a phrase, as [sentence, first word, last word]."""
        openings, closings, hidden = outputs.openings, outputs.closings, self.hidden
        places = torch.arange(openings.shape[1], device=openings.device)
        widths = functional.embedding((places - places[:, None]).abs(), self.widths).to(openings.dtype)
        units = torch.relu(openings[:, :, None, :hidden] + closings[:, None, :, :hidden] + widths)
        pointed = openings[..., hidden:] @ closings[..., hidden:].transpose(1, 2)
        return self.phrase(units).squeeze(-1).float() + pointed

    def classes(self, outputs: Outputs, firsts: Tensor, lasts: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the categories and functions of some spans, given as [sentence, span]."""
        openings = _take(outputs.openings[..., : self.hidden], firsts)
        closings = _take(outputs.closings[..., : self.hidden], lasts)
        units = torch.relu(openings + closings + functional.embedding((lasts - firsts).abs(), self.widths))
        return self.categories(units), self.functions(units)

    def span_weights(self) -> SpanWeights:
        rows = [
            torch.cat([layer.weight, layer.bias[:, None]], dim=1)
            for layer in (self.phrase, self.categories, self.functions)
        ]
        return SpanWeights(*(array.detach().float().cpu().numpy() for array in (self.widths, *rows)))


class Pretrained(nn.Module):
    """A transformer over pieces. What was typed, its case and a given tag join a word's first piece."""

    def __init__(self, transformer: Any, width: int, labels: Labels) -> None:
        super().__init__()
        self.transformer = transformer
        size = transformer.get_input_embeddings().requires_grad_(False).embedding_dim
        self.typed = nn.Linear(size, size, bias=False)
        self.given = nn.Embedding(len(labels.of_words.categories) + 1, size, padding_idx=0)
        self.cases = nn.Embedding(3, size, padding_idx=0)
        self.join = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(2 * transformer.config.hidden_size, width), nn.GELU(), _norm(width)
        )
        for layer in (self.typed, self.cases, self.given):
            nn.init.zeros_(layer.weight)

    def forward(
        self,
        pieces: Tensor,
        firsts: Tensor,
        lasts: Tensor,
        typed: Tensor,
        cases: Tensor,
        given: Tensor,
        real: Tensor | None = None,
    ) -> Tensor:
        embed = self.transformer.get_input_embeddings()
        spelled = (embed(typed.clamp(min=0)) * (typed >= 0)[..., None]).sum(dim=2)
        vectors = embed(pieces.clamp(min=0))
        added = 0.1 * self.typed(spelled) + self.cases(cases) + self.given(given)
        vectors = vectors.scatter_add(1, firsts[..., None].expand_as(added), added)
        mask = None if real is None else pieces >= 0
        states = self.transformer(inputs_embeds=vectors, attention_mask=mask).last_hidden_state
        return self.join(torch.cat([_take(states, firsts), _take(states, lasts)], dim=-1))


class Small(nn.Module):
    """A transformer with one position for each word, which is the sum of its features."""

    def __init__(self, shape: Shape, features: int, labels: Labels) -> None:
        super().__init__()
        self.features = nn.Embedding(features + 1, shape.embedding, padding_idx=0)
        self.given = nn.Embedding(len(labels.of_words.categories) + 1, shape.embedding, padding_idx=0)
        self.word_norm, self.norm = _norm(shape.embedding), _norm(shape.width)
        self.neighbours = nn.Linear(3 * shape.embedding, shape.width)
        self.places = nn.Parameter(0.2 * _waves(WINDOW, shape.width))
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.dropout = 0.0
        with torch.no_grad():
            self.features.weight.mul_(0.03)
            self.given.weight.mul_(0.03)

    def forward(self, features: Tensor, given: Tensor, real: Tensor | None = None) -> Tensor:
        """`real` marks the words that are not padding."""
        if self.training:
            features = features * (torch.rand(features.shape, device=features.device) >= self.dropout)
        words = self.word_norm(self.features(features).sum(dim=2) + self.given(given))
        if real is not None:
            words = words * real[..., None]
        padded, length = functional.pad(words, (0, 0, 1, 1)), words.shape[1]
        states = self.neighbours(torch.cat([padded[:, :-2], words, padded[:, 2:]], dim=-1))
        states = states + self.places[:length]
        hidden = None if real is None else torch.where(real, 0.0, -1e4)[:, None, None]
        for layer in self.layers:
            states = layer(states, hidden, self.dropout if self.training else 0.0)
        return self.norm(states)


class Layer(nn.Module):
    """Attention with a bias for each distance, then a feed-forward layer; each normalises its input."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, self.heads = shape.width, shape.heads
        self.norm = _norm(width)
        self.attend, self.gather = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, shape.inner), nn.Linear(shape.inner, width)
        # Heads start out looking to one side, each with its own reach.
        offsets = torch.arange(-_FURTHEST, _FURTHEST + 1.0)[:, None] * (-1) ** torch.arange(self.heads)
        slopes = 0.4 ** (torch.arange(self.heads) // 2)
        self.biases = nn.Parameter(-offsets.abs() * slopes - 2.0 * (offsets <= 0))
        places = torch.arange(WINDOW, dtype=torch.int32)
        distances = (places - places[:, None]).clamp(-_FURTHEST, _FURTHEST) + _FURTHEST
        self.distances = nn.Buffer(distances, persistent=False)

    def forward(self, states: Tensor, hidden: Tensor | None, dropout: float) -> Tensor:
        bias = self.bias(states.shape[1])
        attended = self.attention(self.attend(self.norm(states)), bias if hidden is None else bias + hidden)
        states = states + functional.dropout(self.gather(attended), dropout, dropout > 0)
        changes = self.narrow(torch.relu(self.widen(self.norm(states))))
        return states + functional.dropout(changes, dropout, dropout > 0)

    def bias(self, length: int) -> Tensor:
        """[1, head, word that looks, word looked at]"""
        return functional.embedding(self.distances[:length, :length], self.biases).permute(2, 0, 1)[None]

    def attention(self, packed: Tensor, bias: Tensor) -> Tensor:
        queries, keys, values = packed.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        scores = queries @ keys.transpose(2, 3) * queries.shape[-1] ** -0.5 + bias
        return (scores.softmax(dim=-1) @ values).transpose(1, 2).flatten(2)


class Network(nn.Module):
    """An encoder with its heads."""

    def __init__(self, encoder: Pretrained | Small, heads: Heads) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads

    def forward(self, inputs: dict[str, Tensor]) -> Outputs:
        return self.heads(self.encoder(**inputs))


def _norm(width: int) -> nn.LayerNorm:
    """Without a gain, so that all the channels suit one range of quantisation."""
    return nn.LayerNorm(width, elementwise_affine=False)


def _take(vectors: Tensor, places: Tensor) -> Tensor:
    return vectors.gather(1, places[..., None].expand(-1, -1, vectors.shape[-1]))


def _waves(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 200 ** -torch.linspace(0, 1, width // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
