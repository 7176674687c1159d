"""Training and parsing beside the Berkeley Parser, on the same trees and one core.

python -m benchmarks.berkeley DATA_DIR --jar BerkeleyParser-1.7.jar --work DIR [--lang fr]

Berkeley's grammar and its training time are kept in DIR and reused: the English one takes an hour.
Verlan's grammars here have no tagger and no clusters, since Berkeley has neither.
"""

import argparse
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.arguments import parser_for
from benchmarks.sets import TRAINING, TREEBANKS, Rows, table, trees, write_lines
from benchmarks.timing import one_core, seconds
from verlan.engine import Request
from verlan.evaluate.parseval import Conventions, score_trees
from verlan.formats.brackets import parse_tree
from verlan.grammar.parser import Parser
from verlan.grammar.product import Product
from verlan.grammar.settings import TrainingSettings
from verlan.languages import load_language
from verlan.store import Model
from verlan.training.grammars import train_product
from verlan.training.treebanks import token_line
from verlan.tree import Tree
from verlan.treebank.clean import strip_functions

SETUPS = {"fr": ("Sequoia", 4), "en": ("MASC web", 5)}
"""The set that is parsed, and the number of cycles."""
JAVA = ["java", "-XX:+UseSerialGC", "-Xmx6g"]


def run(*command: object) -> float:
    return seconds(lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True))


def train_berkeley(jar: Path, grammar: Path, training: Sequence[Tree], cycles: int) -> float:
    treebank, timing = grammar.with_suffix(".mrg"), grammar.with_suffix(".seconds")
    if not timing.exists():
        write_lines(treebank, map(strip_functions, training))
        trainer = ["-cp", jar, "edu.berkeley.nlp.PCFGLA.GrammarTrainer", "-treebank", "SINGLEFILE"]
        timing.write_text(str(run(*JAVA, *trainer, "-path", treebank, "-out", grammar, "-SMcycles", cycles)))
    return float(timing.read_text())


def parse_berkeley(jar: Path, grammar: Path, gold: Sequence[Tree]) -> tuple[list[Tree | None], float]:
    """The trees, and the time they took less that of starting up on one word."""
    tokens, output, times = grammar.with_suffix(".txt"), grammar.with_suffix(".out"), []
    for lines in (["a"], map(token_line, gold)):
        write_lines(tokens, lines)
        times.append(run(*JAVA, "-jar", jar, "-gr", grammar, "-inputFile", tokens, "-outputFile", output))
    lines = output.read_text(encoding="utf-8").splitlines()
    return [None if line == "(())" else parse_tree(line) for line in lines], times[1] - times[0]


def train_verlan(lang: str, training: Sequence[Tree], settings: TrainingSettings) -> tuple[Product, float]:
    with TemporaryDirectory() as folder:
        model, products = Model.create(Path(folder), lang), []
        train_product(training[:20], model, replace(settings, grammars=1))
        elapsed = seconds(lambda: products.append(train_product(training, model, settings)))
    return products[0], elapsed


def parse_verlan(product: Product, gold: Sequence[Tree]) -> tuple[list[Tree], float]:
    parser, requests, found = Parser(product), [Request(tree.leaves) for tree in gold], []
    parser.parse([Request(["a"])])
    batches = (requests[start : start + 256] for start in range(0, len(requests), 256))
    elapsed = seconds(lambda: found.extend(one.tree for batch in batches for one in parser.parse(batch)))
    return found, elapsed


def rows(options: argparse.Namespace, lang: str) -> Rows:
    name, cycles = SETUPS[lang]
    training, gold = (
        trees(options.data_dir, TRAINING[lang]),
        trees(options.data_dir, TREEBANKS[lang][name], options.split),
    )
    conventions, tokens = Conventions.of(load_language(lang)), sum(map(len, gold))
    grammar = options.work / f"berkeley-{lang}.gr"
    their_training = train_berkeley(options.jar, grammar, training, cycles)
    parsed, their_time = parse_berkeley(options.jar, grammar, gold)
    f1 = score_trees(gold, parsed, conventions).f1
    yield (
        f"Berkeley, {lang}, {cycles} cycles",
        f1,
        f"{tokens / their_time:,.0f}",
        "1×",
        f"{their_training:,.0f} s",
        "1×",
    )
    product, training_time = train_verlan(
        lang, training, TrainingSettings(cycles=cycles, grammars=4, unpunctuated_share=0)
    )
    for size in (1, 4):
        parsed, time = parse_verlan(replace(product, members=product.members[:size]), gold)
        own = training_time * size / 4
        speeds = (
            f"{tokens / time:,.0f}",
            f"{their_time / time:.1f}×",
            f"{own:,.1f} s",
            f"{their_training / own:.0f}×",
        )
        yield f"Verlan, {lang}, product of {size}", score_trees(gold, parsed, conventions).f1, *speeds


def main() -> None:
    parser = parser_for(__doc__, "lang", "split")
    parser.add_argument("--jar", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    one_core()
    header = ["Parser", "F1", "Tokens a second", "Against Berkeley", "Training", "Against Berkeley"]
    table(header, (row for lang in options.languages for row in rows(options, lang)))


if __name__ == "__main__":
    main()
