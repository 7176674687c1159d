"""The function labellers of the shipped models. Run it after the lexicon and the clusters.

python -m recipes.functions DATA_DIR [--lang fr]
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from recipes import masc
from recipes.sources import credit
from verlan.clusters import Clusters
from verlan.formats.brackets import read_trees
from verlan.formats.posts import read_posts
from verlan.grammar.functions import PART, FunctionLabeller, FunctionSettings
from verlan.languages import load_language
from verlan.lexicon import Lexicon
from verlan.store import Model
from verlan.tree import Tree

INFORMAL = Path(__file__).parents[1] / "treebanks" / "fr-informal"


def french_trees(data_dir: Path) -> list[Tree]:
    posts = (post for file in sorted(INFORMAL.glob("*.posts")) for post in read_posts(file))
    informal = [sentence.normalized_tree for post in posts for sentence in post.sentences]
    return [*read_trees(data_dir / "fr/sequoia/train.mrg"), *informal]


TRAINING = {"fr": (french_trees, ["sequoia", "fr-informal"]), "en": (masc.training_trees, ["masc"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--lang", choices=TRAINING)
    options = parser.parse_args()
    for language in [options.lang] if options.lang else TRAINING:
        model, (read, sources) = Model.open(language), TRAINING[language]
        trees = read(options.data_dir)
        labeller = FunctionLabeller.train(
            trees, load_language(language), Clusters.load(model), lexicon=Lexicon.load(model)
        )
        model.write(PART, labeller.to_arrays(), settings=asdict(FunctionSettings()), data=credit(*sources))
        print(f"{language}: {len(trees):,} trees")


if __name__ == "__main__":
    main()
