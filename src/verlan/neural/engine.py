"""The ``neural`` engine: one pass of an encoder gives tags, a tree, functions and confidences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from struct import pack

import numpy as np
import onnxruntime

from verlan.engine import Analysis, Engine, Layer, Request
from verlan.engine.pieces import join_pieces, split_request
from verlan.languages.lexicon import Lexicon
from verlan.neural.calibration import Calibration, Curve
from verlan.neural.chart import SpanWeights
from verlan.neural.decoder import Decoder, Scores
from verlan.neural.labels import Labels
from verlan.neural.readers import WINDOW, load_reader
from verlan.neural.sentences import Spelling, inputs_of, row_of, spellings_of
from verlan.neural.settings import PART
from verlan.store import Arrays, Model
from verlan.tree import Tree

_WORDS_IN_RUN = 256
"""More would not fit the processor's cache."""
_REMEMBERED_SPELLINGS = 1 << 15
_EMPTY = Analysis(Tree((), ()), 1.0)


class NeuralEngine(Engine):
    """Sentences are run with those of their exact length: with no padding, neighbours change nothing."""

    layers = frozenset({"tags", "trees"})

    def __init__(self, model: Model, lexicon: Lexicon, *, functions: bool = True) -> None:
        curves = model.settings(PART).get("calibration", ())
        model.build(PART, lambda arrays: self._load(arrays, curves, lexicon, functions))
        self._row = lru_cache(_REMEMBERED_SPELLINGS)(self._pack_row)

    def _load(
        self, arrays: Arrays, curves: Sequence[Sequence[float]], lexicon: Lexicon, functions: bool
    ) -> None:
        self._labels, self._reader = Labels.from_arrays(arrays), load_reader(arrays, lexicon)
        weights = SpanWeights(*(arrays[name] for name in SpanWeights._fields))
        calibration = Calibration(*(Curve(*curve) for curve in curves))
        self._decode = Decoder(self._labels, weights, calibration, functions=functions)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Workers are processes, each with its core.
        try:
            self._session = onnxruntime.InferenceSession(
                arrays["graph"].tobytes(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise ValueError(error) from None
        sizes = [output.shape[-1] for output in self._session.get_outputs()]
        if sizes[:2] != list(self._labels.of_words.fits.shape) or not weights.suit(
            self._labels, WINDOW, *sizes[2:]
        ):
            raise ValueError("the graph, the heads and the labels differ in size")

    def analyse(self, requests: Sequence[Request], layers: Collection[Layer]) -> list[Analysis]:
        trees = "trees" in layers
        for request in requests:
            request.check()
        windows = [split_request(one, WINDOW) if len(one.words) > WINDOW else [one] for one in requests]
        flat = [window for own in windows for window in own]
        found = dict.fromkeys(range(len(flat)), _EMPTY)
        numbers = list(self._runs(flat))
        runs = [[flat[number] for number in own] for own in numbers]
        scores = map(self._score, list(map(self._inputs, runs)))
        decoded = self._decode(zip(runs, scores, strict=True), trees=trees)
        found.update(zip(chain(*numbers), decoded, strict=True))
        analyses = iter(found.values())
        top = self._labels.sentence if trees else None
        return [
            next(analyses)
            if len(own) == 1
            else join_pieces(own, list(islice(analyses, len(own))), top, "pieces")
            for own in windows
        ]

    def _runs(self, requests: Sequence[Request]) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for number, request in enumerate(requests):
            by_length[len(request.words)].append(number)
        by_length.pop(0, None)
        for length, numbers in by_length.items():
            size = 1 if self._reader.alone else _WORDS_IN_RUN // length
            yield from (numbers[start : start + size] for start in range(0, len(numbers), size))

    def _inputs(self, run: Sequence[Request]) -> Arrays:
        packed = b"".join([row for request in run for row in map(self._row, spellings_of(request))])
        rows = np.frombuffer(packed, np.int32).reshape(len(run), len(run[0].words), -1)
        return inputs_of(rows, np.ones(rows.shape[:2], np.bool_), self._reader)

    def _score(self, inputs: Arrays) -> Scores:
        return Scores(*self._session.run(None, inputs))

    def _pack_row(self, spelling: Spelling) -> bytes:
        row = row_of(spelling, self._reader, self._labels)
        return pack(f"{len(row)}i", *row)
