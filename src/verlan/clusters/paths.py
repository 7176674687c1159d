"""Words and their bit paths, in a model or in a ``paths`` file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, groupby, repeat
from pathlib import Path

import numpy as np

from verlan.errors import InputError
from verlan.languages.spelling import canonical, composed
from verlan.store import Arrays, Model, checked, pack_strings, unpack_strings

PART = "clusters"

_LINK = re.compile(r"https?://|www\.\w|[\w.+-]+@[\w-]+\.\w")
_HANDLE = re.compile(r"@\w")
_DIGIT = re.compile(r"\d")
# Three letters tell a stretched word from a standard one; five digits tell a year from a longer number.
_LONG_RUN = re.compile(r"(([^0])\2\2)\2+|(0{5})0+")


def fold(word: str) -> str:
    """The spelling that variants of a word share: lower case, ``0`` for digits, one handle and one link."""
    word = canonical(word).lower()
    if not word.isalpha():
        if _LINK.match(word):
            return "http://"
        if _HANDLE.match(word):
            return "@user"
        word = _DIGIT.sub("0", word)
    return _LONG_RUN.sub(r"\1\3", word) if _LONG_RUN.search(word) else word


@dataclass(frozen=True)
class Clusters:
    """A binary tree of word clusters. Words whose paths share a long prefix occur in like contexts."""

    paths: Mapping[str, str] = field(repr=False)
    """The bit string of each word."""
    counts: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    """How often each word was seen. Models do not keep this."""

    def __len__(self) -> int:
        return len(self.paths)

    def path(self, word: str) -> str | None:
        """The bit string of the word as it is written or, failing that, of its folded spelling."""
        return self.paths.get(word) or self.paths.get(canonical(word)) or self.paths.get(fold(word))

    @classmethod
    def load(cls, model: Model) -> Clusters | None:
        """The clusters of a model, if it has any."""
        return model.build(PART, cls.from_arrays) if PART in model else None

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Clusters:
        """The inverse of `to_arrays`."""
        names = unpack_strings(arrays["paths"])
        sizes = checked(arrays["sizes"], np.integer, len(names)).tolist()
        paths = chain.from_iterable(map(repeat, names, sizes))
        return cls(dict(zip(unpack_strings(arrays["words"]), paths, strict=True)))

    def to_arrays(self) -> Arrays:
        """The part of a model: each path once, and the words cluster by cluster."""
        words = sorted(self.paths, key=lambda word: (self.paths[word], word))
        sizes = {path: len(list(members)) for path, members in groupby(words, key=self.paths.__getitem__)}
        return {
            "words": pack_strings(words),
            "paths": pack_strings(sizes),
            "sizes": np.array(list(sizes.values()), dtype=np.int32),
        }

    @classmethod
    def read(cls, paths_file: str | Path) -> Clusters:
        """Read the ``bits⇥word⇥count`` lines that Brown clustering programs write. Counts are optional."""
        from verlan.formats.files import read_lines

        paths: dict[str, str] = {}
        counts: dict[str, int] = {}
        for number, line in enumerate(read_lines(paths_file), 1):
            if not line.strip():
                continue
            if not (row := _split_row(line)):
                raise InputError.at(
                    paths_file, "expected bits, a word and a count, with tabs between", number
                )
            bits, word, count = row
            if paths.setdefault(word, bits) != bits:
                raise InputError.at(paths_file, f"{word!r} already has the path {paths[word]}", number)
            counts[word] = count
        if not paths:
            raise InputError.at(paths_file, "no word clusters in this file")
        # Text is looked up with its accents composed, whichever way the file has them.
        return cls({composed(word): bits for word, bits in paths.items()} | paths, counts)

    def lines(self) -> Iterator[str]:
        """The lines of a ``paths`` file, cluster by cluster and most frequent word first."""
        for word in sorted(self.paths, key=lambda word: (self.paths[word], -self.counts.get(word, 0), word)):
            yield f"{self.paths[word]}\t{word}\t{self.counts.get(word, 0)}\n"


def _split_row(line: str) -> tuple[str, str, int] | None:
    # Only tabs and plain spaces separate: other programs keep a no-break space inside a word.
    line = line.strip(" \t")
    cells = [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.split(" +", line)
    match cells:
        case [bits, word] if not bits.strip("01"):
            return bits, word, 0
        case [bits, word, count] if word and not bits.strip("01") and re.fullmatch("[0-9]{1,18}", count):
            return bits, word, int(count)
    return None
