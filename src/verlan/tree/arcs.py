"""The one drawing of dependencies and entities: arcs above a line of words, and a band under each name.

`verlan.formats.svg` documents the elements and attributes that pages may rely on.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from verlan.tree.drawing import FONTS, box, escape, shortened, text_width

_WORD_SIZE, _TAG_SIZE, _RELATION_SIZE = 15, 11, 11
_ROW, _LABEL_HEIGHT = 26, 16
_MARGIN, _GAP, _CORNER = 10, 8, 8
_FOOT = 5
"""An arc leaves its head this far to the side, so that it stays clear of the arrow that comes in."""


class DrawnWord(NamedTuple):
    """`head` counts from 1, and is 0 for the root. A word with no relation has no arc."""

    text: str
    start: int
    end: int
    tag: str = ""
    head: int = 0
    relation: str = ""
    details: str = ""
    """Shown on hovering."""


class DrawnName(NamedTuple):
    """An entity, over the characters ``start:end``."""

    label: str
    start: int
    end: int


def draw_arcs(words: Sequence[DrawnWord], names: Sequence[DrawnName] = ()) -> str:
    """One ``svg`` element, valid both as a file and inside a page."""
    widths = [
        max(text_width(shortened(one.text), _WORD_SIZE), text_width(one.tag, _TAG_SIZE)) for one in words
    ]
    borders = list(accumulate(_columns(words, widths), initial=_MARGIN))
    middles = [(borders[at] + borders[at + 1]) // 2 for at in range(len(words))]
    levels = _levels(words)
    base = _MARGIN + _LABEL_HEIGHT // 2 + _ROW * max(levels, default=0)
    width, height = borders[-1] + _MARGIN, base + 44 + 24 * bool(names) + _MARGIN
    arcs = [_arc(at, word, middles, base, levels[at]) for at, word in enumerate(words) if word.relation]
    drawn = [_word(at, word, middles[at], base, widths[at]) for at, word in enumerate(words)]
    summary = " ".join(f"{word.text}/{word.relation}" if word.relation else word.text for word in words)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="arcs" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" text-anchor="middle" role="img" '
        f'aria-label="{escape(summary)}"><rect class="paper" width="100%" height="100%" fill="#fff"/>'
        f"{''.join([*arcs, *drawn, *_bands(words, names, borders, base + 56)])}</svg>"
    )


def _columns(words: Sequence[DrawnWord], widths: Sequence[int]) -> list[int]:
    """Two neighbours are kept far enough apart for the label of an arc between them."""
    columns = [width + _GAP for width in widths]
    for at, word in enumerate(words):
        if word.head and abs(word.head - 1 - at) == 1:
            needed = 2 * (text_width(word.relation, _RELATION_SIZE) + 2 * _FOOT)
            missing = max(0, needed - columns[at] - columns[word.head - 1])
            columns[at] += missing // 2
            columns[word.head - 1] += missing // 2
    return columns


def _levels(words: Sequence[DrawnWord]) -> list[int]:
    """The row of each word's arc: above the arcs that it spans or crosses. The root's is above them all."""
    spans = [(max(at, one.head - 1), -min(at, one.head - 1), at) for at, one in enumerate(words) if one.head]
    levels = [0] * len(words)
    outermost: list[tuple[int, int, int]] = []
    for end, negated_start, at in sorted(spans):
        start, below = -negated_start, 0
        while outermost and outermost[-1][1] > start:
            other_start, _, level = outermost.pop()
            start, below = min(start, other_start), max(below, level)
        levels[at] = below + 1
        outermost.append((start, end, below + 1))
    top = max(levels, default=0) + 1
    return [level or top * bool(word.relation) for level, word in zip(levels, words, strict=True)]


def _arc(at: int, word: DrawnWord, middles: Sequence[int], base: int, level: int) -> str:
    x, y = middles[at], base - _ROW * level
    if word.head:
        towards = 1 if at >= word.head else -1
        start, turn = middles[word.head - 1] + towards * _FOOT, towards * _CORNER
        path = f"M{start} {base}V{y + _CORNER}q0 -{_CORNER} {turn} -{_CORNER}"
        path += f"H{x - turn}q{turn} 0 {turn} {_CORNER}"
        middle = (start + x) // 2
    else:
        path, middle = f"M{x} {y}", x
    label = box(middle, y, text_width(word.relation, _RELATION_SIZE) - 6, _LABEL_HEIGHT, "#eeedfb")
    head = f' data-head="{word.head - 1}"' if word.head else ""
    return (
        f'<g class="arc" data-word="{at}"{head} font-size="{_RELATION_SIZE}" fill="#3b35a8">'
        f'<path class="line" d="{path}V{base - 5}" fill="none" stroke="#a9a7bd" stroke-width="1.25"/>'
        f'<path class="arrow" d="M{x} {base}l-3 -6h6z" fill="#a9a7bd"/>'
        f'{label}<text x="{middle}" y="{y + 4}">{escape(word.relation)}</text></g>'
    )


def _word(at: int, word: DrawnWord, x: int, base: int, width: int) -> str:
    return (
        f'<g class="word" data-word="{at}" data-from="{word.start}" data-to="{word.end}" '
        f'font-size="{_WORD_SIZE}" fill="#1d1c24"><title>{escape(word.details or word.text)}</title>'
        f"{box(x, base + 22, width, 40, 'none')}"
        f'<text x="{x}" y="{base + 19}">{escape(shortened(word.text))}</text>'
        f'<text class="upos" x="{x}" y="{base + 36}" font-size="{_TAG_SIZE}" fill="#0b6e66">'
        f"{escape(word.tag)}</text></g>"
    )


def _bands(
    words: Sequence[DrawnWord], names: Sequence[DrawnName], borders: Sequence[int], y: int
) -> list[str]:
    bands, first = [], 0
    for index, (label, start, end) in enumerate(names):
        while first + 1 < len(words) and words[first].end <= start:
            first += 1
        last = first
        while last + 1 < len(words) and words[last + 1].start < end:
            last += 1
        left, right = borders[first], borders[last + 1]
        middle = (left + right) // 2
        bands.append(
            f'<g class="entity" data-entity="{index}" data-from="{start}" data-to="{end}" '
            f'font-size="{_TAG_SIZE}" font-weight="600" fill="#a4490b">'
            f'{box(middle, y, right - left - 2, 18, "#fdf0e3")}<text x="{middle}" y="{y + 4}">{escape(label)}'
            "</text></g>"
        )
    return bands
