"""PARSEVAL bracket scores (Black et al. 1991), with tag accuracy."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, compress, pairwise, repeat, zip_longest

from verlan.errors import InputError
from verlan.evaluate.conventions import Conventions
from verlan.evaluate.scores import Scores
from verlan.evaluate.spans import Boundaries, boundaries
from verlan.languages.spelling import canonical
from verlan.tree import Tree, join_label
from verlan.treebank.clean import TRACE, without_traces

__all__ = ["Conventions", "Scores", "score_trees"]

_NO_TREE = Tree((), ())

_Label = tuple[str, str]
"""The category and function that a bracket is scored as."""
_Phrase = tuple[_Label, int, int]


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
    scorer = _Scorer(conventions, functions, vocabulary)
    for gold_tree, tree in zip_longest(gold, (tree or _NO_TREE for tree in predicted)):
        if gold_tree is None or tree is None:
            shorter = "gold" if gold_tree is None else "predicted"
            raise InputError(f"the {shorter} trees end first, after {scorer.scores.sentences:,}")
        if TRACE in conventions.ignored_tags or gold_tree.leaves != tree.leaves:
            gold_tree, tree = without_traces(gold_tree), without_traces(tree)
        scorer.add(gold_tree, tree)
    return scorer.finish()


class _Scorer:
    """Counts labels and tags as the trees have them, and applies the conventions once to each kind."""

    def __init__(self, conventions: Conventions, functions: bool, vocabulary: Container[str] | None) -> None:
        self.conventions = conventions
        self.scores = Scores()
        self.tags: Counter[tuple[str, str | None, bool]] = Counter()
        """By gold tag, predicted tag, and whether the word is unknown."""
        self.labels: Counter[tuple[_Label | None, _Label | None]] = Counter()
        """By the label of a gold bracket and that of its partner; ``None`` where one is missing."""
        self.vocabulary = vocabulary

        @lru_cache(maxsize=4096)
        def scored_as(label: str) -> tuple[str, str] | None:
            name = conventions.label(label)
            return None if name is None else (name, conventions.function(label) if functions else "")

        self.scored_as = scored_as

    def add(self, gold: Tree, predicted: Tree) -> None:
        scores, parsed = self.scores, bool(predicted.leaves)
        cuts = boundaries(gold.leaves, predicted.leaves if parsed else gold.leaves)
        counts = self._add_tags(gold, predicted, cuts)
        if cuts.gold is cuts.predicted:
            gold_places = places = room = [0, *accumulate(counts)]
        else:  # for each place on the ruler, how much before it counts towards spans
            spans = zip(counts, pairwise(cuts.gold), strict=True)
            room = [0, *accumulate(counted for counted, span in spans for _ in range(*span))]
            gold_places, places = [room[cut] for cut in cuts.gold], [room[cut] for cut in cuts.predicted]
        phrases = self._phrases(gold, gold_places)
        missed, extra = self._add_brackets(phrases, self._phrases(predicted, places))
        scores.sentences += 1
        scores.failed += not parsed
        scores.retokenized += cuts.retokenized
        scores.different_text += cuts.different_text
        if parsed:
            crossings = _crossings(phrases, extra, room[-1]) if extra else 0
            scores.exact += not (missed or extra)
            scores.crossings += crossings
            scores.without_crossing += crossings == 0
            scores.up_to_two_crossings += crossings <= 2

    def finish(self) -> Scores:
        scores, tag = self.scores, self.conventions.tag
        for (gold_tag, found_tag, unknown), count in self.tags.items():
            name, found_name = tag(gold_tag), None if found_tag is None else tag(found_tag)
            scores.tags.count(name, found_name, count)
            scores.unknown_tokens += count * unknown
            scores.unknown_tags_matched += count * unknown * (name == found_name)
        for (gold, found), count in self.labels.items():
            scores.brackets.count(gold and join_label(*gold), found and join_label(*found), count)
            if gold and found:
                scores.functions.count(gold[1] or None, found[1] or None, count)
        return scores

    def _add_tags(self, gold: Tree, predicted: Tree, cuts: Boundaries) -> list[bool]:
        """Returns whether each gold token counts towards the spans of brackets."""
        found: Sequence[str | None] = predicted.tags
        if cuts.gold is not cuts.predicted or not found:
            tag_at = dict(zip(pairwise(cuts.predicted), predicted.tags, strict=False))
            found = [tag_at.get(span) for span in pairwise(cuts.gold)]
        counts = self.conventions.take_room(gold, found)
        known = self.vocabulary
        unknown = repeat(False) if known is None else (canonical(leaf) not in known for leaf in gold.leaves)
        rows = zip(gold.tags, found, unknown, strict=False)
        self.tags.update(rows if self.conventions.program == "verlan" else compress(rows, counts))
        return counts

    def _phrases(self, tree: Tree, places: Sequence[int]) -> list[_Phrase]:
        scored_as = self.scored_as
        return [
            (name, places[start], places[end])
            for label, start, end in tree.brackets
            if places[start] < places[end] and (name := scored_as(label))
        ]

    def _add_brackets(self, gold: list[_Phrase], found: list[_Phrase]) -> tuple[bool, list[_Phrase]]:
        """Returns whether some gold bracket is missed, and the predicted ones that are wrong."""
        missed: dict[_Phrase, int] = {}
        for phrase in gold:
            missed[phrase] = missed.get(phrase, 0) + 1
        pairs: list[tuple[_Label | None, _Label | None]] = []
        extra = []
        for phrase in found:
            if left := missed.get(phrase):
                missed[phrase] = left - 1
                pairs.append((phrase[0], phrase[0]))
            else:
                extra.append(phrase)
        misses = len(pairs) < len(gold)
        # What is left is paired by category and span, for the scores of functions.
        unpaired: dict[tuple[str, int, int], list[_Label]] = {}
        for (label, start, end), left in missed.items() if misses else ():
            if left:
                unpaired.setdefault((label[0], start, end), []).extend([label] * left)
        for label, start, end in extra:
            partners = unpaired.get((label[0], start, end))
            pairs.append((partners.pop(0) if partners else None, label))
        pairs += [(label, None) for labels in unpaired.values() for label in labels]
        self.labels.update(pairs)
        return misses, extra


def _crossings(gold: Sequence[_Phrase], predicted: Iterable[_Phrase], length: int) -> int:
    """A bracket crosses gold if it reaches out of the smallest gold bracket round one of its two ends."""
    spans = [(start, end) for _, start, end in reversed(gold) if end - start > 1]  # They come in pre-order.
    around = []
    ancestors = [(0, length + 1)]
    for place in range(length + 1):
        while ancestors[-1][1] <= place:
            ancestors.pop()
        around.append(ancestors[-1])
        while spans and spans[-1][0] == place:
            ancestors.append(spans.pop())
    return sum(around[start][1] < end or around[end][0] > start for _, start, end in predicted)
