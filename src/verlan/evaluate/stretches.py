"""Bracketed text, cut before each opening bracket into numbered stretches, with no object made for each."""

from collections.abc import Sequence

import numpy as np

from verlan.evaluate.packed import Integers, running_total

_WIDTH = 32
"""In bytes. Stretches are compared as rows of four 64-bit words, and the few longer ones not at all."""
_PADDING = np.triu(np.full((_WIDTH + 1, _WIDTH), 0xFF, np.uint8)).view(np.uint64)
"""For each length, what covers the rest of a row with a byte that UTF-8 never has."""
_MIXERS = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, 5, dtype=np.uint64)
_BATCH = 1 << 13
"""The rows of so many stretches stay in the processor's cache."""


def numbered_stretches(lines: Sequence[str]) -> tuple[str, Integers]:
    """Some stretches, one to a line, and for each stretch of the text the number of an equal one among them.

    A line's first stretch is what comes before its first bracket. Most equal stretches share a number.
    """
    text = "\n".join(["", *lines]).encode(errors="surrogatepass")
    codes = np.frombuffer(text, np.uint8)
    starts = np.flatnonzero((codes == ord("(")) | (codes == ord("\n")))
    lengths = np.diff(starts, append=len(text))
    models = _models(text, starts, lengths)
    is_model = models == np.arange(len(models))
    listed = codes[np.repeat(is_model, lengths)].tobytes().decode(errors="surrogatepass")
    return listed.replace("(", "\n(")[1:], running_total(is_model)[models]


def _models(text: bytes, starts: Integers, lengths: Integers) -> Integers:
    """For each stretch, an early one that has its hash, if the two are equal; or else itself."""
    from_each_byte = np.ndarray(len(text), f"V{_WIDTH}", text + bytes(_WIDTH), strides=(1,))
    bits, models = len(starts).bit_length() + 1, np.arange(len(starts))
    # A hash table: each slot has the number of a row of `owned`, which is the stretch at one of `places`.
    owners, owned = np.full(1 << bits, -1, np.int32), np.empty((len(starts), _WIDTH // 8), np.uint64)
    places, count = np.empty(len(starts), np.int64), 0
    for first in range(0, len(starts), _BATCH):
        batch = slice(first, first + _BATCH)
        rows = from_each_byte[starts[batch]].view(np.uint64).reshape(-1, _WIDTH // 8)
        rows |= _PADDING.take(lengths[batch], axis=0, mode="clip")
        slots = (rows @ _MIXERS >> np.uint64(64 - bits)).view(np.int64)
        new = np.flatnonzero(owners[slots] < 0)
        owners[slots[new]] = np.arange(count, count + len(new))
        owned[count : count + len(new)], places[count : count + len(new)] = rows[new], first + new
        count += len(new)
        found = owners[slots]
        is_equal = (owned.take(found, axis=0) != rows).view(np.uint32)[:, 0] == 0  # Four flags at once.
        np.copyto(models[batch], places[found], where=is_equal & (lengths[batch] < _WIDTH))
    return models
