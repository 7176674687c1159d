"""Tells edited prose from posts.

The French treebanks of the two bracket clauses differently, and ``style="auto"`` gives each sentence the
brackets of the treebank that it resembles. Confidences are calibrated on edited prose, and lowered on posts.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat

from verlan.languages.spelling import canonical
from verlan.store import Arrays, unpack_strings

PART = "register"
POST_ODDS = "post_odds"
"""The setting of an engine's part that holds, for tags and for trees, what `doubted` takes on a post."""


@lru_cache(maxsize=1 << 14)
def _word(token: str) -> str:
    return canonical(token).lower()


def features(tokens: Sequence[str]) -> list[str]:
    """A sentence's distinct words, its first letter's case, its last word, and a bias.

    The names of the last three hold a space, so that they cannot be mistaken for a word.
    """
    words = list(map(_word, tokens))
    return [*dict.fromkeys(words), f"capital {tokens[0][0].isupper()}", f"last {words[-1]}", "every sentence"]


class Register:
    """A logistic regression over `features`."""

    def __init__(self, arrays: Arrays) -> None:
        self._weights = dict(zip(unpack_strings(arrays["features"]), arrays["weights"].tolist(), strict=True))

    def is_edited(self, tokens: Sequence[str]) -> bool:
        return sum(map(self._weights.get, features(tokens), repeat(0.0))) > 0


def doubted(confidences: Iterable[float], odds: float) -> list[float]:
    """Probabilities whose odds are multiplied by `odds`. Certainty stays certain."""
    return [sure * odds / (sure * odds + (1 - sure)) for sure in confidences]
