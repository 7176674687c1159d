"""What every head provides: its labels, its parameters, its loss, its distillation target and its decoder.

Heads are loaded to parse, when PyTorch is not installed. So a head declares its parameters as plain data,
from which training builds the modules and exports them, and its loss calls only the methods of tensors.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from numpy.typing import NDArray

from verlan.engine import Analysis, Layer, Request
from verlan.neural.calibration import Curve
from verlan.neural.classifiers import Integers
from verlan.neural.settings import Shape
from verlan.store import Arrays, pack_strings, unpack_strings

if TYPE_CHECKING:
    from torch import Tensor

    Tensors = Mapping[str, Tensor]
    """A head's outputs, as [sentence, word, unit], and its matrices, by name."""

Findings = dict[str, Sequence[Any]]
"""Some fields of `Analysis`, by name, each with its value for every request of a run."""


class Run(NamedTuple):
    """Requests that are decoded together."""

    requests: Sequence[Request]
    lengths: Integers
    is_padded: bool
    """Whether the lengths differ."""
    outputs: Arrays
    """The network's, as [sentence, word, unit]."""
    found: Findings
    """By the heads that have decoded so far."""

    def rows(self, values: NDArray[Any]) -> list[list[Any]]:
        """An array of [sentence, word] as a list for each request, without its padding."""
        rows = values.tolist()
        if self.is_padded:
            for row, request in zip(rows, self.requests, strict=True):
                del row[len(request.words) :]
        return rows


Decode = Callable[[Run], Findings]


class Example(NamedTuple):
    """A request and its right analysis, which may have any subset of layers."""

    request: Request
    gold: Analysis
    foreign: Sequence[str] = ()
    """The names of the heads for which it follows other conventions than the model should."""


class Output(NamedTuple):
    """A linear layer over each word's vector, and an output of the exported graph."""

    rows: Sequence[object]
    """What each unit stands for, so that fine-tuning finds its weights again once labels are added."""
    gain: float = 1.0
    """Scales its initial weights."""


class Matrix(NamedTuple):
    """Parameters that are stored beside the graph, for a kernel to apply."""

    rows: Sequence[object]
    columns: int
    bias: float | None = None
    """For a classifier, the initial value of its last column, the bias. Other matrices start at zero."""


class Decoding(NamedTuple):
    """What a decoder needs besides the network's outputs."""

    matrices: Arrays
    curve: Curve = Curve()
    """Calibrates the head's confidences."""
    functions: bool = True
    """Whether labels are given their functions."""


@dataclass(frozen=True)
class Head(ABC):
    """The fields of a subclass are its lists of labels, and are stored under their own names."""

    name: ClassVar[str]
    layer: ClassVar[Layer]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(unpack_strings(arrays[field.name]) for field in fields(cls)))

    def to_arrays(self) -> Arrays:
        return {field.name: pack_strings(getattr(self, field.name)) for field in fields(self)}

    @abstractmethod
    def is_in(self, gold: Analysis) -> bool:
        """Whether a gold analysis teaches this head. If not, the head has no loss on its sentence."""

    @abstractmethod
    def extended(self, golds: Sequence[Analysis], rarest: int) -> Self:
        """With the labels of some analyses too. It may leave out those seen fewer than `rarest` times."""

    @abstractmethod
    def outputs(self, shape: Shape) -> dict[str, Output]: ...

    def matrices(self, shape: Shape) -> dict[str, Matrix]:
        return {}

    @abstractmethod
    def numbers(self, gold: Analysis, length: int) -> Sequence[Sequence[int]]:
        """A gold analysis of `length` words as rows of class numbers, where -1 teaches nothing."""

    def gold_targets(self, numbers: Tensor, real: Tensor) -> Sequence[Tensor]:
        """The targets of `loss`, from `numbers` as [sentence, row, column], padded with -1."""
        return numbers.unbind(-1)

    @abstractmethod
    def soft_targets(self, teacher: Tensors, real: Tensor, temperature: float) -> Sequence[Tensor]:
        """The targets of `loss`, from the probabilities of a teacher with the same labels."""

    @abstractmethod
    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        """Summed over a batch. `real` marks the words that are not padding."""

    @abstractmethod
    def decoder(self, decoding: Decoding) -> Decode: ...


def softened(logits: Tensor, temperature: float) -> Tensor:
    """A teacher's probabilities, as a target."""
    return (logits.float() / temperature).softmax(dim=-1)


def cross_entropy(logits: Tensor, target: Tensor, weights: Tensor) -> Tensor:
    """Summed. `target` has class numbers, where -1 teaches nothing, or a last axis of probabilities."""
    scores = logits.float().log_softmax(dim=-1)
    if target.is_floating_point():
        return -((scores * target).sum(dim=-1) * weights).sum()
    return -(scores.gather(-1, target.clamp(min=0)[..., None])[..., 0] * (target >= 0) * weights).sum()


def classify(classifier: Tensor, hidden: Tensor) -> Tensor:
    """The logits that a `Matrix` with a bias gives."""
    return hidden @ classifier[:, :-1].T + classifier[:, -1]


def take(vectors: Tensor, places: Tensor) -> Tensor:
    """From [sentence, word, unit], the vectors of the words at `places`, given as [sentence, place]."""
    return vectors.gather(1, places[..., None].expand(-1, -1, vectors.shape[-1]))


def look_up(table: Tensor, rows: Tensor) -> Tensor:
    """``table[rows]``, with a gradient that is quick to compute on a processor."""
    return table.index_select(0, rows.flatten()).unflatten(0, rows.shape)
