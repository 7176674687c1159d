"""What the teacher and the small encoder learn from, read once as the pipeline would hand it to them."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

import verlan
from recipes import earlier_model, neural_trees
from recipes.corpus import Corpus
from recipes.job import Job
from recipes.labels import LabelledPost, Span, labelled_posts, learned_and_dev, rewritten
from recipes.ud_features import FeatureConventions
from recipes.writing_errors import WritingErrors, moved
from verlan.engine import Request
from verlan.errors import InputError
from verlan.neural.heads import Example, Heads
from verlan.neural.settings import WINDOW
from verlan.training.annotations import entity_examples
from verlan.training.examples import merged, raw_requests
from verlan.training.gold import gold_examples
from verlan.training.spelling import spelling_examples

NEEDS = ("tokenizer", "lexicon", "normalizer")
TAUGHT_BY = ("earlier_model",)

_FILE = "material.pickle"


class Options(neural_trees.Sources, kw_only=True):
    dependencies: list[Corpus]
    """Treebanks of Universal Dependencies. The model's features follow the first."""
    entities: list[Corpus]
    other_entities: list[Corpus] = []
    """Those that lack a type, or follow other conventions."""
    labels: Corpus
    """The spelling and entities of posts of `raw`."""
    dev: list[Corpus]
    raw: dict[Corpus, int]
    """How many lines of each corpus the teachers read."""
    edited: dict[Corpus, int] = {}
    """How many lines of each are misspelt, for the encoder to correct."""
    label_copies: int = 3
    """How many times the labelled posts are corrected, then misspelt anew."""
    carelessness: tuple[float, ...] = (0, 0, 1, 2, 4, 8)
    """Each misspelt text has one of these multiples of the labelled posts' rate of errors."""
    without_capitals: float = 0.15
    """The share of them in which names lose their capitals."""
    timed_lines: int = 3_000
    """The last lines of every corpus are left out, since speed is measured on them."""


class Material(NamedTuple):
    """The result of this step."""

    groups: dict[str, list[Example]]
    """By the key of their source; and ``short``, and ``misspelt-`` with ``trees``, ``posts`` or ``text``."""
    dev: list[Example]
    text: list[Request]

    @classmethod
    def of(cls, job: Job) -> "Material":
        return pickle.loads((job.results["neural_data"] / _FILE).read_bytes())

    def heads(self, known: Heads, rarest: int = 1) -> Heads:
        """From all the groups, so that the teacher and the small encoder number their labels alike."""
        return known.extended([one for own in self.groups.values() for one in own], rarest)

    def mixed(self, passes: Mapping[str, float]) -> list[Example]:
        """Each group so many times, with the layers of each sentence together. A fraction is a sample."""
        if unknown := passes.keys() - self.groups.keys():
            raise InputError(f"{unknown.pop()}: not a group of examples; they are {', '.join(self.groups)}")
        examples: list[Example] = []
        for turn in range(int(max(passes.values())) + 1):
            shares = ((self.groups[name], min(max(times - turn, 0), 1)) for name, times in passes.items())
            examples += merged(
                one for own, share in shares for one in Random(turn).sample(own, round(share * len(own)))
            )
        return examples


def build(job: Job, options: Options) -> None:
    reading = _Reading(job, options)
    groups: dict[str, list[Example]] = {}
    for name, examples in reading.groups():
        fitting = [one for one in examples if 0 < len(one.request.words) <= WINDOW]
        groups.setdefault(name, []).extend(fitting)
        job.report(f"{name}: {sum(len(one.request.words) for one in fitting):,} words")
    material = Material(groups, reading.dev(), list(reading.raw()))
    job.report(f"raw text: {sum(len(one.words) for one in material.text):,} words")
    (job.folder / _FILE).write_bytes(pickle.dumps(material))


class _Reading:
    def __init__(self, job: Job, options: Options) -> None:
        self._options, self._random = options, Random(0)
        self._reader = verlan.load((earlier_model.of(job) or job.model).folder, engine="grammar")
        files = [path for corpus in options.raw for path in corpus.files]
        posts = labelled_posts(files, options.labels.files[0].parent, "train")
        self._posts, self._dev_posts = learned_and_dev(posts)
        self._errors = WritingErrors(self._posts, self._reader.lexicon)

    def groups(self) -> Iterator[tuple[str, Iterable[Example]]]:
        options = self._options
        yield from neural_trees.groups(options, self._reader, self._errors, options.raw)
        first, *others = options.dependencies
        followed = list(self._layers_of(first))
        yield first.key, followed
        conventions = FeatureConventions(followed)
        for corpus in others:
            yield corpus.key, conventions.converted(list(self._layers_of(corpus)))
        for corpus in options.entities:
            yield corpus.key, self._layers_of(corpus)
        for corpus in options.other_entities:
            yield corpus.key, self._layers_of(corpus, ["entities"])
        yield options.labels.key, self._labelled(self._posts)
        yield "misspelt-posts", self._labelled(list(map(self._copy, self._posts * options.label_copies)))
        lines = [line for corpus, count in options.edited.items() for line in self._lines(corpus, count)]
        pairs = [(rewritten(line, self._misspellings(line)), line) for line in lines]
        yield "misspelt-text", spelling_examples(pairs, self._reader)

    def dev(self) -> list[Example]:
        own = (example for corpus in self._options.dev for example in self._layers_of(corpus))
        return merged([*own, *self._labelled(self._dev_posts)])

    def raw(self) -> Iterator[Request]:
        """Without the posts that are for dev, so that their scores are those of unseen text."""
        held_out = {post.text for post in self._dev_posts}
        for corpus, count in self._options.raw.items():
            lines = (line for line in self._lines(corpus, count) if line not in held_out)
            yield from (one for one in raw_requests(lines, self._reader) if len(one.words) <= WINDOW)

    def _lines(self, corpus: Corpus, count: int) -> list[str]:
        lines = list(corpus.lines())[: -self._options.timed_lines or None]
        return Random(0).sample(lines, min(len(lines), count))

    def _layers_of(self, corpus: Corpus, foreign: Sequence[str] = ()) -> Iterator[Example]:
        """The dependencies or the entities of a source. Its tags are read with the treebanks."""
        gold = corpus.sentences() if corpus.source.format == "conllu" else corpus.posts()
        for request, analysis, _ in gold_examples(list(gold), self._reader):
            yield Example(request, analysis._replace(tree=None), foreign)

    def _labelled(self, posts: Sequence[LabelledPost]) -> Iterator[Example]:
        spelling = spelling_examples([(post.text, post.standard) for post in posts], self._reader)
        entities = entity_examples([(post.text, post.entities) for post in posts], self._reader)
        for (request, spelt, _), named in zip(spelling, entities, strict=True):
            yield Example(request, spelt._replace(entities=named.gold.entities))

    def _copy(self, post: LabelledPost) -> LabelledPost:
        """With other errors than its writer's."""
        standard = post.standard
        errors = self._misspellings(standard)
        edits = moved([error._replace(label=standard[error.start : error.end]) for error in errors], errors)
        entities = moved(moved(post.entities, post.edits), errors)
        return post._replace(text=rewritten(standard, errors), edits=edits, entities=entities)

    def _misspellings(self, text: str) -> list[Span]:
        capitals = self._random.random() >= self._options.without_capitals
        return self._errors(text, self._random.choice(self._options.carelessness), capitals=capitals)
