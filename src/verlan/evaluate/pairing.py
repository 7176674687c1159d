"""Find the gold and predicted files, read them, and put each predicted tree beside its gold tree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from verlan.errors import InputError
from verlan.evaluate.ruler import stretches
from verlan.evaluate.spans import spelled
from verlan.formats import read_treebank
from verlan.formats.brackets import Entry, parse_entries
from verlan.formats.conllu import read_conllu
from verlan.formats.detect import READABLE, format_of_suffix
from verlan.formats.files import Source, StartedFile, is_compressed, read_lines, source_name
from verlan.formats.jsonl import read_jsonl
from verlan.formats.readers import tree_of
from verlan.formats.tagged import read_tagged
from verlan.tree import Bracket, Tree
from verlan.treebank.clean import without_traces


class Pair(NamedTuple):
    gold: Tree
    predicted: Tree | None
    position: int
    """That of its first gold tree."""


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


def read_gold(path: Source, format: str, *, wrappers: bool) -> list[Tree]:
    """The trees of a gold file, of which there must be some."""
    trees = []
    if format == "brackets":
        for tree, line in parse_entries(read_lines(path), source_name(path), wrappers=wrappers):
            if tree is None:
                raise InputError.at(source_name(path), "the gold tree is empty; gold files come first", line)
            trees.append(tree)
    else:
        trees += read_treebank(path, format=format)
    if not trees:
        raise InputError.at(source_name(path), "the file has no sentences")
    return trees


def read_predicted(
    path: Source, format: str, expected: int, *, wrappers: bool, universal: bool
) -> list[Tree | None]:
    """The trees of a parser's output, with ``None`` for each failure. `universal` reads CoNLL-U's UPOS."""
    if format in ("brackets", "tagged"):
        lines = list(read_lines(path))
        if format == "brackets":
            entries = list(parse_entries(lines, source_name(path), wrappers=wrappers))
        else:
            entries = list(read_tagged(StartedFile(path, lines)))
        return _with_blank_lines(entries, len(lines), expected)
    if format == "jsonl":
        return [tree for post in read_jsonl(path) for tree in list(map(tree_of, post.sentences)) or [None]]
    if format == "conllu" and universal:
        return [replace(one.tree(), tags=tuple(row.upos for row in one.rows)) for one in read_conllu(path)]
    return list(read_treebank(path, format=format))


def pair(gold: Sequence[Tree], predicted: Sequence[Tree | None], source: str) -> list[Pair]:
    """Trees in order. If both sides cut the same text into different sentences, those that overlap join."""
    pairs = [Pair(*trees, at) for at, trees in enumerate(zip(gold, predicted, strict=False))]
    if len(gold) == len(predicted) and all(
        not other or one.leaves == other.leaves for one, other, _ in pairs
    ):
        return pairs
    gold_texts, texts = list(map(_text, gold)), list(map(_text, predicted))
    if len(gold) == len(predicted) and (gold_texts == texts or not all(chain(gold_texts, texts))):
        return pairs
    return [
        Pair(
            _side_by_side(gold[own.start : own.stop]),
            _side_by_side(predicted[other.start : other.stop]),
            own.start,
        )
        for own, other in stretches(gold_texts, texts, source)
    ]


def _files_under(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!.]*") if file.is_file())


def _stem(path: Path) -> str:
    return Path(path.stem).stem if is_compressed(path) else path.stem


def _with_blank_lines(entries: Sequence[Entry], lines: int, expected: int) -> list[Tree | None]:
    """A blank line is a failed parse only if trees are lacking and each gold tree has its line."""
    by_line = {line: tree for tree, line in entries}
    if len(by_line) == len(entries) and max(by_line, default=0) <= expected <= lines:
        return [by_line.get(line) for line in range(1, expected + 1)]
    return [entry.tree for entry in entries]


def _text(tree: Tree | None) -> str:
    return "".join(map(spelled, without_traces(tree).leaves)) if tree else ""


def _side_by_side(trees: Sequence[Tree | None]) -> Tree:
    leaves: list[str] = []
    tags: list[str] = []
    brackets: list[Bracket] = []
    for tree in filter(None, trees):
        brackets += [
            Bracket(label, len(leaves) + start, len(leaves) + end) for label, start, end in tree.brackets
        ]
        leaves += tree.leaves
        tags += tree.tags
    return Tree(tuple(leaves), tuple(tags), tuple(brackets))
