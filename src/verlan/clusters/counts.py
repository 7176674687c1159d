"""Word bigrams of a stream of sentences, counted in one pass and in bounded memory."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from verlan.errors import InputError

BOUNDARY = 0
"""The row and column of what comes before and after a sentence."""
RARE = 1
"""The row and column of all the words outside the vocabulary."""
FIRST_WORD = 2

MAX_TOKENS = 2**31 - 1
"""Kernels count in 32 bits, which halves the memory they sweep."""
_CHUNK_TOKENS = 1 << 20
# Up to this many times `max_words` spellings are counted at once, so that a new word has time to recur before
# the rarest are dropped.
_HEADROOM = 3


class Bigrams(NamedTuple):
    """Words by falling frequency, and how often each follows each."""

    words: list[str]
    matrix: Any
    """Sparse counts, indexed ``[left word, right word]``; word ``i`` is at ``FIRST_WORD + i``. A word's row
    and its column have the same sum, which is its frequency."""


def count_bigrams(
    sentences: Iterable[Sequence[str]], spell: Callable[[str], str], *, min_count: int, max_words: int
) -> Bigrams:
    """Count the bigrams of the `max_words` most frequent words, as `spell` writes them.

    Counts are exact until the stream has shown three times `max_words` spellings. From then on the rarest
    are forgotten from time to time, and one that comes back starts again from zero.
    """
    counter = _Counter(spell)
    for sentence in sentences:
        if sentence:
            counter.pending.extend(map(counter.__getitem__, sentence))
            counter.pending.append(BOUNDARY)
            if len(counter) > _HEADROOM * max_words:
                counter.keep(min_count=1, max_words=max_words)
            elif len(counter.pending) > _CHUNK_TOKENS:
                counter.flush()
    counter.keep(min_count=min_count, max_words=max_words)
    return Bigrams(list(counter.words), counter.matrix)


def pool(matrix: Any, classes: NDArray[np.integer[Any]], size: int) -> Any:
    """The bigrams between classes, given those between their members."""
    cells = matrix.tocoo()
    return coo_array((cells.data, (classes[cells.row], classes[cells.col])), shape=(size, size)).tocsr()


class _Counter(dict[str, int]):
    """Maps a token to the number of its word, so that a known token costs one look-up and no Python call."""

    def __init__(self, spell: Callable[[str], str]) -> None:
        self.spell = spell
        self.words: dict[str, int] = {}
        self.pending = array("i", [BOUNDARY])
        self.matrix = csr_array((FIRST_WORD, FIRST_WORD), dtype=np.int32)
        self.tokens = 0

    def __missing__(self, token: str) -> int:
        word = self.spell(token)
        self[token] = self.words.setdefault(word, FIRST_WORD + len(self.words)) if word else RARE
        return self[token]

    def flush(self) -> None:
        """Add the pending tokens to the matrix."""
        stream = np.array(self.pending, dtype=np.int32)
        self.pending = array("i", [BOUNDARY])
        self.tokens += len(stream) - 1
        if self.tokens > MAX_TOKENS:
            raise InputError(f"more than {MAX_TOKENS:,} tokens and sentences to cluster; give a sample")
        shape = (FIRST_WORD + len(self.words),) * 2
        self.matrix.resize(shape)
        self.matrix += coo_array((np.ones_like(stream[1:]), (stream[:-1], stream[1:])), shape=shape).tocsr()

    def keep(self, *, min_count: int, max_words: int) -> None:
        """Renumber the most frequent words by falling frequency, and pool the others as `RARE`."""
        self.flush()
        counts = self.matrix.sum(axis=1)[FIRST_WORD:]
        kept = np.argsort(-counts, kind="stable")[:max_words]
        kept = kept[counts[kept] >= min_count]
        numbers = np.full(FIRST_WORD + len(counts), RARE, dtype=np.int32)
        numbers[BOUNDARY] = BOUNDARY
        numbers[FIRST_WORD + kept] = FIRST_WORD + np.arange(len(kept))
        self.matrix = pool(self.matrix, numbers, FIRST_WORD + len(kept))
        words = list(self.words)
        self.words = {words[index]: number for number, index in enumerate(kept.tolist(), FIRST_WORD)}
        self.clear()
