"""The one drawing of a tree, for the playground, the workbench, HTML output and notebooks.

Words sit on one line, so that the sentence can be read. Each phrase sits just above its tallest child and
within the columns of its own leaves, so no edge ever crosses another edge or a label.

`verlan.formats.svg` documents the elements and attributes that pages may rely on.
"""

import html
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import accumulate

import regex

from verlan.tree.flat import ROOT, Bracket, FlatTree, split_label

_LABEL_SIZE, _TAG_SIZE, _LEAF_SIZE, _GLOSS_SIZE = 12, 11, 15, 13
_ROW = 38
_BOX = 20
"""The height of a label's box. What is left of a row holds the edges."""
_PADDING, _GAP, _MARGIN, _CORNER = 6, 4, 10, 5
_LONGEST_TEXT = 28
"""In graphemes. A longer leaf, nearly always a link, is cut short and shown whole on hovering."""

FONTS = "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"
_EMS = {**dict.fromkeys("fijlrtI.,:;!'’|()[]/- ", 0.42), **dict.fromkeys("mwMWœŒæÆ@%…—#&+<=>^~", 1.0)}
"""The viewer picks the font, so widths are those of a wide one, and narrower fonts leave more air."""
_GRAPHEME = regex.compile(r"\X")
_PICTURE = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\uFE0F]")
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0B\x0C\x0E-\x1F\uD800-\uDFFF\uFFFE\uFFFF]")

_PHRASE_LOOK = f'font-size="{_LABEL_SIZE}" font-weight="600" fill="#3b35a8"'
_TAG_LOOK = f'font-size="{_TAG_SIZE}" fill="#0b6e66"'
_LEAF_LOOK = f'font-size="{_LEAF_SIZE}" fill="#1d1c24"'


def draw(
    tree: FlatTree,
    *,
    glosses: Sequence[str] | None = None,
    node_classes: Mapping[int, str] | None = None,
    leaf_classes: Mapping[int, str] | None = None,
) -> str:
    """The tree as one ``svg`` element, valid both as a file and inside a page.

    `glosses` go under the leaves, one for each, empty for none. `node_classes` and `leaf_classes` add CSS
    classes to phrases and to leaves with their tags, by index.
    """
    node_classes, leaf_classes = node_classes or {}, leaf_classes or {}
    glosses = glosses or [""] * len(tree)
    bracket_parents, leaf_parents = tree.parents()
    phrases = list(tree.brackets)
    if phrases and bracket_parents.count(-1) + leaf_parents.count(-1) > 1:
        phrases.append(Bracket(ROOT, 0, len(tree)))  # last, so that a parent of -1 points at it
    rooted = len(phrases) > len(tree.brackets)
    leaf_x, phrase_x, levels, width = _lay_out(tree, phrases, glosses, bracket_parents, leaf_parents)
    tag_y = _MARGIN + _BOX // 2 + _ROW * max(levels, default=0)
    phrase_y = [tag_y - _ROW * level for level in levels]
    height = tag_y + 36 + 20 * any(glosses) + _MARGIN

    edges = [
        _edge(f'data-child-{kind}="{index}"', phrase_x[parent], phrase_y[parent], x[index], y[index])
        for kind, parents, x, y in (
            ("node", bracket_parents, phrase_x, phrase_y),
            ("leaf", leaf_parents, leaf_x, [tag_y] * len(tree)),
        )
        for index, parent in enumerate(parents)
        if parent >= 0 or rooted
    ]
    nodes = []
    for index, (label, start, end) in enumerate(phrases):
        if index == len(tree.brackets):
            names = 'class="root"'
        else:
            names = f'{_classes("phrase", node_classes.get(index))} data-node="{index}"'
        names += f' data-start="{start}" data-end="{end}"{_offsets(tree, start, end)} {_PHRASE_LOOK}'
        nodes.append(_label(names, label, phrase_x[index], phrase_y[index], _phrase_width(label), "#eeedfb"))
    for index, (leaf, tag, gloss, x) in enumerate(zip(tree.leaves, tree.tags, glosses, leaf_x, strict=True)):
        names, extra = f'data-leaf="{index}"{_offsets(tree, index, index + 1)}', leaf_classes.get(index)
        nodes.append(_label(f"{_classes('tag', extra)} {names} {_TAG_LOOK}", tag, x, tag_y, _tag_width(tag)))
        nodes.append(_leaf(f"{_classes('leaf', extra)} {names} {_LEAF_LOOK}", leaf, gloss, x, tag_y + 24))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="tree" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" text-anchor="middle" role="img" '
        f'aria-label="{escape(str(tree))}"><rect class="paper" width="100%" height="100%" fill="#fff"/>'
        f'<g class="edges" fill="none" stroke="#a9a7bd" stroke-width="1.25">{"".join(edges)}</g>'
        f"{''.join(nodes)}</svg>"
    )


def escape(text: str) -> str:
    """Text made safe for the content or a quoted attribute of XML and HTML."""
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))


def _lay_out(
    tree: FlatTree,
    phrases: Sequence[Bracket],
    glosses: Sequence[str],
    bracket_parents: Sequence[int],
    leaf_parents: Sequence[int],
) -> tuple[list[int], list[int], list[int], int]:
    """The middle of each leaf and each phrase, each phrase's rows above the tags, and the whole width."""
    columns = [
        max(_leaf_width(leaf, gloss), _tag_width(tag)) + _GAP
        for leaf, tag, gloss in zip(tree.leaves, tree.tags, glosses, strict=True)
    ]
    children_first = [*reversed(range(len(tree.brackets))), *range(len(tree.brackets), len(phrases))]
    for label, start, end in (phrases[index] for index in children_first):
        needed = _phrase_width(label) + _GAP
        if (end - start) * 2 * _PADDING < needed and (missing := needed - sum(columns[start:end])) > 0:
            columns[start:end] = [column + missing // (end - start) + 1 for column in columns[start:end]]
    borders = list(accumulate(columns, initial=_MARGIN))
    leaf_x = [left + column // 2 for left, column in zip(borders, columns, strict=False)]

    # One more than the phrases when no root is drawn: the top node's parent, -1, needs a place of its own.
    below: list[list[int]] = [[] for _ in range(len(tree.brackets) + 1)]
    levels = [1] * len(below)
    for x, parent in zip(leaf_x, leaf_parents, strict=True):
        below[parent].append(x)
    phrase_x = [0] * len(phrases)
    for index in children_first:
        label, start, end = phrases[index]
        children, half = sorted(below[index]), _phrase_width(label) // 2
        middle = (children[0] + children[-1]) // 2
        nearest = min(children, key=lambda x: abs(x - middle))
        if abs(nearest - middle) < 3 * _CORNER:  # a straight edge reads better than a small jog
            middle = nearest
        phrase_x[index] = max(borders[start] + half, min(middle, borders[end] - half))
        if index < len(tree.brackets):
            parent = bracket_parents[index]
            below[parent].append(phrase_x[index])
            levels[parent] = max(levels[parent], levels[index] + 1)
    return leaf_x, phrase_x, levels[: len(phrases)], borders[-1] + _MARGIN


def _edge(child: str, parent_x: int, parent_y: int, x: int, y: int) -> str:
    top, bottom = parent_y + _BOX // 2, y - _BOX // 2
    turn = max(-_CORNER, min(_CORNER, x - parent_x))
    across = f"v{(_ROW - _BOX) // 2 - 1}H{x - turn}q{turn} 0 {turn} {abs(turn)}" if turn else ""
    return f'<path class="edge" {child} d="M{parent_x} {top}{across}V{bottom}"/>'


def _label(attributes: str, label: str, x: int, y: int, width: int, fill: str = "none") -> str:
    category = split_label(label)[0]
    text, function = escape(category), escape(label[len(category) :])
    if function:
        text += f'<tspan class="function" fill="#a4490b">{function}</tspan>'
    return f'<g {attributes}>{box(x, y, width, _BOX, fill)}<text x="{x}" y="{y + 4}">{text}</text></g>'


def _leaf(attributes: str, leaf: str, gloss: str, x: int, y: int) -> str:
    shown = shortened(leaf)
    parts = [f"<title>{escape(leaf)}</title>"] if shown != leaf else []
    parts.append(box(x, y, _leaf_width(leaf, gloss), _BOX + 4, "none"))
    parts.append(f'<text x="{x}" y="{y + 5}">{escape(shown)}</text>')
    if gloss:
        look = f'font-size="{_GLOSS_SIZE}" font-style="italic" fill="#65637a"'
        parts.append(f'<text class="gloss" x="{x}" y="{y + 26}" {look}>{escape(shortened(gloss))}</text>')
    return f"<g {attributes}>{''.join(parts)}</g>"


def box(x: int, y: int, width: int, height: int, fill: str) -> str:
    return (
        f'<rect x="{x - width // 2}" y="{y - height // 2}" width="{width}" height="{height}" rx="{_CORNER}" '
        f'fill="{fill}" pointer-events="all"/>'
    )


def _classes(name: str, extra: str | None) -> str:
    return f'class="{name} {escape(extra)}"' if extra else f'class="{name}"'


def _offsets(tree: FlatTree, start: int, end: int) -> str:
    return (
        f' data-from="{tree.offsets[start][0]}" data-to="{tree.offsets[end - 1][1]}"' if tree.offsets else ""
    )


def shortened(text: str) -> str:
    graphemes = _GRAPHEME.findall(text) if len(text) > _LONGEST_TEXT else ()
    return "".join(graphemes[: _LONGEST_TEXT - 1]) + "…" if len(graphemes) > _LONGEST_TEXT else text


def _phrase_width(label: str) -> int:
    return text_width(label, _LABEL_SIZE * 1.08)  # bold


def _tag_width(tag: str) -> int:
    return text_width(tag, _TAG_SIZE) - _PADDING


def _leaf_width(leaf: str, gloss: str) -> int:
    return max(text_width(shortened(leaf), _LEAF_SIZE), text_width(shortened(gloss), _GLOSS_SIZE)) - _PADDING


def text_width(text: str, size: float) -> int:
    """An even number of pixels that holds the text and its padding."""
    graphemes = text if text.isascii() else _GRAPHEME.findall(text)
    return 2 * (round(sum(map(_ems, graphemes)) * size / 2) + _PADDING)


def _ems(grapheme: str) -> float:
    if grapheme in _EMS:
        return _EMS[grapheme]
    if not grapheme.isascii():
        if _PICTURE.search(grapheme):
            return 1.35
        if unicodedata.east_asian_width(grapheme[0]) in "WF" or unicodedata.category(grapheme[0])[0] == "S":
            return 1.05
    return 0.74 if grapheme.isupper() else 0.63
