"""The ``grammar`` engine: tagger, then product of grammars, then function labeller."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from verlan.clusters import Clusters
from verlan.engine import Analysis, Engine, Layer, Request
from verlan.grammar.settings import ParserSettings, TrainingSettings
from verlan.grammar.terminals import WordClasses
from verlan.languages import load_language
from verlan.languages.lexicon import Lexicon
from verlan.languages.shapes import GrammarHints
from verlan.languages.spelling import canonical
from verlan.store import Arrays, Model
from verlan.tagger import Tagger
from verlan.tree import Tree

if TYPE_CHECKING:
    from verlan.grammar.functions import FunctionLabeller
    from verlan.grammar.parser import Parser

PART = "grammar"
BRIDGE = "bridge"
"""In an adapted model, the clusters over source and target text."""


def word_classes(model: Model, levels: Sequence[str], clusters: Clusters | None) -> WordClasses:
    """The back-off classes (shape, signature, cluster…) through which a model's grammars see a word."""
    domain = model.build(BRIDGE, Clusters.from_arrays) if BRIDGE in model else None
    return WordClasses(load_language(model.language), levels, clusters, domain)


class GrammarEngine(Engine):
    """The papers' system. What only parsing needs is loaded on the first parse."""

    layers = frozenset({"tags", "trees"})

    def __init__(
        self,
        model: Model,
        settings: ParserSettings | None = None,
        *,
        functions: bool = True,
        lexicon: Lexicon | None = None,
    ) -> None:
        self._model, self._settings = model, settings or ParserSettings()
        self._functions = functions and "functions" in model
        self.tagger = Tagger.load(model, lexicon)

    @cached_property
    def parser(self) -> Parser:
        return self._model.build(PART, self._parser_of)

    def _parser_of(self, arrays: Arrays) -> Parser:
        from verlan.grammar.parser import Parser
        from verlan.grammar.product import Product

        terminals = TrainingSettings.from_dict(self._model.settings(PART)).terminals
        classes = word_classes(self._model, terminals.levels, self.tagger.clusters)
        return Parser(Product.from_arrays(arrays, classes, terminals), self._settings)

    @cached_property
    def _labeller(self) -> FunctionLabeller:
        from verlan.grammar.functions import FunctionLabeller

        return FunctionLabeller.load(self._model, self.tagger.lexicon)

    @cached_property
    def _columns(self) -> tuple[Any, ...]:
        """For the tags that the tagger and the grammar share, their columns in the arrays of each."""
        tag_ids = self.parser.product.backbone.tag_ids
        shared = [(column, tag_ids[tag]) for column, tag in enumerate(self.tagger.tags) if tag in tag_ids]
        return tuple(np.array(shared, np.int64).reshape(-1, 2).T)

    def analyse(self, requests: Sequence[Request], layers: Collection[Layer]) -> list[Analysis]:
        return self._parse(requests) if "trees" in layers else self._tag(requests)

    def _tag(self, requests: Sequence[Request]) -> list[Analysis]:
        tagged = zip(requests, self.tagger.tag(requests), strict=True)
        return [Analysis(Tree(tuple(request.words), tuple(tags)), 1.0) for request, tags in tagged]

    def _parse(self, requests: Sequence[Request]) -> list[Analysis]:
        if self._settings.tags == "soft":
            marginals = self.tagger.marginals(requests)
            weights = np.zeros((len(marginals), len(self.parser.product.backbone.tags)), np.float32)
            weights[:, self._columns[1]] = marginals[:, self._columns[0]]
            analyses = self._retagged(requests, self.parser.parse(requests, weights), marginals)
        else:
            analyses = self.parser.parse(self._with_supplied_tags(requests))
        if not self._functions:
            return analyses
        labelled = self._labeller.label([analysis.tagged for analysis in analyses])
        return [analysis._replace(tree=tree) for analysis, tree in zip(analyses, labelled, strict=True)]

    @cached_property
    def _families(self) -> dict[str, int]:
        families = load_language(self._model.language).read("grammar", GrammarHints).tag_families
        return {tag: index for index, family in enumerate(families) for tag in family}

    def _retagged(
        self, requests: Sequence[Request], analyses: list[Analysis], marginals: Any
    ) -> list[Analysis]:
        """Where the tagger is confident, prefer its tag to a like one: it may have learned from more text."""
        best, families = marginals.argmax(axis=1), self._families
        confident = marginals[np.arange(len(best)), best] > self._settings.confident_tag
        proposed = iter(
            [
                self.tagger.tags[tag] if sure else None
                for tag, sure in zip(best.tolist(), confident.tolist(), strict=True)
            ]
        )
        for index, (request, analysis) in enumerate(zip(requests, analyses, strict=True)):
            tags = list(analysis.tagged.tags)
            for at, (own, other) in enumerate(zip(tags, proposed, strict=False)):
                if (
                    other != own
                    and other in families
                    and families[other] == families.get(own)
                    and at not in (request.tags or ())
                ):
                    tags[at] = other
            analyses[index] = analysis._replace(tree=replace(analysis.tagged, tags=tuple(tags)))
        return analyses

    def _with_supplied_tags(self, requests: Sequence[Request]) -> Sequence[Request]:
        if self._settings.tags == "none":
            return requests
        product = self.parser.product
        seen = product.terminals.pairs if self._settings.tags == "unseen" else frozenset()
        supplied = []
        for request, tags in zip(requests, self.tagger.tag(requests), strict=True):
            new = {
                at: tag
                for at, (word, tag) in enumerate(zip(request.words, tags, strict=True))
                if (canonical(word), product.backbone.tag_ids.get(tag)) not in seen
            }
            supplied.append(request._replace(tags=new | dict(request.tags or {})))
        return supplied
