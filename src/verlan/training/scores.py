"""Scores over the words of held-out examples, to follow training by. `verlan eval` has the standard ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verlan.engine import Analysis, Engine
from verlan.evaluate.parseval import Conventions, score_trees
from verlan.neural.heads import Example
from verlan.tree import split_label

Pairs = Sequence[tuple[Analysis, Analysis]]
"""Gold analyses, each with what a model found."""


def paired(examples: Sequence[Example], engine: Engine) -> Pairs:
    found = engine.analyse([example.request for example in examples], engine.layers)
    return [(example.gold, analysis) for example, analysis in zip(examples, found, strict=True)]


def layer_scores(pairs: Pairs, conventions: Conventions) -> dict[str, float]:
    """Percentages, for the layers that both sides have."""
    scores = {}
    trees = [
        (gold.tree, found.tree) for gold, found in pairs if gold.tree and gold.tree.brackets and found.tree
    ]
    if trees:
        predicted = (replace(found, leaves=gold.leaves) for gold, found in trees)
        scores["F1"] = score_trees([gold for gold, _ in trees], predicted, conventions).f1
    right, total = Counter[str](), Counter[str]()
    for pair in pairs:
        for measure, is_right in _outcomes(*pair):
            right[measure] += is_right
            total[measure] += 1
    return scores | {measure: 100 * right[measure] / count for measure, count in total.items()}


def arc_outcomes(gold: Analysis, found: Analysis) -> Iterator[tuple[int, bool]]:
    """Each word whose gold arc is known, and whether its head and relation (less subtype) are right."""
    if gold.dependencies and found.dependencies:
        arcs = zip(*gold.dependencies[:2], *found.dependencies[:2], strict=True)
        for word, (head, relation, found_head, found_relation) in enumerate(arcs):
            if relation:
                yield word, head == found_head and relation.split(":")[0] == found_relation.split(":")[0]


def _outcomes(gold: Analysis, found: Analysis) -> Iterator[tuple[str, bool]]:
    """An entity counts once on each side, so the share of those that are right is their F1."""
    if gold.tree and found.tree:
        for tag, other in zip(gold.tree.tags, found.tree.tags, strict=True):
            if tag:
                yield "tags", split_label(tag)[0] == split_label(other)[0]
    if gold.morphology and found.morphology:
        for upos, features, found_upos, found_features in zip(
            *gold.morphology, *found.morphology, strict=True
        ):
            if upos:
                yield "UPOS", upos == found_upos
                yield "features", features == found_features
    yield from (("LAS", right) for _, right in arc_outcomes(gold, found))
    if gold.entities is not None and found.entities is not None:
        yield from (("entities", entity in found.entities) for entity in gold.entities)
        yield from (("entities", entity in gold.entities) for entity in found.entities)
    if gold.corrections is not None and found.corrections is not None:
        sides = (gold.corrections, found.corrections)
        wanted, made = ({one[:2] for one in side if one.confidence > 0.5} for side in sides)
        yield from (("spelling recall", one in made) for one in wanted)
        yield from (("spelling precision", one in wanted) for one in made)


def described(scores: dict[str, float]) -> str:
    return ", ".join(f"{measure} {score:.2f}" for measure, score in scores.items())
