"""The settings of the neural engine and of its training."""

from __future__ import annotations

from dataclasses import dataclass, replace

PART = "neural"

WINDOW = 120
"""The most words that an encoder reads at once: at four subwords each, they fit a pretrained one's 512."""


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The sizes of a small encoder. Its time goes as ``layers * width * (2 * width + inner)``."""

    layers: int = 6
    width: int = 256
    inner: int = 512
    """Of the feed-forward layers."""
    heads: int = 8
    embedding: int = 160
    features: int = 80_000
    """The commonest are kept. With `embedding`, this sets most of a model's size and none of its time."""
    hidden: int = 192
    """Of the layer that scores and labels a span."""
    pointer: int = 64
    """Of the vectors whose product says that two words are the ends of one phrase."""
    arc: int = 96
    """Of the layer that labels a dependency, and of the vectors whose product scores it."""


TEACHER_SHAPE = Shape(width=512, hidden=320, pointer=128, arc=256)
"""On a pretrained encoder, only these four sizes apply."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """One run of AdamW: the rate rises over the first tenth of the steps, then falls to nothing."""

    epochs: int
    rate: float
    batch: int
    """In positions of the encoder, padding included."""
    pretrained_rate: float = 5e-5
    """For the weights that came with a pretrained encoder."""
    dropout: float = 0.05
    """Of a small encoder's features and layers."""


@dataclass(frozen=True, kw_only=True)
class NeuralSettings:
    """How a neural model is trained."""

    teaching: Schedule = Schedule(epochs=8, rate=1e-3, batch=600)
    """A pretrained encoder, on a treebank."""
    distilling: Schedule = Schedule(epochs=8, rate=1.5e-3, batch=1_400)
    """A small encoder, on what the first says of raw text."""
    tuning: Schedule = Schedule(epochs=12, rate=2e-4, batch=400, dropout=0.1)
    """A small encoder that is already trained, on a treebank."""
    shape: Shape = Shape()
    variations: int = 3
    """The copies of the treebank, with words swapped, that the teacher labels beside the raw text."""
    rehearsal: float = 2.0
    """The words of reference text that fine-tuning rehearses, for each word of the treebank."""
    rarest: int = 1
    """A chain of labels that occurs fewer times is never predicted."""

    def lasting(self, epochs: int | None, raw_epochs: int | None) -> NeuralSettings:
        """With other numbers of passes over the treebank, and over raw text."""
        return replace(
            self,
            teaching=replace(self.teaching, epochs=epochs or self.teaching.epochs),
            tuning=replace(self.tuning, epochs=epochs or self.tuning.epochs),
            distilling=replace(self.distilling, epochs=raw_epochs or self.distilling.epochs),
        )
