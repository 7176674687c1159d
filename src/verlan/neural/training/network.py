"""The networks: a pretrained encoder or a small one, which give a vector for each word, and their heads."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from verlan.neural.heads import Head, Heads
from verlan.neural.heads.head import Matrix, take
from verlan.neural.settings import WINDOW, Shape
from verlan.store import Arrays

_FURTHEST = 16
"""Attention tells apart the distances up to this one."""


class HeadLayers(nn.Module):
    """The parameters that some heads declare: a linear layer for each output, and the matrices."""

    def __init__(self, heads: Heads, shape: Shape) -> None:
        super().__init__()
        self.heads, self.shape = heads, shape
        self.matrices = nn.ParameterDict({name: _initial(one) for name, one in heads.matrices(shape).items()})
        for name, output in heads.outputs(shape).items():
            self.add_module(name, layer := nn.Linear(shape.width, len(output.rows)))
            layer.weight.data.mul_(output.gain)
        self.output_names = list(heads.outputs(shape))

    def forward(self, states: Tensor) -> dict[str, Tensor]:
        return {name: self.get_submodule(name)(states) for name in self.output_names}

    def of(self, head: Head, states: Tensor) -> dict[str, Tensor]:
        """What the loss of one head reads: its outputs, and the matrices."""
        outputs = {name: self.get_submodule(name)(states) for name in head.outputs(self.shape)}
        return outputs | dict(self.matrices)

    def arrays(self) -> Arrays:
        """The matrices, as kernels take them."""
        return {name: matrix.detach().float().cpu().numpy() for name, matrix in self.matrices.items()}


def _initial(matrix: Matrix) -> nn.Parameter:
    values = torch.zeros(len(matrix.rows), matrix.columns)
    if matrix.bias is not None:
        values.uniform_(-(matrix.columns**-0.5), matrix.columns**-0.5)[:, -1] = matrix.bias
    return nn.Parameter(values)


class Pretrained(nn.Module):
    """A transformer over subwords. What was typed, its case and a given tag join a word's first subword."""

    def __init__(self, transformer: Any, width: int, tags: int) -> None:
        super().__init__()
        self.transformer = transformer
        size = transformer.get_input_embeddings().requires_grad_(False).embedding_dim
        self.typed = nn.Linear(size, size, bias=False)
        self.given = nn.Embedding(tags + 1, size, padding_idx=0)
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
        return self.join(torch.cat([take(states, firsts), take(states, lasts)], dim=-1))


class Small(nn.Module):
    """A transformer with one position for each word, which is the sum of its features."""

    def __init__(self, shape: Shape, features: int, tags: int) -> None:
        super().__init__()
        self.features = nn.Embedding(features + 1, shape.embedding, padding_idx=0)
        self.given = nn.Embedding(tags + 1, shape.embedding, padding_idx=0)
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

    def __init__(self, encoder: Pretrained | Small, heads: HeadLayers) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return self.heads(self.encoder(**inputs))


def _norm(width: int) -> nn.LayerNorm:
    """Without a gain, so that all the channels suit one range of quantisation."""
    return nn.LayerNorm(width, elementwise_affine=False)


def _waves(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 200 ** -torch.linspace(0, 1, width // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
