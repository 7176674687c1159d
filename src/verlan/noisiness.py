"""How far text is from edited text: the character-trigram divergence of Seddah et al. (2012), section 2."""

from __future__ import annotations

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from math import log2

import numpy as np
from numpy.typing import NDArray

from verlan.errors import InputError
from verlan.languages.spelling import canonical
from verlan.store import Arrays, Model, checked, pack_strings, unpack_strings

PART = "noisiness"

Trigram = tuple[str, ...]

# Each branch can only start where a token does, which keeps the search linear.
_ENTITY = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]+@[\w-]+\.[\w.-]+|[\w.-]+\.(?:[a-z]{2,6}/\S*|(?:com|org|net|fr|uk)\b))"
    r"|(?<!\w)(?:(?:https?://|www\.)\S+|[@#]\w+)"
)
_MAY_HOLD_ENTITY = re.compile(r"[@#]|://|\.\w")
_NAME_AND_HANDLE = re.compile(r"\s*((?:[^\W\d][\w'.-]*\s+){2,3})@\w+\s*")
_WORD_OR_SIGN = re.compile(r"[^\W_]+|[^\s_]")
_DIGIT = re.compile(r"\d")
_NON_STANDARD = "\ufffd"


@dataclass(frozen=True, kw_only=True)
class NoisinessSettings:
    """How a reference is made."""

    added_count: float = 0.01
    """Added to the count of every trigram, so that an unseen one has a finite cost. It is small because noise
    brings unseen trigrams, where a topic only repeats rare ones."""
    damping: int = 20
    """A text of n trigrams keeps n / (n + damping) of its score: a word or two prove little either way."""
    samples: int = 200
    """Samples of each size from which the divergence due to size alone is measured."""
    least_trigrams: int = 1000
    """A smaller reference would make everything look noisy."""


class Reference:
    """The trigrams of edited text. Scores are in bits: 0 for text like it, and higher the further from it.

    The divergence of a sample from the very text it was drawn from is not zero: it is about six bits for a
    sentence. A score is the divergence less that of edited samples of the same size.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        trigrams = unpack_strings(arrays["trigrams"])
        added, self._damping = checked(arrays["constants"], np.number, 2).tolist()
        counts = checked(arrays["counts"], np.integer, len(trigrams))
        chance = checked(arrays["chance"], np.floating)
        if not (added > 0 and self._damping >= 0 and counts.min() > 0 and np.isfinite(chance.max())):
            raise ValueError("a count or a constant is out of range")
        self._costs = dict(
            zip(map(tuple, trigrams), np.log2(counts.sum() / (counts + added)).tolist(), strict=True)
        )
        self._unseen_cost = log2(counts.sum() / added)
        self._chance: list[float] = chance.tolist()
        alphabet = "".join(sorted(set(string.printable).union(*trigrams)))
        self._outside_alphabet = re.compile(f"[^{re.escape(alphabet)}]")

    @classmethod
    def load(cls, model: Model) -> Reference:
        return model.build(PART, cls)

    def to_arrays(self) -> Arrays:
        return self._arrays

    @classmethod
    def of(cls, texts: Iterable[str], settings: NoisinessSettings = NoisinessSettings()) -> Reference:
        """Make a reference of any texts, tokenised or not. They are read once."""
        found = count_trigrams(texts)
        if found.total() < settings.least_trigrams:
            raise InputError(
                f"a reference needs {settings.least_trigrams:,} characters; this one has {found.total():,}"
            )
        trigrams = sorted(found)
        counts = np.array([found[trigram] for trigram in trigrams], dtype=np.int64)
        return cls(
            {
                "trigrams": pack_strings(map("".join, trigrams)),
                "counts": counts,
                "chance": _chance_divergences(counts, settings),
                "constants": np.array([settings.added_count, settings.damping]),
            }
        )

    def score(self, text: str) -> float:
        """The noisiness of one text; 0 if it has no content."""
        return self.score_corpus([text])

    def score_corpus(self, texts: Iterable[str], *, corrected: bool = True) -> float:
        """The noisiness of texts taken together. Without `corrected`, the paper's plain divergence."""
        counts: Counter[Trigram] = Counter()
        for text in texts:
            counts.update(_trigrams(self._outside_alphabet.sub(_NON_STANDARD, prepare(text))))
        return self._score(counts, corrected=corrected)

    def score_trigrams(self, trigrams: Counter[Trigram]) -> float:
        """The noisiness of what `count_trigrams` gave: text read once may meet several references."""
        counts: Counter[Trigram] = Counter()
        for trigram, count in trigrams.items():
            counts[tuple(self._outside_alphabet.sub(_NON_STANDARD, "".join(trigram)))] += count
        return self._score(counts, corrected=True)

    def _score(self, counts: Counter[Trigram], *, corrected: bool) -> float:
        if not (size := counts.total()):
            return 0.0
        cost, unseen = self._costs.get, self._unseen_cost
        bits = sum([count * (cost(trigram, unseen) + log2(count)) for trigram, count in counts.items()])
        divergence = bits / size - log2(size)
        if corrected:
            divergence = (divergence - self._chance_at(size)) * size / (size + self._damping)
        return max(divergence, 0.0)

    def _chance_at(self, size: int) -> float:
        whole, fraction = divmod(log2(size), 1)
        below, above = (self._chance[min(int(whole) + step, len(self._chance) - 1)] for step in (0, 1))
        return below + fraction * (above - below)


def prepare(text: str) -> str:
    """The characters that count, spaced alike whether or not the text was tokenised.

    Links, addresses, hashtags and mentions are removed, and so is a header like ``Jane Doe @jane``.
    """
    if (header := _NAME_AND_HANDLE.fullmatch(text)) and header[1].istitle():
        return ""
    if _MAY_HOLD_ENTITY.search(text):
        text = _ENTITY.sub(" ", text)
    text = text.replace("``", '"').replace("''", '"')
    return " ".join(_WORD_OR_SIGN.findall(_DIGIT.sub("0", canonical(text).encode(errors="replace").decode())))


def count_trigrams(texts: Iterable[str]) -> Counter[Trigram]:
    """The trigrams of prepared texts, each text between two spaces."""
    return Counter(chain.from_iterable(_trigrams(prepare(text)) for text in texts))


def _trigrams(prepared: str) -> Iterator[Trigram]:
    padded = f" {prepared} "
    return zip(padded, padded[1:], padded[2:], strict=False)


def _chance_divergences(counts: NDArray[np.int64], settings: NoisinessSettings) -> NDArray[np.float64]:
    """The mean divergence from the rest of the reference of its samples of 1, 2, 4... trigrams."""
    random, total = np.random.default_rng(0), int(counts.sum())
    bounds = np.cumsum(counts)
    means = []
    for power in range(min(total // 4, 1 << 20).bit_length()):
        size, divergences = 1 << power, []
        for _ in range(max(1, min(settings.samples, settings.samples * 1000 // size))):
            drawn = np.searchsorted(bounds, random.choice(total, size, replace=False), side="right")
            trigrams, found = np.unique(drawn, return_counts=True)
            expected = (counts[trigrams] - found + settings.added_count) / (total - size)
            divergences.append((found / size * np.log2(found / size / expected)).sum())
        means.append(np.mean(divergences))
    return np.array(means)
