"""Estimates the normaliser's n-gram models: interpolated Kneser-Ney, pruned by count."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recipes.normalizer_dictionaries import Dictionary
from verlan.normalize.orthography import Orthography, bare
from verlan.normalize.search import MIXER, ORDERS, SKIPPED, STEPS, STREAM_SHIFT
from verlan.normalize.vocabulary import BOUNDARY, PLACEHOLDERS, Vocabulary, pack_table

OWN_CLASS, OWN_COARSE_CLASS = 300, 130
"""The most frequent words are classes of their own: they are the grammar words."""
MOST_NGRAMS = ((0, 340_000, 180_000), (0, 40_000, 130_000, 90_000), (0, 20_000, 70_000, 70_000), (0, 5_000))
"""For each stream and order, what fits the size allowed to the model. All unigrams are kept."""
DISCOUNT = 0.8


def encode_lines(lines: Iterable[list[str]], vocabulary: Vocabulary) -> NDArray[np.int32]:
    """The word numbers of all lines, each line between boundaries."""
    numbers: dict[str, int] = {}
    words = [BOUNDARY]
    for line in lines:
        for word in line:
            if word not in numbers:
                numbers[word] = vocabulary.number(word.lower())
        words += map(numbers.__getitem__, line)
        words.append(BOUNDARY)
    return np.array(words, dtype=np.int32)


def build_ngrams(
    text: NDArray[np.int32],
    edited: NDArray[np.int32],
    vocabulary: Vocabulary,
    dictionary: Dictionary,
    orthography: Orthography,
) -> dict[str, Any]:
    """The arrays of `NGrams`, less the weights of the streams, and each word's cost out of context.

    Only the stream of words learns from all the `text`. Grammar is learned from `edited` text: a model
    that has seen an error as often as people make it finds nothing wrong with it.
    """
    counts = np.bincount(text, minlength=len(vocabulary.words)) + 0.3
    symbols = np.zeros((len(counts), len(ORDERS), 2), dtype=np.int32)
    keys, costs = [], []
    for stream, names in enumerate(_views(vocabulary, dictionary, orthography)):
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        symbol = np.array([numbers[name] for name in names])
        skipped = np.array([name is None for name in names])
        symbols[:, stream, 0] = np.where(skipped, SKIPPED, symbol)
        source = edited if stream else text
        sequence = symbol[source[~skipped[source]]]
        uses = np.bincount(sequence, minlength=len(numbers)) + 0.3
        symbols[:, stream, 1] = _cost(uses[symbol] / uses.sum())
        for order_keys, order_costs in _estimate(sequence, len(numbers), stream):
            keys.append(order_keys)
            costs.append(order_costs)
    unique, rows = np.unique(np.concatenate(keys), return_index=True)
    if len(unique) < 0.999 * sum(map(len, keys)):
        raise RuntimeError("more n-grams share a hash than chance explains")
    return {
        "symbols": symbols,
        "word_costs": (_cost(counts / counts.sum()) / STEPS).astype(np.float16),
        **pack_table("ngram", unique, np.concatenate(costs)[rows]),
    }


def _views(
    vocabulary: Vocabulary, dictionary: Dictionary, orthography: Orthography
) -> list[Sequence[str | None]]:
    """What each stream calls each word; `None` if it skips it."""
    fine, coarse, onsets = [], [], []
    for number, (word, spelling) in enumerate(zip(vocabulary.words, vocabulary.spellings, strict=True)):
        group = "<name>" if spelling != word else f"<{dictionary.classes.get(word, '')}>"
        fine.append(word if number < OWN_CLASS else group)
        rough = word if number < OWN_COARSE_CLASS else dictionary.coarsen(group)
        coarse.append(None if word in dictionary.skipped else rough)
        first = bare(word)[:1]
        vowel = word[1] == "v" if number < len(PLACEHOLDERS) else first in orthography.vowels
        elides = word.endswith("'") or word in dictionary.eliding or number == BOUNDARY
        onsets.append(f"{vowel}{first == 'h'}{word * elides}")
    return [vocabulary.words, fine, coarse, onsets]


def _estimate(text: NDArray[np.int64], size: int, stream: int) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    """For each order, the hashes of the n-grams kept, with their costs and their back-off costs."""
    # An n-gram is numbered within its order; `at` gives the one that ends at each place of the text, or -1.
    at = text.astype(np.int64)
    hashes = [_mix(np.full(size, stream << STREAM_SHIFT), np.arange(size))]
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
