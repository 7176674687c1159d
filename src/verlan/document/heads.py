"""What makes a list of heads a dependency tree. A head counts from 1, and is 0 for the root."""

from collections.abc import Sequence


def tree_fault(heads: Sequence[int]) -> str | None:
    """Why these heads are not one tree; ``None`` if they are."""
    if outside := [head for head in heads if not 0 <= head <= len(heads)]:
        return f"the head {outside[0]} is outside the sentence of {len(heads)} words"
    if (roots := heads.count(0)) != 1:
        return f"{roots} words have the head 0, and a sentence has exactly one root"
    reached_from = [-1] + [0] * len(heads)
    for first in range(1, len(heads) + 1):
        word = first
        while not reached_from[word]:
            reached_from[word] = first
            word = heads[word - 1]
        if reached_from[word] == first:
            return f"the heads form a cycle through word {word}"
    return None
