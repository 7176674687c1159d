"""Very short sentences with known trees, made by filling patterns with words of the lexicon.

Treebanks and raw text have few sentences that end on their verb. Without these, a small encoder learns that
the last word is seldom one, and trusts that more than it trusts the lexicon.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from verlan.formats.brackets import parse_tree
from verlan.languages.lexicon import Lexicon
from verlan.tree import Tree, split_label

_SLOT = "?"
_FLATTENING = 0.5
"""A word is drawn as its count to this power, so that rare forms are met too."""


def short_sentences(
    patterns: Sequence[str], lexicon: Lexicon, counts: Mapping[str, int], random: Random
) -> Iterator[Tree]:
    """Endlessly, trees that follow `patterns`, with words among those of `counts`.

    In a pattern, the leaf ``a|b`` is one of those words. The leaf ``?3s`` is a word that the lexicon lists
    under that leaf's tag, with an inflection that has the letters ``3`` and ``s``.
    """
    trees = list(map(parse_tree, patterns))
    slots = {
        (split_label(tag)[0], leaf)
        for tree in trees
        for tag, leaf in zip(tree.tags, tree.leaves, strict=True)
    }
    fillers = _fillers([slot for slot in slots if slot[1].startswith(_SLOT)], lexicon, counts)
    bounds = {
        slot: list(accumulate(counts[word] ** _FLATTENING for word in own)) for slot, own in fillers.items()
    }

    def word(tag: str, leaf: str) -> str | None:
        if not leaf.startswith(_SLOT):
            return random.choice(leaf.split("|"))
        slot = split_label(tag)[0], leaf
        return random.choices(fillers[slot], cum_weights=bounds[slot])[0] if slot in fillers else None

    usable = [tree for tree in trees if all(map(word, tree.tags, tree.leaves))]
    while usable:
        tree = random.choice(usable)
        first, *others = map(str, map(word, tree.tags, tree.leaves))
        yield replace(tree, leaves=(first[0].upper() + first[1:], *others))


def _fillers(
    slots: Sequence[tuple[str, str]], lexicon: Lexicon, counts: Mapping[str, int]
) -> dict[tuple[str, str], list[str]]:
    """A word fills a slot only if the slot's tag is its first in the lexicon, so few trees are wrong."""
    fillers = defaultdict(list)
    for word in sorted(counts):
        if len(word) > 2 and word.isalpha() and word in lexicon:
            tag = lexicon.tags(word)[0]
            for leaf in (leaf for own, leaf in slots if own == tag):
                if any(set(leaf[1:]) <= set(code) for code in lexicon.inflections(word, tag)):
                    fillers[tag, leaf].append(word)
    return dict(fillers)
