"""Kernels that score the spans of sentences, choose a tree for each, and choose the labels of its phrases.

A span's probability of being a phrase is local, as in Gaddy, Stern and Klein (2018). The tree is the set of
labelled brackets, none crossing another, that are likelier than not: the least expected bracket error.
A chart is an array of [sentence, first word, last word].
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.neural.classifiers import END, FREE, NEGLIGIBLE, Doubles, Floats, Integers
from verlan.runtime.kernels import kernel, summing_kernel

_THRESHOLD = np.float32(0.5)  # A bracket is kept when it is likelier than not.
_IMPOSED = np.float32(1024)  # More than all the other spans of a sentence can gain together.


class Spans(NamedTuple):
    """The spans of some trees, sentence after sentence and in pre-order."""

    places: Integers
    """Rows of (sentence, first word, last word)."""
    probabilities: Doubles
    """That each is a phrase."""
    pins: Integers
    """What the chart of pins holds for each: 0, unless it must be a phrase."""


class Chains(NamedTuple):
    """The labels of some spans."""

    chosen: Integers
    """The chain of each span. `FREE` for one that is dropped, or that is pinned and may have no chain."""
    expected: Doubles
    """For each sentence, the F1 to expect of its brackets, if it has any."""


def phrase_probabilities(
    openings: Floats, closings: Floats, lengths: Integers, widths: Floats, phrase: Floats
) -> tuple[Floats, Doubles]:
    """A chart, and its sum for each sentence.

    A word's vector is its part of the hidden layer, then a pointer.
    `widths` is [words in the span - 1, hidden], and the one row of `phrase` ends in a bias.
    """
    sentences, longest, _ = openings.shape
    chart, totals = np.empty((sentences, longest, longest), np.float32), np.zeros(sentences)
    _score_spans(openings, closings, lengths, widths, phrase, chart, totals)
    return chart, totals


@summing_kernel
def _score_spans(
    openings: Floats,
    closings: Floats,
    lengths: Integers,
    widths: Floats,
    phrase: Floats,
    chart: Floats,
    totals: Doubles,
) -> None:
    hidden = np.uint64(widths.shape[1])  # An unsigned index needs no test of its sign, which stops vectors.
    for row in range(len(lengths)):
        for first in range(lengths[row]):
            for last in range(first, lengths[row]):
                logit = phrase[0, hidden]
                for unit in range(hidden):
                    value = (
                        openings[row, first, unit] + closings[row, last, unit] + widths[last - first, unit]
                    )
                    logit += phrase[0, unit] * (value if value > 0 else np.float32(0))
                for unit in range(hidden, np.uint64(openings.shape[2])):
                    logit += openings[row, first, unit] * closings[row, last, unit]
                chart[row, first, last] = 1 / (1 + math.exp(-logit))
                totals[row] += chart[row, first, last]


def best_spans(chart: Floats, pins: NDArray[np.int32], lengths: Integers) -> Spans:
    """In each sentence's best binary tree (CKY), the spans that are pinned or likelier than not."""
    sentences, longest, _ = chart.shape
    most = 2 * sentences * longest
    spans = np.empty((most, 3), np.int64), np.empty(most), np.empty(most, np.int64)
    work = np.empty((longest, longest)), np.empty((longest, longest), np.int64), np.empty(longest, np.int64)
    count = _best_spans(chart, pins, lengths, *work, *spans)
    return Spans(spans[0][:count], spans[1][:count], spans[2][:count])


@kernel
def _best_spans(
    chart: Floats,
    pins: NDArray[np.int32],
    lengths: Integers,
    best: Doubles,
    splits: Integers,
    ends: Integers,
    places: Integers,
    probabilities: Doubles,
    pinned: Integers,
) -> int:
    """`splits` has the last word of each span's left child; `ends`, that of the right child at each word."""
    count = 0
    for row in range(len(lengths)):
        length = lengths[row]
        for width in range(length):
            for first in range(length - width):
                last, highest = first + width, -1.0 if width else 0.0
                for split in range(first, last):
                    children = best[first, split] + best[split + 1, last]
                    if children > highest:
                        highest, splits[first, last] = children, split
                gain = _IMPOSED if pins[row, first, last] else chart[row, first, last] - _THRESHOLD
                best[first, last] = highest + gain if gain > 0 else highest
        ends[0] = length - 1
        for first in range(length):
            last = ends[first]
            while True:
                if pins[row, first, last] or chart[row, first, last] > _THRESHOLD:
                    places[count, 0], places[count, 1], places[count, 2] = row, first, last
                    probabilities[count], pinned[count] = chart[row, first, last], pins[row, first, last]
                    count += 1
                if first == last:
                    break
                ends[splits[first, last] + 1] = last
                last = splits[first, last]
    return count


def best_chains(spans: Spans, logits: Floats, options: Integers, links: Integers, totals: Doubles) -> Chains:
    """For each span, the chain of categories whose labels gain most. Its pin is its row of `options`.

    `links` has, for each chain, how many labels it holds and then their numbers. `totals` are the sums of
    the chart. A label's probability is summed over all the chains that hold it.
    """
    found = Chains(np.empty(len(logits), np.int64), np.zeros(len(totals)))
    _best_chains(*spans, logits, options, links, np.zeros(links.size), totals.copy(), *found)
    return found


@kernel
def _best_chains(
    places: Integers,
    probabilities: Doubles,
    pins: Integers,
    logits: Floats,
    options: Integers,
    links: Integers,
    shares: Doubles,
    brackets: Doubles,
    chosen: Integers,
    right: Doubles,
) -> None:
    """Counts the `brackets` of our tree and the true one, and those that are `right`, then gives F1."""
    for span in range(len(logits)):
        row, phrase, pin = places[span, 0], probabilities[span], pins[span]
        count, highest, total, true = 0, np.float32(-1e30), 0.0, 0.0
        while options[pin, count] < END:
            highest = max(highest, logits[span, options[pin, count]])
            count += 1
        for option in range(count):
            chain = options[pin, option]
            if logits[span, chain] > highest - NEGLIGIBLE:
                odds = math.exp(logits[span, chain] - highest)
                total, true = total + odds, true + odds * links[chain, 0]
                for link in range(links[chain, 0]):
                    shares[links[chain, link + 1]] += odds
        best, most, labels, size = FREE, -np.inf, 0.0, 1
        for option in range(count):
            chain, share = options[pin, option], 0.0
            for link in range(links[chain, 0]):
                share += shares[links[chain, link + 1]]
            gain = (1.0 if pin else phrase) * share / total - links[chain, 0] * _THRESHOLD
            if gain > most:
                best, most, labels, size = chain, gain, share / total, links[chain, 0]
        for label in range(len(shares)):
            shares[label] = 0
        if true > total:
            brackets[row] += phrase * (true / total - 1)
        chosen[span] = best if pin or most > 0 else FREE
        if pin or most > 0:
            right[row], brackets[row] = right[row] + phrase * labels, brackets[row] + size
    for row in range(len(right)):
        right[row] = 2 * right[row] / brackets[row] if 2 * right[row] < brackets[row] else 1.0
