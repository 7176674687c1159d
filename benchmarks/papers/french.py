"""The French paper's tables, on the released French Social Media Bank."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import correlation, linear_regression, mean, pstdev
from typing import NamedTuple

import verlan
from benchmarks.accuracy import Scorer
from benchmarks.papers.variants import Variants
from benchmarks.sets import Rows, table, trees
from recipes.grammar import nested_trees
from verlan.evaluate.parseval import Scores
from verlan.training.treebanks import token_line
from verlan.tree import Tree, split_label


class Paper(NamedTuple):
    """A subcorpus's files, and the paper's figures for it.

    The size is in sentences and tokens. Tags are without the normaliser, then with it.
    """

    files: str
    size: tuple[int, int]
    noisiness: float | None
    dev_tags: tuple[float, float] | None
    test_tags: tuple[float, float] | None
    dev_f1: float | None
    test_f1: float | None


SUBCORPORA = {
    "Doctissimo, noisy": Paper("Docti.supercrap*", (36, 640), 1.29, (56.41, 80.78), None, 39.11, None),
    "Doctissimo": Paper("Docti.normal*", (735, 10194), 0.31, (86.57, 88.42), (87.78, 89.18), 69.94, 70.88),
    "JeuxVideo.com": Paper("Jeux*", (199, 3058), 0.81, (81.20, 82.41), (82.64, 83.63), 66.51, 71.02),
    "Twitter, noisy": Paper(
        "*Twitter.supercrap*", (93, 1126), 1.46, (80.21, 84.51), (74.50, 81.65), 63.09, 56.36
    ),
    "Twitter": Paper("*Twitter.normal*", (123, 1339), 1.08, (84.09, 89.00), (86.23, 88.24), 68.63, 72.35),
    "Facebook, noisy": Paper("Facebook.supercrap*", (120, 1012), 2.44, None, (67.00, 70.75), None, 57.18),
    "Facebook": Paper("Facebook.normal*", (332, 3188), 1.30, (71.75, 76.87), (78.66, 82.00), 57.27, 61.38),
    "All": Paper("*.mrg", (1638, 20557), None, (80.64, 84.72), (83.10, 85.28), 64.80, 67.58),
}
COMPOUND_TAGS = {"CLS+V": 54, "ADV+CLO": 12, "CS+CLS": 12, "CLS+CLO": 11, "CLO+V": 9, "DET+NC": 9, "ADV+V": 7}


class Measured(NamedTuple):
    noisiness: float
    plain_tags: float
    tags: float
    plain_f1: float
    parsing: Scores


def properties(nlp: verlan.Pipeline, gold: dict[str, list[Tree]]) -> Rows:
    for name, own in gold.items():
        lengths, paper = list(map(len, own)), SUBCORPORA[name]
        noisiness = nlp.noisiness.score_corpus([" ".join(tree.leaves) for tree in own])
        yield (
            name,
            len(own),
            sum(lengths),
            *paper.size,
            mean(lengths),
            pstdev(lengths),
            noisiness,
            paper.noisiness,
        )


def compound_tags(nlp: verlan.Pipeline, gold: Sequence[Tree]) -> Rows:
    documents = nlp.pipe(map(token_line, gold), until="tag", tokenized=True)
    predicted = [token.tag for document in documents for token in document.sentences[0].tokens]
    tags = [split_label(tag)[0] for tree in gold for tag in tree.tags]
    right = Counter(tag for tag, other in zip(tags, predicted, strict=True) if tag == other)
    for tag, count in COMPOUND_TAGS.items():
        yield tag, count, tags.count(tag), predicted.count(tag), right[tag]


def measure(scorer: Scorer, plain: Scorer, gold: Sequence[Tree]) -> Measured:
    noisiness = scorer.nlp.noisiness.score_corpus([" ".join(tree.leaves) for tree in gold])
    tags = (one.from_tokens(gold, "tag").tag_accuracy for one in (plain, scorer))
    return Measured(noisiness, *tags, plain.from_tokens(gold).f1, scorer.from_tokens(gold))


def regress(points: Sequence[Measured], plot: Path | None) -> None:
    noisiness = [point.noisiness for point in points]
    series = {
        "Tags, without normaliser": [point.plain_tags for point in points],
        "Tags, with normaliser": [point.tags for point in points],
        "F1, without normaliser": [point.plain_f1 for point in points],
        "F1, with normaliser": [point.parsing.f1 for point in points],
    }
    lines = {name: linear_regression(noisiness, values) for name, values in series.items()}
    rows = ((name, lines[name].slope, correlation(noisiness, values)) for name, values in series.items())
    table(
        ["Measure", "Slope", "Correlation"], rows, "Accuracy against noisiness, over the dev and test files"
    )
    if plot:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6.4, 4), layout="constrained")
        axes, ends = figure.subplots(), [min(noisiness), max(noisiness)]
        for name, values in series.items():
            axes.scatter(noisiness, values, label=name, s=18)
            axes.plot(ends, [lines[name].intercept + lines[name].slope * end for end in ends], linewidth=1)
        axes.set(xlabel="Noisiness of the file", ylabel="%")
        axes.legend(frameon=False)
        figure.savefig(plot, dpi=100)


def print_tables(data_dir: Path, plot: Path | None) -> None:
    nlp, plain = (verlan.load("fr", engine="grammar", functions=False, normalize=on) for on in (True, False))
    scorers = Scorer(nlp), Scorer(plain)
    gold = {
        (name, split): trees(data_dir, f"fr/fsmb/{split}/{paper.files}")
        for split in ("dev", "test")
        for name, paper in SUBCORPORA.items()
    }
    whole = {name: gold[name, "dev"] + gold[name, "test"] for name in SUBCORPORA}
    header = ["Subcorpus", "Sentences", "Tokens", "Paper's sentences", "Paper's tokens"]
    header += ["Mean length", "Deviation", "Noisiness", "Paper's noisiness"]
    table(header, properties(nlp, whole), "French Tables 1 and 2: the corpus and its noisiness")
    header = ["Tag", "Paper", "Released treebank", "Predicted", "Right"]
    table(header, compound_tags(nlp, whole["All"]), "French Table 3: compound tags")
    found = {key: measure(*scorers, own) for key, own in gold.items() if own}
    rows = (
        (name, split, one.plain_tags, one.tags, *(getattr(SUBCORPORA[name], f"{split}_tags") or (None, None)))
        for (name, split), one in found.items()
    )
    table(
        ["Subcorpus", "Split", "Without normaliser", "With", "Paper, without", "Paper, with"],
        rows,
        "French Table 6: tag accuracy",
    )
    rows = (
        (
            name,
            split,
            scores.recall,
            scores.precision,
            scores.f1,
            plain_f1,
            getattr(SUBCORPORA[name], f"{split}_f1"),
            scores.tag_accuracy,
            scores.oov_rate,
        )
        for (name, split), (*_, plain_f1, scores) in found.items()
    )
    header = [
        "Subcorpus",
        "Split",
        "Recall",
        "Precision",
        "F1",
        "Without normaliser",
        "Paper's F1",
        "Tags",
        "OOV",
    ]
    table(header, rows, "French Table 7: parsing")
    regress([one for (name, _), one in found.items() if name != "All"], plot)


def print_growth(variants: Variants) -> None:
    """What the informal treebank is worth to a tagger and two grammars trained on it and Sequoia alone."""
    edited, informal = (nested_trees(corpus, variants.language) for corpus in variants.grammar.treebanks)
    samples = ([], informal[::8], informal[::3], informal)
    rows = (
        (f"{len(one):,}", *variants.scores(variants.trained(trees=edited + one, grammars=2)))
        for one in samples
    )
    table(["Informal trees", *variants.columns], rows, "The informal treebank")
