"""PARSEVAL bracket scores (Black et al. 1991), with tag accuracy."""

from collections.abc import Container, Iterable, Iterator
from itertools import pairwise, starmap, zip_longest
from typing import NamedTuple

import numpy as np

from verlan.errors import InputError
from verlan.evaluate.conventions import QUOTES, Conventions
from verlan.evaluate.packed import Integers, Mask, PackedTrees, numbered, running_total
from verlan.evaluate.scores import Scores
from verlan.evaluate.spans import Ruler, on_one_ruler
from verlan.languages.spelling import canonical
from verlan.runtime.batching import in_batches
from verlan.tree import Tree, join_label
from verlan.treebank.clean import TRACE

__all__ = ["Conventions", "Scores", "score_trees"]

_NO_TREE = Tree((), ())
_BATCH_LEAVES = 50_000
"""The arrays of so many stay in the processor's cache."""
_MISSING = -1
"""In place of a tag or a label. As a position, it is that of the `None` which ends their lists."""


class _Phrases(NamedTuple):
    """The brackets that count, over the places that count."""

    labels: Integers
    starts: Integers
    ends: Integers
    trees: Integers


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
    for batch in in_batches(_in_pairs(gold, predicted), lambda pair: 1 + len(pair[0]), _BATCH_LEAVES):
        wanted, found = map(PackedTrees.of, zip(*batch, strict=True))
        scores += score_packed(wanted, found, conventions, functions=functions, vocabulary=vocabulary)
    return scores


def score_packed(
    gold: PackedTrees,
    predicted: PackedTrees,
    conventions: Conventions,
    *,
    functions: bool = False,
    vocabulary: Container[str] | None = None,
) -> Scores:
    """`score_trees`, for as many trees on each side."""
    cuts = np.searchsorted(gold.cuts[:-1], range(_BATCH_LEAVES, len(gold.leaves), _BATCH_LEAVES)).tolist()
    batches = starmap(slice, pairwise([0, *cuts, len(gold)]))
    parts = (_score(gold[own], predicted[own], conventions, functions, vocabulary) for own in batches)
    return sum(parts, Scores())


def _score(
    gold: PackedTrees,
    predicted: PackedTrees,
    conventions: Conventions,
    functions: bool,
    vocabulary: Container[str] | None,
) -> Scores:
    cleaned = None if TRACE in conventions.ignored_tags else ~gold.same_leaves(predicted)
    gold, predicted = gold.without_traces(cleaned), predicted.without_traces(cleaned)
    ruler, parsed = on_one_ruler(gold, predicted), predicted.lengths > 0
    scores = Scores(sentences=len(gold), failed=int((~parsed).sum()))
    scores.retokenized, scores.different_text = ruler.retokenized, ruler.different_text
    room = ruler.room(_add_tags(scores, gold, predicted, ruler, conventions, vocabulary))

    labels, scored_as = numbered(
        _scored_as(name, conventions, functions) for name in (*gold.names, *predicted.names)
    )
    counts = np.array([label is not None for label in labels], np.bool_)
    wanted = _phrases(gold, room[ruler.gold], scored_as, counts)
    found = _phrases(predicted, room[ruler.predicted], scored_as[len(gold.names) :], counts)
    missed, extra = _add_brackets(scores, wanted, found, [*labels, None])

    wrong = np.bincount(np.append(wanted.trees[missed], found.trees[extra]), minlength=len(gold))
    crosses = _crosses(wanted, found.starts[extra], found.ends[extra], room[-1])
    crossings = np.bincount(found.trees[extra][crosses], minlength=len(gold))[parsed]
    scores.exact, scores.crossings = int((wrong[parsed] == 0).sum()), int(crossings.sum())
    scores.without_crossing = int((crossings == 0).sum())
    scores.up_to_two_crossings = int((crossings <= 2).sum())
    return scores


def _in_pairs(gold: Iterable[Tree], predicted: Iterable[Tree | None]) -> Iterator[tuple[Tree, Tree]]:
    for done, (wanted, found) in enumerate(zip_longest(gold, (tree or _NO_TREE for tree in predicted))):
        if wanted is None or found is None:
            shorter = "gold" if wanted is None else "predicted"
            raise InputError(f"the {shorter} trees end first, after {done:,}")
        yield wanted, found


def _add_tags(
    scores: Scores,
    gold: PackedTrees,
    predicted: PackedTrees,
    ruler: Ruler,
    conventions: Conventions,
    vocabulary: Container[str] | None,
) -> Mask:
    """Returns whether each gold token counts towards the spans of brackets."""
    is_unknown = is_quote = np.zeros(len(gold.leaves), np.bool_)
    if vocabulary is not None or conventions.quote_tags:
        words, numbers = numbered(gold.leaves)
        is_quote = np.array([word in QUOTES for word in words], np.bool_)[numbers]
        if vocabulary is not None:
            is_unknown = np.array([canonical(word) not in vocabulary for word in words], np.bool_)[numbers]
    found_tags = np.append(predicted.tags, _MISSING)[ruler.counterparts()]
    kinds, kind_of_leaf = _tally(gold.tags, found_tags, is_unknown, is_quote)
    takes_room = []
    for tag, found_tag, unknown, quote, times in kinds:
        name, found = gold.names[tag], None if found_tag == _MISSING else predicted.names[found_tag]
        takes_room.append(conventions.takes_room(name, found, is_quote=bool(quote)))
        if takes_room[-1] or conventions.program == "verlan":
            name, found = conventions.tag(name), None if found is None else conventions.tag(found)
            scores.tags.count(name, found, times)
            scores.unknown_tokens += times * unknown
            scores.unknown_tags_matched += times * unknown * (name == found)
    return np.array(takes_room, np.bool_)[kind_of_leaf]


def _scored_as(label: str, conventions: Conventions, functions: bool) -> tuple[str, str] | None:
    """A category and a function; ``None`` if the bracket does not count."""
    name = conventions.label(label)
    return None if name is None else (name, conventions.function(label) if functions else "")


def _phrases(trees: PackedTrees, spans: Integers, scored_as: Integers, counts: Mask) -> _Phrases:
    """`spans` has the start of each leaf, and then the end of each."""
    labels, starts, ends = scored_as[trees.labels], spans[0, trees.starts], spans[1, trees.ends - 1]
    kept = counts[labels] & (starts < ends)
    return _Phrases(labels[kept], starts[kept], ends[kept], trees.owners[trees.starts[kept]])


def _add_brackets(
    scores: Scores, gold: _Phrases, found: _Phrases, labels: list[tuple[str, str] | None]
) -> tuple[Integers, Integers]:
    """Returns the gold brackets that are missed, and the predicted ones that are wrong."""
    starts, ends = np.append(gold.starts, found.starts), np.append(gold.ends, found.ends)
    spans = np.unique(starts * ends.max(initial=0) + ends, return_inverse=True)[1] * len(labels)
    gold_spans, found_spans = spans[: len(gold.starts)], spans[len(gold.starts) :]
    partners = _partners(gold_spans + gold.labels, found_spans + found.labels)
    missed, extra = np.flatnonzero(partners == _MISSING), _left_out(partners, len(found_spans))

    # What is left is paired by category and span, for the scores of functions.
    _, category = numbered(label and label[0] for label in labels)
    near = _partners(
        gold_spans[missed] + category[gold.labels[missed]], found_spans[extra] + category[found.labels[extra]]
    )
    partners[missed] = np.append(extra, _MISSING)[near]
    alone = found.labels[_left_out(partners, len(found_spans))]
    pairs, _ = _tally(
        np.append(gold.labels, np.full_like(alone, _MISSING)),
        np.append(np.append(found.labels, _MISSING)[partners], alone),
    )
    for own, other, times in pairs:
        wanted, given = labels[own], labels[other]
        scores.brackets.count(wanted and join_label(*wanted), given and join_label(*given), times)
        if wanted and given:
            scores.functions.count(wanted[1] or None, given[1] or None, times)
    return missed, extra


def _partners(keys: Integers, others: Integers) -> Integers:
    """For each key, the position of an equal one among the others. None of those serves twice."""
    order, other_order = np.argsort(keys, kind="stable"), np.argsort(others, kind="stable")
    keys, others = keys[order], np.append(others[other_order], _MISSING)
    own = np.arange(len(keys))
    repeats = own - np.maximum.accumulate(own * (np.diff(keys, prepend=_MISSING) > 0))
    places = np.minimum(np.searchsorted(others[:-1], keys) + repeats, len(other_order))
    partners = np.empty_like(order)
    partners[order] = np.where(others[places] == keys, np.append(other_order, _MISSING)[places], _MISSING)
    return partners


def _left_out(partners: Integers, count: int) -> Integers:
    return np.flatnonzero(np.bincount(partners[partners != _MISSING], minlength=count) == 0)


def _tally(*columns: Integers | Mask) -> tuple[list[list[int]], Integers]:
    """Each distinct row with its number of times, and which of them each row is."""
    rows = np.array(columns, np.int64) - _MISSING
    shape = tuple(rows.max(axis=1, initial=0) + 1)
    keys = np.ravel_multi_index(tuple(rows), shape)
    distinct, times = np.unique(keys, return_counts=True)
    table = np.array([*(column + _MISSING for column in np.unravel_index(distinct, shape)), times])
    return table.T.tolist(), np.searchsorted(distinct, keys)


def _crosses(gold: _Phrases, starts: Integers, ends: Integers, length: int) -> Mask:
    """A bracket crosses gold if it reaches out of the smallest gold bracket round one of its two ends."""
    opened, closed = (
        running_total(np.bincount(own, minlength=length + 1)) for own in (gold.starts, gold.ends)
    )
    # Sorted by depth and then by start, the bracket round a place is the last one before it at its depth.
    keys = (np.arange(1, len(gold.starts) + 1) - closed[gold.starts + 1]) * length + gold.starts
    order = np.argsort(keys)

    def around(places: Integers) -> Integers:
        depths = opened[places] - closed[places + 1]
        last = np.append(_MISSING, order)[np.searchsorted(keys[order], depths * length + places)]
        return np.where(depths > 0, last, _MISSING)

    round_starts, round_ends = np.append(gold.ends, length), np.append(gold.starts, 0)
    crosses: Mask = (round_starts[around(starts)] < ends) | (round_ends[around(ends)] > starts)
    return crosses
