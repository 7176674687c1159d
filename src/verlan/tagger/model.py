"""The tagger: training, loading, marginals, and jackknifing."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from verlan.clusters import Clusters
from verlan.engine import Request
from verlan.errors import InputError
from verlan.languages.lexicon import Lexicon
from verlan.store import Arrays, Model, checked, unpack_strings
from verlan.tagger.crf import forward_backward, potentials
from verlan.tagger.features import (
    SENTENCE_COLUMNS,
    WORD_COLUMNS,
    FeatureIndex,
    describe_contexts,
    describe_words,
)
from verlan.tagger.network import (
    Floats,
    Numbers,
    Weights,
    add_features,
    gather_inputs,
    hidden_layer,
    multiply,
)
from verlan.tagger.settings import TaggerSettings
from verlan.tree import Tree

PART = "tagger"

_DEFAULTS = TaggerSettings()
_CACHED_WORDS = 30_000  # About 20 MB. When they are all taken, the cache starts again.
_LONGEST_CACHED = 200  # A longer word is known by its two ends, which is all that its features read.
_CHUNK_WORDS = 3_000  # Sentences are scored about this many words at a time; fewer is slower.
_LONGEST_SENTENCE = 5_000  # A longer one is tagged in pieces, so that memory is bounded.
_BEAM = 1e-5  # A tag this far below the best of its word gets a marginal of 0.
_NO_COUNTS = np.zeros((0, 0), np.float32)


class Tagger:
    """A conditional random field over spelling, lexicon and cluster features. Threads may share one."""

    def __init__(self, arrays: Arrays, lexicon: Lexicon, clusters: Clusters | None) -> None:
        self.tags = tuple(unpack_strings(arrays["tags"]))
        self.lexicon, self.clusters = lexicon, clusters
        self._arrays = arrays
        self._tag_numbers = {tag: number for number, tag in enumerate(self.tags)}
        self._index = FeatureIndex(np.cumsum(checked(arrays["key_gaps"], np.uint32), dtype=np.uint32))
        self._weights = Weights.from_arrays(arrays, len(self._index.keys), len(self.tags))
        self._transitions = np.exp(self._weights.transitions)
        self._lock = threading.Lock()
        self._rows: dict[str, int] = {}
        self._keys = np.empty((_CACHED_WORDS, WORD_COLUMNS), np.uint32)
        self._vectors = np.empty((_CACHED_WORDS, self._weights.embeddings.shape[1]), np.float32)
        self._scores = np.empty((_CACHED_WORDS, len(self.tags)), np.float32)

    @classmethod
    def train(
        cls,
        sentences: Sequence[Tree],
        lexicon: Lexicon,
        clusters: Clusters | None,
        settings: TaggerSettings = _DEFAULTS,
        *,
        seed: int = 0,
        auxiliary: Sequence[Sequence[Tree]] = (),
    ) -> Tagger:
        """Learn from the leaves and tags of trees.

        `auxiliary` corpora have the same tag set, but may apply it differently. A feature tells the tagger
        which corpus a sentence is from, and new text is tagged as if it came from `sentences`.
        """
        from verlan.tagger.training import train_arrays

        return cls(
            train_arrays([sentences, *auxiliary], lexicon, clusters, settings, seed), lexicon, clusters
        )

    @classmethod
    def load(cls, model: Model, lexicon: Lexicon | None = None) -> Tagger:
        """The tagger of a model. Pass the model's lexicon if it is loaded already, to save the time."""
        known, clusters = Lexicon.load(model) if lexicon is None else lexicon, Clusters.load(model)
        return model.build(PART, lambda arrays: cls(arrays, known, clusters))

    def to_arrays(self) -> Arrays:
        """What `Model.write` stores. The lexicon and the clusters are parts of their own."""
        return self._arrays

    def marginals(self, requests: Sequence[Request]) -> Floats:
        """The probability of each tag, as [all the words of the requests, tags].

        A word whose request gives it one of `tags` has that tag alone, which informs its neighbours.
        """
        return np.concatenate([np.zeros((0, len(self.tags)), np.float32), *self._in_chunks(requests)])

    def tag(self, requests: Sequence[Request]) -> list[list[str]]:
        """The likeliest tag of each word, or the one that its request gives it."""
        best = [
            self.tags[tag] for chunk in self._in_chunks(requests) for tag in chunk.argmax(axis=1).tolist()
        ]
        tagged, start = [], 0
        for request in requests:
            tags = best[start : start + len(request.words)]
            for position, tag in (request.tags or {}).items():
                tags[position] = tag
            tagged.append(tags)
            start += len(tags)
        return tagged

    def _in_chunks(self, requests: Sequence[Request]) -> Iterator[Floats]:
        words: list[str] = []
        starts = [0]
        given: dict[int, int] = {}
        for request in requests:
            for position, tag in (request.tags or {}).items():
                if not 0 <= position < len(request.words):
                    raise InputError(f"a tag is given for word {position} of {len(request.words)}")
                if tag in self._tag_numbers:
                    given[len(words) + position] = self._tag_numbers[tag]
            for start in range(0, len(request.words), _LONGEST_SENTENCE):
                words += request.words[start : start + _LONGEST_SENTENCE]
                starts.append(len(words))
                if len(words) >= _CHUNK_WORDS:
                    yield self._marginals(words, starts, given)
                    given = {place - len(words): tag for place, tag in given.items() if place >= len(words)}
                    words, starts = [], [0]
        if words:
            yield self._marginals(words, starts, given)

    def _marginals(self, words: list[str], boundaries: list[int], given: dict[int, int]) -> Floats:
        weights, starts = self._weights, np.array(boundaries, np.int64)
        with self._lock:
            rows = self._cached_rows(words)
            contexts = describe_contexts(self._keys, rows, starts, np.zeros(len(starts), np.int64))
            vectors, scores = self._vectors.take(rows, axis=0), self._scores.take(rows, axis=0)
        sentence_vectors = np.zeros(vectors.shape, np.float32)
        add_features(weights, self._index(contexts), SENTENCE_COLUMNS, sentence_vectors, scores)
        hidden = hidden_layer(weights, gather_inputs(vectors, sentence_vectors, starts))
        scores += multiply(hidden, weights.output)[: len(words), : len(self.tags)]
        emissions = potentials(scores)
        for position, tag in given.items():
            if position < len(words):
                emissions[position] = 0
                emissions[position, tag] = 1
        return forward_backward(emissions, starts, self._transitions, _NO_COUNTS, _BEAM)

    def _cached_rows(self, words: list[str]) -> Numbers:
        """Each word's row in the cache of keys, vectors and scores, which is filled as needed."""
        rows = self._rows
        if len(rows) + len(words) > _CACHED_WORDS:
            rows.clear()
        if max(map(len, words)) > 2 * _LONGEST_CACHED:
            words = [word[:_LONGEST_CACHED] + word[_LONGEST_CACHED:][-_LONGEST_CACHED:] for word in words]
        if new := list(dict.fromkeys([word for word in words if word not in rows])):
            free = slice(len(rows), len(rows) + len(new))
            self._keys[free] = keys = describe_words(new, self.lexicon, self.clusters)
            self._vectors[free] = self._scores[free] = 0
            add_features(
                self._weights, self._index(keys), WORD_COLUMNS, self._vectors[free], self._scores[free]
            )
            rows.update(zip(new, range(free.start, free.stop), strict=True))
        return np.array([rows[word] for word in words], np.int32)


def jackknife(
    sentences: Sequence[Tree],
    lexicon: Lexicon,
    clusters: Clusters | None,
    settings: TaggerSettings = _DEFAULTS,
    *,
    folds: int = 10,
    seed: int = 0,
    extra: Sequence[Tree] = (),
) -> list[list[str]]:
    """Tag each sentence with a tagger that never saw it, so that the tags have the errors of new text.

    Folds are runs of consecutive sentences, which keeps a document's rare words out of its own training.
    Every fold also learns from `extra`.
    """
    if folds < 2:
        raise InputError(f"jackknifing needs at least 2 folds, not {folds}")
    tagged: list[list[str]] = []
    for start, end in pairwise(sorted({len(sentences) * fold // folds for fold in range(folds + 1)})):
        others = [*sentences[:start], *sentences[end:], *extra]
        tagger = Tagger.train(others, lexicon, clusters, settings, seed=seed)
        tagged += tagger.tag([Request(tree.leaves) for tree in sentences[start:end]])
    return tagged
