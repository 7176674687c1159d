"""The engine's first pass over sentences, which serves both to correct their spelling and to analyse them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from verlan.document import Sentence, Word
from verlan.engine import Analysis, Correction, Engine
from verlan.pipeline.layers import Layers
from verlan.projection.meta import Framed, narrowest
from verlan.projection.rules import ProjectionRules
from verlan.tree import split_label

if TYPE_CHECKING:
    from verlan.languages.lexicon import Lexicon

BATCH_SENTENCES = 4096


class _Earlier(NamedTuple):
    words: list[Word]
    framed: Framed
    analysis: Analysis


class FirstPass:
    """Analyses sentences without their meta-text. One that was proofread is seldom encoded again.

    What the engine reads does not depend on `layers`, and so neither do its corrections.
    """

    def __init__(self, engine: Engine, rules: ProjectionRules, lexicon: Lexicon, layers: Layers) -> None:
        self._engine, self._rules, self._lexicon, self.layers = engine, rules, lexicon, layers
        self._earlier: dict[int, _Earlier] = {}

    def proofread(self, sentences: Sequence[Sentence]) -> list[Sequence[Correction]]:
        """The engine's corrections to the words of each sentence."""
        corrections: list[Sequence[Correction]] = []
        for start in range(0, len(sentences), BATCH_SENTENCES):
            batch = sentences[start : start + BATCH_SENTENCES]
            frames = [narrowest(sentence, self._rules) for sentence in batch]
            found = self._engine.analyse([one.request for one in frames], self.layers | {"spelling"})
            for sentence, framed, analysis in zip(batch, frames, found, strict=True):
                self._earlier[id(sentence)] = _Earlier(sentence.words, framed, analysis)
                own, shift = analysis.corrections or (), framed.start
                corrections.append([one._replace(word=one.word + shift) for one in own] if shift else own)
        return corrections

    def __call__(self, sentences: Sequence[Sentence]) -> list[tuple[Framed, Analysis]]:
        recalled = list(map(self._recall, sentences))
        requests = [framed.request for framed, analysis in recalled if analysis is None]
        fresh = iter(self._engine.analyse(requests, self.layers) if requests else ())
        return [(framed, analysis or next(fresh)) for framed, analysis in recalled]

    def _recall(self, sentence: Sentence) -> tuple[Framed, Analysis | None]:
        """A sentence's frame, and the analysis from its proofreading if that still holds."""
        earlier = self._earlier.pop(id(sentence), None)
        if earlier and earlier.words is sentence.words:
            return earlier.framed, earlier.analysis
        framed = narrowest(sentence, self._rules)
        return framed, earlier.analysis if earlier and self._holds(earlier, framed) else None

    def _holds(self, earlier: _Earlier, framed: Framed) -> bool:
        """Whether each corrected word has only changed case, or can have the tag that was found for it.

        The encoder that corrected a word has mostly analysed it as corrected: encoding such a sentence again
        takes time and gains no accuracy.
        """
        if framed[1:] != earlier.framed[1:]:
            return False
        tree, words = (
            earlier.analysis.tree,
            zip(earlier.framed.request.words, framed.request.words, strict=True),
        )
        return all(
            old.lower() == new.lower() or (tree and split_label(tree.tags[at])[0] in self._lexicon.tags(new))
            for at, (old, new) in enumerate(words)
        )
