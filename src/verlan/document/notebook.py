"""How a notebook shows the drawings of a post's sentences."""

from collections.abc import Iterable
from itertools import islice

_MOST_SHOWN = 20
"""A notebook saves its outputs, and the sentences of a stray novel would make it too heavy to open."""


def in_notebook(drawings: Iterable[list[str]], count: int) -> str:
    """The drawings of the first of `count` sentences, with no style sheet to leak into the notebook."""
    parts = [
        f'<div style="overflow-x: auto">{drawing}</div>'
        for own in islice(drawings, _MOST_SHOWN)
        for drawing in own
    ]
    if count > _MOST_SHOWN:
        parts.append(f"<p>… and {count - _MOST_SHOWN:,} more in <code>.sentences</code></p>")
    # The classes keep MathJax from reading what stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts) or "No sentence"}</div>'
