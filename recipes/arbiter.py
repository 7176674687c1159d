"""The arbiter, from the disputes in posts that neither the lattice nor the encoder learned from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch

import verlan
from recipes.corpus import Corpus
from recipes.job import Job
from recipes.labels import LabelledPost
from recipes.normalizer import Arrays, Fold
from recipes.normalizer_calibration import errors_left
from verlan.languages.tables import Table
from verlan.normalize import Normalizer
from verlan.normalize.arbiter import ARBITER, Verdict, Weights
from verlan.normalize.dispute_measures import Measured, Measurer
from verlan.normalize.disputes import Dispute
from verlan.pipeline import Pipeline
from verlan.store import Model, pack_strings

NEEDS = ("tokenizer", "lexicon")
TAUGHT_BY = ("normalizer", "neural", "merging")

_POSTS_AT_ONCE = 500


@dataclass(frozen=True)
class ArbiterSettings:
    hidden: int = 24
    networks: int = 3
    """Trained from different random weights, and averaged."""
    steps: int = 150
    penalty: float = 8
    """On the squares of the weights of the hidden layer."""
    direct_penalty: float = 0.2
    named_penalty: float = 4
    fewest_uses: int = 2
    """An edit or a pair that is seen less often gets no weight."""


class Options(Table):
    annotated_weight: float = 0
    """That of the normaliser's `annotated` posts, which the encoder must not have learned from."""
    edited: dict[Corpus, int] = {}
    """How many sentences of each need no change, beside the normaliser's own edited lines."""
    edited_weight: float = 1
    settings: ArbiterSettings = ArbiterSettings()


class Case(NamedTuple):
    """A dispute in a labelled post."""

    changes: list[Measured]
    right: list[bool]
    """For each reading, the text as typed first."""
    weight: float


def build(job: Job, options: Options) -> None:
    cases = [
        case for fold in with_edited(Fold.of(job), options) for case in cases_of(job.model, fold, options)
    ]
    job.report(f"{len(cases):,} disputes")
    torch.set_num_threads(job.threads)
    job.write(ARBITER, fit(cases, options.settings), asdict(options.settings))


def with_edited(folds: Sequence[Fold], options: Options) -> Iterator[Fold]:
    lines = [line for corpus, count in options.edited.items() for line in islice(corpus.texts(), count)]
    for number, fold in enumerate(folds):
        yield fold._replace(edited=fold.edited + lines[number :: len(folds)])


def cases_of(model: Model, fold: Fold, options: Options) -> Iterator[Case]:
    nlp = verlan.load(model.folder)
    nlp.normalizer = Normalizer(nlp.language, nlp.tokenizer, fold.arrays)
    measure, written = Measurer(nlp.normalizer.speller), nlp.normalizer.orthography.written
    extra = [post for post in fold.posts if post.entities is None]
    edited = [LabelledPost(line, "", [], []) for line in fold.edited]
    for posts, weight in (
        (extra, 1),
        (edited, options.edited_weight),
        (fold.annotated, options.annotated_weight),
    ):
        for start in range(0, len(posts) if weight else 0, _POSTS_AT_ONCE):
            for post, dispute in disputes_in(posts[start : start + _POSTS_AT_ONCE], nlp):
                texts = [written(reading.text) for reading in dispute.readings[1:]]
                right = right_readings(post, dispute, texts, capitals=posts is not fold.annotated)
                yield Case(measure(dispute), right, weight)


def disputes_in(posts: Sequence[LabelledPost], nlp: Pipeline) -> Iterator[tuple[LabelledPost, Dispute]]:
    found: list[Dispute] = []

    def record(disputes: Sequence[Dispute]) -> list[Verdict]:
        found.extend(disputes)
        return []

    documents, nlp.normalizer.arbiter = [nlp.tokenizer(post.text) for post in posts], record
    nlp.analyse(documents, until="normalize")
    post_of = {id(one): post for post, own in zip(posts, documents, strict=True) for one in own.sentences}
    return ((post_of[id(dispute.site.placed.sentence)], dispute) for dispute in found)


def right_readings(
    post: LabelledPost, dispute: Dispute, texts: Sequence[str], *, capitals: bool
) -> list[bool]:
    """Those that bring the post nearest to its standard form. A change must do better than the typed letters.

    The labels leave shouting, so they say nothing of the `capitals` of a shouted word.
    """
    tokens = dispute.site.placed.sentence.tokens
    start, end = tokens[dispute.tokens[0]].start, tokens[dispute.tokens[-1]].end
    typed = post.text[start:end]
    costs = [
        (
            errors_left(post, start, end, text, case=False),
            bool(reading.spelling),
            capitals and not typed.isupper() and errors_left(post, start, end, text, case=True),
        )
        for reading, text in zip(dispute.readings, [typed, *texts], strict=True)
    ]
    return [cost == min(costs) for cost in costs]


def fit(cases: Sequence[Case], settings: ArbiterSettings) -> Arrays:
    """The arrays of the mean of some networks, which is one wider network."""
    rows = [row for case in cases for row in case.changes]
    uses = Counter(name for row in rows for name in row.names)
    names = sorted(name for name, count in uses.items() if count >= settings.fewest_uses)
    numbers = {name: number for number, name in enumerate(names)}
    measures = torch.tensor([row.measures for row in rows], dtype=torch.float32)
    # The last of the named weights stands for every rare name, and is dropped.
    named = torch.tensor([[numbers.get(name, len(names)) for name in row.names] for row in rows])
    right = torch.nn.utils.rnn.pad_sequence([torch.tensor(case.right) for case in cases], batch_first=True)
    sizes = torch.tensor([len(case.changes) for case in cases])
    weights = torch.tensor([case.weight for case in cases], dtype=torch.float32)
    data = _Data(measures, named, torch.arange(right.shape[1] - 1) < sizes[:, None], right, weights)
    networks = [_fit_one(data, len(names), settings, seed) for seed in range(settings.networks)]
    direct, hidden, output, by_name = zip(*networks, strict=True)
    return {
        "direct": np.mean(direct, axis=0),
        "hidden": np.concatenate(hidden, axis=1),
        "output": np.concatenate(output) / len(networks),
        "names": pack_strings(names),
        "named": np.mean(by_name, axis=0),
    }


class _Data(NamedTuple):
    measures: torch.Tensor
    """[change, measure]."""
    named: torch.Tensor
    """[change, name]: the number of each name's weight."""
    real: torch.Tensor
    """[dispute, change]: false for padding."""
    right: torch.Tensor
    """[dispute, reading]."""
    weights: torch.Tensor


def _fit_one(data: _Data, names: int, settings: ArbiterSettings, seed: int) -> list[np.ndarray]:
    """L-BFGS on the likelihood of the right readings."""
    random, width = torch.Generator().manual_seed(seed), data.measures.shape[1]
    shapes = (width,), (width, settings.hidden), (settings.hidden,), (names,)
    parameters = [(0.1 * torch.randn(shape, generator=random)).requires_grad_() for shape in shapes]
    penalties = settings.direct_penalty, settings.penalty, settings.penalty, settings.named_penalty
    optimizer = torch.optim.LBFGS(parameters, max_iter=settings.steps, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        named = torch.nn.functional.pad(parameters[-1], (0, 1))[data.named].sum(dim=1)
        odds = Weights(*parameters[:-1]).odds(data.measures) + named
        padded = torch.full(data.real.shape, -torch.inf).masked_scatter(data.real, odds)
        shares = torch.nn.functional.pad(padded, (1, 0)).log_softmax(dim=1)
        total = -shares.masked_fill(~data.right, -torch.inf).logsumexp(dim=1) @ data.weights
        total += sum(
            penalty * one.square().sum() / 2 for penalty, one in zip(penalties, parameters, strict=True)
        )
        (mean := total / len(data.right)).backward()
        return mean

    optimizer.step(loss)
    return [one.detach().numpy() for one in parameters]
