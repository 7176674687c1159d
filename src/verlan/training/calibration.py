"""Calibrating a neural model's confidences on held-out trees, through the whole pipeline."""

from collections.abc import Iterator, Sequence

from verlan.document import Sentence
from verlan.evaluate.parseval import Conventions, score_trees
from verlan.neural.calibration import Curve
from verlan.neural.heads import Example
from verlan.neural.settings import PART
from verlan.pipeline import Pipeline, load
from verlan.projection.register import POST_ODDS
from verlan.store import Model
from verlan.training.scores import Pairs, arc_outcomes, paired
from verlan.training.treebanks import token_line
from verlan.tree import Tree
from verlan.treebank.clean import category

Outcome = tuple[float, float]
"""A confidence, and how right the answer was, from 0 to 1."""


def calibrate(
    model: Model, parsed: Sequence[Tree], tagged: Sequence[Tree], examples: Sequence[Example] = ()
) -> None:
    """Fit the curve of trees to `parsed`, that of tags to `tagged`, and the others to `examples`.

    A head with nothing to be fitted to keeps the curve that it had.
    """
    curves = model.settings(PART).pop("calibration", {})
    if parsed or tagged:
        model.settings(PART).pop(POST_ODDS, None)
    model.write_manifest()
    pipeline = load(model.folder, engine="neural")
    pairs = paired(examples, pipeline.engine)
    outcomes = {
        "tags": tag_outcomes(pipeline, tagged),
        "trees": tree_outcomes(pipeline, parsed),
        "dependencies": _dependency_outcomes(pairs),
        "entities": _entity_outcomes(pairs),
        "spelling": _spelling_outcomes(pairs),
    }
    for head in outcomes.keys() & pipeline.engine.layers:
        if own := list(outcomes[head]):
            curves[head] = Curve.fit(own)
    model.settings(PART)["calibration"] = curves
    model.write_manifest()


def _dependency_outcomes(pairs: Pairs) -> Iterator[Outcome]:
    """The confidence of each arc, and whether its head and its relation are right."""
    for gold, found in pairs:
        if found.dependencies:
            yield from (
                (found.dependencies.confidences[word], right) for word, right in arc_outcomes(gold, found)
            )


def _entity_outcomes(pairs: Pairs) -> Iterator[Outcome]:
    for gold, found in pairs:
        if gold.entities is not None:
            right = (entity in gold.entities for entity in found.entities or ())
            yield from zip(found.entity_confidences, right, strict=True)


def _spelling_outcomes(pairs: Pairs) -> Iterator[Outcome]:
    for gold, found in pairs:
        if gold.corrections is not None:
            wanted = [one[:2] for one in gold.corrections]
            yield from ((one.confidence, one[:2] in wanted) for one in found.corrections or ())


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
