"""The word frequencies with which ``--lang auto`` tells the shipped languages from each other and the rest.

python -m recipes.identifier DATA_DIR [--lang fr]
"""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import log10

import wordfreq

from recipes.arguments import parser_for
from recipes.sources import INFORMAL, credit
from verlan.corpus.identify import PART, pack_frequencies, words_of
from verlan.formats.files import read_lines
from verlan.formats.posts import read_posts
from verlan.languages import load_language
from verlan.normalize.rules import built_in_rules
from verlan.store import Model

# No tweets, since the identifier is measured on them.
_RAW = {"fr": ("reviews", "chat", "wikipedia-talk", "edited-tatoeba"), "en": ("sms", "irc", "reddit")}
_LINES = 60_000
_WORDS = 30_000
"""Rarer words add loading time and no accuracy."""
_LEAST_COUNT = 3
_SHARE_OF_A_RULE = 5e-5
"""The spellings that the normaliser's rules know are rare in these texts, and common where they are used."""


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
    counts = Counter(word for post in islice(posts, _LINES) for word in words_of(post))
    return shares((word, count) for word, count in counts.items() if count >= _LEAST_COUNT)


def zipf(share: float) -> float:
    return max(0.0, log10(share or 1e-9) + 9)


def main() -> None:
    options = parser_for(__doc__, _RAW).parse_args()
    others = [
        listed(other)
        for other in sorted(wordfreq.available_languages("small").keys() - _RAW.keys())
        if wordfreq.get_language_info(other)["script"] == "Latn"
    ]
    for language in options.languages:
        own: Counter[str] = Counter({word: share / 2 for word, share in listed(language).items()})
        raw = options.data_dir / language / "raw"
        texts = {f"{language}-{name}": read_lines(raw / f"{name}.txt.gz") for name in _RAW[language]}
        if files := sorted((INFORMAL.parent / f"{language}-informal").glob("*.posts")):
            texts[f"{language}-informal"] = (post.text for file in files for post in read_posts(file))
        for posts in texts.values():
            for word, share in counted(posts).items():
                own[word] += share / 2 / len(texts)
        for typed in built_in_rules(load_language(language)).readings:
            for word in words_of(" ".join(typed)):
                own[word] = max(own[word], _SHARE_OF_A_RULE)
        words = {word: [zipf(one[word]) for one in (own, *others)] for word, _ in own.most_common(_WORDS)}
        Model.open(language).write(PART, pack_frequencies(words), data=credit("wordfreq", *texts))
        print(f"{language}: {len(words):,} words")


if __name__ == "__main__":
    main()
