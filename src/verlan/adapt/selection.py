"""Choosing the raw sentences that are safe to learn from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from verlan.grammar.product import Product
from verlan.languages.spelling import canonical
from verlan.tree import Tree


@dataclass(frozen=True, kw_only=True)
class AdaptSettings:
    """The SANCL paper's constants, but for `rare_below`, which its ratio would make one or two here."""

    shortest: int = 7
    longest: int = 20
    most_unknown: int = 1
    """A sentence is chosen if its length is within bounds and it has at most this many (word, tag) pairs that
    the baseline never saw."""
    rare_below: int = 50
    bootstrap_sentences: int = 50
    """Each tag that the baseline saw less than `rare_below` times gets this many sentences."""
    sentences: int = 70_000
    """For self-training."""
    grammars: int = 4
    """The largest product to train."""
    most_characters: int = 30_000_000
    """About five million words. A larger corpus is sampled, since more would only add to the clusters."""


def sample_posts(texts: Iterable[str], most_characters: int, random: Random) -> list[str]:
    """Distinct posts, in order: all of them if they fit, else a uniform sample of at least half the room."""
    kept: dict[str, float] = {}
    size, share = 0, 1.0
    for text in texts:
        draw = random.random()
        if draw < share and text.strip() and text not in kept:
            kept[text] = draw
            size += len(text)
            while size > most_characters:
                share *= 0.8
                kept = {post: own for post, own in kept.items() if own < share}
                size = sum(map(len, kept))
    return list(kept)


class Selector:
    """Judges tagged sentences by what a product of grammars has seen."""

    def __init__(self, product: Product, settings: AdaptSettings) -> None:
        backbone = product.backbone
        self._settings = settings
        self._seen = {(word, backbone.tags[tag]) for word, tag in product.terminals.pairs}
        counts = zip(backbone.tags, backbone.frequencies[backbone.first_tag :], strict=False)
        self._common = {tag for tag, count in counts if count >= settings.rare_below}

    def _candidates(self, tagged: Sequence[Tree], random: Random) -> Iterator[tuple[Tree, list[str]]]:
        """Distinct sentences of a fit length, shuffled, each with the tags of its unknown pairs."""
        settings = self._settings
        fitting = list(
            dict.fromkeys(tree for tree in tagged if settings.shortest <= len(tree) <= settings.longest)
        )
        random.shuffle(fitting)
        for tree in fitting:
            pairs = zip(map(canonical, tree.leaves), tree.tags, strict=True)
            yield tree, [tag for word, tag in pairs if (word, tag) not in self._seen]

    def for_bootstrap(self, tagged: Sequence[Tree], random: Random) -> dict[str, list[Tree]]:
        """For each unknown or rare tag, sentences that hold it and in which every other pair is known.

        A tag with no such sentence takes those with the fewest unknown pairs: the pieces of a split word
        come in twos.
        """
        found: dict[str, dict[int, list[Tree]]] = {}
        for tree, unknown in self._candidates(tagged, random):
            for tag in sorted(set(tree.tags) - self._common):
                others = len(unknown) - (tag in unknown)
                found.setdefault(tag, {}).setdefault(others, []).append(tree)
        return {tag: trees[min(trees)][: self._settings.bootstrap_sentences] for tag, trees in found.items()}

    def for_self_training(self, tagged: Sequence[Tree], random: Random) -> list[Tree]:
        safe = [
            tree
            for tree, unknown in self._candidates(tagged, random)
            if len(unknown) <= self._settings.most_unknown
        ]
        return safe[: self._settings.sentences]
