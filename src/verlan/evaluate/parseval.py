"""PARSEVAL bracket scores (Black et al. 1991), with tag accuracy."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise, zip_longest

from verlan.errors import InputError
from verlan.evaluate.conventions import Conventions
from verlan.evaluate.scores import Scores
from verlan.evaluate.spans import boundaries
from verlan.spelling import canonical
from verlan.tree import Bracket, Tree, join_label
from verlan.treebank.clean import TRACE, without_traces

__all__ = ["Conventions", "Scores", "score_trees"]

_NO_TREE = Tree((), ())

_Phrases = dict[Bracket, Counter[str]]
"""The functions that each category has over each span, once for each time that the bracket is there."""


def score_trees(
    gold: Iterable[Tree],
    predicted: Iterable[Tree | None],
    conventions: Conventions,
    *,
    functions: bool = False,
    vocabulary: Container[str] | None = None,
) -> Scores:
    """Score each predicted tree against its gold tree. ``None`` is a failed parse.

    With `functions`, a bracket is right only if its function is too, and ``function_f1`` is filled in.
    `vocabulary` holds the canonical training words, for the figures on unknown words.
    """
    scores = Scores()
    for gold_tree, tree in zip_longest(gold, (tree or _NO_TREE for tree in predicted)):
        if gold_tree is None or tree is None:
            shorter = "gold" if gold_tree is None else "predicted"
            raise InputError(f"the {shorter} trees end first, after {scores.sentences:,}")
        if TRACE in conventions.ignored_tags or gold_tree.leaves != tree.leaves:
            gold_tree, tree = without_traces(gold_tree), without_traces(tree)
        _score_sentence(scores, gold_tree, tree, conventions, functions, vocabulary)
    return scores


def _score_sentence(
    scores: Scores,
    gold: Tree,
    predicted: Tree,
    conventions: Conventions,
    functions: bool,
    vocabulary: Container[str] | None,
) -> None:
    parsed = bool(predicted.leaves)
    cuts = boundaries(gold.leaves, predicted.leaves if parsed else gold.leaves)
    predicted_tags = dict(zip(pairwise(cuts.predicted), predicted.tags, strict=False))
    room = [0]  # for each place on the ruler, how much before it counts towards spans
    for leaf, tag, span in zip(gold.leaves, gold.tags, pairwise(cuts.gold), strict=True):
        counts = conventions.takes_room(leaf, tag, predicted_tags.get(span))
        room += [room[-1] + step * counts for step in range(1, span[1] - span[0] + 1)]
        if counts or conventions.program == "verlan":
            unknown = vocabulary is not None and canonical(leaf) not in vocabulary
            _count_tag(scores, conventions, tag, predicted_tags.get(span), unknown=unknown)

    gold_phrases = _phrases(gold, [room[cut] for cut in cuts.gold], conventions, functions)
    phrases = _phrases(predicted, [room[cut] for cut in cuts.predicted], conventions, functions)
    _count_brackets(scores, gold_phrases, phrases)
    scores.sentences += 1
    scores.failed += not parsed
    scores.retokenized += cuts.retokenized
    scores.different_text += cuts.different_text
    if parsed:
        crossings = _crossings(gold_phrases, phrases, room[-1])
        scores.exact += gold_phrases == phrases
        scores.crossings += crossings
        scores.without_crossing += crossings == 0
        scores.up_to_two_crossings += crossings <= 2


def _count_tag(
    scores: Scores, conventions: Conventions, gold: str, predicted: str | None, *, unknown: bool
) -> None:
    name = conventions.tag(gold)
    scores.tags.gold[name] += 1
    scores.unknown_tokens += unknown
    if predicted is not None:
        predicted = conventions.tag(predicted)
        scores.tags.predicted[predicted] += 1
        if predicted == name:
            scores.tags.matched[name] += 1
            scores.unknown_tags_matched += unknown


def _phrases(tree: Tree, places: Sequence[int], conventions: Conventions, functions: bool) -> _Phrases:
    phrases: _Phrases = defaultdict(Counter)
    for label, start, end in tree.brackets:
        name = conventions.label(label)
        if name is not None and places[start] < places[end]:
            function = conventions.function(label) if functions else ""
            phrases[Bracket(name, places[start], places[end])][function] += 1
    return phrases


def _count_brackets(scores: Scores, gold: _Phrases, predicted: _Phrases) -> None:
    for counts, phrases in ((scores.brackets.gold, gold), (scores.brackets.predicted, predicted)):
        for bracket, functions in phrases.items():
            for function, count in functions.items():
                counts[join_label(bracket.label, function)] += count
    for bracket in gold.keys() & predicted.keys():
        same = gold[bracket] & predicted[bracket]
        pairs = [(function, function) for function in same.elements()]
        pairs += zip((gold[bracket] - same).elements(), (predicted[bracket] - same).elements(), strict=False)
        for gold_function, function in pairs:
            if gold_function == function:
                scores.brackets.matched[join_label(bracket.label, function)] += 1
            if gold_function:
                scores.functions.gold[gold_function] += 1
            if function:
                scores.functions.predicted[function] += 1
                scores.functions.matched[function] += gold_function == function


def _crossings(gold: _Phrases, predicted: _Phrases, length: int) -> int:
    """A bracket crosses gold if it reaches out of the smallest gold bracket round one of its two ends."""
    spans = sorted({(start, end) for _, start, end in gold}, key=lambda span: (-span[0], span[1]))
    around = []
    ancestors = [(0, length + 1)]
    for place in range(length + 1):
        while ancestors[-1][1] <= place:
            ancestors.pop()
        around.append(ancestors[-1])
        while spans and spans[-1][0] == place:
            ancestors.append(spans.pop())
    return sum(
        functions.total()
        for (_, start, end), functions in predicted.items()
        if around[start][1] < end or around[end][0] > start
    )
