"""Estimates the normaliser's n-gram models: interpolated Kneser-Ney (Chen and Goodman, 1998), pruned by count."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.lattice import MIXER, ORDERS, STEPS
from verlan.normalize.orthography import Orthography, bare
from verlan.normalize.vocabulary import BOUNDARY, PLACEHOLDERS, Vocabulary, pack_table

OWN_CLASS = 260
"""The most frequent words are classes of their own: they are the grammar words."""
MOST_NGRAMS = ((0, 330_000, 190_000), (0, 40_000, 130_000, 110_000), (0, 10_000))
"""For each stream and order, what fits the size allowed to the model. All unigrams are kept."""
DISCOUNT = 0.8


def encode_lines(lines: Iterable[list[str]], vocabulary: Vocabulary) -> NDArray[np.int32]:
    """The word numbers of all lines, each line between boundaries."""
    numbers: dict[str, int] = {}
    words = [BOUNDARY]
    for line in lines:
        for piece in line:
            if piece not in numbers:
                numbers[piece] = vocabulary.number(piece.lower())
        words += map(numbers.__getitem__, line)
        words.append(BOUNDARY)
    return np.array(words, dtype=np.int32)


def build_ngrams(
    text: NDArray[np.int32], vocabulary: Vocabulary, classes: Mapping[str, str], orthography: Orthography
) -> dict[str, Any]:
    """The arrays of `NGrams` but for the weights of the streams, and each word's cost out of context."""
    counts = np.bincount(text, minlength=len(vocabulary.words)) + 0.3
    symbols = np.zeros((len(counts), len(ORDERS), 2), dtype=np.uint16)
    keys, costs = [], []
    for stream, names in enumerate(_views(vocabulary, classes, orthography)):
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        symbol = np.array([numbers[name] for name in names])
        symbols[:, stream, 0] = symbol
        symbols[:, stream, 1] = _cost(counts / np.bincount(symbol, counts)[symbol])
        for order_keys, order_costs in _estimate(symbol[text], len(numbers), stream):
            keys.append(order_keys)
            costs.append(order_costs)
    unique, rows = np.unique(np.concatenate(keys), return_index=True)
    return {
        "symbols": symbols,
        "word_costs": _cost(counts / counts.sum()),
        **pack_table("ngram", unique, np.concatenate(costs)[rows]),
    }


def _views(vocabulary: Vocabulary, classes: Mapping[str, str], orthography: Orthography) -> list[list[str]]:
    """What each stream calls each word."""
    grammar, onsets = [], []
    for number, (word, spelling) in enumerate(zip(vocabulary.words, vocabulary.spellings, strict=True)):
        frequent = number < OWN_CLASS
        grammar.append(word if frequent else "<name>" if spelling != word else classes.get(word, "") + "<>")
        first = word[1] if number < len(PLACEHOLDERS) else bare(word)[:1]
        vowel = first == "v" if number < len(PLACEHOLDERS) else first in orthography.vowels
        onsets.append(
            word if frequent and word[1:2] not in "cv" or number < 100 else f"{vowel}{first == 'h'}"
        )
    return [vocabulary.words, grammar, onsets]


def _estimate(text: NDArray[np.int64], size: int, stream: int) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    """For each order, the hashes of the n-grams kept, with their costs and their back-off costs."""
    # An n-gram is numbered within its order; `at` gives the one that ends at each place of the text, or -1.
    at = text.astype(np.int64)
    hashes = [_mix(np.full(size, stream + 1), np.arange(size))]
    counts = [np.bincount(text, minlength=size)]
    suffixes, contexts = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.int64)]
    for length in range(1, ORDERS[stream]):
        ends = np.flatnonzero(at[length:] >= 0) + length
        ends = ends[text[ends - length + 1] != BOUNDARY] if length > 1 else ends
        codes, numbers, count = np.unique(
            at[ends] * size + text[ends - length], return_inverse=True, return_counts=True
        )
        context = np.zeros(len(codes), dtype=np.int64)
        context[numbers] = at[ends - 1]
        suffixes.append(codes // size)
        contexts.append(context)
        counts.append(count)
        hashes.append(_mix(hashes[-1][codes // size], codes % size))
        at = np.full(len(text), -1)
        at[ends] = numbers

    kept = [np.ones(size, dtype=bool)]
    for length in range(1, ORDERS[stream]):
        allowed = kept[-1][suffixes[length]] & kept[-1][contexts[length]]
        ranked = np.sort(counts[length][allowed])[::-1]
        least = ranked[MOST_NGRAMS[stream][length]] + 1 if len(ranked) > MOST_NGRAMS[stream][length] else 1
        kept.append(allowed & (counts[length] >= least))

    # A lower order stands in for the longer n-grams that were pruned, and for one use of each that was kept.
    masses = [count.astype(float) for count in counts]
    for length in range(1, ORDERS[stream]):
        taken = kept[length] * (counts[length] - DISCOUNT)
        masses[length - 1] -= np.bincount(suffixes[length], taken, len(counts[length - 1]))
    probabilities = [(masses[0] + 0.3) / (masses[0] + 0.3).sum()]
    backoffs = []
    for length in range(1, ORDERS[stream]):
        context, width = contexts[length], len(counts[length - 1])
        own = kept[length] * np.maximum(masses[length] - DISCOUNT, 0)
        total = np.bincount(context, masses[length], width) + 1e-9
        backoffs.append(1 - np.bincount(context, own, width) / total)
        probabilities.append(
            own / total[context] + backoffs[-1][context] * probabilities[-1][suffixes[length]]
        )
    backoffs.append(np.ones(len(counts[-1])))
    return [
        (keys[keep], np.stack((_cost(probability[keep]), _cost(backoff[keep])), axis=1))
        for keys, keep, probability, backoff in zip(hashes, kept, probabilities, backoffs, strict=True)
    ]


def _mix(keys: NDArray[Any], symbols: NDArray[Any]) -> NDArray[np.int64]:
    """The hash of the lattice's kernel, which adds symbols from the last to the first."""
    return ((keys ^ keys >> 15) + symbols + 1) % (1 << 31) * MIXER & 0xFFFFFFFF


def _cost(probabilities: NDArray[Any]) -> NDArray[np.uint8]:
    return np.clip(np.rint(-np.log(probabilities) * STEPS), 0, 255).astype(np.uint8)
