"""MASC's Penn trees, cleaned of mark-up and traces, with their function tags.

``python -m recipes.masc DATA_DIR [--split train] [--genre twitter]`` writes them, one a line.
"""

import argparse
import csv
from collections.abc import Collection
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from verlan.formats.brackets import read_trees
from verlan.tree import Tree
from verlan.treebank.clean import category, clean, keep_leaves

_MARK_UP_TAGS = {"CODE", "SU"}
_MARK_UP_PHRASES = {"REF", "EQUA"}
# Most of the text's own brackets are tagged as mark-up.
_BRACKETS = {"<bracket>": "[", "<$$bracket>": "]", "<curly>": "{", "<$$curly>": "}", "(": "(", ")": ")"}
_BRACKET_TAGS = {"-LSB-": "-LRB-", "-RSB-": "-RRB-"}
_ESCAPES = {"$$": "/", "RSQUO": "'", "&#39;": "'"}


def training_trees(data_dir: Path) -> list[Tree]:
    """The training split."""
    return trees(data_dir, "train")


def trees(data_dir: Path, split: str, genres: Collection[str] = ()) -> list[Tree]:
    """The trees of ``train``, ``dev`` or ``test``. A genre is a folder of the corpus; none means all."""
    folder = Path(data_dir) / "en" / "masc"
    found = []
    with (folder / "splits.tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if row["split"] == split and (not genres or row["file"].partition("/")[0] in genres):
                originals = read_trees(folder / "original" / row["file"])
                found += map(clean_masc, islice(originals, int(row["first_tree"]), int(row["end_tree"])))
    return [tree for tree in found if tree]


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
    options = parser.parse_args()
    for tree in trees(options.data_dir, options.split, options.genre):
        print(tree)


if __name__ == "__main__":
    main()
