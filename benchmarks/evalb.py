"""Check ``verlan eval --params`` against EVALB, digit for digit, on real trees with random errors.

``python -m benchmarks.evalb DATA_DIR --evalb EVALB/evalb --evalb-spmrl EVALB_SPMRL/evalb_spmrl``
Every parameter file beside each program is tried. Exits 1 if any figure differs.
"""

import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.arguments import parser_for
from benchmarks.sets import write_lines
from verlan.evaluate.conventions import Conventions
from verlan.evaluate.files import EvaluationSettings, score_files
from verlan.formats.brackets import read_trees
from verlan.tree import ROOT, Bracket, Tree, preorder

_MEASURES = {
    "Number of Valid sentence": "sentences",
    "Bracketing Recall": "recall",
    "Bracketing Precision": "precision",
    "Bracketing FMeasure": "f1",
    "Complete match": "exact_match",
    "Average crossing": "average_crossing",
    "No crossing": "no_crossing",
    "2 or less crossing": "two_or_less_crossing",
    "Tagging accuracy": "tag_accuracy",
}
_TREEBANKS = {
    "Sequoia dev": "fr/sequoia/dev.mrg",
    "FSMB dev": "fr/fsmb/dev/*.mrg",
    "MASC web dev": "en/masc/web.dev.mrg",
    "MASC tweets dev": "en/masc/tweets.dev.mrg",
    "MASC with traces": "en/masc/original/fiction/c*.mrg",
}
_MOST_LEAVES, _LONGEST_LEAF = 70, 60
"""EVALB overruns its fixed arrays on larger trees and longer words."""
_ERROR_RATE = 0.12


def perturb(
    tree: Tree, rules: Conventions, labels: Sequence[str], tags: Sequence[str], rng: random.Random
) -> Tree:
    """A tree with brackets dropped, renamed, doubled and added, and tags changed, that EVALB still scores."""
    brackets = []
    for bracket in tree.brackets:
        for _ in range(rng.choices([1, 0, 2], [1, _ERROR_RATE, _ERROR_RATE / 4])[0]):
            brackets.append(
                bracket._replace(label=rng.choice(labels)) if rng.random() < _ERROR_RATE else bracket
            )
    for _ in range(len(tree) // 2):
        start, end = sorted(rng.sample(range(len(tree) + 1), 2))
        if not any(left < start < right < end or start < left < end < right for _, left, right in brackets):
            brackets.append(Bracket(rng.choice(labels), start, end))
    # A token that only one side deletes makes EVALB give up on the sentence, unless it is a lone quote.
    new_tags = [
        rng.choice(tags) if tag not in rules.ignored_tags and rng.random() < _ERROR_RATE else tag
        for tag in tree.tags
    ]
    quotes = [
        at for at, leaf in enumerate(tree.leaves) if leaf in ("'", '"') and tree.tags[at] in rules.quote_tags
    ]
    if quotes:
        new_tags[quotes[0]] = rng.choice(sorted(rules.quote_tags))
    return Tree(tree.leaves, tuple(new_tags), preorder(brackets))


def perturbed(gold: Sequence[Tree], rules: Conventions) -> list[Tree]:
    """Each tree with random errors, the same on every run."""
    labels = [bracket.label for tree in gold for bracket in tree.brackets]
    tags = [tag for tree in gold for tag in tree.tags if tag not in rules.ignored_tags | {"-NONE-"}]
    rng = random.Random(0)
    return [perturb(tree, rules, labels, tags, rng) for tree in gold]


def compare(
    program: Path, parameters: Path, gold: Sequence[Tree], wrapper: str, folder: Path
) -> Iterator[tuple[str, float, float]]:
    """Each figure of EVALB's two summaries, beside Verlan's."""
    rules = Conventions.read(parameters)
    files = [
        write_lines(folder / name, (str(tree).replace(ROOT, wrapper, 1) for tree in trees))
        for name, trees in (("gold.mrg", gold), ("predicted.mrg", perturbed(gold, rules)))
    ]
    command = [program.resolve(), "-p", parameters.resolve(), *files]
    output = subprocess.run(
        command, capture_output=True, text=True, errors="replace", cwd=folder, check=True
    ).stdout
    report = score_files([files[0]], files[1], EvaluationSettings(conventions=rules))
    for heading, name in _MEASURES.items():
        printed = re.findall(rf"^{heading} *= *(\S+)", output, re.MULTILINE)
        for value, figures in zip(printed, (report.total, report.cutoff or {}), strict=True):
            yield name, float(value), float(f"{figures[name]:.2f}")


def fits_evalb(tree: Tree) -> bool:
    """Verlan writes a space after a leaf's final backslash, as NLTK needs, and EVALB refuses that space."""
    if any(leaf.endswith("\\") for leaf in tree.leaves):
        return False
    words = sum(
        any(map(str.isalnum, leaf)) and tag[0].isalpha()
        for leaf, tag in zip(tree.leaves, tree.tags, strict=True)
    )
    return words > 0 and len(tree) <= _MOST_LEAVES and max(map(len, tree.leaves)) <= _LONGEST_LEAF


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--evalb", type=Path, required=True)
    parser.add_argument("--evalb-spmrl", type=Path, required=True)
    options = parser.parse_args()
    runs = [
        (one, file)
        for one in (options.evalb, options.evalb_spmrl)
        for file in sorted(one.parent.glob("*.prm"))
    ]
    if not runs:
        parser.error("there is no .prm file beside either program")
    print(
        "| Trees | Program | Parameters | Wrapper | Its F1 | Verlan's | Figures that agree |\n"
        + "|---" * 7
        + "|"
    )
    differences = 0
    with tempfile.TemporaryDirectory() as folder:
        for index, (name, pattern) in enumerate(_TREEBANKS.items()):
            trees = (tree for path in sorted(options.data_dir.glob(pattern)) for tree in read_trees(path))
            gold = list(filter(fits_evalb, trees))
            for turn, (program, parameters) in enumerate(runs, index):
                wrapper = ("", ROOT, "TOP")[turn % 3]
                figures = list(compare(program, parameters, gold, wrapper, Path(folder)))
                wrong = [figure for figure in figures if figure[1] != figure[2]]
                differences += len(wrong)
                _, theirs, ours = next(figure for figure in figures if figure[0] == "f1")
                print(
                    f"| {name} | {program.name} | {parameters.name} | {wrapper or 'no label'} | {theirs:.2f} "
                    f"| {ours:.2f} | {len(figures) - len(wrong)} of {len(figures)} {wrong or ''}|"
                )
    sys.exit(1 if differences else 0)


if __name__ == "__main__":
    main()
