"""The commands that do not parse, from one item to many, beside EVALB and NLTK.

python -m benchmarks.commands DATA_DIR [--evalb EVALB/evalb] [--only eval convert search noisiness train]

Times are wall time of whole commands on one core, start-up included. `benchmarks.clustering` times
``cluster``, `benchmarks.adaptation` ``adapt``, and `benchmarks.berkeley` the training of one grammar.
"""

from argparse import Namespace
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.arguments import parser_for
from benchmarks.evalb import fits_evalb, perturbed
from benchmarks.peers import NLTK_CONVERT, NLTK_SEARCH
from benchmarks.sets import TRAINING, Rows, posts, table, trees, write_lines
from benchmarks.timing import VERLAN, Cost, cost_of, one_core
from verlan.evaluate.conventions import Conventions
from verlan.tree import Tree

PATTERN = "NP < (PP << NP) !<< ADJP"
"""Reads the same in Tregex and in TGrep2."""
_MOST_FOR_TGREP = 3000
"""It takes minutes on more."""
_TRAINING_TREES = 1000


@cache
def treebank(data_dir: Path, lang: str) -> list[Tree]:
    return list(filter(fits_evalb, trees(data_dir, TRAINING[lang])))


def samples(options: Namespace, lang: str) -> list[list[Tree]]:
    """No tree is repeated, so the treebank's own size is the largest."""
    whole = treebank(options.data_dir, lang)
    return [whole[:size] for size in sorted({min(size, len(whole)) for size in options.sizes})]


def beside(ours: Cost, name: str | None = None, theirs: Cost | None = None) -> Sequence[object]:
    peer = (*theirs.cells, f"{theirs.seconds / ours.seconds:.2g}×") if theirs else (None,) * 3
    return *ours.cells, name, *peer


def evaluate(options: Namespace, lang: str, folder: Path) -> Rows:
    """Both programs follow the ``COLLINS.prm`` beside EVALB; with no EVALB, we follow the language."""
    parameters = options.evalb and options.evalb.with_name("COLLINS.prm")
    rules = Conventions.read(parameters) if parameters else Conventions()
    for gold in samples(options, lang):
        found = perturbed(gold, rules)
        files = write_lines(folder / "gold.mrg", gold), write_lines(folder / "found.mrg", found)
        ours = cost_of([*VERLAN, "eval", *files, *(["--params", parameters] if parameters else [])])
        peer = ("EVALB", cost_of([options.evalb, "-p", parameters, *files])) if parameters else ()
        yield "Trees", len(gold), *beside(ours, *peer)


def convert(options: Namespace, lang: str, folder: Path) -> Rows:
    for sample in samples(options, lang):
        file = write_lines(folder / "trees.mrg", sample)
        ours = cost_of([*VERLAN, "convert", file, "--to", "tagged"])
        yield "Trees, to tagged", len(sample), *beside(ours, "NLTK", cost_of([*NLTK_CONVERT, file]))
    yield "Trees, to CoNLL-U", len(sample), *beside(cost_of([*VERLAN, "convert", file, "--to", "conllu"]))


def search(options: Namespace, lang: str, folder: Path) -> Rows:
    counts = folder / "ours", folder / "theirs"
    for sample in samples(options, lang):
        file = write_lines(folder / "trees.mrg", sample)
        ours = cost_of([*VERLAN, "search", "--count", PATTERN, file], output=counts[0])
        if len(sample) > _MOST_FOR_TGREP:
            yield "Trees", len(sample), *beside(ours)
            continue
        theirs = cost_of([*NLTK_SEARCH, PATTERN, file], output=counts[1])
        if counts[0].read_text() != counts[1].read_text():
            raise SystemExit(f"NLTK finds another number of matches in {len(sample):,} trees")
        yield "Trees", len(sample), *beside(ours, "NLTK tgrep", theirs)


def noisiness(options: Namespace, lang: str, folder: Path) -> Rows:
    for size in options.sizes:
        file = write_lines(folder / "posts.txt", posts(options.data_dir, lang, size))
        ours = cost_of([*VERLAN, "noisiness", "--lang", lang, "--lines", file])
        yield "Posts, each scored", size, *beside(ours)


def train(options: Namespace, lang: str, folder: Path) -> Rows:
    """A whole model, with the command's default settings."""
    file = write_lines(folder / "trees.mrg", treebank(options.data_dir, lang)[:_TRAINING_TREES])
    engine = options.engine or "grammar"
    command = [*VERLAN, "train", file, "--lang", lang, "--engine", engine, "-o", folder / "model"]
    yield f"Trees, `{engine}`", _TRAINING_TREES, *beside(cost_of([*command, "--threads", 1]))


COMMANDS = {"eval": evaluate, "convert": convert, "search": search, "noisiness": noisiness, "train": train}


def rows(options: Namespace) -> Rows:
    for name in options.only:
        for lang in options.languages:
            with TemporaryDirectory() as folder:
                yield from ((f"`{name}`", lang, *row) for row in COMMANDS[name](options, lang, Path(folder)))


def main() -> None:
    parser = parser_for(__doc__, "lang", "engine", tables=COMMANDS)
    parser.add_argument("--evalb", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 1000, 100_000])
    options = parser.parse_args()
    one_core()
    header = ["Command", "Language", "Input", "Size", "Seconds", "Peak MB"]
    table([*header, "Peer", "Its seconds", "Its peak MB", "Our speed"], rows(options))


if __name__ == "__main__":
    main()
