"""A neural model while it is in PyTorch: a network, with the reader of its inputs and its heads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from verlan.engine import Analysis, Request
from verlan.errors import InputError
from verlan.neural.heads import Decoder, Heads
from verlan.neural.readers import Features, Reader, Subwords
from verlan.neural.sentences import Sentences
from verlan.neural.settings import TEACHER_SHAPE, Shape
from verlan.neural.training.corpus import DEVICE, Corpus, mixed_precision
from verlan.neural.training.network import HeadLayers, Network, Pretrained, Small

INFERENCE_BATCH = 32_000 if DEVICE.type == "cuda" else 2_000


@dataclass(frozen=True)
class TorchModel:
    network: Network
    reader: Reader
    heads: Heads
    shape: Shape

    @classmethod
    def pretrained(cls, encoder: str, heads: Heads) -> TorchModel:
        """New heads on an encoder of the Hugging Face hub, or in a folder."""
        from transformers import AutoModel, AutoTokenizer, logging

        logging.set_verbosity_error()  # It would list the weights of the pretraining head, which is dropped.
        try:
            reader = Subwords(AutoTokenizer.from_pretrained(encoder).backend_tokenizer.to_str())
            transformer = AutoModel.from_pretrained(encoder, dtype=torch.float32)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{encoder}: this encoder cannot be loaded ({cause})") from None
        transformer.pooler = None
        return cls._of(
            Pretrained(transformer, TEACHER_SHAPE.width, len(heads.tags)), reader, heads, TEACHER_SHAPE
        )

    @classmethod
    def small(cls, reader: Features, heads: Heads, shape: Shape) -> TorchModel:
        """A small encoder that knows nothing yet."""
        return cls._of(Small(shape, len(reader.numbers), len(heads.tags)), reader, heads, shape)

    @classmethod
    def _of(cls, encoder: Pretrained | Small, reader: Reader, heads: Heads, shape: Shape) -> TorchModel:
        return cls(Network(encoder, HeadLayers(heads, shape)).to(DEVICE).eval(), reader, heads, shape)

    def read(self, sentences: Sentences) -> Corpus:
        return Corpus(sentences, self.reader, self.heads.tags)

    def analyse(self, requests: Sequence[Request]) -> list[Analysis]:
        """Every layer of sentences that fit the window, to follow training by."""
        corpus, decode = (
            self.read(Sentences.of(requests)),
            Decoder(self.heads, self.network.heads.arrays(), {}),
        )
        found: dict[int, Analysis] = {}
        for batch in corpus.batches(INFERENCE_BATCH):
            with torch.no_grad(), mixed_precision():
                outputs = self.network(corpus.inputs(batch)[0])
            arrays = {name: output.float().contiguous().cpu().numpy() for name, output in outputs.items()}
            found.update(zip(batch.tolist(), decode([requests[at] for at in batch], arrays), strict=True))
        return [found[at] for at in range(len(requests))]
