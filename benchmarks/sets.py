"""The scored treebanks, and how the benchmarks print their tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from verlan.formats.brackets import read_trees
from verlan.tree import Tree
from verlan.treebank.clean import clean

TREEBANKS = {
    "fr": {"Sequoia": "fr/sequoia/{split}.mrg", "FSMB": "fr/fsmb/{split}/*.mrg"},
    "en": {"MASC web": "en/masc/web.{split}.mrg", "MASC tweets": "en/masc/tweets.{split}.mrg"},
}
WEB_GENRES = ("blog", "email-enron", "email-spam", "email-w3c", "ficlets", "jokes")
"""The folders of MASC that make up its web sets."""


def trees(data_dir: Path, pattern: str, split: str = "test") -> list[Tree]:
    """The trees of the files that a pattern names, without traces."""
    paths = sorted(data_dir.glob(pattern.format(split=split)))
    return [cleaned for path in paths for tree in read_trees(path) if (cleaned := clean(tree))]


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a Markdown table as its rows come, floats with two decimals."""
    print(f"\n### {title}\n" if title else "")
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (
            f"{cell:.2f}" if isinstance(cell, float) else "–" if cell is None else str(cell) for cell in row
        )
        print(f"| {' | '.join(cells)} |", flush=True)
