"""The function labellers of the shipped models. Run it last: it learns from the parser too.

python -m recipes.functions DATA_DIR [--lang fr]
"""

import argparse
from dataclasses import asdict
from math import ceil
from pathlib import Path

from recipes import masc
from recipes.sources import credit
from verlan.clusters import Clusters
from verlan.engine import Request
from verlan.formats.brackets import read_trees
from verlan.formats.posts import read_posts
from verlan.grammar.engine import GrammarEngine
from verlan.grammar.functions import PART, FunctionLabeller, FunctionSettings
from verlan.languages import load_language
from verlan.lexicon import Lexicon
from verlan.store import Model
from verlan.tree import Tree

INFORMAL = Path(__file__).parents[1] / "treebanks" / "fr-informal"
# Parsing is nearly all of this recipe's time.
_MOST_PARSED, _LONGEST_PARSED = 15_000, 45


def french_trees(data_dir: Path) -> list[Tree]:
    posts = (post for file in sorted(INFORMAL.glob("*.posts")) for post in read_posts(file))
    informal = [sentence.normalized_tree for post in posts for sentence in post.sentences]
    return [*read_trees(data_dir / "fr/sequoia/train.mrg"), *informal]


TRAINING = {"fr": (french_trees, ["sequoia", "fr-informal"]), "en": (masc.training_trees, ["masc"])}
# On MASC, ten times larger, the network adds nothing that fits the size of the part.
SETTINGS = {"fr": FunctionSettings(), "en": FunctionSettings(runs=2, epochs=3, rate=0.1, hidden_units=0)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--lang", choices=TRAINING)
    options = parser.parse_args()
    for language in [options.lang] if options.lang else TRAINING:
        model, (read, sources) = Model.open(language), TRAINING[language]
        trees = read(options.data_dir)
        sample = [tree for tree in trees if 0 < len(tree) <= _LONGEST_PARSED]
        sample = sample[:: ceil(len(sample) / _MOST_PARSED)]
        analyses = GrammarEngine(model, functions=False).parse([Request(tree.leaves) for tree in sample])
        parses = [(tree, analysis.tree) for tree, analysis in zip(sample, analyses, strict=True)]
        labeller = FunctionLabeller.train(
            trees,
            load_language(language),
            Clusters.load(model),
            lexicon=Lexicon.load(model),
            parses=parses,
            settings=SETTINGS[language],
        )
        model.write(PART, labeller.to_arrays(), settings=asdict(SETTINGS[language]), data=credit(*sources))
        print(f"{language}: {len(trees):,} trees")


if __name__ == "__main__":
    main()
