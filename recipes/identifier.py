"""The word frequencies with which ``--lang auto`` tells a model's language from all others."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import log10

import wordfreq

from recipes.corpus import Corpus
from recipes.job import Job
from verlan.corpus.identify import PART, pack_frequencies, words_of
from verlan.languages.tables import Table
from verlan.normalize.rules import built_in_rules

NEEDS = ()

_LEAST_COUNT = 3
_SHARE_OF_A_RULE = 5e-5
"""The spellings that the normaliser's rules know are rare in these texts, and common where they are used."""


class Options(Table):
    word_lists: Corpus
    """wordfreq, which gives half of each word's frequency. The `texts` give the other half."""
    texts: list[Corpus]
    rivals: list[str]
    """The languages of wordfreq that a post might be in instead, and that have no model."""
    lines: int = 60_000
    """Read from each of the texts."""
    words: int = 30_000
    """Rarer words add loading time and no accuracy."""


def shares(counted: Iterable[tuple[str, float]]) -> Counter[str]:
    """Counts of texts or words, as the share of each word that the identifier would find in them."""
    counts: Counter[str] = Counter()
    for text, count in counted:
        for word in words_of(text):
            counts[word] += count
    total = counts.total()
    return Counter({word: count / total for word, count in counts.items()})


def listed(language: str) -> Counter[str]:
    return shares(wordfreq.get_frequency_dict(language, "small").items())


def counted(posts: Iterable[str]) -> Counter[str]:
    counts = Counter(word for post in posts for word in words_of(post))
    return shares((word, count) for word, count in counts.items() if count >= _LEAST_COUNT)


def zipf(share: float) -> float:
    return max(0.0, log10(share or 1e-9) + 9)


def build(job: Job, options: Options) -> None:
    own = Counter({word: share / 2 for word, share in listed(job.language.code).items()})
    for corpus in options.texts:
        for word, share in counted(islice(corpus.texts(), options.lines)).items():
            own[word] += share / 2 / len(options.texts)
    for typed in built_in_rules(job.language).readings:
        for word in words_of(" ".join(typed)):
            own[word] = max(own[word], _SHARE_OF_A_RULE)
    columns = [own, *map(listed, options.rivals)]
    words = {word: [zipf(column[word]) for column in columns] for word, _ in own.most_common(options.words)}
    job.write(PART, pack_frequencies(words))
    job.report(f"{len(words):,} words")
