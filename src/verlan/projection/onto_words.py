"""The inverse of projection: from a treebank annotated on tokens as typed, trees that an engine can learn."""

from collections.abc import Iterator, Sequence

from verlan.document import Link, Sentence
from verlan.projection.rules import ProjectionRules
from verlan.tree import Bracket, Tree, join_label, preorder, split_label


def is_projected(tree: Tree, rules: ProjectionRules) -> bool:
    """Whether a tree has a contraction or a split word."""
    pieces = not rules.pieces_are_words and rules.piece_tag in tree.tags
    return pieces or any("+" in tag and len(rules.split_tag(split_label(tag)[0])) > 1 for tag in tree.tags)


def word_tree(tree: Tree, reading: Sentence, rules: ProjectionRules) -> Tree:
    """The tree over standard words: contractions are split and split words joined, as the tags say.

    `reading` is the same tokens after normalisation. It gives the spelling of the words wherever it has as
    many as the tags call for. If it is tagged, it also gives the tag of a split word whose tokens all have
    `piece_tag`.
    """
    read = {tokens: reading.words[words.start : words.stop] for tokens, words in reading.alignment}
    brackets, parents = list(tree.brackets), tree.parents()[1]
    leaves: list[str] = []
    tags: list[str] = []
    starts, ends, openers = [], [], {}
    for run in _runs(tree.tags, parents, rules):
        category, function = split_label(tree.tags[run[-1]])
        own, words = rules.split_tag(category), read.get(run, [])
        if own == [rules.piece_tag]:
            own = [[word.tag for word in reading.words if run[-1] in word.tokens][-1] or own[0]]
        starts += [len(leaves)] * len(run)
        functions = {0: function}
        if len(own) > 1:
            openers[len(leaves)] = rules.outside.get(own[0], ())
            bearers = _bearers(own, rules)
            function = function or _take_functions(brackets, parents[run[-1]], len(bearers), rules)
            functions = dict(zip(bearers, function.split("-", len(bearers) - 1), strict=False))
        typed = "".join(tree.leaves[run.start : run.stop])
        leaves += [word.text for word in words] if len(words) == len(own) else _cut(typed, len(own))
        tags += [join_label(tag, functions.get(at, "")) for at, tag in enumerate(own)]
        ends += [len(leaves)] * len(run)
    moved = [Bracket(label, starts[start], ends[end - 1]) for label, start, end in brackets]
    return Tree(tuple(leaves), tuple(tags), preorder(_lift_openers(moved, openers)))


def links_of(tree: Tree, rules: ProjectionRules) -> Iterator[Link]:
    """The links between a tree's tokens and the words of its `word_tree`."""
    start = 0
    for run in _runs(tree.tags, tree.parents()[1], rules):
        end = start + len(rules.split_tag(split_label(tree.tags[run[-1]])[0]))
        yield Link(run, range(start, end))
        start = end


def _runs(tags: Sequence[str], parents: Sequence[int], rules: ProjectionRules) -> Iterator[range]:
    """The tokens of each word or contraction. The tokens of a split word must be in one phrase."""
    start = 0
    for at, tag in enumerate(tags):
        piece = tag == rules.piece_tag and not rules.pieces_are_words
        if not (piece and at + 1 < len(tags) and parents[at + 1] == parents[at]):
            yield range(start, at + 1)
            start = at + 1


def _bearers(tags: Sequence[str], rules: ProjectionRules) -> list[int]:
    """The words of a contraction that may have a function: neither its verb nor a leading conjunction."""
    first = int(tags[0] in rules.outside)
    return [at for at in range(first, len(tags)) if tags[at] not in rules.anchors] or [first]


def _take_functions(brackets: list[Bracket], home: int, most: int, rules: ProjectionRules) -> str:
    """Take back from their host phrase the functions of the clitics in a contraction."""
    category, function = split_label(brackets[home].label) if home >= 0 else ("", "")
    if category not in rules.clitic_hosts:
        return ""
    functions = function.split("-")
    brackets[home] = brackets[home]._replace(label=join_label(category, "-".join(functions[most:])))
    return "-".join(functions[:most])


def _cut(typed: str, count: int) -> list[str]:
    """With no normalisation to go by, give each word but the last one letter: ``j`` ``avou``."""
    return [typed[at : at + 1] or typed for at in range(count - 1)] + [typed[count - 1 :] or typed]


def _lift_openers(brackets: Sequence[Bracket], openers: dict[int, tuple[str, ...]]) -> Iterator[Bracket]:
    """Move the first word of a contraction out of the phrases that it does not belong in.

    In ``qil dort``, the clause starts at ``il``, and ``qu'`` stands before it.
    """
    lifted, blocked = set(), set()
    for index, (label, start, _) in reversed(list(enumerate(brackets))):
        if start not in blocked and split_label(label)[0] in openers.get(start, ()):
            lifted.add(index)
        else:
            blocked.add(start)
    for index, bracket in enumerate(brackets):
        yield bracket._replace(start=bracket.start + 1) if index in lifted else bracket
