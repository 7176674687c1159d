"""Sentences too long or too strange to parse whole: cutting a request, and joining the trees."""

from collections.abc import Sequence
from itertools import pairwise

from verlan.engine.protocol import Analysis, Request
from verlan.tree import Bracket, Tree


def split_request(request: Request, longest: int) -> list[Request]:
    """Pieces of at most `longest` words, cut after punctuation where the second half of a piece has some."""
    words, cuts = request.words, [0]
    while len(words) - cuts[-1] > longest:
        limit = cuts[-1] + longest
        candidates = range(limit, limit - longest // 2, -1)
        cuts.append(next((cut for cut in candidates if words[cut - 1] in ".,;:!?..."), limit))
    tags = request.tags or {}
    return [
        Request(
            words[start:end],
            {position - start: tags[position] for position in range(start, end) if position in tags},
            [
                Bracket(label, i - start, j - start)
                for label, i, j in request.brackets
                if start <= i and j <= end
            ],
            request.typed[start:end],
        )
        for start, end in pairwise([*cuts, len(words)])
    ]


def join_pieces(analyses: Sequence[Analysis], label: str | None, fallback: str) -> Analysis:
    """One tree from consecutive ones, under one sentence `label`, which the pieces' own tops lose."""
    leaves: list[str] = []
    tags: list[str] = []
    brackets: list[Bracket] = []
    confidence = 0.0
    for tree, piece_confidence, *_ in analyses:
        own = tree.brackets[1:] if tree.brackets[:1] == ((label, 0, len(tree)),) else tree.brackets
        brackets += [Bracket(name, start + len(leaves), end + len(leaves)) for name, start, end in own]
        leaves += tree.leaves
        tags += tree.tags
        confidence += piece_confidence * len(tree)
    top = [Bracket(label, 0, len(leaves))] if label else []
    tree = Tree(tuple(leaves), tuple(tags), (*top, *brackets))
    tag_confidences = [one for analysis in analyses for one in analysis.tag_confidences]
    return Analysis(tree, confidence / len(leaves), fallback, tag_confidences)
