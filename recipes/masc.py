"""MASC's Penn trees, cleaned of mark-up and traces, with their function tags.

``python -m recipes.masc DATA [--split train] [--genre twitter] [--no-functions]`` writes them, one a line.
"""

import argparse
import csv
from collections.abc import Collection
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from recipes.sources import IN_PROJECT, PROJECT, table
from verlan.errors import InputError
from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines
from verlan.tree import Tree
from verlan.treebank.clean import category, clean, keep_leaves, strip_functions

_MARK_UP_TAGS = {"CODE", "SU"}
_MARK_UP_PHRASES = {"REF", "EQUA"}
# Most of the text's own brackets are tagged as mark-up.
_BRACKETS = {"<bracket>": "[", "<$$bracket>": "]", "<curly>": "{", "<$$curly>": "}", "(": "(", ")": ")"}
_BRACKET_TAGS = {"-LSB-": "-LRB-", "-RSB-": "-RRB-"}
_ESCAPES = {"$$": "/", "RSQUO": "'", "&#39;": "'"}


def read_split(splits: Path, folder: Path, split: str, genres: Collection[str] = ()) -> list[Tree]:
    """The trees of ``train``, ``dev`` or ``test``. A genre is a folder of the corpus; none means all.

    The ranges of trees in the list of `splits` are half-open, and count every tree in a file.
    """
    found = []
    for row in csv.DictReader(read_lines(splits), delimiter="\t"):
        if row["split"] == split and (not genres or row["file"].partition("/")[0] in genres):
            if not (path := folder / row["file"]).is_file():
                raise InputError.at(path, f"missing; get it from {table().sources['masc'].address}")
            found += map(clean_masc, islice(read_trees(path), int(row["first_tree"]), int(row["end_tree"])))
    return [tree for tree in found if tree]


def trees(data_dir: Path, split: str, genres: Collection[str] = ()) -> list[Tree]:
    """The same, by the project's own list, for benchmarks."""
    splits, folder = table().sources["masc"].train
    return read_split(PROJECT / splits.removeprefix(IN_PROJECT), data_dir / folder, split, genres)


def clean_masc(tree: Tree) -> Tree | None:
    """One original tree without mark-up, escapes or traces; ``None`` if it held nothing else."""
    quotes = cycle(["``", "''"])
    leaves, tags = [], []
    for leaf, tag in zip(tree.leaves, tree.tags, strict=True):
        if tag == "CODE" and leaf in _BRACKETS:
            leaf = _BRACKETS[leaf]
            tag = "-LRB-" if leaf in "([{" else "-RRB-"
        for escape, character in _ESCAPES.items():
            leaf = leaf.replace(escape, character)
        leaves.append(leaf)
        tags.append(next(quotes) if tag == '"' or (leaf, tag) == ('"', "''") else _BRACKET_TAGS.get(tag, tag))
    phrases = tuple(bracket for bracket in tree.brackets if category(bracket.label) not in _MARK_UP_PHRASES)
    tree = replace(tree, leaves=tuple(leaves), tags=tuple(tags), brackets=phrases)
    return clean(keep_leaves(tree, [tag not in _MARK_UP_TAGS for tag in tags]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--split", choices=["train", "dev", "test"], default="train")
    parser.add_argument("--genre", action="append", default=[])
    parser.add_argument("--no-functions", action="store_true")
    options = parser.parse_args()
    for tree in trees(options.data_dir, options.split, options.genre):
        print(strip_functions(tree) if options.no_functions else tree)


if __name__ == "__main__":
    main()
