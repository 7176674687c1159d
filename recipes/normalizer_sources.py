"""What the normaliser of each language learns from."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from recipes import normalizer_dictionaries
from recipes.corpus import Corpus
from recipes.labels import EXTRA, LabelledPost, labelled_posts, learned_and_dev
from recipes.normalizer_dictionaries import Dictionary
from recipes.normalizer_posts import Labelled, Post
from recipes.normalizer_ranker import RankerSettings
from recipes.normalizer_words import WordSettings
from verlan.formats import multilexnorm
from verlan.languages.tables import Table
from verlan.normalize.orthography import lookup_key
from verlan.tokenize import Tokenizer


class RawText(Table, frozen=True):
    """A corpus of raw text, and what it is good for."""

    source: Corpus
    examples: int
    """Lines held out of the n-gram models while the ranker learns from their noisy copies."""
    share: float = 1
    """The share of its lines that are read."""
    edited: bool = False
    grammatical: bool = False
    """Whether its careful lines are right often enough to teach grammar."""
    social: bool = False
    """Whether it shows how often people use each shorthand."""
    rewrites: tuple[tuple[str, str], ...] = ()
    """Patterns and their replacements, applied to every other line."""

    def lines(self) -> list[str]:
        rng = random.Random(0)
        lines = [line for line in self.source.lines() if rng.random() < self.share]
        rng.shuffle(lines)
        for old, new in self.rewrites:
            lines[::2] = [re.sub(old, new, line) for line in lines[::2]]
        return lines


class Trust(NamedTuple):
    """How the ranker weighs some real posts."""

    weight: float
    """Against 1 for a made-up post."""
    doubt: float = 0
    """The share of their errors that the labels miss."""


class Options(Table, kw_only=True):
    reader: Literal["lefff", "agid"]
    dictionaries: list[Corpus]
    """Their files are the reader's arguments, in order."""
    word_lists: Corpus
    """wordfreq."""
    corpora: dict[str, RawText]
    annotated: list[Corpus]
    """Noisy posts in which every error is marked. Their pairs are shipped, as counts."""
    annotated_trust: Trust
    labels: Corpus
    """The project's labels. Their pairs are shipped in the same way."""
    labelled: list[Corpus]
    """The raw corpora that hold their posts."""
    labels_trust: Trust
    reconciled: bool = False
    """Whether these and the `annotated` posts follow other conventions, which are then reconciled."""
    edited: list[Corpus]
    """CoNLL-U treebanks, with the few errors that they mark."""
    whole_contractions: bool = False
    """Whether their multiword tokens stay whole, as ``du`` does in the phrase-structure treebanks."""
    foreign: list[str]
    """The languages that turn up in its posts."""
    foreign_text: Corpus
    """Raw text in the first of them."""
    noisy_copies: int = 1
    """How many times the held-out lines are misspelt."""
    noise_apart: float = 0
    """How freely made-up errors get rates of their own. At 0 they teach how common each error is, too."""
    kept_share: float = 0.4
    """Most choices in made-up posts are to keep a common word. This share of them is used, weighted up."""
    caution: float = 0
    """Log odds held against every change, chosen on the development sets."""
    stored_spellings: int = 36_000
    """Spellings whose edges are worked out in advance: as many as the size allowed to a model holds."""
    words: WordSettings = WordSettings()
    ranker: RankerSettings = RankerSettings()

    def dictionary(self) -> Dictionary:
        files = (file for corpus in self.dictionaries for file in corpus.files)
        return getattr(normalizer_dictionaries, self.reader)(*files)

    def labelled_posts(self) -> tuple[list[LabelledPost], list[LabelledPost]]:
        """Those to learn from, and those for dev."""
        files, folder = (
            [path for corpus in self.labelled for path in corpus.files],
            self.labels.files[0].parent,
        )
        learned, dev = learned_and_dev(labelled_posts(files, folder, "train"))
        return learned + labelled_posts(files, folder, EXTRA), dev

    def annotated_posts(self, tokenizer: Tokenizer) -> list[Post]:
        return [_labelled(*pair, tokenizer) for corpus in self.annotated for pair in _spellings(corpus)]

    def edited_posts(self, tokenizer: Tokenizer) -> list[Post]:
        posts = []
        for sentence in (sentence for corpus in self.edited for sentence in corpus.sentences()):
            rows = [row for row, _ in sentence.tokens] if self.whole_contractions else sentence.rows
            standard = [
                row.notes.get("CorrectForm", None if "Typo" in row.feats or row.xpos == "GW" else row.form)
                for row in rows
            ]
            posts.append(_labelled([row.form.replace(" ", "_") for row in rows], standard, tokenizer))
        return posts


def _spellings(corpus: Corpus) -> Iterator[tuple[Sequence[str], Sequence[str | None]]]:
    """The tokens of each post as typed, and in standard spelling."""
    if corpus.source.format == "multilexnorm":
        for post in (post for path in corpus.files for post in multilexnorm.read(path)):
            yield [pair.typed for pair in post], [pair.standard for pair in post]
    else:
        for document in corpus.posts():
            tokens = [token for sentence in document.sentences for token in sentence.tokens]
            yield [token.text.replace(" ", "_") for token in tokens], [token.norm for token in tokens]


def _labelled(typed: Sequence[str], standard: Sequence[str | None], tokenizer: Tokenizer) -> Post:
    tokens = tokenizer.pretokenized(" ".join(typed)).sentences[0].tokens
    return [
        Labelled(token.text, token.kind, text and lookup_key(text).replace("_", " "))
        for token, text in zip(tokens, standard, strict=True)
    ]
