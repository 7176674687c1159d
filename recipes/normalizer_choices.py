"""Labelled posts as arrays that a ranker can learn from: each choice, given its true neighbours."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recipes.normalizer_posts import Post
from verlan.document import Document, Sentence, Token
from verlan.normalize.lattice import Candidate, Lattice
from verlan.normalize.orthography import lookup_key
from verlan.normalize.propose import Proposer
from verlan.normalize.ranker import BUCKETS, HASHED, MEASURES, Ranker
from verlan.normalize.rules import Rules
from verlan.normalize.search import STEPS, NGrams, costs_in_context
from verlan.normalize.shortlists import Shortlists, ShortlistSettings
from verlan.normalize.situation import SITUATIONS
from verlan.normalize.speller import Speller


class Choices(NamedTuple):
    """The edges of the positions to learn from, position after position."""

    sizes: NDArray[np.int64]
    weights: NDArray[np.float32]
    folds: NDArray[np.int64]
    """The fold of each position's post; -1 for a made-up one."""
    situations: NDArray[np.float32]
    """With one column more, for made-up errors. Its weights take up how their rates differ from those of real
    errors, and are dropped after training."""
    readings: NDArray[np.int64]
    """For each edge, its row of `measures` and `hashed`; -1 if it has none, as when it keeps the token."""
    costs: NDArray[np.float32]
    right: NDArray[np.float32]
    """1 for the right edges; for the others, the chance that the label is the one at fault."""
    measures: NDArray[np.float32]
    hashed: NDArray[np.int32]

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        starts = np.cumsum([0, *(len(part.measures) for part in parts)])
        moved = (
            part._replace(readings=np.where(part.readings < 0, -1, part.readings + start))
            for part, start in zip(parts, starts, strict=False)
        )
        return cls(*map(np.concatenate, zip(*moved, strict=True)))


def training_proposer(speller: Speller) -> Proposer:
    """A proposer that drops no reading, and whose candidates carry their features."""
    shapes = ((MEASURES, 1), (BUCKETS, 1), (1,), (1, SITUATIONS))
    indifferent = Ranker(*(np.zeros(shape, dtype=np.float32) for shape in shapes))
    settings = ShortlistSettings(remembered=1 << 20, hopeless=-np.inf, keep_features=True)
    return Proposer(Shortlists(speller, indifferent, Rules(), settings=settings))


def choices_of(
    posts: Sequence[Post],
    proposer: Proposer,
    weight: float = 1,
    doubt: float = 0,
    *,
    ngrams: NGrams,
    rng: np.random.Generator,
    kept_share: float = 1,
    apart: float = 0,
    fold: int = -1,
) -> Choices:
    """`doubt` is the share of the errors in these posts that their labels leave as typed.

    Of the tokens that are right as typed, `kept_share` are used, and weighted up. `apart` is the last column
    of the situations.
    """
    documents = [
        Document("", [Sentence([Token(t.typed, 0, 0, t.kind) for t in post])]) for post in posts if post
    ]
    lattice = proposer(documents, pretokenized=True)
    standards: list[str | None] = [None]
    for post in filter(None, posts):
        standards += [*(token.standard for token in post), None]
    path, right = _answers(lattice, standards, proposer.shortlists.speller)
    first, sizes = lattice.first, np.diff(lattice.first)
    share = np.where(right[first[:-1]], kept_share, 1)
    used = (np.add.reduceat(right, first[:-1]) > 0) & (sizes > 1) & (rng.random(len(sizes)) < share)
    costs = costs_in_context(ngrams, lattice.edges, first, path, np.flatnonzero(used))
    gains = (np.repeat(costs[first[:-1]], sizes, axis=0) - costs).astype(np.float32) / STEPS
    credit = np.maximum(right, np.repeat(right[first[:-1]], sizes) * doubt).astype(np.float32)
    readings, *features = _features(
        [one for at in compress(lattice.positions, used) for one in at.candidates]
    )
    situations = np.insert(lattice.situations[used], SITUATIONS, apart, axis=1)
    weights, rows = (weight / share[used]).astype(np.float32), np.repeat(used, sizes)
    folds = np.full(len(weights), fold)
    return Choices(sizes[used], weights, folds, situations, readings, gains[rows], credit[rows], *features)


def _features(candidates: Sequence[Candidate]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`readings`, `measures` and `hashed`. All the uses of a spelling share their features, and so a row."""
    distinct = {id(one.features): one.features for one in candidates if one.features}
    rows = dict(zip(distinct, range(len(distinct)), strict=True))
    return (
        np.array([rows.get(id(one.features), -1) for one in candidates], dtype=np.int64),
        np.array([one.measures for one in distinct.values()], dtype=np.float32).reshape(-1, MEASURES),
        np.array([one.hashed for one in distinct.values()], dtype=np.int32).reshape(-1, HASHED),
    )


def _answers(
    lattice: Lattice, standards: list[str | None], speller: Speller
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The true path, and which edges are right. An unknown word whose reading is missing is best kept."""
    split = speller.orthography.split
    first = lattice.first.tolist()
    path = lattice.first[:-1].copy()
    right = np.zeros(len(lattice.edges), dtype=bool)
    covered = 0
    for place, (position, standard) in enumerate(zip(lattice.positions, standards, strict=True)):
        if place < covered:
            path[place] = -1
            continue
        if not standard or len(position.candidates) == 1:
            continue
        distinct = {(candidate.kind, candidate.text) for candidate in position.candidates}
        if position.key in speller.rules.contexts and len(distinct) < len(position.candidates):
            continue  # A rule about its neighbours repeats one of its readings, and settles the matter.
        for number, candidate in enumerate(position.candidates):
            edge = first[place] + number
            end = place + candidate.span
            if standards[end] == "" or None in standards[place:end]:
                continue
            text = lookup_key(candidate.text) if number else position.key
            wanted = " ".join(filter(None, standards[place:end]))
            if text == wanted or split(text) == split(wanted):
                right[edge], path[place], covered = True, edge, end
        if covered <= place and standards[place + 1] != "" and position.key not in speller.vocabulary.numbers:
            right[first[place]] = True
    return path, right
