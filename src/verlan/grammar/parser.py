"""Parsing with a product of grammars: every sentence gets a tree over its own words."""

from collections.abc import Sequence
from dataclasses import replace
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
from verlan.tree import Tree

Floats = NDArray[np.float32]


class _Leaves(NamedTuple):
    """The (word, tag) pairs worth trying, for a run of words."""

    first: NDArray[np.int32]
    symbols: NDArray[np.int32]
    scores: Floats
    emissions: list[Floats]


class Parser:
    """Coarse-to-fine parsing with max-rule-product decoding. Threads may share one."""

    def __init__(self, product: Product, settings: ParserSettings | None = None) -> None:
        self.product, self.settings = product, settings or ParserSettings()
        self._search = Search(product, self.settings)
        self._constraints = Constraints(product.backbone)
        backbone, members = product.backbone, self._search.members
        frequencies = backbone.frequencies[backbone.first_tag : backbone.first_intermediate]
        self._tag_priors = (frequencies / frequencies.sum()).astype(np.float32)
        self._priors = np.hstack([member.priors for member in members])
        self._shares = np.hstack([member.shares for member in members])
        self._columns = list(pairwise(accumulate((member.priors.shape[1] for member in members), initial=0)))

    def parse(self, requests: Sequence[Request], tag_weights: Floats | None = None) -> list[Analysis]:
        """A tree for each request, without functions.

        `tag_weights` is [word of the batch, tag of the backbone]: P(tag | sentence), from a tagger.
        """
        if not requests:
            return []
        keys = self.product.terminals.keys(word for request in requests for word in request.words)
        weights = self._weigh_tags(keys, tag_weights)
        bounds = list(pairwise(accumulate((len(request.words) for request in requests), initial=0)))
        imposed = weights.copy()
        for request, (start, _) in zip(requests, bounds, strict=True):
            self._impose(request, imposed[start:])
        leaves = self._leaves(keys, imposed, self.settings.least_tag)
        analyses = []
        for request, (start, end) in zip(requests, bounds, strict=True):
            found = self._try(request, leaves, start, self.settings)
            if found:
                analyses.append(_analysis(request, found))
            else:
                analyses.append(self._recover(request, keys[:, start:end], weights[start:end]))
        return analyses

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
        levels = (
            (
                np.square(self._shares[rows], dtype=np.float32) * (terminals.totals[rows, None] / 255**2),
                terminals.totals[rows],
            )
            for rows in terminals.rows(keys[:, words], tags)
        )
        emissions = substate_ratios(self._priors[tags], levels, terminals.settings) * scores[:, None]
        return _Leaves(
            np.searchsorted(words, np.arange(len(weights) + 1)).astype(np.int32),
            (tags + self.product.backbone.first_tag).astype(np.int32),
            scores,
            [np.ascontiguousarray(emissions[:, start:end]) for start, end in self._columns],
        )

    def _try(
        self, request: Request, leaves: _Leaves, start: int, settings: ParserSettings
    ) -> Derivation | None:
        length = len(request.words)
        if length > settings.longest:
            return None
        cells, allowed = self._constraints(request.brackets, length)
        sentence = Sentence(
            leaves.first[start : start + length + 1], leaves.symbols, leaves.scores, cells, allowed
        )
        return self._search(sentence, leaves.emissions, settings)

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
                if found := self._try(relaxed, self._leaves(keys, imposed, 1e-8), 0, wide):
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
