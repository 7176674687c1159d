"""The project's own labels of real posts. They hold no text, so each finds its post again by a hash."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from verlan.errors import InputError
from verlan.formats.files import read_lines

LABELS = Path(__file__).parents[1] / "labels"
SKIP = "SKIP"
"""In place of the labels of a post that is in another language, or cannot be understood."""
EXTRA = "extra"
"""The split that has spelling labels alone. The encoder does not learn from it, so that the arbiter can."""
_DEV_POSTS = 12
"""One labelled post in so many is for dev."""


class Span(NamedTuple):
    """Some characters of a post, with their standard spelling or their type of entity."""

    start: int
    end: int
    label: str


class LabelledPost(NamedTuple):
    text: str
    genre: str
    """The name of the raw file that it is in."""
    edits: list[Span]
    entities: list[Span] | None
    """``None`` if they are not labelled."""

    @property
    def standard(self) -> str:
        """The post with its edits made."""
        return rewritten(self.text, self.edits)


def rewritten(text: str, edits: Sequence[Span]) -> str:
    for start, end, spelling in reversed(edits):
        text = text[:start] + spelling + text[end:]
    return text


def key_of(post: str) -> str:
    return hashlib.sha256(post.encode()).hexdigest()[:12]


def labelled_posts(raw: Iterable[Path], folder: Path, split: str) -> list[LabelledPost]:
    """The posts of some raw files that have labels in `folder`. They are in a random but fixed order."""
    edits = _rows(folder / f"{split}.edits")
    entities = None if split == EXTRA else _rows(folder / f"{split}.entities")
    found = {
        key: (post, path.name.partition(".")[0])
        for path in raw
        for post in read_lines(path)
        if (key := key_of(post)) in edits
    }
    return [
        LabelledPost(
            *found[key],
            list(located_edits(found[key][0], marks)),
            None if entities is None else list(map(_entity, entities.get(key, ()))),
        )
        for key, marks in edits.items()
        if key in found and marks != [SKIP]
    ]


def learned_and_dev(posts: Sequence[LabelledPost]) -> tuple[list[LabelledPost], list[LabelledPost]]:
    """The posts of the training split that models learn from, and those that settings are chosen on."""
    return [post for at, post in enumerate(posts) if at % _DEV_POSTS], list(posts[::_DEV_POSTS])


def keys_in(folder: Path, split: str) -> set[str]:
    """The keys of the posts of a split, for leaving those of the test split out of any raw text."""
    return set(_rows(folder / f"{split}.edits"))


def _rows(path: Path) -> dict[str, list[str]]:
    return {key: marks for key, *marks in (line.split("\t") for line in read_lines(path))}


def located_edits(post: str, marks: Iterable[str]) -> Iterator[Span]:
    return located_marks(post, (mark.partition("=>")[::2] for mark in marks))


def located_marks(post: str, marks: Iterable[tuple[str, str]]) -> Iterator[Span]:
    """Each text and its label. The text is looked for as whole words, after the one before."""
    at = 0
    for typed, label in marks:
        match = re.compile(rf"(?<![^\W_])(?<![@#]){re.escape(typed)}(?![^\W_])").search(post, at)
        if not match:
            raise InputError(f"{key_of(post)}: this post has no {typed!r} to label")
        yield Span(match.start(), at := match.end(), label)


def _entity(mark: str) -> Span:
    label, start, end = re.split("[:-]", mark)
    return Span(int(start), int(end), label)
