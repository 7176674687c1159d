"""Parsing with a product of grammars: every sentence gets a tree over its own words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Analysis, Request
from verlan.engine.pieces import join_pieces, split_request
from verlan.grammar.coarse_tables import Sentence
from verlan.grammar.constraints import Constraints
from verlan.grammar.product import Product
from verlan.grammar.search import Derivation, Search
from verlan.grammar.settings import ParserSettings
from verlan.grammar.terminals import substate_ratios
from verlan.runtime.batching import in_batches
from verlan.tree import Tree

Floats = NDArray[np.float32]

_BATCH_WORDS = 1000
"""Enough for a grammar to use its rules many times, and few enough for their scores to stay in the cache."""


class _Leaves(NamedTuple):
    """The (word, tag) pairs worth trying, for a run of words."""

    first: NDArray[np.int32]
    symbols: NDArray[np.int32]
    scores: Floats
    emissions: Callable[[int], Floats]
    """For a member of the product, by [leaf, substate]."""


class Parser:
    """Coarse-to-fine parsing with max-rule-product decoding. Threads may share one."""

    def __init__(self, product: Product, settings: ParserSettings | None = None) -> None:
        self.product, self.settings = product, settings or ParserSettings()
        self._search = Search(product, self.settings)
        self._constraints = Constraints(product.backbone)
        backbone = product.backbone
        frequencies = backbone.frequencies[backbone.first_tag : backbone.first_intermediate]
        self._tag_priors = (frequencies / frequencies.sum()).astype(np.float32)

    def parse(self, requests: Sequence[Request], tag_weights: Floats | None = None) -> list[Analysis]:
        """A tree for each request, without functions.

        `tag_weights` is [word of the batch, tag of the backbone]: P(tag | sentence), from a tagger.
        """
        analyses, start = [], 0
        for batch in in_batches(requests, lambda request: len(request.words), _BATCH_WORDS):
            end = start + sum(len(request.words) for request in batch)
            analyses += self._parse(batch, None if tag_weights is None else tag_weights[start:end])
            start = end
        return analyses

    def _parse(self, requests: Sequence[Request], tag_weights: Floats | None) -> list[Analysis]:
        keys = self.product.terminals.keys(word for request in requests for word in request.words)
        weights = self._weigh_tags(keys, tag_weights)
        bounds = list(pairwise(accumulate((len(request.words) for request in requests), initial=0)))
        imposed = weights.copy()
        for request, (start, _) in zip(requests, bounds, strict=True):
            self._impose(request, imposed[start:])
        leaves = self._leaves(keys, imposed, self.settings.least_tag)
        derivations = self._try(requests, leaves, self.settings)
        return [
            _analysis(request, found)
            if found
            else self._recover(request, keys[:, start:end], weights[start:end])
            for request, found, (start, end) in zip(requests, derivations, bounds, strict=True)
        ]

    def _weigh_tags(self, keys: NDArray[Any], tag_weights: Floats | None) -> Floats:
        if tag_weights is None:
            return self.product.terminals.tag_probabilities(keys)
        # The floor leaves every tag possible, for when no tree fits the likely ones.
        weights = np.maximum(tag_weights, np.float32(1e-9)) ** np.float32(self.settings.tagger_weight)
        if self.settings.lexicon_weight:
            weights *= self.product.terminals.tag_probabilities(keys) ** np.float32(
                self.settings.lexicon_weight
            )
        return weights

    def _impose(self, request: Request, weights: Floats) -> None:
        """A tag that the grammar lacks constrains nothing: it is put back on the finished tree."""
        for position, tag in (request.tags or {}).items():
            if (column := self.product.backbone.tag_ids.get(tag)) is not None:
                weights[position] = 0
                weights[position, column] = 1

    def _leaves(self, keys: NDArray[Any], weights: Floats, least: float) -> _Leaves:
        terminals = self.product.terminals
        weights = weights / weights.max(axis=1, keepdims=True)
        words, tags = np.nonzero(weights >= least)
        scores = weights[words, tags] / self._tag_priors[tags]
        return _Leaves(
            np.searchsorted(words, np.arange(len(weights) + 1)).astype(np.int32),
            (tags + self.product.backbone.first_tag).astype(np.int32),
            scores,
            partial(self._emissions, terminals.rows(keys[:, words], tags), tags, scores),
        )

    def _emissions(self, rows: NDArray[Any], tags: NDArray[Any], scores: Floats, index: int) -> Floats:
        terminals, member = self.product.terminals, self._search.members[index]
        levels = (
            (
                np.square(member.shares.take(own, axis=0), dtype=np.float32) * (totals[:, None] / 255**2),
                totals,
            )
            for own, totals in zip(rows, terminals.totals[rows], strict=True)
        )
        return substate_ratios(member.priors[tags], levels, terminals.settings) * scores[:, None]

    def _try(
        self, requests: Sequence[Request], leaves: _Leaves, settings: ParserSettings
    ) -> list[Derivation | None]:
        def sentences() -> Iterator[Sentence | None]:
            start = 0
            for request in requests:
                length = len(request.words)
                if length > settings.longest:
                    yield None
                else:
                    constraints = self._constraints(request.brackets, length)
                    first = leaves.first[start : start + length + 1]
                    yield Sentence(first, leaves.symbols, leaves.scores, *constraints)
                start += length

        return self._search(sentences(), leaves.emissions, settings)

    def _recover(self, request: Request, keys: NDArray[Any], weights: Floats) -> Analysis:
        """Widen the beam, then drop the constraints, then parse the sentence in pieces."""
        length = len(request.words)
        if length <= self.settings.longest:
            wide = replace(self.settings, beam=0.0, coarse_threshold=self.settings.coarse_threshold / 10)
            attempts = {"wider beam": request}
            if request.tags:
                attempts["tags dropped"] = request._replace(tags=None)
            if request.brackets:
                attempts["constraints dropped"] = Request(request.words)
            for fallback, relaxed in attempts.items():
                imposed = np.maximum(weights, np.float32(1e-7))
                self._impose(relaxed, imposed)
                if found := self._try([relaxed], self._leaves(keys, imposed, 1e-8), wide)[0]:
                    return _analysis(relaxed, found, fallback)
        if length == 1:
            tag = self.product.backbone.tags[weights[0].argmax()]
            return _analysis(request, Derivation([tag], (), 0.0), "fragments")
        too_long = length > self.settings.longest
        pieces = split_request(request, self.settings.longest // 3 if too_long else (length + 1) // 2)
        bounds = accumulate((len(piece.words) for piece in pieces), initial=0)
        analyses = [
            self.parse([piece], weights[start:end])[0]
            for piece, (start, end) in zip(pieces, pairwise(bounds), strict=True)
        ]
        return join_pieces(
            pieces, analyses, self.product.backbone.sentence_label, "pieces" if too_long else "fragments"
        )


def _analysis(request: Request, found: Derivation, fallback: str | None = None) -> Analysis:
    for position, tag in (request.tags or {}).items():
        found.tags[position] = tag
    return Analysis(Tree(tuple(request.words), tuple(found.tags), found.brackets), found.confidence, fallback)
