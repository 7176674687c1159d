"""Reads noisy tokens as standard words, choosing among their readings in context."""

from __future__ import annotations

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.document import Change, Document
from verlan.languages import Language, load_language
from verlan.normalize.batch import Lattice, LatticeBuilder, Placed
from verlan.normalize.candidates import Candidates
from verlan.normalize.casing import case_of_change, case_of_kept
from verlan.normalize.entries import Entries
from verlan.normalize.lattice import ORDERS, SPAN, STEPS, NGrams, choose
from verlan.normalize.orthography import Orthography
from verlan.normalize.ranker import Ranker
from verlan.normalize.rewrite import Rewrite, align, as_typed, normalized_text, write_words
from verlan.normalize.rules import Rules
from verlan.normalize.situation import CASUAL, CLITIC, LACKS_CAPITAL, LOCKED, NOISE, SHOUTED, UPPER
from verlan.normalize.vocabulary import PLACEHOLDERS, STANDARD, HashedTable, Vocabulary, pack_table
from verlan.store import Arrays, Model, pack_strings, unpack_strings
from verlan.tokenize import Tokenizer

PART = "normalizer"


@dataclass(frozen=True)
class NormalizerSettings:
    caution: float = 0.0
    """Log odds held against every change, on top of the model's own. Raise it to change less."""
    edited_caution: float = 2.0
    """More of them in a post that looks edited: harming correct text is worse than missing a correction."""
    variant_length: int = 6
    """Shorter words that differ by an accent are different words (``ou``, ``où``), not variants."""
    batch_tokens: int = 8000
    """Posts are decoded in groups of about this size, whose arrays stay in the processor's cache."""
    case_confidence: float = 0.9
    """Capitals follow a fixed rule, not the model: a name has them in at least this share of its uses."""


class Normalizer:
    """Sets the standard spelling and the words of tokenised documents."""

    def __init__(
        self,
        language: Language,
        tokenizer: Tokenizer,
        arrays: Arrays | None = None,
        *,
        rules: Sequence[Path] = (),
        keep: Iterable[str] = (),
        settings: NormalizerSettings = NormalizerSettings(),
    ) -> None:
        """Without `arrays`, only the rules that need no context apply."""
        self.tokenizer, self.settings = tokenizer, settings
        self.orthography = Orthography.of(language)
        ranker = None if arrays is None else Ranker.from_arrays(arrays)
        arrays = untrained_arrays() if arrays is None else arrays
        self.vocabulary = Vocabulary(arrays, self.orthography)
        self._caution = float(arrays["caution"])
        self._ngrams = NGrams.from_arrays(arrays)
        self._cut = lru_cache(1 << 14)(tokenizer.cut)
        self._is_variant = lru_cache(1 << 14)(self.orthography.is_variant)
        candidates = Candidates(self.orthography, built_in_rules(language), self.vocabulary, _seen(arrays))
        own = _as_tokenized(Rules.read(rules, keep=keep), tokenizer)
        fresh = "entry_keys" in arrays and arrays["tables_digest"].tobytes() == tables_digest(language)
        self.entries = Entries(candidates, ranker, own, arrays if fresh else None)
        self._builder = LatticeBuilder(self.entries)

    @classmethod
    def load(
        cls, model: Model, tokenizer: Tokenizer, *, rules: Sequence[Path] = (), keep: Iterable[str] = ()
    ) -> Normalizer:
        """A model's normaliser. `rules` are users' rule files and `keep` their words never to touch."""
        build = partial(cls, load_language(model.language), tokenizer, rules=rules, keep=keep)
        return model.build(PART, build) if PART in model else build()

    def __call__(self, documents: Sequence[Document], *, pretokenized: bool = False) -> None:
        """Set `Token.norm`, `Token.change`, `Sentence.words` and `Document.normalized`."""
        for group in _groups(documents, self.settings.batch_tokens):
            lattice = self._builder(group, pretokenized=pretokenized)
            rewrites = self._decode(lattice, pretokenized=pretokenized)
            for number, placed in enumerate(lattice.placed):
                write_words(placed.sentence, rewrites.get(number, ()))
            changed = {id(lattice.placed[number].sentence) for number in rewrites}
            for document in group:
                touched = "&" in document.text or any(
                    id(sentence) in changed for sentence in document.sentences
                )
                document.normalized = (
                    normalized_text(document, self.orthography) if touched else document.text
                )

    def _decode(self, lattice: Lattice, *, pretokenized: bool) -> dict[int, list[Rewrite]]:
        """The rewrites of each sentence that has any, by its number in the lattice."""
        flags, situations = lattice.flags, lattice.situations
        edited = (1 - situations[:, CASUAL]) * (situations[:, NOISE] == 0)
        cautions = STEPS * (self._caution + self.settings.caution + self.settings.edited_caution * edited)
        choices, confidences = choose(self._ngrams, lattice.edges, lattice.first, situations, cautions)
        special = UPPER | LACKS_CAPITAL | CLITIC * pretokenized
        recased = (flags & special != 0) & (flags & LOCKED == 0)
        starts = [placed.start for placed in lattice.placed]
        rewrites: dict[int, list[Rewrite]] = {}
        for position in (choices + recased > 0).nonzero()[0].tolist():
            choice, situation = choices.item(position), situations[position].tolist()
            span = lattice.edges.item(lattice.first.item(position) + choice, SPAN)
            confidence = round(confidences.item(position), 3)
            number = bisect_right(starts, position) - 1
            placed = lattice.placed[number]
            run = range(placed.bounds[position - placed.start], placed.bounds[position - placed.start + span])
            key = lattice.positions[position].key
            kind, _, text = lattice.positions[position].labels[choice].partition("\t")
            if choice and span == 1 and kind != "rule" and self._is_variant(key, text):
                choice, kind, text = situation[SHOUTED], "case", key
                confidence = self.settings.case_confidence
            if choice:
                if kind == "accent" and edited[position] == 1 and self._may_go_bare(lattice, position):
                    continue
                found = self._changed(placed, run, span, text, Change(kind, confidence), situation)
            else:
                found = self._kept(lattice, position, placed, run, situation, pretokenized=pretokenized)
            if found:
                rewrites.setdefault(number, []).extend(found)
        return rewrites

    def _may_go_bare(self, lattice: Lattice, position: int) -> bool:
        """Edited text may print a lone capital without its accent, or use a variant (``évènement``)."""
        key = lattice.positions[position].key
        if len(key) == 1:
            return bool(lattice.flags[position] & UPPER)
        return len(key) >= self.settings.variant_length and self.vocabulary.facts(key).status == STANDARD

    def _changed(
        self, placed: Placed, run: range, span: int, text: str, change: Change, situation: list[float]
    ) -> list[Rewrite]:
        tokens = placed.sentence.tokens
        typed = "".join(map(as_typed, tokens[run.start : run.stop if span == 1 else run.start + 1]))
        if change.kind != "spaced":
            text = case_of_change(text, typed, situation, self.vocabulary)
        if len(run) > span == 1:
            words = self._cut(text.replace("_", " "))
            text = " ".join(words) if len(words) == len(run) else text
        return align(run, tokens, text, change, self._cut)

    def _kept(
        self,
        lattice: Lattice,
        position: int,
        placed: Placed,
        run: range,
        situation: list[float],
        *,
        pretokenized: bool,
    ) -> list[Rewrite]:
        after_determiner = lattice.positions[position - 1].key in self.orthography.determiners
        rewrites = []
        for place in run:
            typed = as_typed(placed.sentence.tokens[place])
            norm = case_of_kept(typed, situation, self.vocabulary, after_determiner=after_determiner)
            words = self._cut(norm) if pretokenized and lattice.positions[position].flags & CLITIC else [norm]
            if words != [typed]:
                change = Change("case", self.settings.case_confidence) if norm != typed else None
                rewrites.append(Rewrite(range(place, place + 1), norm, words, change))
        return rewrites


def built_in_rules(language: Language) -> Rules:
    """The rules of a language: every ``rules*.txt`` in its folder."""
    return Rules.read(sorted(language.folder.glob("rules*.txt")))


def tables_digest(language: Language) -> bytes:
    """Stored edges are used only with the rules and the table that they were worked out from."""
    paths = [*sorted(language.folder.glob("rules*.txt")), *language.folder.glob("normalize.toml")]
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r", b"") for path in paths)).digest()


def _seen(arrays: Arrays) -> dict[str, dict[str, int]]:
    seen: dict[str, dict[str, int]] = {}
    for pair, count in zip(unpack_strings(arrays["seen_pairs"]), arrays["seen_counts"].tolist(), strict=True):
        typed, standard = pair.split("\t")
        seen.setdefault(typed, {})[standard] = count
    return seen


def _as_tokenized(rules: Rules, tokenizer: Tokenizer) -> Rules:
    """Users write ``j'ia`` as one word where the tokenizer sees two, so their rules get both forms."""
    for phrase in [*rules.readings, *rules.keep]:
        text = " ".join(phrase)
        if text.isalpha():
            continue
        tokens = tuple(word.lower().replace(" ", "_") for word in tokenizer.cut(text))
        if not tokens or tokens == phrase:
            continue
        if phrase in rules.readings:
            rules.readings.setdefault(tokens, rules.readings[phrase])
        for marked in (rules.keep, rules.optional):
            if phrase in marked:
                marked.add(tokens)
    return rules


def untrained_arrays() -> dict[str, NDArray[Any]]:
    """A model that knows no word and prefers no context."""
    nothing = np.zeros(0, dtype=np.int64)
    return {
        "words": pack_strings(PLACEHOLDERS),
        "word_costs": np.zeros(len(PLACEHOLDERS)),
        "symbols": np.zeros((len(PLACEHOLDERS), len(ORDERS), 2), dtype=np.int32),
        "stream_weights": np.zeros(len(ORDERS)),
        "seen_pairs": pack_strings(()),
        "seen_counts": nothing,
        "caution": np.zeros(()),
        **HashedTable.pack("index", ()),
        **HashedTable.pack("facts", ()),
        **pack_table("ngram", nothing, np.zeros((0, 2), dtype=np.uint8)),
    }


def _groups(documents: Iterable[Document], size: int) -> Iterator[list[Document]]:
    group: list[Document] = []
    tokens = 0
    for document in documents:
        group.append(document)
        tokens += 1 + sum(len(sentence.tokens) for sentence in document.sentences)
        if tokens >= size:
            yield group
            group, tokens = [], 0
    if group:
        yield group
