"""Sentences too long or too strange to parse whole: cutting a request, and joining the trees."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise

from verlan.engine.protocol import Analysis, Correction, Dependencies, Morphology, Request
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


def join_pieces(
    pieces: Sequence[Request], analyses: Sequence[Analysis], label: str | None, fallback: str
) -> Analysis:
    """One analysis from those of consecutive pieces. `label` is the top of the joined tree."""
    lengths = [len(piece.words) for piece in pieces]
    starts = list(accumulate(lengths[:-1], initial=0))
    trees = [one.tree for one in analyses if one.tree]
    morphologies = [one.morphology for one in analyses if one.morphology]
    dependencies = [one.dependencies for one in analyses if one.dependencies]
    entities = [one.entities for one in analyses if one.entities is not None]
    corrections = [one.corrections for one in analyses if one.corrections is not None]
    confidence = sum(one.confidence * length for one, length in zip(analyses, lengths, strict=True))
    return Analysis(
        _joined_tree(trees, starts, label) if trees else None,
        confidence / sum(lengths),
        fallback,
        [sure for one in analyses for sure in one.tag_confidences],
        Morphology(*(list(chain(*own)) for own in zip(*morphologies, strict=True))) if morphologies else None,
        _joined_dependencies(dependencies, starts) if dependencies else None,
        _shifted(entities, starts) if entities else None,
        [sure for one in analyses for sure in one.entity_confidences],
        _shifted_corrections(corrections, starts) if corrections else None,
    )


def _joined_tree(trees: Sequence[Tree], starts: Sequence[int], label: str | None) -> Tree:
    """The pieces lose their own tops if those have the same label."""
    leaves = tuple(chain(*(tree.leaves for tree in trees)))
    tags = tuple(chain(*(tree.tags for tree in trees)))
    inner = (tree.brackets[tree.brackets[:1] == ((label, 0, len(tree)),) :] for tree in trees)
    top = [Bracket(label, 0, len(leaves))] if label else []
    return Tree(leaves, tags, (*top, *_shifted(inner, starts)))


def _joined_dependencies(pieces: Sequence[Dependencies], starts: Sequence[int]) -> Dependencies:
    """The root of each later piece is attached to that of the first, which is only a guess."""
    root, arcs = pieces[0].heads.index(0) + 1, []
    for piece, start in zip(pieces, starts, strict=True):
        for head, relation, sure in zip(*piece, strict=True):
            is_later_root = start and not head
            arcs.append((root, "parataxis", 0.0) if is_later_root else (start + head, relation, sure))
    return Dependencies(*zip(*arcs, strict=True))


def _shifted(pieces: Iterable[Sequence[Bracket]], starts: Sequence[int]) -> list[Bracket]:
    return [
        Bracket(label, first + start, first + end)
        for brackets, first in zip(pieces, starts, strict=True)
        for label, start, end in brackets
    ]


def _shifted_corrections(pieces: Iterable[Sequence[Correction]], starts: Sequence[int]) -> list[Correction]:
    return [
        one._replace(word=first + one.word) for own, first in zip(pieces, starts, strict=True) for one in own
    ]
