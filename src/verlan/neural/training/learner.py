"""A network with its reader and labels, and how it learns from a treebank."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from verlan.engine import Analysis, Request
from verlan.errors import InputError
from verlan.neural.calibration import Calibration
from verlan.neural.decoder import Decoder, Scores
from verlan.neural.labels import Example, Labels, chains_of
from verlan.neural.readers import Features, Pieces, Reader
from verlan.neural.sentences import Sentences
from verlan.neural.settings import TEACHER_SHAPE, Shape
from verlan.neural.training.corpus import DEVICE, Corpus, mixed_precision, on_device
from verlan.neural.training.losses import Targets, spans_of, total_loss, with_some_tags
from verlan.neural.training.network import Heads, Network, Pretrained, Small
from verlan.neural.training.optimise import Batch, Lesson

INFERENCE_BATCH = 32_000 if DEVICE.type == "cuda" else 2_000


@dataclass(frozen=True)
class Learner:
    """A neural model while it is in PyTorch."""

    network: Network
    reader: Reader
    labels: Labels
    shape: Shape

    @classmethod
    def pretrained(cls, encoder: str, labels: Labels) -> Learner:
        """New heads on an encoder of the Hugging Face hub, or in a folder."""
        from transformers import AutoModel, AutoTokenizer, logging

        logging.set_verbosity_error()  # It would list the weights of the pretraining head, which is dropped.
        try:
            reader = Pieces(AutoTokenizer.from_pretrained(encoder).backend_tokenizer.to_str())
            transformer = AutoModel.from_pretrained(encoder, dtype=torch.float32)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{encoder}: this encoder cannot be loaded ({cause})") from None
        transformer.pooler = None
        return cls._of(Pretrained(transformer, TEACHER_SHAPE.width, labels), reader, labels, TEACHER_SHAPE)

    @classmethod
    def small(cls, reader: Features, labels: Labels, shape: Shape) -> Learner:
        """A small encoder that knows nothing yet."""
        return cls._of(Small(shape, len(reader.numbers), labels), reader, labels, shape)

    @classmethod
    def _of(cls, encoder: Pretrained | Small, reader: Reader, labels: Labels, shape: Shape) -> Learner:
        heads = Heads(shape.width, shape.hidden, shape.pointer, labels)
        return cls(Network(encoder, heads).to(DEVICE).eval(), reader, labels, shape)

    def read(self, sentences: Sentences) -> Corpus:
        return Corpus(sentences, self.reader, self.labels)

    def parse(self, requests: Sequence[Request]) -> list[Analysis]:
        """Analyses of sentences that fit the window, to follow training by."""
        corpus = self.read(Sentences.of(requests))
        found: dict[int, Analysis] = {}
        decode = Decoder(self.labels, self.network.heads.span_weights(), Calibration())
        for batch in corpus.batches(INFERENCE_BATCH):
            with torch.no_grad(), mixed_precision():
                outputs = self.network(corpus.inputs(batch)[0])
            scores = Scores(*(output.float().contiguous().cpu().numpy() for output in outputs))
            run = [requests[at] for at in batch], scores
            found.update(zip(batch.tolist(), decode([run]), strict=True))
        return [found[at] for at in range(len(requests))]

    def lesson(self, examples: Sequence[Example]) -> Lesson:
        """Learning from a treebank."""
        corpus, gold = self.read(Sentences.of(one.request for one in examples)), _Gold(examples, self.labels)
        network, heads = self.network, self.network.heads
        # What other conventions change in the tags goes into the scaffold.
        foreign_tags = nn.Linear(heads.width, heads.tags.out_features).to(DEVICE)
        for parameter in foreign_tags.parameters():
            nn.init.zeros_(parameter)

        def loss(batch: Batch) -> Tensor:
            inputs, places = corpus.inputs(batch)
            targets, foreign = (
                gold.targets(batch, places, inputs["real"]),
                on_device(gold.foreign[batch, None]),
            )
            states = network.encoder(**with_some_tags(inputs, targets.tags.masked_fill(foreign, -1)))
            outputs = heads(states)
            outputs = outputs._replace(tags=outputs.tags + foreign[..., None] * foreign_tags(states))
            return total_loss(heads, outputs, targets, inputs["real"])

        return Lesson(corpus, loss, foreign_tags)


class _Gold:
    """The classes of a treebank's words and spans."""

    def __init__(self, examples: Sequence[Example], labels: Labels) -> None:
        of_word, of_span = cache(labels.of_words.numbers), cache(labels.of_spans.numbers)
        self.foreign = np.array([one.foreign_tags for one in examples])
        self._parsed = np.array([bool(one.tree.brackets) for one in examples])
        self._words = on_device(np.array([of_word(tag) for one in examples for tag in one.tree.tags]))
        self._spans: list[NDArray[np.int64]] = [
            np.array(
                [(start, end - 1, *of_span(chain), 1) for (start, end), chain in chains_of(one.tree).items()],
                np.int64,
            ).reshape(-1, 5)
            for one in examples
        ]

    def targets(self, batch: Batch, places: Tensor, real: Tensor) -> Targets:
        spans = np.zeros((len(batch), max(1, *(len(self._spans[at]) for at in batch)), 5), np.int64)
        phrases = np.zeros((*places.shape, places.shape[1]), np.float32)
        for row, own in enumerate(self._spans[at] for at in batch):
            spans[row, : len(own)] = own
            phrases[row, own[:, 0], own[:, 1]] = 1
        firsts, lasts, categories, functions, weights = on_device(spans).unbind(-1)
        parsed, (tags, tag_functions) = on_device(self._parsed[batch, None]), self._words[places].unbind(-1)
        tag_functions = tag_functions.masked_fill(~parsed, -1)
        taught = spans_of(real & parsed)
        return Targets(
            tags, tag_functions, on_device(phrases), taught, firsts, lasts, weights, categories, functions
        )
