"""What the three steps hand to each other: the candidates of every position in a batch of posts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from struct import Struct
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.document import Sentence
from verlan.normalize.search import EDGE_SIZE, LENGTH, MOST_WORDS, SPAN, WEIGHTS, WORDS
from verlan.normalize.situation import EDGE, SITUATIONS

if TYPE_CHECKING:
    from verlan.normalize.ranker import Features

_EDGE = Struct(f"{EDGE_SIZE}i")
EDGE_BYTES = _EDGE.size
_START = attrgetter("start")
_PADDING = [(0,) * (MOST_WORDS - length) for length in range(MOST_WORDS + 1)]


class Candidate(NamedTuple):
    """One way to read the typed text that starts at a position."""

    text: str
    """The standard spelling. Where a rule links tokens one by one, ``_`` joins the words of one token."""
    kind: str
    """The kind of change; empty for the candidate that keeps the token as typed."""
    span: int
    """The number of positions that it covers."""
    words: Sequence[int]
    """The spelling as word numbers of the n-gram models."""
    weights: Sequence[int] = (0,) * SITUATIONS
    """Log odds against keeping the token, in tenths, for each column of the token's situation."""
    features: Features | None = None
    """What the ranker read to give the weights. It is kept only to train the ranker."""


def as_edges(candidates: Iterable[Candidate]) -> bytes:
    """Candidates as the rows of integers that the search kernels read."""
    rows = b""
    for _, _, span, words, weights, _ in candidates:
        words = words[:MOST_WORDS]
        rows += _EDGE.pack(span, len(words), *words, *_PADDING[len(words)], *weights)
    return rows


def from_edge(text: str, kind: str, edges: bytes, index: int) -> Candidate:
    """The candidate that one of the rows of `as_edges` was made from."""
    row = _EDGE.unpack_from(edges, index * EDGE_BYTES)
    return Candidate(text, kind, row[SPAN], row[WORDS : WORDS + row[LENGTH]], row[WEIGHTS:])


@dataclass(slots=True)
class Position:
    """A token, or the tokens cut from one typed word (``do`` ``nt``), with the candidates that start there.

    One object serves every use of a spelling, so it is never modified.
    """

    key: str
    flags: int
    candidates: Sequence[Candidate]
    """The first one keeps the token as typed."""
    edges: bytes
    """`as_edges` of the candidates, computed once for all the uses of the spelling."""
    followers: set[str] | None = None
    """The keys that follow this one in a rule of several words."""
    foreignness: int = 0
    """The evidence that the spelling is in another language."""

    @classmethod
    def of(cls, key: str, flags: int, candidates: Sequence[Candidate]) -> Position:
        return cls(key, flags, candidates, as_edges(candidates))

    def extended(self, more: Sequence[Candidate]) -> Position:
        """A copy with more candidates."""
        candidates, edges = [*self.candidates, *more], self.edges + as_edges(more)
        return Position(self.key, self.flags, candidates, edges, self.followers, self.foreignness)


class Placed(NamedTuple):
    """Where a sentence lies in a lattice."""

    sentence: Sentence
    start: int
    bounds: Sequence[int]
    """Position ``start + n`` holds tokens ``bounds[n]`` to ``bounds[n + 1]``."""

    def tokens(self, position: int, span: int = 1) -> range:
        """The indices in the sentence of the tokens at `span` positions from `position` on."""
        return range(self.bounds[position - self.start], self.bounds[position - self.start + span])


class Lattice(NamedTuple):
    """The positions of a batch of posts, with a boundary position before each post and after the last."""

    positions: list[Position]
    placed: list[Placed]
    flags: NDArray[np.int32]
    """The flags of each position: those of its spelling, and those that it has in this post only."""
    situations: NDArray[np.float32]
    """[position, `SITUATIONS`]."""
    edges: NDArray[np.int32]
    """[candidate, `EDGE_SIZE`]: the candidates of all positions, in order, as the kernels read them."""
    first: NDArray[np.int64]
    """The candidates of position ``p`` are the rows ``first[p]`` to ``first[p + 1]`` of `edges`."""

    @classmethod
    def of(
        cls,
        positions: list[Position],
        placed: list[Placed],
        flags: NDArray[np.int32],
        situations: NDArray[np.float32],
    ) -> Lattice:
        rows = [position.edges for position in positions]
        edges = np.frombuffer(b"".join(rows), dtype=np.int32).reshape(-1, EDGE_SIZE)
        return cls(positions, placed, flags, situations, edges, np.cumsum([0, *map(len, rows)]) // EDGE_BYTES)

    def site(self, number: int, placed: Placed) -> Site:
        """The position with this number, which lies in the sentence `placed`."""
        situation = self.situations[number].tolist()
        return Site(self, number, self.positions[number], placed, self.flags.item(number), situation)

    def sites(self, numbers: NDArray[np.int64]) -> Iterator[Site]:
        """The positions with these numbers, none of them a boundary."""
        columns = (numbers.tolist(), self.flags[numbers].tolist(), self.situations[numbers].tolist())
        for number, flags, situation in zip(*columns, strict=True):
            placed = self.placed[bisect_right(self.placed, number, key=_START) - 1]
            yield Site(self, number, self.positions[number], placed, flags, situation)


class Site(NamedTuple):
    """One position of a lattice, with its surroundings."""

    lattice: Lattice
    number: int
    position: Position
    placed: Placed
    flags: int
    situation: list[float]

    def tokens(self, span: int = 1) -> range:
        """The indices in the sentence of the tokens of this position, or of `span` positions from it on."""
        return self.placed.tokens(self.number, span)

    def neighbour(self, offset: int) -> Position:
        """The position at this distance, or the boundary of the post if that is nearer."""
        positions, step = self.lattice.positions, 1 if offset > 0 else -1
        for number in range(self.number + step, self.number + offset, step):
            if positions[number].flags & EDGE:
                return positions[number]
        return positions[self.number + offset]

    def touches(self, offset: int) -> bool:
        """Whether no space parts the token at this distance from the one next to it on this side."""
        tokens, run = self.placed.sentence.tokens, self.tokens()
        later = run[-1] + offset if offset > 0 else run[0] + offset + 1
        return 0 < later < len(tokens) and tokens[later - 1].end == tokens[later].start
