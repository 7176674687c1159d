"""The normaliser: its vocabulary, n-gram models, ranker, confidences and stored shortlists."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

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
_FOLDS_FILE = "folds.pickle"

Arrays = dict[str, Any]


class Fold(NamedTuple):
    """A part, and posts that it did not learn from. The arbiter learns from how it errs on them."""

    arrays: Arrays
    posts: list[LabelledPost]
    edited: list[str]
    """Lines that need no change."""
    annotated: list[LabelledPost]

    @staticmethod
    def of(job: Job) -> "list[Fold]":
        return pickle.loads((job.results["normalizer"] / _FOLDS_FILE).read_bytes())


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

    def trained(
        self, labelled: Sequence[LabelledPost], made_up: Sequence[Choices]
    ) -> tuple[Arrays, list[Fold]]:
        """All but the stored shortlists, and each fold. The n-gram models are those of `unseen`."""
        self._report(f"learning from {len(labelled):,} labelled posts")
        real = self.examples.real_posts(labelled)
        networks = train([*made_up, *self.examples.real(real)], FOLDS, self.options.ranker)
        self._report("fitting confidences")
        folds = [self._fold(number, network, real, labelled) for number, network in enumerate(networks)]
        calibration = fit([outcome for fold in folds for outcome in self._outcomes(fold)]).to_arrays()
        folds = [fold._replace(arrays=fold.arrays | calibration) for fold in folds]
        return self._arrays(networks, real) | calibration, folds

    def _arrays(self, networks: Sequence[Network], real: RealPosts) -> Arrays:
        seen = seen_pairs([*real.annotated, *real.labelled], self.examples.vocabulary, self._rules)
        # To contract "de le" is to mend grammar, and text that is cut into UD's words is full of such pairs.
        for words in rule_book(self.language.name).words.contracted:
            seen.pop(words, None)
        ranker = joined(networks, self.options.ranker) | {"caution": np.array(self.options.caution)}
        return self.unseen | ranker | pack_seen_pairs(seen) | Calibration({}).to_arrays()

    def _fold(self, number: int, network: Network, real: RealPosts, labelled: Sequence[LabelledPost]) -> Fold:
        arrays = self._arrays([network], RealPosts(*(outside_fold(posts, number) for posts in real)))
        edited = [text.lines[number::FOLDS][:_EDITED_LINES] for text in self.texts if text.corpus.edited]
        annotated = list(map(as_labelled_post, real.annotated[number::FOLDS]))
        return Fold(arrays, list(labelled[number::FOLDS]), [*chain.from_iterable(edited)], annotated)

    def _outcomes(self, fold: Fold) -> Iterator[Outcome]:
        normalizer = Normalizer(self.language, self.tokenizer, fold.arrays)
        yield from outcomes(normalizer, fold.posts)
        yield from outcomes(normalizer, [LabelledPost(line, "", [], []) for line in fold.edited])
        yield from outcomes(normalizer, fold.annotated, capitals=False)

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
    arrays, folds = stages.trained(stages.learned, stages.made_up(stages.learned))
    (job.folder / _FOLDS_FILE).write_bytes(pickle.dumps(folds))
    arrays |= stages.final_ngrams(stages.learned)
    settings = {"words": asdict(options.words), "ranker": asdict(options.ranker)}
    job.write(PART, arrays | stages.stored(arrays), settings)
