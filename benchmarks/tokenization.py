"""Accuracy and loading of the tokenizer: ``python -m benchmarks.tokenization DATA_DIR [--split dev]``."""

import subprocess
import sys

from benchmarks.arguments import parser_for
from benchmarks.sets import UNIVERSAL, table
from verlan.evaluate.segmentation import passages, score_segmentation
from verlan.formats.conllu import read_conllu
from verlan.store import Model
from verlan.tokenize import Tokenizer

# In a process of its own, where no pattern is compiled yet. NumPy is loaded by any use of a model.
LOADING = """
import sys, time
from verlan.store import Model
start = time.process_time()
from verlan.tokenize import Tokenizer
Tokenizer.load(Model.open(sys.argv[1]))
print(time.process_time() - start)
"""


def main() -> None:
    options = parser_for(__doc__, "lang", "split").parse_args()
    rows = []
    for lang in options.languages:
        loading = float(subprocess.check_output([sys.executable, "-c", LOADING, lang]))
        gold = list(passages(read_conllu(options.data_dir / UNIVERSAL[lang].format(split=options.split))))
        tokenizer = Tokenizer.load(Model.open(lang))
        scores = score_segmentation(gold, tokenizer, parts=tokenizer.parts)
        by_rules = score_segmentation(gold, Tokenizer(tokenizer.language))
        rows.append(
            (lang, scores.tokens.f1, scores.sentences.f1, by_rules.sentences.f1, round(1000 * loading))
        )
    table(["Language", "Token F1", "Sentence F1", "Sentence F1, rules alone", "Loading, ms"], rows)


if __name__ == "__main__":
    main()
