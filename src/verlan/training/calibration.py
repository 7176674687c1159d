"""Calibrating a neural model's confidences on held-out trees, through the whole pipeline."""

from collections.abc import Iterator, Sequence

from verlan.document import Sentence
from verlan.evaluate.parseval import Conventions, score_trees
from verlan.neural.calibration import Curve
from verlan.neural.settings import PART
from verlan.pipeline import Pipeline, load
from verlan.store import Model
from verlan.training.treebanks import token_line
from verlan.tree import Tree
from verlan.treebank.clean import category

Outcome = tuple[float, float]
"""A confidence, and how right the answer was, from 0 to 1."""


def calibrate(model: Model, parsed: Sequence[Tree], tagged: Sequence[Tree]) -> None:
    """Fit the curves of a model that has none yet: that of trees to `parsed`, that of tags to `tagged`."""
    pipeline = load(model.folder, engine="neural")
    outcomes = {"tags": tag_outcomes(pipeline, tagged), "trees": tree_outcomes(pipeline, parsed)}
    model.settings(PART)["calibration"] = {head: Curve.fit(list(own)) for head, own in outcomes.items()}
    model.write_manifest()


def tree_outcomes(pipeline: Pipeline, gold: Sequence[Tree]) -> Iterator[Outcome]:
    """Each tree's confidence and its bracket F1."""
    conventions = Conventions.of(pipeline.language)
    for tree, sentence in _parsed(pipeline, [tree for tree in gold if tree.brackets]):
        scores = score_trees([tree], [sentence.tree], conventions)
        if scores.brackets.gold and sentence.confidence is not None:
            yield sentence.confidence, scores.f1 / 100


def tag_outcomes(pipeline: Pipeline, gold: Sequence[Tree]) -> Iterator[Outcome]:
    """The confidence of each tag that the engine chose, and whether its last token got its gold tag."""
    for tree, sentence in _parsed(pipeline, gold):
        for word in sentence.words:
            if word.tag_confidence is not None and word.tag_confidence < 1:
                last = word.tokens[-1]
                yield word.tag_confidence, sentence.tokens[last].tag == category(tree.tags[last])


def _parsed(pipeline: Pipeline, gold: Sequence[Tree]) -> Iterator[tuple[Tree, Sentence]]:
    documents = pipeline.pipe(map(token_line, gold), tokenized=True)
    return zip(gold, (document.sentences[0] for document in documents), strict=True)
