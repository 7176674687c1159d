"""Proposes rules from a corpus's unknown and over-frequent n-grams, as Seddah et al. (2012) did."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from verlan.document import Token
from verlan.normalize.normalizer import Normalizer
from verlan.normalize.orthography import lookup_key
from verlan.normalize.propose import LONGEST_TOKEN
from verlan.normalize.rules import Phrase


@dataclass(frozen=True)
class SuggestionSettings:
    longest: int = 3
    """Tokens in an n-gram; the paper's rules have up to three."""
    excess: float = 20
    """A known word is over-frequent when it is this many times as common as in the language at large."""
    least_excess_count: int = 5
    """In a small corpus, fewer uses than this are in excess by chance."""
    cohesion: float = 0.5
    """A longer n-gram is listed if it holds this share of the uses of its rarest token."""
    most_counted: int = 400_000
    """Past this many entries, the rarer half is forgotten."""
    posts_at_once: int = 500


class Suggestion(NamedTuple):
    """An n-gram to review. ``str()`` gives a line of a rule file."""

    typed: str
    uses: int
    reason: str
    """``unknown`` or ``over-frequent``."""
    readings: tuple[str, ...]
    """Likeliest first; the typed form is among them if it often seemed right. Empty if nothing is near."""

    def __str__(self) -> str:
        rule = f"{self.typed} -> {' | '.join(self.readings)}" if self.readings else f"keep: {self.typed}"
        return f"{rule}  # {self.uses} uses, {self.reason}"


def suggest_rules(
    texts: Iterable[str],
    normalizer: Normalizer,
    *,
    least_uses: int = 2,
    limit: int = 500,
    settings: SuggestionSettings = SuggestionSettings(),
) -> list[Suggestion]:
    """The unknown and over-frequent n-grams of `texts` that no sure rule covers, most frequent first."""
    counts, total = _count(texts, normalizer, settings)
    readings: dict[Phrase, Counter[str]] = defaultdict(Counter)
    for (phrase, reading), count in counts.items():
        readings[phrase][reading] = count
    uses = Counter({phrase: found.total() for phrase, found in readings.items()})
    reasons = {
        phrase[0]: _reason(phrase[0], n, total, normalizer, settings)
        for phrase, n in uses.items()
        if not phrase[1:]
    }
    built_in, user = normalizer.speller.rules, normalizer.shortlists.user_rules
    suggestions: list[Suggestion] = []
    for phrase, count in uses.most_common():
        if count < least_uses or len(suggestions) == limit:
            break
        reason = max(reasons.get(key, "") for key in phrase)
        cohesive = count >= settings.cohesion * min(uses[key,] for key in phrase)
        covered = built_in.is_sure(phrase) or phrase in user.readings or phrase in user.keep
        if not reason or not cohesive or covered:
            continue
        typed = " ".join(phrase)
        proposed = [text for text, n in readings[phrase].most_common(3) if n >= count / 10]
        if proposed in ([], [typed]):
            if phrase[1:] or reason != "unknown":
                continue
            proposed = list(normalizer.speller(phrase))[:3]
        suggestions.append(Suggestion(typed, count, reason, tuple(proposed)))
    return suggestions


def _reason(key: str, uses: int, total: int, normalizer: Normalizer, settings: SuggestionSettings) -> str:
    facts = normalizer.vocabulary.facts(key)
    if not facts.status and len(normalizer.orthography.split(key)) == 1:
        return "unknown"
    expected = total * 10 ** (facts.frequency - 9)
    return "over-frequent" if uses >= max(settings.least_excess_count, settings.excess * expected) else ""


def _count(
    texts: Iterable[str], normalizer: Normalizer, settings: SuggestionSettings
) -> tuple[Counter[tuple[Phrase, str]], int]:
    """How often each n-gram was read each way, and the number of tokens."""
    counts, total, remaining = Counter[tuple[Phrase, str]](), 0, iter(texts)
    while documents := [normalizer.tokenizer(text) for text in islice(remaining, settings.posts_at_once)]:
        normalizer(documents)
        for document in documents:
            for sentence in document.sentences:
                total += len(sentence.tokens)
                counts.update(_ngrams(sentence.tokens, normalizer, settings.longest))
        if len(counts) > settings.most_counted:
            counts = Counter(dict(counts.most_common(settings.most_counted // 2)))
    return counts, total


def _ngrams(tokens: list[Token], normalizer: Normalizer, longest: int) -> Iterator[tuple[Phrase, str]]:
    """Runs of words with their reading. Longer runs count only if every token of them was changed."""
    keys = [lookup_key(token.text) for token in tokens]
    norms = [lookup_key(token.norm or "").replace("_", " ") for token in tokens]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + longest, len(tokens)) + 1):
            last, key = tokens[end - 1], keys[end - 1]
            if last.kind != "word" or len(key) > LONGEST_TOKEN or not key.replace("'", "").isalnum():
                break
            if end > start + 1 and (norms[start] == keys[start] or norms[end - 1] == key):
                break
            if norms[start] and norms[end : end + 1] != [""]:
                yield tuple(keys[start:end]), normalizer.orthography.join([n for n in norms[start:end] if n])
