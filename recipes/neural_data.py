"""What the neural models learn from: treebanks with misspelt copies, and raw posts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random

import verlan
from recipes import grammar, tagger
from recipes.corpus import Corpus
from recipes.job import Job
from recipes.normalizer_noise import NoiseModel
from verlan.document import Link, Token
from verlan.engine import Request
from verlan.neural.heads import Example
from verlan.neural.settings import WINDOW
from verlan.training.examples import Typed, raw_requests, read_examples
from verlan.training.treebanks import token_line
from verlan.tree import Tree, escape_leaf
from verlan.treebank.clean import keep_leaves

UNNORMALISED = 0.15
"""The share of misspelt trees that are read without the normaliser, as if it had missed everything."""


class Sources(grammar.Treebanks, kw_only=True):
    """The options that say what is learned from. The `treebanks` are those of phrase structure."""

    tags: list[Corpus]
    """The treebanks whose tags the model follows. The tags of any other only help an auxiliary head."""
    auxiliary_tags: list[Corpus] = []
    raw: list[Corpus]
    """The first shows how often people use each shorthand."""
    misspelt: list[Corpus] = []
    """Those of `raw` that are also read through the noise model, in a language with little noisy text."""
    noisy_copies: int = 1
    timed_lines: int = 3_000
    """The last lines of every corpus are left out, since speed is measured on them."""


class Data:
    """The training data of one language."""

    def __init__(self, job: Job, sources: Sources) -> None:
        self.language, self.sources = job.language, sources
        self.reader = verlan.load(job.model.folder, engine="grammar")
        self._literal = verlan.load(job.model.folder, engine="grammar", normalize=False)
        self._random = Random(0)

    def examples(self) -> list[Example]:
        """Every treebank, and misspelt copies of all but the auxiliary ones."""
        sources, examples = self.sources, []
        followed, parsed = ({corpus.key for corpus in own} for own in (sources.tags, sources.treebanks))
        for corpus in sources.treebanks:
            examples += self._with_copies(self._typed(corpus), foreign=corpus.key not in followed)
        for corpus in (corpus for corpus in sources.tags if corpus.key not in parsed):
            examples += self._with_copies(map(Typed.plain, tagger.tagged_sentences([corpus], []).sentences))
        for trees in tagger.tagged_sentences(sources.tags, sources.auxiliary_tags).auxiliary:
            examples += read_examples(list(map(Typed.plain, trees)), self.reader, foreign_tags=True)
        return examples

    def _typed(self, corpus: Corpus) -> list[Typed]:
        if corpus.source.format != "posts":
            own = grammar.Treebanks(treebanks=[corpus], rarest_label=self.sources.rarest_label)
            return list(map(Typed.plain, own.trees(self.language)))
        return [
            Typed(sentence.normalized_tree, [token.text for token in sentence.tokens], sentence.alignment)
            for post in corpus.posts()
            for sentence in post.sentences
        ]

    def raw(self) -> Iterator[Request]:
        """The sentences of each corpus, and of its misspelt copy, that fit the window."""
        return (one for corpus in self.sources.raw for one in self._raw(corpus) if len(one.words) <= WINDOW)

    def _raw(self, corpus: Corpus) -> Iterator[Request]:
        yield from raw_requests(self._lines(corpus), self.reader)
        if corpus.key in {other.key for other in self.sources.misspelt}:
            documents = map(self.reader.tokenizer, self._lines(corpus))
            copies = (self._noise(one.tokens, set()) for document in documents for one in document.sentences)
            lines = (" ".join(escape_leaf(token.typed) for token in copy) for copy in copies)
            yield from raw_requests(lines, self.reader, tokenized=True)

    def _lines(self, corpus: Corpus) -> list[str]:
        return list(corpus.lines())[: -self.sources.timed_lines or None]

    @cached_property
    def _noise(self) -> NoiseModel:
        documents = map(self.reader.tokenizer, islice(self._lines(self.sources.raw[0]), 40_000))
        counts = Counter(
            token.text.lower()
            for post in documents
            for sentence in post.sentences
            for token in sentence.tokens
        )
        return NoiseModel(self.language.code, self.reader.normalizer.speller, counts, seed=0)

    def _with_copies(self, sentences: Iterable[Typed], *, foreign: bool = False) -> list[Example]:
        originals, normalised, literal = list(sentences), [], []
        for original in originals:
            tokens = self.reader.tokenizer.pretokenized(token_line(original.tree)).sentences[0].tokens
            for _ in range(self.sources.noisy_copies):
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
