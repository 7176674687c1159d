"""The ``normalizer`` part of a model: its arrays, and the migration of those of earlier releases."""

from __future__ import annotations

import hashlib
import json
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.confidence import Calibration
from verlan.normalize.lattice import EDGE_BYTES, Candidate, as_edges, from_edge
from verlan.normalize.ranker import MEASURES
from verlan.normalize.released import CALIBRATION_OF_0_2_0, DIGESTS_OF_0_2_0
from verlan.normalize.search import EDGE_SIZE, ORDERS, WEIGHTS
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import PLACEHOLDERS, HashedTable, pack_table
from verlan.store import Arrays, pack_strings, unpack_strings

PART = "normalizer"

SeenPairs = Mapping[str, Mapping[str, int]]
"""How often each typed spelling stood for each standard one in the labelled posts of training."""


class Shortlist(NamedTuple):
    """The candidates worth scoring for a spelling, and the flags that it has whatever its capitals."""

    flags: int
    candidates: Sequence[Candidate]
    edges: bytes = b""
    """`as_edges` of the candidates, where the model stores it."""


def upgraded(arrays: Arrays) -> Arrays:
    """The arrays of a part of any release, in the shape that this one reads.

    A ranker that was trained on fewer measures gets weights of zero for the later ones. A part of 0.2.0 has
    no calibration, and its digest covers every byte of its tables.
    """
    weights = arrays["measure_weights"]
    added = {"measure_weights": np.pad(weights, ((0, MEASURES - len(weights)), (0, 0)))}
    if "clue_names" not in arrays:
        added |= Calibration(CALIBRATION_OF_0_2_0).to_arrays()
        if "tables_digest" in arrays and (
            digest := DIGESTS_OF_0_2_0.get(arrays["tables_digest"].tobytes().hex())
        ):
            added["tables_digest"] = np.frombuffer(bytes.fromhex(digest), dtype=np.uint8)
    return ChainMap(added, arrays)  # type: ignore[arg-type]


def untrained_arrays() -> dict[str, NDArray[Any]]:
    """A part that knows no word and prefers no context."""
    return {
        "words": pack_strings(PLACEHOLDERS),
        "word_costs": np.zeros(len(PLACEHOLDERS)),
        "symbols": np.zeros((len(PLACEHOLDERS), len(ORDERS), 2), dtype=np.int32),
        "stream_weights": np.zeros(len(ORDERS)),
        "caution": np.zeros(()),
        **pack_seen_pairs({}),
        **Calibration(CALIBRATION_OF_0_2_0).to_arrays(),
        **HashedTable.pack("index", ()),
        **HashedTable.pack("facts", ()),
        **pack_table("ngram", np.zeros(0, dtype=np.int64), np.zeros((0, 2), dtype=np.uint8)),
    }


def pack_seen_pairs(seen: SeenPairs) -> dict[str, NDArray[Any]]:
    """The arrays that `unpack_seen_pairs` reads."""
    counts = {f"{typed}\t{text}": count for typed in sorted(seen) for text, count in seen[typed].items()}
    return {"seen_pairs": pack_strings(counts), "seen_counts": np.array([*counts.values()], dtype=np.int32)}


def unpack_seen_pairs(arrays: Arrays) -> SeenPairs:
    """The pairs of a part, the most frequent reading of each spelling first."""
    seen: dict[str, dict[str, int]] = {}
    for pair, count in zip(unpack_strings(arrays["seen_pairs"]), arrays["seen_counts"].tolist(), strict=True):
        typed, standard = pair.split("\t")
        seen.setdefault(typed, {})[standard] = count
    return seen


class StoredShortlists:
    """The shortlists of frequent spellings, computed when the model was built to save its users the time."""

    def __init__(self, arrays: Arrays) -> None:
        self._rows = {key: row for row, key in enumerate(unpack_strings(arrays["entry_keys"]))}
        self._flags = arrays["entry_flags"].tolist()
        starts = np.append(0, np.cumsum(arrays["entry_sizes"], dtype=np.int64))
        # The labels stay packed: to unpack them all would take a tenth of a short run.
        line_starts = np.append(0, np.flatnonzero(arrays["entry_labels"] == ord("\n")) + 1)
        self._starts, self._label_starts = starts.data, line_starts[starts].data
        self._labels = arrays["entry_labels"].tobytes()
        edges = arrays["entry_edges"].T.astype(np.int32, order="C")
        edges[:, :WEIGHTS] &= 0xFFFF  # Word numbers have no sign; weights have one.
        self._edges = edges.tobytes()

    @classmethod
    def read(cls, arrays: Arrays, speller: Speller) -> StoredShortlists | None:
        """Those of a part, unless the language's rules or table have been edited since it was built."""
        fresh = "entry_keys" in arrays and arrays["tables_digest"].tobytes() == tables_digest(speller)
        return cls(arrays) if fresh else None

    @staticmethod
    def pack(shortlists: Mapping[str, Shortlist], speller: Speller) -> dict[str, NDArray[Any]]:
        """The arrays that `read` reads. Edges are stored column by column, which compresses better."""
        candidates = [candidate for found in shortlists.values() for candidate in found.candidates]
        rows = b"".join(as_edges(found.candidates) for found in shortlists.values())
        edges = np.frombuffer(rows, dtype=np.int32).reshape(-1, EDGE_SIZE)
        return {
            "entry_keys": pack_strings(shortlists),
            "entry_flags": np.array([found.flags for found in shortlists.values()], dtype=np.uint16),
            "entry_sizes": np.array([len(found.candidates) for found in shortlists.values()], dtype=np.uint8),
            "entry_edges": edges.T.astype(np.int16, order="C"),
            "entry_labels": pack_strings(one.kind and f"{one.kind}\t{one.text}" for one in candidates),
            "tables_digest": np.frombuffer(tables_digest(speller), dtype=np.uint8),
        }

    def get(self, key: str) -> Shortlist | None:
        """The shortlist of a spelling, if it is stored."""
        row = self._rows.get(key)
        if row is None:
            return None
        edges = self._edges[self._starts[row] * EDGE_BYTES : self._starts[row + 1] * EDGE_BYTES]
        labels = self._labels[self._label_starts[row] : self._label_starts[row + 1]]
        return Shortlist(self._flags[row], _StoredCandidates(key, labels, edges), edges)


class _StoredCandidates(Sequence[Candidate]):
    """Builds a candidate only when it is asked for. Most never are: the search reads their edges."""

    __slots__ = ("_edges", "_key", "_labels")

    def __init__(self, key: str, labels: bytes, edges: bytes) -> None:
        self._key, self._labels, self._edges = key, labels, edges

    def __len__(self) -> int:
        return len(self._edges) // EDGE_BYTES

    def __getitem__(self, index: int) -> Candidate:  # type: ignore[override]
        labels = self._labels.splitlines()
        kind, _, text = labels[index].decode().partition("\t")
        return from_edge(text or self._key, kind, self._edges, index % len(labels))


def tables_digest(speller: Speller) -> bytes:
    """A hash of the rules and keys that shortlists depend on. Rules about neighbours are not among them."""
    rules = speller.rules
    listed = [sorted(rules.readings.items()), sorted(rules.optional), sorted(rules.keep)]
    return hashlib.sha256(json.dumps([speller.orthography.spelling_keys, listed]).encode()).digest()
