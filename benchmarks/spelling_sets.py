"""The posts on which spelling is measured, each as typed and in standard spelling, and their scores."""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from recipes.labels import (
    LABELS,
    SKIP,
    LabelledPost,
    labelled_posts,
    learned_and_dev,
    located_edits,
    rewritten,
)
from verlan.evaluate.normalization import word_errors
from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines

Pair = tuple[str, str]


class Outcome(NamedTuple):
    """In percent. Words are compared without their capitals, apostrophes and hyphens."""

    errors_removed: float
    correct_left_alone: float


def outcome(pairs: Sequence[Pair], normalized: Iterable[str]) -> Outcome:
    rows = [(*pair, text) for pair, text in zip(pairs, normalized, strict=True)]
    harmed = [errors.after > 0 for row in rows if not (errors := word_errors([row])).before]
    return Outcome(word_errors(rows).removed, 100 * (1 - sum(harmed) / max(len(harmed), 1)))


def pmumt(data: Path, split: str) -> list[Pair]:
    rows = (line.split("\t") for line in islice(read_lines(data / f"fr/pmumt/{split}.tsv"), 1, None))
    return [(typed, standard) for typed, standard in rows]


def fsmb(data: Path, split: str) -> list[Pair]:
    """The sentences of the treebank, with the spacing of ordinary text."""
    trees = [tree for path in sorted(data.glob(f"fr/fsmb/{split}/*.mrg")) for tree in read_trees(path)]
    pairs = []
    for rank, *marks in (line.split("\t") for line in read_lines(data / f"fr/spelling/fsmb-{split}.edits")):
        if marks != [SKIP]:
            line = " ".join(trees[int(rank)].leaves)
            pairs.append((_as_text(line), _as_text(rewritten(line, list(located_edits(line, marks))))))
    return pairs


def _as_text(leaves: str) -> str:
    text = re.sub(r"(?<=[^\W\d])_(?=[^\W\d])", " ", html.unescape(leaves).replace("'_", "'"))
    return re.sub(r"(?<=\w') | (?=-\w|[,.])", "", text)


def labelled(data: Path, code: str, split: str) -> list[Pair]:
    """The project's labelled posts. For dev, `data` must be the raw text as a build has cleaned it."""
    files = sorted(data.glob(f"{code}/raw/*"))
    posts = labelled_posts(files, LABELS / code, "train" if split == "dev" else split)
    return pairs_of(learned_and_dev(posts)[1] if split == "dev" else posts)


def pairs_of(posts: Iterable[LabelledPost]) -> list[Pair]:
    """HTML entities are decoded, since the labels leave them and they are no errors of spelling."""
    return [(html.unescape(post.text), html.unescape(post.standard)) for post in posts]
