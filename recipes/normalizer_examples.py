"""The choices that the ranker learns from: in real posts, in misspelt raw text, and in correct text."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from recipes.labels import LabelledPost, Span, rewritten
from recipes.normalizer_choices import Choices, choices_of, training_proposer
from recipes.normalizer_noise import NoiseModel
from recipes.normalizer_posts import Labelled, Post, as_post, reconciled, seen_pairs
from recipes.normalizer_sources import Options
from recipes.normalizer_texts import Texts
from recipes.writing_errors import WritingErrors, moved
from verlan.languages import Language
from verlan.normalize.orthography import STRETCHED, Orthography, bare, lookup_key, squeezed
from verlan.normalize.rules import built_in_rules
from verlan.normalize.search import ORDERS, NGrams
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import STANDARD, Vocabulary
from verlan.tokenize import Tokenizer

FOLDS = 3
"""A real post is described with the pairs of the other folds, as new text will be. The ranker is the mean of
as many networks, each of which leaves out one fold."""
_FOREIGN_POSTS = 500
_LONGEST_POST = 60
"""In tokens."""
_RAW_DOUBT = 0.15
"""Raw posts that look careful still hold errors, which pass for correct text: about one for seven added."""
_CARELESSNESS = (0, 0.5, 1, 2, 4)
"""How many times as many errors as the labelled posts the writers of misspelt copies make, in turn."""


class RealPosts(NamedTuple):
    annotated: list[Post]
    """Those of public data sets and treebanks."""
    labelled: list[Post]
    """The project's own."""


def outside_fold(posts: Sequence[Post], fold: int) -> list[Post]:
    return [post for number, post in enumerate(posts) if number % FOLDS != fold]


class Examples:
    """Turns the sources of one language into choices."""

    def __init__(self, language: Language, options: Options, arrays: dict[str, Any]) -> None:
        self._code, self._options = language.code, options
        self._orthography, self._rules = Orthography.of(language), built_in_rules(language)
        self.vocabulary = Vocabulary(arrays, self._orthography)
        self.tokenizer = Tokenizer(language)
        """It makes no compounds, whose words the normaliser corrects one by one."""
        ngrams = NGrams.from_arrays(arrays | {"stream_weights": np.zeros(len(ORDERS))})
        self._choices = partial(choices_of, ngrams=ngrams, rng=np.random.default_rng(0))

    def real_posts(self, labelled: Sequence[LabelledPost]) -> RealPosts:
        own = (self._with_sure_elisions(as_post(post, self.tokenizer)) for post in labelled)
        annotated = list(map(self._vetted, self._options.annotated_posts(self.tokenizer)))
        vetted = list(map(self._vetted, own))
        return RealPosts(*reconciled(annotated, vetted) if self._options.reconciled else (annotated, vetted))

    def real(self, real: RealPosts) -> Iterator[Choices]:
        options = self._options
        for fold in range(FOLDS):
            others = [*outside_fold(real.annotated, fold), *outside_fold(real.labelled, fold)]
            proposer = training_proposer(self._speller(others))
            for posts, trust in zip(real, (options.annotated_trust, options.labels_trust), strict=True):
                yield self._choices(posts[fold::FOLDS], proposer, *trust, fold=fold)

    def made_up(self, texts: Texts, real: RealPosts, errors: WritingErrors) -> list[Choices]:
        """Rules and habits misspell any line; the `errors` of the labelled posts, only edited ones."""
        options, speller = self._options, self._speller([*real.annotated, *real.labelled])
        choices = partial(self._choices, proposer=training_proposer(speller), kept_share=options.kept_share)
        noises = [
            NoiseModel(self._code, speller, texts.social_counts, seed=n) for n in range(options.noisy_copies)
        ]
        found = []
        for corpus, lines, _ in texts:
            posts = [
                post for line in lines for post in self._noisy(line, noises, speller, edited=corpus.edited)
            ]
            found.append(choices(posts, doubt=0 if corpus.edited else _RAW_DOUBT, apart=options.noise_apart))
        edited = [line for text in texts if text.corpus.edited for line in text.lines]
        found.append(choices([self._misspelt(line, number, errors) for number, line in enumerate(edited)]))
        treebanks = list(map(self._trusting_rules, options.edited_posts(self.tokenizer)))
        return [*found, choices(treebanks), choices(self._foreign_posts())]

    def _speller(self, posts: Sequence[Post]) -> Speller:
        seen = seen_pairs(posts, self.vocabulary, self._rules)
        return Speller(self._orthography, self._rules, self.vocabulary, seen)

    def _misspelt(self, line: str, number: int, errors: WritingErrors) -> Post:
        made = errors(line, _CARELESSNESS[number % len(_CARELESSNESS)], capitals=number % 2 == 0)
        edits = moved([Span(start, end, line[start:end]) for start, end, _ in made], made)
        return as_post(LabelledPost(rewritten(line, made), "", edits, []), self.tokenizer)

    def _noisy(
        self, line: str, noises: Sequence[NoiseModel], speller: Speller, *, edited: bool
    ) -> list[Post]:
        """Misspelt copies of a line. In one that is careless already, dictionary words get no label."""
        tokens = [token for sentence in self.tokenizer(line).sentences for token in sentence.tokens]
        keys = [lookup_key(token.text) for token in tokens[:_LONGEST_POST]]
        unsure = {at for at, key in enumerate(keys) if not edited and self._may_be_wrong(key, speller)}
        if unsure:
            unsure |= {at for at, key in enumerate(keys) if self.vocabulary.facts(key).status & STANDARD}
        return [noise(tokens[:_LONGEST_POST], unsure) for noise in noises]

    def _may_be_wrong(self, key: str, speller: Speller) -> bool:
        rules, vocabulary = self._rules, self.vocabulary
        if rules.is_sure((key,)) or (STRETCHED.search(key) and key.isalpha()):
            return True
        if (key,) in rules.readings and (len(key) == 1 or key not in vocabulary.numbers):
            return key.isalpha() and bare(key) not in self._orthography.vowels
        if not key.isalpha() or vocabulary.facts(key).status:
            return False
        # A word cut short or without its accents is an error; other unknown words are mostly names and loans.
        letters = squeezed(bare(key))
        close = (squeezed(bare(text)) for text in speller((key,)) if len(text) < len(key) + 3)
        return any(text == letters or (text.startswith(letters) and len(key) > 3) for text in close)

    def _with_sure_elisions(self, post: Post) -> Post:
        """The labels leave an apostrophe that a rule always drops (``y'a``); the ranker follows the rule."""
        keys = [(lookup_key(token.typed),) for token in post]
        return [
            token._replace(standard=self._rules.readings[key][0])
            if key[0].endswith("'") and token.standard == key[0] and self._rules.is_sure(key)
            else token
            for key, token in zip(keys, post, strict=True)
        ]

    def _vetted(self, post: Post) -> Post:
        """Without the labels that rewrite a correct word (``colour``), or that write a slur."""
        return [token if self._is_sound(token) else token._replace(standard=None) for token in post]

    def _is_sound(self, token: Labelled) -> bool:
        key, standard = lookup_key(token.typed), token.standard or ""
        if standard in (key, ""):
            return True
        is_word = len(key) > 4 and self.vocabulary.facts(key).status & STANDARD
        is_reworded = is_word and (key,) not in self._rules.readings and not self._orthography.homophones
        return not is_reworded and not self._orthography.has_slur(standard)

    def _trusting_rules(self, post: Post) -> Post:
        """Treebanks mark only some errors: no label is taken from them against a sure rule."""
        keys = [lookup_key(token.typed) for token in post]
        return [
            token._replace(standard=None)
            if token.typed.islower() and any(self._rules.is_sure(tuple(keys[at : at + n])) for n in (1, 2))
            else token
            for at, token in enumerate(post)
        ]

    def _foreign_posts(self) -> list[Post]:
        """Posts in another language, to be left alone."""
        lines = enumerate(islice(self._options.foreign_text.lines(), 0, 10 * _FOREIGN_POSTS, 10))
        texts = (line.lower() if number % 2 else line for number, line in lines)
        return [as_post(LabelledPost(text, "", [], []), self.tokenizer) for text in texts]
