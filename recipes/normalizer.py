"""The normaliser: its vocabulary, n-gram models, ranker, confidences and stored shortlists."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from recipes.job import Job
from recipes.labels import LabelledPost
from recipes.normalizer_calibration import Outcome, fit, outcomes
from recipes.normalizer_choices import Choices
from recipes.normalizer_examples import FOLDS, Examples, RealPosts, outside_fold
from recipes.normalizer_posts import as_labelled_post, seen_pairs
from recipes.normalizer_ranker import Network, joined, train
from recipes.normalizer_sources import Options
from recipes.normalizer_texts import Texts
from recipes.normalizer_words import build_words, zipf_table
from recipes.writing_errors import WritingErrors
from verlan.languages import load_language
from verlan.languages.lexicon import Lexicon
from verlan.normalize import Normalizer
from verlan.normalize.confidence import Calibration
from verlan.normalize.orthography import Orthography
from verlan.normalize.part import PART, StoredShortlists, pack_seen_pairs
from verlan.normalize.rules import built_in_rules
from verlan.store import Model
from verlan.tokenize import Tokenizer
from verlan.training.workspace import Report, silent
from verlan.ud.tables import rule_book

NEEDS = ("tokenizer", "lexicon")

_STORED_WORDS = 3_000
"""The commonest words of the vocabulary always have their shortlists stored."""
_EDITED_LINES = 500
"""Of each edited corpus, for each network: confidences must also hold in text that has no error."""

Arrays = dict[str, Any]


class Stages:
    """The stages of one language. What does not depend on the labelled posts is computed once."""

    def __init__(self, model: Model, options: Options, report: Report = silent) -> None:
        self.language, self.options, self._report = load_language(model.language), options, report
        self._orthography, self._rules = Orthography.of(self.language), built_in_rules(self.language)
        self.tokenizer, self._lexicon = Tokenizer.load(model), Lexicon.load(model)
        self.learned, self.dev = options.labelled_posts()

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.options, self._orthography, self._rules, [*self.learned, *self.dev])

    @cached_property
    def words(self) -> Arrays:
        options, texts = self.options, self.texts
        tables = (texts.dictionary, self._rules, self._orthography)
        return build_words(self.language.code, options.foreign, *tables, texts.words(), options.words)

    @cached_property
    def unseen(self) -> Arrays:
        """The vocabulary, with n-gram models that know none of the posts that the ranker learns from."""
        self._report("counting n-grams")
        return self.words | self.texts.ngrams(self.words)

    @cached_property
    def examples(self) -> Examples:
        return Examples(self.language, self.options, self.unseen)

    def made_up(self, labelled: Sequence[LabelledPost]) -> list[Choices]:
        """The choices in misspelt copies of raw text, and in text that needs no change."""
        self._report("misspelling raw text")
        errors = WritingErrors(labelled, self._lexicon)
        return self.examples.made_up(self.texts, self.examples.real_posts(labelled), errors)

    def trained(self, labelled: Sequence[LabelledPost], made_up: Sequence[Choices]) -> Arrays:
        """All but the stored shortlists. Its n-gram models are those of `unseen`."""
        self._report(f"learning from {len(labelled):,} labelled posts")
        real, options = self.examples.real_posts(labelled), self.options
        networks = train([*made_up, *self.examples.real(real)], options.networks, options.ranker)
        self._report("fitting confidences")
        found = [self._outcomes(network, fold, real, labelled) for fold, network in enumerate(networks)]
        calibration = fit([outcome for own in found for outcome in own])
        return self._arrays(networks, real) | calibration.to_arrays()

    def _arrays(self, networks: Sequence[Network], real: RealPosts) -> Arrays:
        seen = seen_pairs([*real.annotated, *real.labelled], self.examples.vocabulary, self._rules)
        # To contract "de le" is to mend grammar, and text that is cut into UD's words is full of such pairs.
        for words in rule_book(self.language.name).words.contracted:
            seen.pop(words, None)
        ranker = joined(networks, self.options.ranker) | {"caution": np.array(self.options.caution)}
        return self.unseen | ranker | pack_seen_pairs(seen) | Calibration({}).to_arrays()

    def _outcomes(
        self, network: Network, fold: int, real: RealPosts, labelled: Sequence[LabelledPost]
    ) -> Iterator[Outcome]:
        """How one network fares on the fold that it did not learn from."""
        arrays = self._arrays([network], RealPosts(*(outside_fold(posts, fold) for posts in real)))
        normalizer = Normalizer(self.language, self.tokenizer, arrays)
        edited = [text.lines[fold::FOLDS][:_EDITED_LINES] for text in self.texts if text.corpus.edited]
        yield from outcomes(normalizer, labelled[fold::FOLDS])
        yield from outcomes(normalizer, [LabelledPost(line, "", [], []) for own in edited for line in own])
        annotated = list(map(as_labelled_post, real.annotated[fold::FOLDS]))
        yield from outcomes(normalizer, annotated, capitals=False)

    def final_ngrams(self, labelled: Sequence[LabelledPost]) -> Arrays:
        """Models of all the text, and of the standard spelling of every annotated post."""
        self._report("counting the final n-grams")
        tokenizer = self.examples.tokenizer
        posts = self.options.annotated_posts(tokenizer) + self.options.edited_posts(tokenizer)
        standard = [post.standard for post in (*map(as_labelled_post, posts), *labelled)]
        return self.texts.ngrams(self.words, standard)

    def stored(self, arrays: Arrays) -> Arrays:
        """The shortlists of the spellings of wordfreq's list that posts are likeliest to hold."""
        self._report("storing shortlists")
        zipf, social = zipf_table(self.language.code), self.texts.social_counts
        weights = {word: 10**value + 300 * social[word] for word, value in zipf.items()}
        frequent = sorted(weights, key=lambda word: -weights[word])[: self.options.stored_spellings]
        normalizer = Normalizer(self.language, self.tokenizer, arrays)
        ruled = [phrase[0] for phrase in self._rules.readings]
        keys = sorted({*frequent, *ruled, *normalizer.vocabulary.words[:_STORED_WORDS]})
        shortlists = {key: normalizer.shortlists.of_token(key) for key in keys}
        return StoredShortlists.pack(shortlists, normalizer.speller)


def build(job: Job, options: Options) -> None:
    stages = Stages(job.model, options, job.report)
    arrays = stages.trained(stages.learned, stages.made_up(stages.learned))
    arrays |= stages.final_ngrams(stages.learned)
    settings = {"words": asdict(options.words), "ranker": asdict(options.ranker)}
    job.write(PART, arrays | stages.stored(arrays), settings)
