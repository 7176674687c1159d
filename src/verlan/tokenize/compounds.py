"""Compounds: runs of words that the treebank makes one token, such as ``parce que``.

Each compound has log odds of being one token, and so has each word seen beside it. A treebank gives
them; entries of the tables are the same features, with weights that overrule it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from verlan.tokenize.chunks import EDGE, ChunkCutter
from verlan.tokenize.context import Join
from verlan.tokenize.tables import Tables
from verlan.tokenize.weights import Example, FitSettings, Weights, fit

_THRESHOLD = 0.4
"""Log odds of 60%: a wrong compound hides words from every later stage, a missed one costs a bracket."""
_LISTED = 100.0
"""Above any learned weight. A veto weighs twice as much, and an entry with a context ten times."""


class Compounds:
    """Finds compounds among the keys of a line's tokens."""

    def __init__(self, tables: Tables, chunks: ChunkCutter, learned: Weights) -> None:
        self._weights = dict(learned)
        for entries, weight in ((tables.compounds, _LISTED), (tables.not_compounds, -2 * _LISTED)):
            for feature in {_entry_feature(entry, chunks) for entry in entries}:
                listed = weight * (10 if "\t" in feature else 1)
                self._weights[feature] = self._weights.get(feature, 0.0) + listed
        names = {feature.partition("\t")[0] for feature, weight in self._weights.items() if weight > 0}
        self._by_opening = _by_opening(names)

    def __contains__(self, keys: list[str]) -> bool:
        """Whether these words are a compound in some context."""
        return len(keys) > 1 and keys in self._by_opening.get((keys[0], keys[1]), ())

    def find(self, keys: list[str]) -> list[Join]:
        """From left to right, the longest compound that its context accepts."""
        joins: list[Join] = []
        if self._by_opening.keys().isdisjoint(pairwise(keys)):
            return joins
        for start, end in _candidates(keys, self._by_opening):
            if not joins or joins[-1][1] <= start:
                features = _features(" ".join(keys[start:end]), keys, start, end)
                if sum(self._weights.get(feature, 0.0) for feature in features) > _THRESHOLD:
                    joins.append((start, end, "word"))
        return joins


def learn_compounds(sentences: Iterable[Sequence[str]], tables: Tables) -> Weights:
    """Weights from the words of a treebank, whose compounds hold ``_`` or spaces."""
    chunks = ChunkCutter(tables)
    endings = {word: group.split() for group in tables.compound_endings for word in group.split()}

    def spellings(parts: Sequence[str]) -> list[str]:
        return [" ".join([*parts[:-1], last]) for last in endings.get(parts[-1], [parts[-1]])]

    lines = []
    names: set[str] = set()
    for sentence in sentences:
        keys: list[str] = []
        joined = set()
        for word in sentence:
            parts = chunks.keys(word.replace("'_", "'").replace("_", " "))
            if len(parts) > 1 and word[0].isalpha() and all(part[0].isalpha() for part in parts):
                joined.add((len(keys), len(keys) + len(parts)))
                names.update(spellings(parts) if "_" in word or " " in word else ())
            keys += parts
        lines.append((keys, joined))
    by_opening = _by_opening(names)
    examples = [
        Example(_features(name, keys, start, end), (start, end) in joined)
        for keys, joined in lines
        for start, end in _candidates(keys, by_opening)
        # Inside a longer compound the question is never asked.
        if (start, end) in joined or not any(first <= start < last >= end for first, last in joined)
        for name in spellings(keys[start:end])
    ]
    # A compound seen once must still be learned, so only its contexts are dropped when rare.
    seen = Counter(feature for example in examples for feature in example.features)
    frequent = [
        Example([features[0], *(name for name in features[1:] if seen[name] > 1)], outcome)
        for features, outcome, _ in examples
    ]
    return fit(frequent, FitSettings(fewest_examples=1))


def _by_opening(names: Iterable[str]) -> dict[tuple[str, str], list[list[str]]]:
    """Compounds by their first two words, the longest first."""
    table: dict[tuple[str, str], list[list[str]]] = {}
    for parts in sorted((name.split() for name in names), key=lambda parts: (-len(parts), parts)):
        if len(parts) > 1:
            table.setdefault((parts[0], parts[1]), []).append(parts)
    return table


def _candidates(
    keys: list[str], by_opening: dict[tuple[str, str], list[list[str]]]
) -> Iterator[tuple[int, int]]:
    for start in [index for index, pair in enumerate(pairwise(keys)) if pair in by_opening]:
        for parts in by_opening[keys[start], keys[start + 1]]:
            if keys[start : start + len(parts)] == parts:
                yield start, start + len(parts)


def _features(name: str, keys: list[str], start: int, end: int) -> list[str]:
    before = keys[start - 1] if start else EDGE
    after, second, *_ = (*keys[end : end + 2], EDGE, EDGE)
    return [name, f"{name}\t<{before}", f"{name}\t>{after}", f"{name}\t>* {second}"]


def _entry_feature(entry: str, chunks: ChunkCutter) -> str:
    """The feature that an entry such as ``parce que``, ``et [bien que]`` or ``[il y a] * ans`` names."""
    before, _, rest = entry.rpartition("[")
    compound, _, after = rest.partition("]")
    name = " ".join(chunks.keys(compound))
    if context := chunks.keys(before):
        return f"{name}\t<{context[-1]}"
    if context := chunks.keys(after):
        return f"{name}\t>{'* ' * (len(context) > 1)}{context[-1]}"
    return name
