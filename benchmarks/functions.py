"""Function-label F1 on correct brackets, over gold trees and over the parser's, and the labeller's speed.

python -m benchmarks.functions DATA_DIR [--split dev]
"""

from functools import partial

import verlan
from benchmarks.arguments import parser_for
from benchmarks.sets import MASC_GENRES, table
from benchmarks.timing import one_core, seconds
from recipes import masc
from verlan.engine import Request
from verlan.evaluate.parseval import Conventions, score_trees
from verlan.formats.brackets import read_trees
from verlan.grammar.functions import FunctionLabeller
from verlan.languages import load_language
from verlan.store import Model
from verlan.treebank.clean import strip_functions


def main() -> None:
    options = parser_for(__doc__, "split").parse_args()
    one_core()
    treebanks = {
        ("Sequoia", "fr"): list(read_trees(options.data_dir / f"fr/sequoia/{options.split}.mrg")),
        ("MASC web", "en"): masc.trees(options.data_dir, options.split, MASC_GENRES["MASC web"]),
    }
    rows = []
    for (name, language), gold in treebanks.items():
        labeller = FunctionLabeller.load(Model.open(language))
        bare = [strip_functions(tree) for tree in gold]
        labeller.label(bare[:1])
        speed = 1e6 * seconds(partial(labeller.label, bare)) / sum(map(len, bare))
        analyses = verlan.load(language, engine="grammar").engine.parse(
            [Request(tree.leaves) for tree in gold]
        )
        conventions = Conventions.of(load_language(language))
        on_gold, on_parsed = (
            score_trees(gold, trees, conventions, functions=True).function_f1
            for trees in (labeller.label(bare), [analysis.tree for analysis in analyses])
        )
        rows.append((f"{name} {options.split}", len(gold), on_gold, on_parsed, speed))
    table(["Treebank", "Trees", "On gold trees", "On parser output", "µs a token, empty cache"], rows)


if __name__ == "__main__":
    main()
