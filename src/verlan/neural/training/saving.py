"""Between a model in PyTorch and the arrays of a model's neural part."""

from collections.abc import Sequence

import torch

from verlan.engine import Request
from verlan.errors import InputError
from verlan.languages.lexicon import Lexicon
from verlan.neural.heads import Heads
from verlan.neural.readers import Features, load_reader
from verlan.neural.sentences import Sentences
from verlan.neural.settings import PART, Shape
from verlan.neural.training.export import export, weights_of
from verlan.neural.training.model import TorchModel
from verlan.store import Arrays, Model

_SAMPLED_SENTENCES = 600
"""Enough to find the range of each layer's input."""


def arrays_of(model: TorchModel, requests: Sequence[Request]) -> Arrays:
    """`requests` are typical input."""
    corpus = model.read(Sentences.of(requests[:: -(-len(requests) // _SAMPLED_SENTENCES)]))
    samples = [corpus.inputs(batch)[0] for batch in corpus.batches(1_000)]
    return {**export(model.network, samples), **model.reader.to_arrays(), **model.heads.to_arrays()}


def restored(model: Model, wanted_heads: Heads, lexicon: Lexicon) -> TorchModel:
    """A model's small encoder, to train further. Heads and labels that it did not have are untrained."""
    arrays, settings = model.read(PART), model.settings(PART)
    reader, heads = load_reader(arrays, lexicon), Heads.from_arrays(arrays, settings["layers"])
    if not isinstance(reader, Features):
        raise InputError.at(model.folder, "only a distilled model can be fine-tuned; train its encoder again")
    shape = Shape(**settings["shape"])
    extended = TorchModel.small(reader, wanted_heads, shape)
    stored = weights_of(arrays, heads.matrices(shape))
    known, wanted = _rows(heads, shape), _rows(extended.heads, shape)
    with torch.no_grad():
        for name, parameter in extended.network.named_parameters():
            if name in known:
                rows = [wanted[name].index(row) for row in known[name]]
                parameter[rows] = stored[name].to(parameter.device)
            elif name not in wanted:
                parameter.copy_(stored[name])
    return extended


def _rows(heads: Heads, shape: Shape) -> dict[str, Sequence[object]]:
    """What each row stands for, in the parameters that depend on the heads and their labels."""
    rows: dict[str, Sequence[object]] = {"encoder.given.weight": ["", *heads.tags]}
    for name, output in heads.outputs(shape).items():
        rows[f"heads.{name}.weight"] = rows[f"heads.{name}.bias"] = output.rows
    return rows | {f"heads.matrices.{name}": matrix.rows for name, matrix in heads.matrices(shape).items()}
