"""The ``neural`` engine: one pass of an encoder gives every layer that a model has, with confidences."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import chain, islice, starmap
from struct import pack

import numpy as np

from verlan.engine import Analysis, Dependencies, Engine, Layer, Morphology, Request
from verlan.engine.pieces import join_pieces, split_request
from verlan.languages.lexicon import Lexicon
from verlan.neural.calibration import Curve
from verlan.neural.graph import Graph
from verlan.neural.heads import Decoder, Heads
from verlan.neural.readers import load_reader
from verlan.neural.runs import joined, runs_of
from verlan.neural.sentences import inputs_of, row_of, spellings_of
from verlan.neural.settings import PART, WINDOW, Shape
from verlan.store import Arrays, Model
from verlan.tree import Tree

_REMEMBERED_SPELLINGS = 1 << 15
_EMPTY = Analysis(Tree((), ()), morphology=Morphology((), ()), dependencies=Dependencies((), ()), entities=())


class NeuralEngine(Engine):
    """Sentences are run with those of their exact length: with no padding, neighbours change nothing."""

    def __init__(self, model: Model, lexicon: Lexicon, *, functions: bool = True) -> None:
        self._functions = functions
        self._row = lru_cache(_REMEMBERED_SPELLINGS)(self._pack_row)
        self._decoder = cache(self._make_decoder)
        model.build(PART, lambda arrays: self._load(arrays, model, lexicon))

    def _load(self, arrays: Arrays, model: Model, lexicon: Lexicon) -> None:
        settings = model.settings(PART)
        self._shape, self._heads = Shape(**settings["shape"]), Heads.from_arrays(arrays, settings["layers"])
        self._curves = {name: Curve(*curve) for name, curve in settings.get("calibration", {}).items()}
        self._reader, self._graph = load_reader(arrays, lexicon), Graph(arrays["graph"].tobytes())
        self.layers = frozenset(self._heads.layers)
        # The kernels check no index, so every size must be the one that the heads declare.
        outputs, matrices = self._heads.outputs(self._shape), self._heads.matrices(self._shape)
        self._matrices = {name: arrays[name] for name in matrices}
        if self._graph.sizes != {name: len(output.rows) for name, output in outputs.items()} or any(
            arrays[name].shape != (len(matrix.rows), matrix.columns) for name, matrix in matrices.items()
        ):
            raise ValueError("the graph, the heads and the labels differ in size")

    def analyse(self, requests: Sequence[Request], layers: Collection[Layer]) -> list[Analysis]:
        for request in requests:
            request.check()
        split = [split_request(one, WINDOW) if len(one.words) > WINDOW else [one] for one in requests]
        analyses = iter(self._analyse([piece for pieces in split for piece in pieces], frozenset(layers)))
        top = self._heads.usual_top if "trees" in layers else None
        return [
            join_pieces(pieces, list(islice(analyses, len(pieces))), top, "pieces")
            if len(pieces) > 1
            else next(analyses)
            for pieces in split
        ]

    def _analyse(self, requests: Sequence[Request], layers: frozenset[Layer]) -> list[Analysis]:
        decode, outputs = self._decoder(layers)
        if not outputs:
            return [Analysis()] * len(requests)
        analyses = [_EMPTY] * len(requests)
        runs = list(runs_of([len(request.words) for request in requests], alone=self._reader.alone))
        # All the inputs come first, while the lexicon is in the processor's cache.
        inputs = [self._inputs([requests[at] for at in run.positions]) for run in runs]
        for positions, found in joined(runs, (self._graph(own, outputs) for own in inputs)):
            decoded = decode([requests[at] for at in positions], found)
            for at, analysis in zip(positions, decoded, strict=True):
                analyses[at] = analysis
        return analyses

    def _make_decoder(self, layers: frozenset[Layer]) -> tuple[Decoder, list[str]]:
        """The decoder of some layers, and the outputs of the graph that it reads."""
        heads = self._heads.of_layers(layers)
        decoder = Decoder(heads, self._matrices, self._curves, functions=self._functions)
        return decoder, list(heads.outputs(self._shape))

    def _inputs(self, run: Sequence[Request]) -> Arrays:
        packed = b"".join(starmap(self._row, chain.from_iterable(map(spellings_of, run))))
        rows = np.frombuffer(packed, np.int32).reshape(len(run), len(run[0].words), -1)
        return inputs_of(rows, np.ones(rows.shape[:2], np.bool_), self._reader)

    def _pack_row(self, word: str, typed: str, tag: str) -> bytes:
        row = row_of((word, typed, tag), self._reader, self._heads.tags)
        return pack(f"{len(row)}i", *row)
