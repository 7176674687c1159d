"""The function labellers of the shipped models. Run it after the grammars: it learns from the parser too.

python -m recipes.functions DATA_DIR [--lang fr]
"""

from dataclasses import asdict
from math import ceil

from recipes.arguments import parser_for
from recipes.grammar import SOURCES, training_trees
from recipes.sources import credit
from verlan.clusters import Clusters
from verlan.engine import Request
from verlan.grammar.engine import GrammarEngine
from verlan.grammar.functions import PART, FunctionLabeller
from verlan.grammar.functions_training import FunctionSettings
from verlan.languages import load_language
from verlan.languages.lexicon import Lexicon
from verlan.store import Model

# Parsing is nearly all of this recipe's time.
_MOST_PARSED, _LONGEST_PARSED = 15_000, 45


# On MASC, ten times larger, the network adds nothing that fits the size of the part.
SETTINGS = {"fr": FunctionSettings(), "en": FunctionSettings(runs=2, epochs=3, rate=0.1, hidden_units=0)}


def main() -> None:
    options = parser_for(__doc__, SOURCES).parse_args()
    for language in options.languages:
        model, trees = Model.open(language), training_trees(options.data_dir, language)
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
        model.write(
            PART, labeller.to_arrays(), settings=asdict(SETTINGS[language]), data=credit(*SOURCES[language])
        )
        print(f"{language}: {len(trees):,} trees")


if __name__ == "__main__":
    main()
