"""Find the gold and predicted files, read them, and put each predicted tree beside its gold tree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verlan.errors import InputError
from verlan.evaluate.packed import PackedTrees
from verlan.evaluate.packed_brackets import read_packed
from verlan.evaluate.ruler import stretches
from verlan.evaluate.spans import spelled
from verlan.formats import read_treebank
from verlan.formats.conllu import read_conllu
from verlan.formats.detect import READABLE, format_of_suffix
from verlan.formats.files import Source, StartedFile, is_compressed, read_lines, source_name
from verlan.formats.jsonl import read_jsonl
from verlan.formats.readers import tree_of
from verlan.formats.tagged import read_tagged


class Pairs(NamedTuple):
    """As many trees on each side."""

    gold: PackedTrees
    predicted: PackedTrees


def annotated_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and those under the folders named whose suffix is that of a known format."""
    files = []
    for path in paths:
        found = [path]
        if path.is_dir():
            found = [file for file in _files_under(path) if format_of_suffix(file) in READABLE]
        if not found:
            raise InputError.at(path, "the folder has no file with a known suffix, such as .mrg or .conllu")
        files += found
    return list(dict.fromkeys(files))


def twins(gold_files: Sequence[Path], folder: Path) -> list[Path]:
    """For each gold file, the file under `folder` with its name, or else its name but for the suffix."""
    by_stem = defaultdict(list)
    for file in _files_under(folder):
        by_stem[_stem(file)].append(file)
    result = []
    for gold in gold_files:
        found = by_stem[_stem(gold)]
        found = [file for file in found if file.name == gold.name] or found
        if len(found) > 1:
            found = [file for file in found if file.parent.name == gold.parent.name] or found
        if len(found) != 1:
            raise InputError.at(folder, f"expected one file named like {gold.name}, found {len(found)}")
        result += found
    return result


def read_gold(path: Source, format: str, *, wrappers: bool) -> PackedTrees:
    """The trees of a gold file, of which there must be some."""
    if format == "brackets":
        trees, lines = read_packed(list(read_lines(path)), source_name(path), wrappers=wrappers)
        if not trees.lengths.all():
            cause = "the gold tree is empty; gold files come first"
            raise InputError.at(source_name(path), cause, lines[trees.lengths.argmin()])
    else:
        trees = PackedTrees.of(read_treebank(path, format=format))
    if not trees:
        raise InputError.at(source_name(path), "the file has no sentences")
    return trees


def read_predicted(
    path: Source, format: str, expected: int, *, wrappers: bool, universal: bool
) -> PackedTrees:
    """The trees of a parser's output, failures included. `universal` reads CoNLL-U's UPOS."""
    if format in ("brackets", "tagged"):
        lines = list(read_lines(path))
        if format == "brackets":
            trees, numbers = read_packed(lines, source_name(path), wrappers=wrappers)
        else:
            entries = list(read_tagged(StartedFile(path, lines)))
            trees, numbers = PackedTrees.of(one.tree for one in entries), [one.line for one in entries]
        return _with_blank_lines(trees, numbers, len(lines), expected)
    if format == "jsonl":
        posts = (list(map(tree_of, post.sentences)) or [None] for post in read_jsonl(path))
        return PackedTrees.of(chain.from_iterable(posts))
    if format == "conllu" and universal:
        return PackedTrees.of(
            replace(one.tree(), tags=tuple(row.upos for row in one.rows)) for one in read_conllu(path)
        )
    return PackedTrees.of(read_treebank(path, format=format))


def pair(gold: PackedTrees, predicted: PackedTrees, source: str) -> tuple[Pairs, Sequence[int]]:
    """Trees in order. If both sides cut the same text into different sentences, those that overlap join.

    Also returns the position of the first gold tree of each pair.
    """
    in_order = Pairs(gold, predicted), range(len(gold))
    wanted, found = gold.without_traces(), predicted.without_traces()
    if len(gold) == len(predicted) and (wanted.same_leaves(found) | (predicted.lengths == 0)).all():
        return in_order
    gold_texts, texts = _texts(wanted), _texts(found)
    if len(gold) == len(predicted) and (gold_texts == texts or not all(chain(gold_texts, texts))):
        return in_order
    runs = list(stretches(gold_texts, texts, source))
    gold_ends, ends = [0, *(run.gold.stop for run in runs)], [0, *(run.predicted.stop for run in runs)]
    return Pairs(_joined_between(gold, gold_ends), _joined_between(predicted, ends)), gold_ends[:-1]


def _files_under(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!.]*") if file.is_file())


def _stem(path: Path) -> str:
    return Path(path.stem).stem if is_compressed(path) else path.stem


def _with_blank_lines(trees: PackedTrees, numbers: Sequence[int], lines: int, expected: int) -> PackedTrees:
    """A blank line is a failed parse only if trees are lacking and each gold tree has its line."""
    if len(set(numbers)) == len(trees) and max(numbers, default=0) <= expected <= lines:
        return replace(trees, cuts=trees.cuts[np.searchsorted(numbers, np.arange(1, expected + 2))])
    return trees


def _texts(trees: PackedTrees) -> list[str]:
    return ["".join(map(spelled, trees.leaves_of(at))) for at in range(len(trees))]


def _joined_between(trees: PackedTrees, ends: list[int]) -> PackedTrees:
    """The trees from each end to the next become one."""
    return replace(trees[0 : ends[-1]], cuts=trees.cuts[ends])
