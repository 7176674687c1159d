"""From requests to the outputs of a network. What depends on a word's spelling alone is computed once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Request
from verlan.neural.cutting import VECTORS, cut_at_word_vectors
from verlan.neural.graph import Graph
from verlan.neural.readers import Features, Reader
from verlan.neural.sentences import Spelling, inputs_of, row_of, spellings_of
from verlan.runtime.batching import in_batches
from verlan.store import Arrays

_REMEMBERED_SPELLINGS = 40_000
"""About 30 MB. Words follow Zipf's law, so emptying a full cache costs little."""
_WORDS_IN_GROUP = 20_000
"""New spellings are described for many runs at once, while the lexicon is in the processor's cache."""
_SPELLINGS_IN_RUN = 32
"""The embeddings of more would not fit that cache."""


class Encoder:
    """Remembers the vector of each spelling or, for a pretrained encoder, the reader's row."""

    def __init__(self, graph: NDArray[np.uint8], reader: Reader, tags: Mapping[str, int]) -> None:
        self._reader, self._tags = reader, tags
        self._remembered: dict[Spelling, bytes] = {}
        if isinstance(reader, Features):
            of_words, of_sentences = map(Graph, cut_at_word_vectors(graph.data))
        else:
            of_words, of_sentences = None, Graph(graph.tobytes())
        self._of_words, self._of_sentences, self.sizes = of_words, of_sentences, of_sentences.sizes

    def __call__(self, runs: Iterable[Sequence[Request]], outputs: Sequence[str]) -> Iterator[Arrays]:
        """For each run of requests of one length, some outputs as [sentence, word, unit]."""
        for group in in_batches(runs, lambda run: len(run) * len(run[0].words), _WORDS_IN_GROUP):
            spellings = [list(chain.from_iterable(map(spellings_of, run))) for run in group]
            described = self._described(set().union(*spellings)).__getitem__
            for run, own in zip(group, spellings, strict=True):
                packed, shape = b"".join(map(described, own)), (len(run), len(run[0].words), -1)
                if self._of_words:
                    inputs: Arrays = {VECTORS: np.frombuffer(packed, np.float32).reshape(shape)}
                else:
                    inputs = self._inputs(np.frombuffer(packed, np.int32).reshape(shape))
                yield self._of_sentences(inputs, outputs)

    def _described(self, spellings: set[Spelling]) -> Mapping[Spelling, bytes]:
        """The vectors or the rows of these spellings, among others."""
        if len(remembered := self._remembered) >= _REMEMBERED_SPELLINGS:
            remembered = self._remembered = {}  # Another thread may still be reading the old one.
        new = list(spellings.difference(remembered))
        rows = np.array([[row_of(spelling, self._reader, self._tags) for spelling in new]], np.int32)
        for start in range(0, len(new), _SPELLINGS_IN_RUN):
            own = slice(start, start + _SPELLINGS_IN_RUN)
            found = rows[:, own]
            if self._of_words:
                found = self._of_words(self._inputs(found), [VECTORS])[VECTORS]
            remembered.update(zip(new[own], map(np.ndarray.tobytes, found[0]), strict=True))
        return remembered

    def _inputs(self, rows: NDArray[np.int32]) -> Arrays:
        return inputs_of(rows, np.ones(rows.shape[:2], np.bool_), self._reader)
