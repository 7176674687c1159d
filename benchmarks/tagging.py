"""Accuracy, calibration and speed of the grammar engine's taggers, and accuracy of lemmas, on gold words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.arguments import parser_for
from benchmarks.sets import UNIVERSAL, table
from benchmarks.timing import one_core, seconds
from verlan.engine import Request
from verlan.formats.brackets import read_trees
from verlan.formats.conllu import EMPTY, Row, read_conllu
from verlan.languages.lexicon import without_accents
from verlan.store import Model
from verlan.tagger import Tagger
from verlan.tree import Tree, split_label

_BINS = 10


def accuracy_and_calibration(tagger: Tagger, trees: Sequence[Tree]) -> tuple[float, float]:
    """Tag accuracy, and the expected calibration error of the best tag's marginal, both in percent."""
    marginals = tagger.marginals([Request(tree.leaves) for tree in trees])
    gold = [split_label(tag)[0] for tree in trees for tag in tree.tags]
    right, confidence = np.array(tagger.tags)[marginals.argmax(axis=1)] == gold, marginals.max(axis=1)
    gaps = np.bincount(np.minimum(confidence * _BINS, _BINS - 1).astype(int), confidence - right)
    return 100 * right.mean(), 100 * np.abs(gaps).sum() / len(gold)


def careless(tree: Tree) -> Tree:
    """The sentence in lower case, without accents or a final mark."""
    length = len(tree) - (len(tree) > 1 and tree.leaves[-1] in (".", "!", "?"))
    return Tree(tuple(without_accents(leaf.lower()) for leaf in tree.leaves[:length]), tree.tags[:length])


def lemma_accuracy(tagger: Tagger, sentences: Sequence[Sequence[Row]]) -> float:
    """Exact lemmas from predicted tags, in percent of the rows that have a lemma."""
    tagged = tagger.tag([Request([row.form for row in rows]) for rows in sentences])
    right = [
        tagger.lexicon.lemma(row.form, tag) == row.lemma
        for rows, tags in zip(sentences, tagged, strict=True)
        for row, tag in zip(rows, tags, strict=True)
        if row.lemma != EMPTY
    ]
    return 100 * sum(right) / len(right)


def measure(data_dir: Path, language: str, split: str) -> dict[str, str]:
    """One column of the table."""
    french = language == "fr"
    sentences = list(read_conllu(data_dir / UNIVERSAL[language].format(split=split)))
    trees = (
        list(read_trees(data_dir / f"fr/sequoia/{split}.mrg")) if french else [s.tree() for s in sentences]
    )
    # French contractions (du, aux) are tagged whole, and so have no lemma to score.
    rows = [[row for row, _ in s.tokens] if french else s.rows for s in sentences]
    model, requests = Model.open(language), [Request(tree.leaves) for tree in trees]
    words = sum(map(len, trees))
    tagger = Tagger.load(model)
    tagger.tag([Request(["Warm", "up", "."])])
    accuracy, calibration = accuracy_and_calibration(tagger, trees)

    def rate(batches: Sequence[Sequence[Request]]) -> float:
        fresh = Tagger.load(model)
        return words / seconds(lambda: [fresh.tag(batch) for batch in batches])

    return {
        "Tag accuracy": f"{accuracy:.2f}",
        "The same in lower case, without accents or final mark": (
            f"{accuracy_and_calibration(tagger, [careless(tree) for tree in trees])[0]:.2f}"
        ),
        "Calibration error, points": f"{calibration:.2f}",
        "Lemma accuracy, from predicted tags": f"{lemma_accuracy(tagger, rows):.2f}",
        "Words a second, from empty caches": f"{rate([requests]):,.0f}",
        "The same, one sentence a call": f"{rate([[request] for request in requests]):,.0f}",
    }


def main() -> None:
    options = parser_for(__doc__, "split").parse_args()
    one_core()
    french = measure(options.data_dir, "fr", options.split)
    english = measure(options.data_dir, "en", options.split)
    rows = ((name, french[name], english[name]) for name in french)
    table(["Measure", f"Sequoia {options.split}", f"EWT {options.split}"], rows)


if __name__ == "__main__":
    main()
