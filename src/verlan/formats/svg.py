"""A tree as an SVG image.

Looks are given as presentation attributes, never as a ``style``: the drawing stands alone as a file, passes
a strict Content-Security-Policy, and yields to any CSS rule. Its elements, under ``svg.tree``:

====================  =======================================================================================
``g.phrase``          ``data-node`` (index in ``tree.brackets``), ``data-start``, ``data-end`` (leaves)
``g.root``            drawn only when the tree has phrases, and several top nodes
``g.tag``, ``g.leaf`` ``data-leaf``
``path.edge``         ``data-child-node`` or ``data-child-leaf``: what hangs from it
====================  =======================================================================================

Each ``g`` holds a ``rect`` and a ``text``, with any function in ``tspan.function``. When the tree has
offsets, each also has ``data-from`` and ``data-to``: its characters in the post, in code points.

``Sentence.to_dependency_svg`` draws dependencies and entities in the same way, under ``svg.arcs``:

============  ===============================================================================================
``g.word``    ``data-word`` (index in ``ud_words``), ``data-from``, ``data-to``; its UPOS is in ``text.upos``
``g.arc``     ``data-word`` of the dependent, ``data-head`` (none for the root); ``path.line``, ``.arrow``
``g.entity``  ``data-entity`` (index in ``entities``), ``data-from``, ``data-to``
============  ===============================================================================================
"""

from verlan.tree.drawing import draw

__all__ = ["draw"]
