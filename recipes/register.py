"""The classifier of edited prose against posts, which chooses a sentence's style of brackets."""

from collections import Counter
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from recipes.corpus import Corpus
from recipes.job import Job
from verlan.languages.tables import Table
from verlan.projection.register import PART, features
from verlan.store import pack_strings
from verlan.tokenize import Tokenizer

NEEDS = ("tokenizer",)


class Options(Table):
    edited: Corpus
    informal: Corpus
    """A treebank of posts."""
    raw: list[Corpus]
    posts_each: int = 1_000
    """Drawn from each raw corpus."""
    penalty: float = 0.15
    """On the squares of the weights."""


def build(job: Job, options: Options) -> None:
    tokenizer, posts = Tokenizer.load(job.model), list(options.informal.posts())
    for corpus in options.raw:
        lines = list(corpus.lines())
        posts += map(tokenizer, Random(0).sample(lines, min(options.posts_each, len(lines))))
    informal = [[token.text for token in sentence.tokens] for post in posts for sentence in post.sentences]
    edited = [tree.leaves for tree in options.edited.trees()]
    rows = [features(tokens) for tokens in (*edited, *informal)]
    counts = Counter(feature for row in rows for feature in row)
    columns = {feature: index for index, feature in enumerate(sorted(f for f in counts if counts[f] > 1))}
    places = [
        (row, columns[feature]) for row, own in enumerate(rows) for feature in own if feature in columns
    ]
    matrix = csr_array((np.ones(len(places)), np.array(places).T), shape=(len(rows), len(columns)))
    weights = _logistic_regression(
        matrix, np.repeat([1.0, -1.0], [len(edited), len(informal)]), options.penalty
    )
    job.write(PART, {"features": pack_strings(columns), "weights": weights.astype(np.float16)})
    job.report(f"{len(columns):,} features")


def _logistic_regression(matrix: csr_array, signs: np.ndarray, penalty: float) -> np.ndarray:
    """The two classes weigh the same, whatever their sizes."""
    balance = np.where(signs > 0, np.sum(signs < 0) / np.sum(signs > 0), 1.0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (matrix @ weights)
        gradient = 2 * penalty * weights - matrix.T @ (balance * signs * expit(-margins))
        return balance @ np.logaddexp(0, -margins) + penalty * weights @ weights, gradient

    return minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x
