"""Train the grammars of the shipped models. Their clusters must be built first."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from recipes import masc
from recipes.arguments import parser_for
from recipes.sources import INFORMAL, credit
from verlan.grammar.settings import TrainingSettings
from verlan.languages import load_language
from verlan.store import Model
from verlan.training import read_training_trees
from verlan.training.grammars import train_product, write_product
from verlan.training.workspace import Checkpoints
from verlan.tree import Tree, split_label
from verlan.treebank.styles import Styles

SOURCES = {"fr": ("sequoia", "fr-informal"), "en": ("masc",)}
RAREST_LABEL = 8
SETTINGS = {"fr": TrainingSettings(cycles=5, grammars=4), "en": TrainingSettings(cycles=6, grammars=4)}


def training_trees(data_dir: Path, lang: str) -> list[Tree]:
    """The gold and model-labelled trees that a shipped model's grammars learn from."""
    if lang == "en":
        return _without_slips(masc.training_trees(data_dir))
    return sequoia(data_dir) + read_training_trees(sorted(INFORMAL.glob("*.posts")))


def sequoia(data_dir: Path) -> list[Tree]:
    """Sequoia's training trees, with their clauses bracketed as in the informal treebank."""
    return list(
        map(Styles(load_language("fr")).nested, read_training_trees([data_dir / "fr/sequoia/train.mrg"]))
    )


def _without_slips(trees: list[Tree]) -> list[Tree]:
    """Leave out the few trees with a malformed label: each such label would slow every parse."""

    def labels(tree: Tree) -> set[tuple[str, bool]]:
        phrases = {(split_label(bracket.label)[0], False) for bracket in tree.brackets}
        return phrases | {(split_label(tag)[0], True) for tag in tree.tags}

    counts = Counter(label for tree in trees for label in labels(tree))
    return [tree for tree in trees if all(counts[label] >= RAREST_LABEL for label in labels(tree))]


def build(
    data_dir: Path,
    lang: str,
    checkpoints: Path | None,
    parses: Sequence[Tree] = (),
    data: Sequence[dict[str, str]] = (),
) -> None:
    """`parses` are a better parser's trees of raw text, and `data` credits all that they come from."""
    model, settings, trees = Model.open(lang), SETTINGS[lang], [*training_trees(data_dir, lang), *parses]
    threads = os.cpu_count() or 1
    product = train_product(trees, model, settings, threads=threads, checkpoints=Checkpoints(checkpoints))
    write_product(model, product, settings, data or credit(*SOURCES[lang]))
    print(f"{lang}: {settings.grammars} grammars from {len(trees):,} trees")


def main() -> None:
    parser = parser_for(__doc__, SOURCES)
    parser.add_argument("--checkpoints", type=Path, help="a folder that lets an interrupted run resume")
    options = parser.parse_args()
    for lang in options.languages:
        build(options.data_dir, lang, options.checkpoints)


if __name__ == "__main__":
    main()
