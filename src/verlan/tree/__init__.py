"""Phrase-structure trees: how they are stored (`flat`), navigated (`phrase`) and drawn (`drawing`)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verlan.tree.flat import (
    ROOT,
    Bracket,
    FlatTree,
    escape_leaf,
    join_label,
    preorder,
    shared_bracket,
    split_label,
    unescape_leaf,
)

if TYPE_CHECKING:
    from verlan.tree.phrase import Phrase

__all__ = [
    "ROOT",
    "Bracket",
    "Tree",
    "escape_leaf",
    "join_label",
    "preorder",
    "shared_bracket",
    "split_label",
    "unescape_leaf",
]


class Tree(FlatTree):
    """Leaves, tags and brackets, as `FlatTree` describes them, with views of their phrases and a drawing.

    The views are imported on first use, which keeps ``import verlan`` quick.
    """

    __slots__ = ()

    def phrases(self, label: str | None = None, function: str | None = None) -> list[Phrase]:
        """The phrases in pre-order, or those of one category (``NP``) or function (``SUJ``).

        A word counts too when its tag is what was asked for, so ``function="SUJ"`` finds ``CLS-SUJ``.
        """
        from verlan.tree.phrase import phrases

        return phrases(self, label, function)

    def _repr_svg_(self) -> str:
        from verlan.tree.drawing import draw

        return draw(self)
