"""Fits the confidences of the normaliser's changes to how often labelled posts show them to be right."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import optimize, sparse, special

from recipes.labels import LabelledPost
from verlan.languages.spelling import canonical
from verlan.normalize import Normalizer
from verlan.normalize.confidence import Calibration, Clues
from verlan.normalize.judge import doubtful_sites
from verlan.normalize.situation import UPPER

_WORD = re.compile(r"[^\W_]+|['-]")
_FEWEST_USES = 3
"""A clue that was seen less often gets no weight."""
_PENALTY = 1.0
"""On the square of each weight: a prior with a standard deviation of 1."""
_POSTS_AT_ONCE = 500


class Outcome(NamedTuple):
    """A change that the normaliser weighed, and whether the labels agree with it."""

    clues: Clues
    is_right: bool


def outcomes(
    normalizer: Normalizer, posts: Sequence[LabelledPost], *, capitals: bool = True
) -> Iterator[Outcome]:
    """Every change that is not negligible, chosen or not. Those of case need labels that have `capitals`."""
    for start in range(0, len(posts), _POSTS_AT_ONCE):
        batch = posts[start : start + _POSTS_AT_ONCE]
        documents = [normalizer.tokenizer(post.text) for post in batch]
        post_of = {
            id(one): post for post, found in zip(batch, documents, strict=True) for one in found.sentences
        }
        decision = normalizer.score(normalizer.propose(documents, pretokenized=False), weigh_all=True)
        for site in doubtful_sites(decision):
            post, tokens = post_of[id(site.placed.sentence)], site.placed.sentence.tokens
            changes = normalizer.judge.spellings(site, decision, recase=True)
            # Only its entities tell whether a post's words may be lowered.
            tells_case = capitals and (post.entities is not None or not site.flags & UPPER)
            if tells_case and decision.choices[site.number] == 0 and (recased := normalizer.judge.case(site)):
                changes.append(recased)
            for change in changes:
                start, end = tokens[change.tokens[0]].start, tokens[change.tokens[-1]].end
                if change.clues:
                    yield Outcome(
                        change.clues, is_right(post, start, end, normalizer.orthography.written(change.text))
                    )


def is_right(post: LabelledPost, start: int, end: int, norm: str) -> bool:
    """Whether writing `norm` in place of some characters brings a post nearer to its standard form.

    The labels leave shouting as it is, so lowering a word is right unless that takes a name's capital away.
    """
    typed = post.text[start:end]
    only_case = typed.lower() == norm.lower()
    if only_case and not typed.islower():
        is_name = any(entity.start <= start < entity.end for entity in post.entities or ())
        return not (is_name and norm.islower())
    before, after = (errors_left(post, start, end, text, case=only_case) for text in (typed, norm))
    return after < before


def errors_left(post: LabelledPost, start: int, end: int, norm: str, *, case: bool) -> float:
    """The distance in words from a post to its standard form, once `norm` replaces some of its characters.

    The labels leave a space beside an apostrophe, and the apostrophe of ``y'a``. To drop those counts as
    mending half an error.
    """
    typed = post.text[start:end]
    gap = "" if typed[-1].isalnum() else " "  # An elision that becomes a word parts from the next one.
    texts = (post.text, f"{post.text[:start]}{norm}{gap}{post.text[end:]}", post.standard)
    before, after, standard = (_WORD.findall(canonical(text if case else text.lower())) for text in texts)
    drops_space = before == after and canonical(typed).lower() != canonical(norm).lower()
    if drops_space or canonical(typed).lower() == f"{norm.lower()}'":
        return Levenshtein.distance(before, standard) - 0.5
    return Levenshtein.distance(after, standard)


def fit(examples: Sequence[Outcome]) -> Calibration:
    """A logistic regression on all but the rarest clues."""
    uses = Counter(name for clues, _ in examples for name, value in clues.items() if value)
    names = sorted(name for name, count in uses.items() if count >= _FEWEST_USES)
    if not names:
        return Calibration({})
    columns = {name: column for column, name in enumerate(names)}
    cells = [
        (float(value), row, columns[name])
        for row, (clues, _) in enumerate(examples)
        for name, value in clues.items()
        if name in columns
    ]
    values, *places = zip(*cells, strict=True)
    inputs = sparse.csr_array((values, places), shape=(len(examples), len(names)))
    wanted = np.array([example.is_right for example in examples], dtype=float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = inputs @ weights
        value = np.logaddexp(0, odds).sum() - odds @ wanted + _PENALTY * weights @ weights / 2
        return value, inputs.T @ (special.expit(odds) - wanted) + _PENALTY * weights

    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return Calibration(dict(zip(names, weights.tolist(), strict=True)))
