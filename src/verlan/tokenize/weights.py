"""Logistic regression over named features: how compounds and sentence ends are learned and stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from verlan.store import Arrays

Weights = dict[str, float]
"""Log odds that each feature adds. A feature that is missing adds nothing."""


class Example(NamedTuple):
    features: Sequence[str]
    outcome: bool
    prior: float = 0.0
    """The log odds that rules give before any feature is weighed."""


@dataclass(frozen=True)
class FitSettings:
    penalty: float = 0.3
    """Of the squared weights. Low enough that a compound seen once, and joined, is joined again."""
    fewest_examples: int = 2
    """A feature seen once mostly names a word of the training text, and helps nowhere else."""
    smallest_weight: float = 0.05
    """Smaller weights seldom turn a decision, and are most of the table."""


def fit(examples: Sequence[Example], settings: FitSettings) -> Weights:
    """The weights of highest penalised likelihood."""
    import numpy as np
    from scipy.optimize import minimize
    from scipy.sparse import csr_array
    from scipy.special import expit

    counts = Counter(feature for example in examples for feature in example.features)
    names = sorted(name for name, count in counts.items() if count >= settings.fewest_examples)
    if not names:
        return {}
    columns = {name: column for column, name in enumerate(names)}
    cells = np.array(
        [(row, columns[name]) for row, one in enumerate(examples) for name in one.features if name in columns]
    )
    design = csr_array((np.ones(len(cells)), (cells[:, 0], cells[:, 1])), shape=(len(examples), len(names)))
    outcomes = np.array([example.outcome for example in examples], dtype=float)
    priors = np.array([example.prior for example in examples])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ weights + priors
        loss = (np.logaddexp(0, odds) - outcomes * odds).sum() + settings.penalty * (weights @ weights) / 2
        return loss, design.T @ (expit(odds) - outcomes) + settings.penalty * weights

    best = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {
        name: round(weight, 2)
        for name, weight in zip(names, best.tolist(), strict=True)
        if abs(weight) >= settings.smallest_weight
    }


def pack_weights(name: str, weights: Weights) -> Arrays:
    """Weights as two arrays of a model's part."""
    import numpy as np

    from verlan.store import pack_strings

    values = np.array(list(weights.values()), dtype=np.float32)
    return {f"{name}_features": pack_strings(weights), f"{name}_weights": values}


def unpack_weights(name: str, arrays: Arrays) -> Weights:
    """The inverse of `pack_weights`."""
    import numpy as np

    from verlan.store import checked, unpack_strings

    features = unpack_strings(arrays[f"{name}_features"])
    weights = checked(arrays[f"{name}_weights"], np.floating, len(features))
    return dict(zip(features, weights.tolist(), strict=True))
