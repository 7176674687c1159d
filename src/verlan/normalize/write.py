"""The third step: makes the changes that are wanted and sure enough, and writes them into the documents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from verlan.document import Document, Sentence
from verlan.normalize.alternatives import write_alternatives
from verlan.normalize.arbiter import Verdict
from verlan.normalize.foreign import language_of, runs_of
from verlan.normalize.judge import Judge, Judged, in_typed_case
from verlan.normalize.lattice import Lattice, Site
from verlan.normalize.rewrite import Rewrite, align, as_typed, normalized_text, write_words
from verlan.normalize.score import Decision
from verlan.normalize.settings import ChangeOptions
from verlan.normalize.situation import (
    CLITIC,
    FOREIGN_RUN,
    LACKS_CAPITAL,
    LOCKED,
    UPPER,
)
from verlan.normalize.speller import Speller
from verlan.tokenize import Tokenizer
from verlan.tokenize.characters import may_be_encoded

_CACHED_SPELLINGS = 1 << 14
_NO_CHANGE = ChangeOptions(changes=())


class Draft(NamedTuple):
    """Some posts whose words are written, with all that is needed to write them again."""

    documents: Sequence[Document]
    encoded: list[bool]
    """For each post, whether its tokens may need decoding."""
    decision: Decision
    options: ChangeOptions
    pretokenized: bool
    rewrites: dict[int, list[Rewrite]]
    """The rewrites of each sentence that has any, by the sentence's `id`."""
    verdicts: Sequence[Verdict] = ()


class Writer:
    """Sets the fields of tokens, sentences and documents that `Normalizer` promises."""

    def __init__(self, judge: Judge, speller: Speller, tokenizer: Tokenizer) -> None:
        self._judge, self._orthography, self._language = judge, speller.orthography, tokenizer.language.code
        self._cut: Callable[[str], list[str]] = lru_cache(_CACHED_SPELLINGS)(tokenizer.cut)

    def draft(
        self, documents: Sequence[Document], decision: Decision, options: ChangeOptions, *, pretokenized: bool
    ) -> Draft:
        """Set the norms and the words that the lattice alone gives."""
        rewrites = self._rewrites(decision, options, pretokenized=pretokenized)
        encoded = [bool(may_be_encoded(document.text)) for document in documents]
        for document, is_encoded in zip(documents, encoded, strict=True):
            for sentence in document.sentences:
                found = rewrites.get(id(sentence), ())
                write_words(sentence, found, encoded=is_encoded, language=self._language)
        return Draft(documents, encoded, decision, options, pretokenized, rewrites)

    def revise(self, draft: Draft, verdicts: Sequence[Verdict], options: ChangeOptions) -> Draft:
        """Apply the arbiter's verdicts, and the options that the user chose."""
        decision, rewrites = draft.decision, draft.rewrites.copy()
        if (options.min_confidence, options.changes) != (draft.options.min_confidence, draft.options.changes):
            rewrites = self._rewrites(decision, options, pretokenized=draft.pretokenized)
        for key, own in groupby(verdicts, key=lambda verdict: id(verdict.site.placed.sentence)):
            by_token = {rewrite.tokens.start: rewrite for rewrite in rewrites.get(key, ())}
            for verdict in own:
                for place in verdict.site.tokens(verdict.span):
                    by_token.pop(place, None)
                by_token |= {
                    one.tokens.start: one for one in self._decided(verdict, options, draft.pretokenized)
                }
            rewrites[key] = [by_token[place] for place in sorted(by_token)]
        for placed in decision.lattice.placed:
            key = id(placed.sentence)
            self._rewrite(placed.sentence, draft.rewrites.get(key, ()), rewrites.get(key, ()))
        return draft._replace(options=options, rewrites=rewrites, verdicts=verdicts)

    def _decided(self, verdict: Verdict, options: ChangeOptions, pretokenized: bool) -> list[Rewrite]:
        site, span, (best, *_) = verdict
        if options.wants(best.change):
            return self._aligned(site, span, best if "case" in options.changes else in_typed_case(best, site))
        sites = (site.lattice.site(site.number + step, site.placed) for step in range(span))
        # The arbiter has weighed every capital that could be added, but does not lower shouting.
        return [
            rewrite
            for one in sites
            for rewrite in self._kept(one, options if one.flags & UPPER else _NO_CHANGE, pretokenized)
        ]

    def _rewrite(self, sentence: Sentence, old: Sequence[Rewrite], new: Sequence[Rewrite]) -> None:
        """A sentence whose words are the same keeps its list of them, and so the analysis that it has."""
        if [one[:3] for one in old] != [one[:3] for one in new]:
            write_words(sentence, new, encoded=True, language=self._language)
        for rewrite in new:
            sentence.tokens[rewrite.tokens.start].change = rewrite.change

    def finish(self, draft: Draft) -> None:
        """Set the normalised text of each post, and the languages and alternatives of its tokens."""
        for document, encoded in zip(draft.documents, draft.encoded, strict=True):
            differs = encoded or any(draft.rewrites.get(id(sentence)) for sentence in document.sentences)
            document.normalized = normalized_text(document, self._orthography) if differs else document.text
        self._write_foreign(draft.decision.lattice)
        if draft.options.alternatives:
            write_alternatives(draft.decision, self._judge, draft.verdicts, draft.options)

    def _rewrites(
        self, decision: Decision, options: ChangeOptions, *, pretokenized: bool
    ) -> dict[int, list[Rewrite]]:
        lattice, choices = decision.lattice, decision.choices
        # A token that keeps its spelling may still change case or, if the user cut it, hold several words.
        needs_look = UPPER | LACKS_CAPITAL | (CLITIC if pretokenized else 0)
        flagged = (lattice.flags & needs_look != 0) & (lattice.flags & LOCKED == 0)
        rewrites: dict[int, list[Rewrite]] = {}
        end = 0
        for site in lattice.sites(np.flatnonzero((choices > 0) | flagged)):
            if site.number < end:
                continue
            choice, found = choices.item(site.number), None
            if choice > 0:
                found = self._changed(site, choice, decision, options)
            if found is None:
                found = self._kept(site, options, pretokenized)
            else:
                end = site.number + site.position.candidates[choice].span
            if found:
                rewrites.setdefault(id(site.placed.sentence), []).extend(found)
        return rewrites

    def _changed(
        self, site: Site, choice: int, decision: Decision, options: ChangeOptions
    ) -> list[Rewrite] | None:
        """The rewrites for the chosen candidate; ``None`` if the change is not to be made."""
        candidate = site.position.candidates[choice]
        found = self._judge.spelling(site, candidate, decision, recase="case" in options.changes)
        if found is None or not options.wants(found.change):
            return None
        return self._aligned(site, candidate.span, found)

    def _aligned(self, site: Site, span: int, found: Judged) -> list[Rewrite]:
        run, text = found.tokens, found.text
        if span == 1 and len(run) > 1:
            # The tokenizer cut one typed word in several (``gon`` ``na``): give each token its own word.
            words = self._cut(text.replace("_", " "))
            if len(words) == len(run):
                text = " ".join(words)
        return align(run, site.placed.sentence.tokens, text, found.change, self._cut)

    def _kept(self, site: Site, options: ChangeOptions, pretokenized: bool) -> list[Rewrite]:
        holds_several_words = pretokenized and site.flags & CLITIC
        rewrites = []
        for place in site.tokens():
            norm = typed = as_typed(site.placed.sentence.tokens[place])
            change, run = None, range(place, place + 1)
            if (recased := self._judge.case(site, run)) and options.wants(recased.change):
                norm, change = recased.text, recased.change
            words = self._cut(norm) if holds_several_words else [norm]
            if words != [typed]:
                rewrites.append(Rewrite(run, norm, words, change))
        return rewrites

    def _write_foreign(self, lattice: Lattice) -> None:
        for run in runs_of(lattice.flags & FOREIGN_RUN != 0):
            sites = lattice.sites(np.arange(run.start, run.stop))
            tokens = [site.placed.sentence.tokens[place] for site in sites for place in site.tokens()]
            words = [as_typed(token) for token in tokens if token.kind == "word"]
            language = language_of(words, self._orthography)
            for token in tokens:
                token.language = language
