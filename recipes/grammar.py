"""Train the grammars of the shipped models. Their clusters must be built first."""

import argparse
import os
from pathlib import Path

from recipes import masc
from recipes.sources import credit
from verlan.grammar.settings import TrainingSettings
from verlan.store import Model
from verlan.training import read_training_trees
from verlan.training.grammars import train_product, write_product
from verlan.tree import Tree

INFORMAL = Path(__file__).parent.parent / "treebanks" / "fr-informal"
SOURCES = {"fr": ("sequoia", "fr-informal"), "en": ("masc",)}
SETTINGS = {"fr": TrainingSettings(cycles=4, grammars=4), "en": TrainingSettings(cycles=3, grammars=1)}


def training_trees(data_dir: Path, lang: str) -> list[Tree]:
    """The gold and model-labelled trees that a shipped model's grammars learn from."""
    if lang == "en":
        return masc.training_trees(data_dir)
    return read_training_trees([data_dir / "fr/sequoia/train.mrg", *sorted(INFORMAL.glob("*.posts"))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--lang", choices=SOURCES)
    options = parser.parse_args()
    for lang in [options.lang] if options.lang else SOURCES:
        model, settings = Model.open(lang), SETTINGS[lang]
        trees = training_trees(options.data_dir, lang)
        product = train_product(trees, model, settings, threads=os.cpu_count() or 1)
        write_product(model, product, settings, credit(*SOURCES[lang]))
        print(f"{lang}: {settings.grammars} grammars from {len(trees):,} trees")


if __name__ == "__main__":
    main()
