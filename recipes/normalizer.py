"""Builds the normaliser.

``python -m recipes.normalizer DATA LANGUAGE`` compares its synthetic noise with raw posts.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import compress, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from recipes.corpus import Folders
from recipes.job import Job
from recipes.normalizer_dictionaries import Dictionary
from recipes.normalizer_ngrams import build_ngrams, encode_lines
from recipes.normalizer_noise import Labelled, NoiseModel
from recipes.normalizer_ranker import Examples, train, training_proposer
from recipes.normalizer_sources import Options, Post, RawText, runs
from recipes.normalizer_words import build_words, cut_line, zipf_table
from recipes.recipe import Recipe, languages
from verlan.languages import Language
from verlan.normalize import Normalizer
from verlan.normalize.orthography import STRETCHED, Orthography, bare, lookup_key, squeezed
from verlan.normalize.part import PART, StoredShortlists, pack_seen_pairs, untrained_arrays
from verlan.normalize.rules import Rules, built_in_rules
from verlan.normalize.search import ORDERS, NGrams
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import STANDARD, Vocabulary
from verlan.store import Model
from verlan.tokenize import Tokenizer

NEEDS = ()

FOLDS = 10
"""A post is described with the pairs of the other folds, as new text will be."""
FOREIGN_POSTS = 500
RAW_DOUBT = 0.15
"""Raw posts that look careful still hold errors, which pass for correct text: about one for seven added."""


class Text(NamedTuple):
    """A corpus, as lines and as the words of each. Its first `corpus.examples` lines are held out."""

    corpus: RawText
    lines: list[str]
    words: list[list[str]]


class Stages:
    """The stages of one language, in the order `build` runs them."""

    def __init__(self, language: Language, options: Options) -> None:
        self.language, self.code, self.options = language, language.code, options
        self.orthography, self.rules = Orthography.of(self.language), built_in_rules(self.language)
        self.tokenizer = Tokenizer(self.language)

    def build(self) -> dict[str, Any]:
        texts, dictionary = self.read_texts(), self.options.dictionary()
        arrays = self.vocabulary(texts, dictionary)
        held_out, final = self.ngrams(arrays, texts, dictionary)
        arrays |= self.ranker(arrays | held_out, texts) | final
        return arrays | self.stored(arrays, texts)

    def read_texts(self) -> list[Text]:
        texts = []
        for corpus in self.options.corpora.values():
            lines = corpus.lines()
            words = [cut_line(line, self.orthography) for line in lines]
            texts.append(Text(corpus, lines[: corpus.examples], words))
        return texts

    def vocabulary(self, texts: list[Text], dictionary: Dictionary) -> dict[str, Any]:
        lines = (line for text in texts for line in text.words)
        return build_words(
            self.code,
            self.options.foreign,
            dictionary,
            self.rules,
            self.orthography,
            lines,
            self.options.words,
        )

    def ngrams(
        self, arrays: dict[str, Any], texts: list[Text], dictionary: Dictionary
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The models without the lines that the ranker learns from, and with them."""
        vocabulary = Vocabulary(untrained_arrays() | arrays, self.orthography)
        errors = self._plain_errors(vocabulary, {p for text in texts for line in text.words for p in line})

        def careful(lines: Iterable[list[str]]) -> np.ndarray:
            plain = filter(errors.isdisjoint, lines)
            return encode_lines((line for line in plain if not self._given_away(line)), vocabulary)

        rest = [careful(text.words[text.corpus.examples :]) for text in texts]
        held = [careful(text.words[: text.corpus.examples]) for text in texts]
        posts = self.options.annotated_posts(self.tokenizer) + self.options.edited_posts(self.tokenizer)
        standard = (" ".join(t.typed if t.standard is None else t.standard for t in post) for post in posts)
        annotated = careful(cut_line(line, self.orthography) for line in standard)
        edited = [text.corpus.grammatical for text in texts]

        def estimate(parts: list[np.ndarray], chosen: list[bool]) -> dict[str, Any]:
            everything, grammatical = np.concatenate(parts), np.concatenate(list(compress(parts, chosen)))
            return build_ngrams(everything, grammatical, vocabulary, dictionary, self.orthography)

        return estimate(rest, edited), estimate([*rest, *held, annotated], [*edited, *edited, True])

    def _plain_errors(self, vocabulary: Vocabulary, spellings: Iterable[str]) -> set[str]:
        """Spellings that give a careless line away. Such a line hides errors that look like words, too."""
        unaccented = {bare(word) for word in vocabulary.words if word.isalpha()}
        lone = {prefix for prefix in self.orthography.prefixes if len(prefix) == 1}
        return {
            spelling
            for spelling in spellings
            if self.rules.is_sure((key := spelling.lower(),))
            or spelling in lone
            or (
                spelling.islower()
                and key not in vocabulary.numbers
                and bare(key) in unaccented
                and key.isalpha()
            )
        }

    def _given_away(self, words: list[str]) -> list[int]:
        """The places of the homophones whose neighbours show them to be wrong."""
        keys = ["", *map(str.lower, words), ""]
        return [
            place
            for place, key in enumerate(keys[1:-1])
            if key in self.rules.contexts and self.rules.in_context(keys[place], key, keys[place + 2])
        ]

    def ranker(self, arrays: dict[str, Any], texts: list[Text]) -> dict[str, Any]:
        vocabulary = Vocabulary(arrays, self.orthography)
        ngrams = NGrams.from_arrays(arrays | {"stream_weights": np.zeros(len(ORDERS))})
        examples = Examples(ngrams, np.random.default_rng(0), self.options.ranker)
        annotated = [self._vetted(post, vocabulary) for post in self.options.annotated_posts(self.tokenizer)]
        for fold in range(FOLDS):
            others = [post for number, post in enumerate(annotated) if number % FOLDS != fold]
            speller = Speller(
                self.orthography, self.rules, vocabulary, _pairs(others, vocabulary, self.rules)
            )
            weight = self.options.annotated_weight
            examples.add(
                annotated[fold::FOLDS], training_proposer(speller), weight, self.options.annotated_doubt
            )

        seen = _pairs(annotated, vocabulary, self.rules)
        speller = Speller(self.orthography, self.rules, vocabulary, seen)
        proposer = training_proposer(speller)
        edited = [self._trusting_rules(post) for post in self.options.edited_posts(self.tokenizer)]
        for seed in range(self.options.noisy_copies):
            for corpus, posts in self.noisy_posts(speller, texts, seed).items():
                doubt = 0 if corpus.edited else RAW_DOUBT
                examples.add(posts, proposer, 1, doubt, apart=self.options.noise_apart)
        examples.add(edited, proposer, 1, 0)
        examples.add(self._foreign_posts(), proposer, 1, 0)
        networks = train(examples, count=self.options.networks)
        return networks | pack_seen_pairs(seen) | {"caution": np.array(self.options.caution)}

    def noisy_posts(self, speller: Speller, texts: list[Text], seed: int = 0) -> dict[RawText, list[Post]]:
        """The held-out lines, misspelt. In a careless line, dictionary words get no label."""
        vocabulary = speller.vocabulary
        social = Counter(
            p.lower() for text in texts if text.corpus.social for line in text.words for p in line
        )
        noise = NoiseModel(self.code, speller, social, seed=seed)
        posts = defaultdict(list)
        for corpus, lines, _ in texts:
            for line in lines:
                tokens = [token for sentence in self.tokenizer(line).sentences for token in sentence.tokens][
                    :60
                ]
                keys = [lookup_key(token.text) for token in tokens]
                unsure = {
                    place
                    for place, key in enumerate(keys)
                    if not corpus.edited and self._may_be_wrong(key, speller)
                }
                if unsure:
                    unsure |= {
                        place for place, key in enumerate(keys) if vocabulary.facts(key).status & STANDARD
                    }
                posts[corpus].append(noise(tokens, unsure))
        return posts

    def _may_be_wrong(self, key: str, speller: Speller) -> bool:
        vocabulary = speller.vocabulary
        if self.rules.is_sure((key,)) or (STRETCHED.search(key) and key.isalpha()):
            return True
        if (key,) in self.rules.readings and (len(key) == 1 or key not in vocabulary.numbers):
            return key.isalpha() and key not in self.orthography.vowels + "à"
        if not key.isalpha() or vocabulary.facts(key).status:
            return False
        # A word cut short or without its accents is an error; other unknown words are mostly names and loans.
        letters = squeezed(bare(key))
        close = (squeezed(bare(text)) for text in speller((key,)) if len(text) < len(key) + 3)
        return any(text == letters or (text.startswith(letters) and len(key) > 3) for text in close)

    def _vetted(self, post: Post, vocabulary: Vocabulary) -> Post:
        """Without the labels that rewrite a correct word (``colour``), or that write a slur."""
        result = []
        for token in post:
            key, standard = lookup_key(token.typed), token.standard or ""
            correct = (
                len(key) > 4 and vocabulary.facts(key).status & STANDARD and (key,) not in self.rules.readings
            )
            reworded = correct and standard not in (key, "") and not self.orthography.homophones
            result.append(
                token._replace(standard=None) if reworded or self.orthography.has_slur(standard) else token
            )
        return result

    def _trusting_rules(self, post: Post) -> Post:
        """Treebanks mark only some errors: no label is taken from them against a sure rule."""
        keys = [lookup_key(token.typed) for token in post]
        return [
            token._replace(standard=None)
            if token.typed.islower()
            and any(self.rules.is_sure(tuple(keys[place : place + n])) for n in (1, 2))
            else token
            for place, token in enumerate(post)
        ]

    def _foreign_posts(self) -> list[Post]:
        """Posts in another language, to be left alone."""
        lines = islice(self.options.foreign_text.lines(), 0, 10 * FOREIGN_POSTS, 10)
        documents = (
            self.tokenizer(line.lower() if number % 2 else line) for number, line in enumerate(lines)
        )
        return [
            [
                Labelled(t.text, t.kind, lookup_key(t.text))
                for sentence in document.sentences
                for t in sentence.tokens
            ]
            for document in documents
        ]

    def stored(self, arrays: dict[str, Any], texts: list[Text]) -> dict[str, Any]:
        """The edges of the spellings of wordfreq's list that posts are likeliest to hold."""
        zipf = zipf_table(self.code)
        social = Counter(
            p.lower() for text in texts if text.corpus.social for line in text.words for p in line
        )
        weights = {word: 10**value + 300 * social[word] for word, value in zipf.items()}
        frequent = sorted(weights, key=lambda word: -weights[word])[: self.options.stored_spellings]
        normalizer = Normalizer(self.language, self.tokenizer, arrays)
        ruled = [phrase[0] for phrase in self.rules.readings]
        keys = sorted({*frequent, *ruled, *normalizer.vocabulary.words[:3000]})
        return StoredShortlists.pack(
            {key: normalizer.shortlists.of_token(key) for key in keys}, normalizer.speller
        )


def _pairs(posts: Sequence[Post], vocabulary: Vocabulary, rules: Rules) -> dict[str, dict[str, int]]:
    """How often each spelling was read each way, if it was ever changed, has a rule or is no common word."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for post in posts:
        for typed, standard in runs(post):
            if " " not in typed and "_" not in typed:
                counts[typed][standard] += 1
    return {
        typed: dict(readings.most_common())
        for typed, readings in counts.items()
        if set(readings) != {typed}
        or (typed,) in rules.readings
        or (typed.isalpha() and not vocabulary.facts(typed).status & STANDARD)
    }


def check_noise(stages: Stages) -> None:
    """Print how often the marks of noise occur in raw posts, and in those made from edited text."""
    texts = stages.read_texts()
    model = Model.open(stages.code)
    speller = Normalizer.load(model, stages.tokenizer).speller
    vocabulary, rules = speller.vocabulary, stages.rules
    noisy = stages.noisy_posts(speller, texts)
    samples = (
        [word for text in texts if text.corpus.social for line in text.words for word in line],
        [token.typed for corpus in noisy if corpus.edited for post in noisy[corpus] for token in post],
    )
    unaccented = {bare(word) for word in vocabulary.words if word.isalpha()} - set(vocabulary.words)
    marks = {
        "Outside the dictionary": lambda word: not vocabulary.facts(word).status,
        "Covered by a sure rule": lambda word: rules.is_sure((word,)),
        "Without its accents": unaccented.__contains__,
        "A lone consonant": lambda word: len(word) == 1 and bare(word) not in stages.orthography.vowels,
        "Stretched": STRETCHED.search,
    }
    counts = [Counter(word for word in sample if word.isalpha() and word.islower()) for sample in samples]
    print(f"| Of 1,000 lower-case words, {stages.code} | Raw posts | Synthetic |\n|---|---|---|")
    for name, is_marked in marks.items():
        rates = (
            1000 * sum(n for word, n in count.items() if is_marked(word)) / count.total() for count in counts
        )
        print(f"| {name} | {' | '.join(f'{rate:.1f}' for rate in rates)} |")


def build(job: Job, options: Options) -> None:
    settings = {"words": asdict(options.words), "ranker": asdict(options.ranker)}
    job.write(PART, Stages(job.language, options).build(), settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("language", choices=languages())
    arguments = parser.parse_args()
    recipe = Recipe.of(arguments.language, Folders(arguments.data))
    check_noise(Stages(recipe.language, recipe.step("normalizer").options))


if __name__ == "__main__":
    main()
