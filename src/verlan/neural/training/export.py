"""A network as an ONNX graph with weights of one byte, and back.

A small encoder also multiplies in integers. The range of each product's input is measured here, once, and
not on each batch as in dynamic quantisation, so that a sentence's result does not depend on its neighbours.
"""

from __future__ import annotations

import copy
import logging
import warnings
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import onnx
import torch
from onnx_ir.passes.common import CommonSubexpressionEliminationPass, DeduplicateInitializersPass
from torch import Tensor, nn
from torch.export import Dim
from torch.onnx.ops import symbolic, symbolic_multi_out

from verlan.neural.settings import WINDOW
from verlan.neural.training.network import Layer, Network, Small
from verlan.store import Arrays

_OPSET = 23
_PRODUCT_LEVELS = 63
"""Without VNNI a processor adds two products in 16 bits; weights of 7 bits cannot overflow there."""
_FEATURE_LEVELS = 15
"""A word sums many features, so coarse ones lose nothing, and they compress to half a byte."""
_OUTLIERS = 1e-6
"""The share of a product's inputs that may fall beyond each end of its range."""


class _Rounded(nn.Module):
    """A matrix as bytes, with a scale for each row."""

    rounded: Tensor
    scales: Tensor

    def __init__(self, weight: Tensor, levels: int) -> None:
        super().__init__()
        scales = weight.detach().abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / levels
        self.register_buffer("rounded", (weight.detach() / scales).round().to(torch.int8))
        self.register_buffer("scales", scales)


class _Embedding(_Rounded):
    def forward(self, numbers: Tensor) -> Tensor:
        embed = nn.functional.embedding
        return embed(numbers, self.rounded).float() * embed(numbers, self.scales)


class _Linear(_Rounded):
    """With the `bounds` of its input, an integer product; without, the weights become floats at loading."""

    def __init__(self, layer: nn.Linear, bounds: tuple[float, float] | None) -> None:
        super().__init__(layer.weight, _PRODUCT_LEVELS if bounds else 127)
        self.rounded, self.scales = self.rounded.T.contiguous(), self.scales.flatten()
        self.bias, self.bounds = layer.bias, bounds

    def forward(self, inputs: Tensor) -> Tensor:
        if self.bounds is None:
            outputs = inputs @ (self.rounded.float() * self.scales)
            return outputs if self.bias is None else outputs + self.bias
        low, high = self.bounds
        step = max(high - low, 1e-6) / 255
        scale, zero = torch.tensor(step), torch.tensor(round(-low / step), dtype=torch.uint8)
        whole = symbolic("QuantizeLinear", [inputs, scale, zero], dtype=torch.uint8, shape=inputs.shape)
        return symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            [whole, self.rounded, scale, self.scales, zero, None, self.bias],
            dtype=torch.float32,
            shape=(*inputs.shape[:-1], len(self.scales)),
            version=1,
        )


def _fused_attention(heads: int, packed: Tensor, bias: Tensor) -> Tensor:
    """`Layer.attention` as one operator."""
    shape, kind = (*packed.shape[:-1], packed.shape[-1] // 3), torch.float32
    parts = symbolic_multi_out(
        "Split", [packed], {"axis": -1, "num_outputs": 3}, dtypes=[kind] * 3, shapes=[shape] * 3
    )
    return symbolic(
        "Attention", [*parts, bias], {"q_num_heads": heads, "kv_num_heads": heads}, dtype=kind, shape=shape
    )


def _sliced_bias(layer: Layer, length: int) -> Tensor:
    """That of the whole window is a constant, which ONNX Runtime works out once."""
    corners = torch.tensor([0, 0]), torch.full((2,), length), torch.tensor([2, 3])
    shape = 1, layer.heads, length, length
    return symbolic("Slice", [Layer.bias(layer, WINDOW), *corners], dtype=torch.float32, shape=shape)


@torch.no_grad()
def _centre(encoder: Small) -> None:
    """Subtract the mean from everything that is added to the states. Layer norms then become RMS norms."""
    encoder.places.sub_(encoder.places.mean(dim=1, keepdim=True))
    for name, module in list(encoder.named_modules()):
        if name.endswith(("neighbours", "gather", "narrow")):
            for parameter in module.parameters():
                parameter -= parameter.mean(dim=0)
        elif name.rpartition(".")[2] == "norm":
            encoder.set_submodule(name, nn.RMSNorm(module.normalized_shape, module.eps))


def export(network: Network, samples: list[dict[str, Tensor]]) -> Arrays:
    """The graph and the heads' matrices. `samples` are batches of the encoder's arguments."""
    network = copy.deepcopy(network).cpu().eval()
    samples = [{name: tensor.cpu() for name, tensor in sample.items()} for sample in samples]
    small, matrices = isinstance(network.encoder, Small), network.heads.arrays()
    bounds = _bounds(network, samples) if small else {}
    if isinstance(network.encoder, Small):
        _centre(network.encoder)
    for name, module in list(network.named_modules()):
        if isinstance(module, Layer):
            module.attention = partial(_fused_attention, module.heads)  # type: ignore[method-assign]
            module.bias = partial(_sliced_bias, module)  # type: ignore[method-assign]
        elif isinstance(module, nn.Linear):
            network.set_submodule(name, _Linear(module, bounds.get(name)))
        elif type(module) is nn.Embedding:
            levels = _FEATURE_LEVELS if name == "encoder.features" else 127
            network.set_submodule(name, _Embedding(module.weight, levels))
    graph = _trace(network, samples[0], batched=small)
    return {"graph": np.frombuffer(graph.SerializeToString(), np.uint8), **matrices}


@torch.no_grad()
def _bounds(network: Network, samples: Iterable[dict[str, Tensor]]) -> dict[str, tuple[float, float]]:
    seen: dict[str, list[np.ndarray]] = defaultdict(list)

    def record(name: str, _: nn.Module, arguments: tuple[Tensor]) -> None:
        seen[name].append(np.quantile(arguments[0].numpy(), [_OUTLIERS, 1 - _OUTLIERS]))

    layers = [(name, layer) for name, layer in network.named_modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(partial(record, name)) for name, layer in layers]
    for sample in samples:
        network(sample)
    for hook in hooks:
        hook.remove()
    return {name: (min(float(np.min(own)), 0), max(float(np.max(own)), 0)) for name, own in seen.items()}


def _trace(network: Network, sample: dict[str, Tensor], *, batched: bool) -> onnx.ModelProto:
    """The tracer takes a size of 1 for a constant, so it is shown blank inputs of other sizes."""
    words, sentences = Dim("words", max=WINDOW), {0: Dim("sentences")} if batched else {}
    inputs = {
        name: tensor.new_zeros((3 if batched else 1, 7 if name == "pieces" else 5, *tensor.shape[2:]))
        for name, tensor in sample.items()
        if name != "real"
    }
    shapes = {name: sentences | {1: Dim.DYNAMIC if name == "pieces" else words} for name in inputs}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            kwargs={"inputs": inputs},
            dynamic_shapes={"inputs": shapes},
            input_names=list(inputs),
            output_names=network.heads.output_names,
            opset_version=_OPSET,
            optimize=False,  # It would fold and rename the weights, which `weights_of` needs.
            verbose=False,
        )
    assert program is not None
    DeduplicateInitializersPass(size_limit=2)(program.model)
    CommonSubexpressionEliminationPass()(program.model)
    model = program.model_proto
    # The tracer notes where each line of code is on the trainer's disk.
    parts: list[Any] = [model, model.graph, *model.graph.node, *model.graph.input, *model.graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    del model.graph.value_info[:]
    return model


def weights_of(arrays: Arrays, matrices: Iterable[str]) -> dict[str, Tensor]:
    """The inverse of `export`, but for rounding: what `Network.load_state_dict` takes."""
    graph = onnx.load_from_string(arrays["graph"].tobytes()).graph
    stored = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in graph.initializer}
    weights = dict(stored)
    for name in stored:
        if name.endswith(".rounded"):
            layer = name.removesuffix(".rounded")
            weight = stored[name] * (scales := stored[f"{layer}.scales"])
            weights[f"{layer}.weight"] = weight.T if scales.dim() == 1 else weight
    return weights | {f"heads.matrices.{name}": torch.tensor(arrays[name]) for name in matrices}
