"""Sentences as one reader sees them, in batches on a device."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from verlan.neural.readers import Reader
from verlan.neural.sentences import Sentences, inputs_of, row_of

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# cuDNN plans attention again for each new shape, and nearly every batch has one.
torch.backends.cuda.enable_cudnn_sdp(False)


def on_device(array: NDArray[Any]) -> Tensor:
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return tensor.pin_memory().to(DEVICE, non_blocking=True) if DEVICE.type == "cuda" else tensor


def mixed_precision() -> torch.autocast:
    """Bfloat16 where the hardware has it: emulated, it is slower than float32."""
    native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if DEVICE.type == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


class Corpus:
    """Every distinct spelling is read once, into a table."""

    def __init__(self, sentences: Sentences, reader: Reader, tags: Mapping[str, int]) -> None:
        self.sentences, self._reader = sentences, reader
        self._table = np.array([row_of(one, reader, tags) for one in sentences.spellings], np.int32)
        sizes = reader.sizes(self._table[:, 1:])[sentences.numbers]
        self._sizes = np.add.reduceat(sizes, sentences.starts[:-1])

    def batches(self, positions: int, order: NDArray[np.int64] | None = None) -> list[NDArray[np.int64]]:
        """Sentences of like size, to at most so many positions with padding. Ties keep their `order`."""
        order = np.arange(len(self._sizes)) if order is None else order
        order = order[np.argsort(-self._sizes[order], kind="stable")]
        batches = []
        while len(order):
            count = max(positions // int(self._sizes[order[0]]), 1)
            batches.append(order[:count])
            order = order[count:]
        return batches

    def inputs(self, batch: NDArray[np.int64]) -> tuple[dict[str, Tensor], Tensor]:
        """An encoder's arguments, and where each word is among all those of the corpus."""
        places, real = self.sentences.places(batch)
        inputs = inputs_of(self._table[self.sentences.numbers[places]], real, self._reader) | {"real": real}
        return {name: on_device(array) for name, array in inputs.items()}, on_device(places)
