"""Reads noisy tokens as standard words in three steps: propose candidates, score them, write the words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from verlan.document import Document
from verlan.languages import Language, load_language
from verlan.normalize.arbiter import ARBITER, Arbiter, Arbitrate
from verlan.normalize.confidence import Calibration
from verlan.normalize.disputes import Disputes, Proofreader
from verlan.normalize.judge import Judge
from verlan.normalize.orthography import Orthography
from verlan.normalize.part import PART, StoredShortlists, unpack_seen_pairs, untrained_arrays, upgraded
from verlan.normalize.propose import Proposer
from verlan.normalize.ranker import Ranker
from verlan.normalize.rules import Rules, built_in_rules
from verlan.normalize.score import Scorer
from verlan.normalize.settings import ChangeOptions, NormalizerSettings
from verlan.normalize.shortlists import Shortlists
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import Vocabulary
from verlan.normalize.write import Draft, Writer
from verlan.runtime.batching import in_batches
from verlan.store import Arrays, Model
from verlan.tokenize import Tokenizer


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
        settings: NormalizerSettings | None = None,
    ) -> None:
        """Without `arrays`, only the rules that need no context apply."""
        settings = settings or NormalizerSettings()
        self.tokenizer, self.settings = tokenizer, settings
        if arrays is None:
            arrays, ranker = untrained_arrays(), None
        else:
            arrays = upgraded(arrays)
            ranker = Ranker.from_arrays(arrays)
        self.orthography = Orthography.of(language)
        self.vocabulary = Vocabulary(arrays, self.orthography)
        seen = unpack_seen_pairs(arrays)
        self.speller = Speller(self.orthography, built_in_rules(language), self.vocabulary, seen)
        user_rules = _with_tokenized_forms(Rules.read(rules, keep=keep), tokenizer)
        self.shortlists = Shortlists(
            self.speller, ranker, user_rules, StoredShortlists.read(arrays, self.speller)
        )
        self.propose = Proposer(self.shortlists)
        self.score = Scorer(arrays, settings)
        self.judge = Judge(self.speller, Calibration.from_arrays(arrays), settings)
        self.disputes = Disputes(self.judge, self.speller, user_rules)
        self.arbiter: Arbitrate | None = None
        self.write = Writer(self.judge, self.speller, tokenizer)

    @classmethod
    def load(
        cls, model: Model, tokenizer: Tokenizer, *, rules: Sequence[Path] = (), keep: Iterable[str] = ()
    ) -> Normalizer:
        """A model's normaliser. `rules` are users' rule files and `keep` their words never to touch."""
        build = partial(cls, load_language(model.language), tokenizer, rules=rules, keep=keep)
        normalizer: Normalizer = model.build(PART, build) if PART in model else build()
        if ARBITER in model:
            normalizer.arbiter = model.build(ARBITER, partial(Arbiter, speller=normalizer.speller))
        return normalizer

    def __call__(
        self,
        documents: Sequence[Document],
        *,
        pretokenized: bool = False,
        options: ChangeOptions | None = None,
        proofread: Proofreader | None = None,
    ) -> None:
        """Set each token's `norm`, `change` and `language`, `Sentence.words` and `Document.normalized`.

        `proofread` is called only if there is an `arbiter`. It always reads the words that the default
        options give, as it did when it was trained.
        """
        options, arbiter = options or ChangeOptions(), self.arbiter

        def draft(group: Sequence[Document]) -> Draft:
            lattice = self.propose(group, pretokenized=pretokenized)
            decision = self.score(lattice, weigh_all=options.alternatives > 0)
            first_options = ChangeOptions() if proofread and arbiter else options
            return self.write.draft(group, decision, first_options, pretokenized=pretokenized)

        drafts: Iterable[Draft] = map(draft, in_batches(documents, _positions, self.settings.batch_tokens))
        if proofread and arbiter:
            written = list(drafts)
            sentences = [sentence for document in documents for sentence in document.sentences]
            corrections = dict(zip(map(id, sentences), proofread(sentences), strict=True))
            disputed = ((one, list(self.disputes(one.decision, corrections))) for one in written)
            drafts = (self.write.revise(one, arbiter(disputes), options) for one, disputes in disputed)
        for one in drafts:
            self.write.finish(one)


def _with_tokenized_forms(rules: Rules, tokenizer: Tokenizer) -> Rules:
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


def _positions(document: Document) -> int:
    """At most one for each token, and one for the boundary of the post."""
    return 1 + sum(len(sentence.tokens) for sentence in document.sentences)
