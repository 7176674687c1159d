"""Kernels that choose the tags of a sentence, score its spans, choose a tree, and label its phrases.

A span's probability of being a phrase is local, as in Gaddy, Stern and Klein (2018). The tree is the set of
labelled brackets, none crossing another, that are likelier than not: the least expected bracket error.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.kernels import njit

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Tags = tuple[Integers, Integers, NDArray[np.float64]]
Phrases = tuple[Integers, Integers, NDArray[np.float64]]

_THRESHOLD = np.float32(0.5)  # A bracket is kept when it is likelier than not.
_PINNED = np.float32(1024)  # More than all the other spans of a sentence can gain together.
_NEGLIGIBLE = np.float32(12)  # A logit this far below the best adds nothing to a sum of probabilities.

# Sums may be reordered, so that they become vectors; the order depends on the model's sizes alone.
_summing = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


class SpanWeights(NamedTuple):
    """The last layers of the span heads. A classifier has a row for each class, ending in its bias."""

    widths: Floats
    """[words in the span - 1, hidden]"""
    phrase: Floats
    categories: Floats
    functions: Floats


class Grid(NamedTuple):
    """Which classes of span are allowed."""

    placed: NDArray[np.bool_]
    """[inner or top, category]"""
    fits: NDArray[np.bool_]
    """[category, function]"""
    links: Integers
    """For each category, which is a chain: how many labels it has, then their numbers."""


class Pins(NamedTuple):
    """Spans that must be phrases."""

    starts: Integers
    """Where each sentence's spans start, and where the last one's end."""
    spans: Integers
    """Rows of (first word, last word)."""
    categories: NDArray[np.bool_]
    """[span, category]: those that each may have."""


@njit(cache=True, nogil=True, error_model="numpy")
def _likeliest(logits: Floats, allowed: NDArray[np.bool_]) -> tuple[int, float]:
    """The likeliest allowed class, and its probability among those; -1 if none is allowed."""
    chosen, highest, total = -1, np.float32(-1e30), 0.0
    for number in range(len(logits)):
        if allowed[number] and logits[number] > highest:
            chosen, highest = number, logits[number]
    for number in range(len(logits)):
        if allowed[number] and logits[number] > highest - _NEGLIGIBLE:
            total += np.exp(logits[number] - highest)
    return chosen, 1 / max(total, 1.0)


@njit(cache=True, nogil=True)
def tag(tags: Floats, functions: Floats, fits: NDArray[np.bool_], given: Integers) -> Tags:
    """From logits as [sentence, word, class]: each word's tag, its function, and the tag's probability.

    `given` is the tag that each word must have, or -1.
    """
    chosen, roles, sure = np.empty_like(given), np.empty_like(given), np.empty(given.shape)
    every = np.ones(len(fits), np.bool_)
    for row in range(len(given)):
        for word in range(given.shape[1]):
            best, sure[row, word] = _likeliest(tags[row, word], every)
            chosen[row, word] = best if given[row, word] < 0 else given[row, word]
            roles[row, word] = _likeliest(functions[row, word], fits[chosen[row, word]])[0]
    return chosen, roles, sure


@_summing
def _fill_hidden(hidden: Floats, opening: Floats, closing: Floats, width: Floats) -> None:
    for unit in range(len(hidden)):
        hidden[unit] = max(opening[unit] + closing[unit] + width[unit], np.float32(0))


@_summing
def _logit(row: Floats, hidden: Floats) -> np.float32:
    logit = row[-1]
    for unit in range(len(hidden)):
        logit += row[unit] * hidden[unit]
    return logit


@_summing
def phrase_probabilities(openings: Floats, closings: Floats, weights: SpanWeights) -> Floats:
    """[first word, last word]. A word's vector is its part of the hidden layer, then a pointer."""
    length, size = len(openings), weights.widths.shape[1]
    probabilities, hidden = np.zeros((length, length), np.float32), np.empty(size, np.float32)
    for first in range(length):
        pointer = openings[first, size:]
        for last in range(first, length):
            _fill_hidden(hidden, openings[first], closings[last], weights.widths[last - first])
            logit, target = _logit(weights.phrase[0], hidden), closings[last, size:]
            for unit in range(len(pointer)):
                logit += pointer[unit] * target[unit]
            probabilities[first, last] = 1 / (1 + np.exp(-logit))
    return probabilities


@njit(cache=True, nogil=True)
def _best_splits(gains: Floats) -> Integers:
    """For each span, the last word of the left child in its best binary tree (CKY)."""
    length = len(gains)
    best, splits = np.maximum(gains, 0).astype(np.float64), np.zeros((length, length), np.int64)
    for width in range(1, length):
        for first in range(length - width):
            last, highest = first + width, -1.0
            for split in range(first, last):
                children = best[first, split] + best[split + 1, last]
                if children > highest:
                    highest, splits[first, last] = children, split
            best[first, last] += highest
    return splits


@njit(cache=True, nogil=True)
def best_spans(gains: Floats) -> Integers:
    """The [first, last] of the spans with positive gains in the best tree, in pre-order."""
    splits, spans, count = _best_splits(gains), np.empty((2 * len(gains), 2), np.int64), 0
    pending = [(np.int64(0), len(gains) - 1)]
    while pending:
        first, last = pending.pop()
        if gains[first, last] > 0:
            spans[count, 0], spans[count, 1] = first, last
            count += 1
        if first < last:
            pending.append((splits[first, last] + 1, last))
            pending.append((first, splits[first, last]))
    return spans[:count]


@_summing
def _logits(classifier: Floats, hidden: Floats, allowed: NDArray[np.bool_]) -> Floats:
    logits = np.full(len(classifier), -np.inf, np.float32)
    for number in range(len(classifier)):
        if allowed[number]:
            logits[number] = _logit(classifier[number], hidden)
    return logits


@njit(cache=True, nogil=True, error_model="numpy")
def best_chain(
    logits: Floats, allowed: NDArray[np.bool_], links: Integers, phrase: float
) -> tuple[int, float, float]:
    """The allowed chain whose labels gain most, or -1, for a span that is a `phrase` with some probability.

    Also, if it is one, how many of those labels to expect right, and how many to expect in its true chain.
    A label's probability is summed over all the chains that hold it.
    """
    chosen, likeliest = _likeliest(logits, allowed)
    shares = np.zeros(links.size)
    for chain in range(len(links)):
        if allowed[chain] and logits[chain] > logits[chosen] - _NEGLIGIBLE:
            for label in links[chain, 1 : 1 + links[chain, 0]]:
                shares[label] += likeliest * np.exp(logits[chain] - logits[chosen])
    highest, right = -np.inf, 0.0
    for chain in range(len(links)):
        total, size = 0.0, links[chain, 0]
        for link in range(1, size + 1):
            total += shares[links[chain, link]]
        if allowed[chain] and phrase * total - size * _THRESHOLD > highest:
            chosen, highest, right = chain, phrase * total - size * _THRESHOLD, total
    return chosen, right, shares.sum()


@njit(cache=True, nogil=True)
def _parse(
    openings: Floats, closings: Floats, weights: SpanWeights, grid: Grid, pins: Pins, phrases: Integers
) -> tuple[int, float]:
    """Write the phrases of the first sentence of `pins`. Returns how many they are, and their expected F1."""
    probabilities, length = phrase_probabilities(openings, closings, weights), len(openings)
    gains = probabilities - _THRESHOLD
    if grid.placed[1].any():
        gains[0, length - 1] = _PINNED
    for pin in range(pins.starts[0], pins.starts[1]):
        gains[pins.spans[pin, 0], pins.spans[pin, 1]] = _PINNED
    spans, hidden = best_spans(gains), np.empty(weights.widths.shape[1], np.float32)
    count, right, brackets = 0, 0.0, float(probabilities.sum())  # Of the true tree and of ours.
    for number in range(len(spans)):
        first, last = spans[number, 0], spans[number, 1]
        allowed, imposed = grid.placed[int(last - first + 1 == length)], gains[first, last] == _PINNED
        for pin in range(pins.starts[0], pins.starts[1]):
            if pins.spans[pin, 0] == first and pins.spans[pin, 1] == last:
                allowed = pins.categories[pin]
        _fill_hidden(hidden, openings[first], closings[last], weights.widths[last - first])
        logits, phrase = _logits(weights.categories, hidden, allowed), probabilities[first, last]
        category, labels, true = best_chain(logits, allowed, grid.links, 1.0 if imposed else phrase)
        size = grid.links[category, 0] if category >= 0 else 1
        brackets += phrase * max(true - 1, 0)
        if imposed or phrase * labels > size * _THRESHOLD:
            fits = grid.fits[category]
            function = _likeliest(_logits(weights.functions, hidden, fits), fits)[0] if category >= 0 else 0
            phrases[count, 0], phrases[count, 1] = first, last + 1
            phrases[count, 2], phrases[count, 3] = category, function
            count, right, brackets = count + 1, right + phrase * labels, brackets + size
    return count, min(2 * right / brackets, 1.0) if count else 1.0


@njit(cache=True, nogil=True)
def parse(
    openings: Floats, closings: Floats, lengths: Integers, weights: SpanWeights, grid: Grid, pins: Pins
) -> Phrases:
    """Phrases as rows of (start, end, category, function); each sentence's count and expected F1."""
    phrases, done = np.empty((2 * lengths.sum(), 4), np.int64), 0
    counts, expected = np.empty_like(lengths), np.empty(len(lengths))
    for row, length in enumerate(lengths):
        own = Pins(pins.starts[row:], pins.spans, pins.categories)
        counts[row], expected[row] = _parse(
            openings[row, :length], closings[row, :length], weights, grid, own, phrases[done:]
        )
        done += counts[row]
    return phrases[:done], counts, expected
