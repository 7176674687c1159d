"""What the neural models learn from: treebanks with misspelt copies, labelled posts, and raw ones."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random

import verlan
from recipes import grammar, tagger
from recipes.corpus import Corpus
from recipes.job import Job
from recipes.labels import labelled_posts
from recipes.normalizer_noise import NoiseModel
from recipes.short_sentences import short_sentences
from recipes.ud_features import FeatureConventions
from verlan.document import Link, Token
from verlan.engine import Request
from verlan.neural.heads import Example
from verlan.neural.settings import WINDOW
from verlan.training.annotations import entity_examples
from verlan.training.examples import Typed, merged, raw_requests, read_examples
from verlan.training.gold import gold_examples
from verlan.training.spelling import spelling_examples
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
    dependencies: list[Corpus]
    """Treebanks of Universal Dependencies. The model's features follow the first."""
    entities: list[Corpus]
    other_entities: list[Corpus] = []
    """Those that lack a type, or follow other conventions."""
    labels: Corpus
    """The spelling and entities of posts of `raw`."""
    short_patterns: list[str] = []
    short_sentences: int = 0
    """How many are made from those patterns; see `recipes.short_sentences`."""
    raw: list[Corpus]
    """The first shows how often people use each shorthand."""
    misspelt: list[Corpus] = []
    """Those of `raw` that are also read through the noise model, in a language with little noisy text."""
    noisy_copies: int = 1
    raw_lines: dict[str, int] = {}
    """The most lines to distil on, for each source of `raw` that is not to be read whole."""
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
        """All the gold data, with the layers of each sentence together."""
        sources = self.sources
        examples = [*self._treebanks(), *self._short_sentences(), *self._labelled_posts()]
        followed, *others = (list(self._layers_of(corpus)) for corpus in sources.dependencies)
        conventions = FeatureConventions(followed)
        examples += [*followed, *(one for other in others for one in conventions.converted(other))]
        for corpus in sources.entities:
            examples += self._layers_of(corpus)
        for corpus in sources.other_entities:
            examples += self._layers_of(corpus, ["entities"])
        return merged(examples)

    def dev(self, corpora: Iterable[Corpus]) -> list[Example]:
        return [example for corpus in corpora for example in self._layers_of(corpus)]

    def _layers_of(self, corpus: Corpus, foreign: Sequence[str] = ()) -> Iterator[Example]:
        """The dependencies or the entities of a source. Its tags are read with the treebanks."""
        gold = corpus.sentences() if corpus.source.format == "conllu" else corpus.posts()
        for request, analysis, _ in gold_examples(list(gold), self.reader):
            yield Example(request, analysis._replace(tree=None), foreign)

    def _labelled_posts(self) -> Iterator[Example]:
        files = [path for corpus in self.sources.raw for path in corpus.files]
        posts = labelled_posts(files, self.sources.labels.files[0].parent, "train")
        spelling = spelling_examples([(post.text, post.standard) for post in posts], self.reader)
        entities = entity_examples([(post.text, post.entities) for post in posts], self.reader)
        for (request, spelt, _), named in zip(spelling, entities, strict=True):
            yield Example(request, spelt._replace(entities=named.gold.entities))

    def _short_sentences(self) -> list[Example]:
        posts = (post for corpus in self.sources.raw for post in islice(corpus.lines(), 50_000))
        counts = Counter(word for post in posts for word in re.findall(r"\w+", post))
        trees = short_sentences(self.sources.short_patterns, self.reader.lexicon, counts, self._random)
        return read_examples(list(map(Typed.plain, islice(trees, self.sources.short_sentences))), self.reader)

    def _treebanks(self) -> list[Example]:
        """Trees and tags, and misspelt copies of all but the auxiliary ones."""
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
        lines = list(corpus.lines())[: -self.sources.timed_lines or None]
        return Random(0).sample(lines, min(len(lines), self.sources.raw_lines.get(corpus.key, len(lines))))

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
