"""What the neural models learn from: treebanks with misspelt copies, and raw posts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from random import Random

import verlan
from recipes import grammar, tagger
from recipes.normalizer_noise import NoiseModel
from recipes.sources import INFORMAL
from verlan.document import Link, Token
from verlan.engine import Request
from verlan.formats.files import read_lines
from verlan.formats.posts import read_posts
from verlan.neural.heads import Example
from verlan.neural.settings import WINDOW
from verlan.training.examples import Typed, raw_requests, read_examples
from verlan.training.treebanks import token_line
from verlan.tree import Tree, escape_leaf
from verlan.treebank.clean import keep_leaves

RAW = {
    "fr": ("tweets", "chat", "reviews", "wikipedia-talk", "edited-tatoeba", "edited-parliament"),
    "en": ("social", "sms", "irc", "edited-wikipedia", "reddit"),
}
"""The first of each shows how often people use each shorthand."""
MISSPELT = {"fr": ("edited-tatoeba", "chat", "wikipedia-talk"), "en": ()}
"""French has little noisy text, so these are also read through the noise model."""
NOISY_COPIES = {"fr": 3, "en": 1}
HELD_OUT = 3_000
"""The last lines of every corpus, on which speed is measured."""
UNNORMALISED = 0.15
"""The share of misspelt trees that are read without the normaliser, as if it had missed everything."""


def raw_lines(data_dir: Path, lang: str, name: str) -> list[str]:
    return list(read_lines(data_dir / lang / "raw" / f"{name}.txt.gz"))[:-HELD_OUT]


class Data:
    """The training data of one language."""

    def __init__(self, data_dir: Path, lang: str) -> None:
        self.data_dir, self.lang = data_dir, lang
        self.reader = verlan.load(lang, engine="grammar")
        self._literal = verlan.load(lang, engine="grammar", normalize=False)
        self._random = Random(0)

    def examples(self) -> list[Example]:
        """Every treebank. English follows EWT's tags; French, those of Sequoia and the informal treebank."""
        corpora = tagger.training_corpora(self.data_dir, self.lang)
        if self.lang == "en":
            masc = list(map(Typed.plain, grammar.training_trees(self.data_dir, "en")))
            return self._with_copies(masc, foreign=True) + self._with_copies(
                map(Typed.plain, corpora.sentences)
            )
        informal = [
            Typed(sentence.normalized_tree, [token.text for token in sentence.tokens], sentence.alignment)
            for path in sorted(INFORMAL.glob("*.posts"))
            for post in read_posts(path)
            for sentence in post.sentences
        ]
        universal = [Typed.plain(tree) for corpus in corpora.auxiliary for tree in corpus]
        own = [*map(Typed.plain, grammar.sequoia(self.data_dir)), *informal]
        return self._with_copies(own) + read_examples(universal, self.reader, foreign_tags=True)

    def raw(self) -> Iterator[Request]:
        """The sentences of each corpus, and of its misspelt copy, that fit the window."""
        return (one for name in RAW[self.lang] for one in self._raw(name) if len(one.words) <= WINDOW)

    def _raw(self, name: str) -> Iterator[Request]:
        yield from raw_requests(self._lines(name), self.reader)
        if name in MISSPELT[self.lang]:
            documents = map(self.reader.tokenizer, self._lines(name))
            copies = (self._noise(one.tokens, set()) for document in documents for one in document.sentences)
            lines = (" ".join(escape_leaf(token.typed) for token in copy) for copy in copies)
            yield from raw_requests(lines, self.reader, tokenized=True)

    def _lines(self, name: str) -> list[str]:
        return raw_lines(self.data_dir, self.lang, name)

    @cached_property
    def _noise(self) -> NoiseModel:
        documents = map(self.reader.tokenizer, islice(self._lines(RAW[self.lang][0]), 40_000))
        counts = Counter(
            token.text.lower()
            for post in documents
            for sentence in post.sentences
            for token in sentence.tokens
        )
        return NoiseModel(self.lang, self.reader.normalizer.speller, counts, seed=0)

    def _with_copies(self, sentences: Iterable[Typed], *, foreign: bool = False) -> list[Example]:
        originals, normalised, literal = list(sentences), [], []
        for original in originals:
            tokens = self.reader.tokenizer.pretokenized(token_line(original.tree)).sentences[0].tokens
            for _ in range(NOISY_COPIES[self.lang]):
                copy = self._misspelt(original.tree, tokens)
                if copy.tokens:
                    (literal if self._random.random() < UNNORMALISED else normalised).append(copy)
        return [
            *read_examples(originals + normalised, self.reader, foreign_tags=foreign),
            *read_examples(literal, self._literal, foreign_tags=foreign),
        ]

    def _misspelt(self, tree: Tree, tokens: Sequence[Token]) -> Typed:
        typed, links, kept = [], [], []
        for length, run in self._noise.runs(tokens, set()):
            if run:
                start = sum(kept)
                links.append(Link(range(len(typed), len(typed) + len(run)), range(start, start + length)))
                typed += [labelled.typed for labelled in run]
            kept += [bool(run)] * length
        return Typed(keep_leaves(tree, kept), typed, links)
