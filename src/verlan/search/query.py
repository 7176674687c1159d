"""One pattern over some files. Arrow first sets aside the posts that lack a value that it requires."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from verlan.corpus.trees import tree_files
from verlan.errors import InputError
from verlan.search.hits import LAYERS, Hits
from verlan.search.phrases import WORDS_OF_LEAVES
from verlan.search.posts import EXACT_TOKENS, Posts
from verlan.search.reading import Needs, batches
from verlan.search.words import OF_TOKENS, column_of
from verlan.treebank.forest import Array
from verlan.treebank.pattern_parts import LABELS, Test, nodes_in
from verlan.treebank.search import Pattern

_SUGGESTIONS = 3


class Searched(NamedTuple):
    """A batch as it was read, the indices of the posts that were worth searching, and their matches."""

    posts: Posts
    candidates: Array
    hits: Hits


@dataclass(frozen=True)
class Query:
    """A pattern, and the treebanks, outputs of ``verlan parse`` or folders to search."""

    pattern: str
    paths: Iterable[str | Path]
    standard: bool = field(default=False, kw_only=True)
    """Search the phrase trees over the standard words, and not those over the tokens as typed."""
    language: str | None = field(default=None, kw_only=True)
    """Whose head rules to use. By default, those that fit each tree's labels."""
    encoding: str = field(default="utf-8-sig", kw_only=True)
    say: Callable[[str], None] = field(default=lambda note: None, kw_only=True)
    """Called with the reason, if nothing matches."""

    @cached_property
    def compiled(self) -> Pattern:
        return Pattern(self.pattern)

    @cached_property
    def files(self) -> list[Path]:
        return tree_files(map(Path, [self.paths] if isinstance(self.paths, str | Path) else self.paths))

    @property
    def searched(self) -> str:
        """The column that holds the structure to search."""
        return "heads" if self.compiled.is_over_words else "normalized_tree" if self.standard else "tree"

    def count(self) -> int:
        """The number of matches."""
        return sum(len(searched.hits) for searched in self.run())

    def columns(self, layers: Collection[str] = ()) -> tuple[str, ...]:
        """The columns that are needed to find the matches, and to show these layers of them."""
        described = [node.description for node in nodes_in(self.compiled.first)]
        of_words = [column_of(test) for one in described if one.of_word for test in one.tests]
        of_words += [LAYERS[layer] for layer in layers if layer in LAYERS]
        typed = {"heads": {"typed", "text"}, "normalized_tree": {"typed"}, "tree": set()}[self.searched]
        if typed.intersection(layers) or set(OF_TOKENS).intersection(of_words):
            of_words += ["tokens", "ud_tokens"]
        if self.searched != "heads" and (of_words or any(one.of_word for one in described)):
            of_words += ["heads", WORDS_OF_LEAVES[self.searched]]
        return tuple(dict.fromkeys([self.searched, *of_words]))

    def run(self, layers: Collection[str] = (), carried: Collection[str] | None = ()) -> Iterator[Searched]:
        """Search each batch, having read what shows these layers and the `carried` columns, or all."""
        as_typed = ("tokens", "spaces", EXACT_TOKENS) if {"typed", "text"}.intersection(layers) else ()
        finder = Finder(self, self.columns(layers))
        yield from map(finder.search, self.read(Needs(finder.columns, as_typed, carried)))
        finder.explain()

    def read(self, needs: Needs) -> Iterator[Posts]:
        """The batches of all the files. The first must have the carried columns that are asked for."""
        wanted = [name for name in needs.carried or () if name != "file"]
        for file in self.files:
            for posts in batches(file, needs, self.encoding):
                if lacking := [name for name in wanted if name not in posts.carried.schema.names]:
                    names = ", ".join(map(repr, posts.known[:30]))
                    raise InputError.at(posts.source, f"no column is named {lacking[0]!r}; there are {names}")
                wanted = []
                yield posts


class Finder:
    """Searches batch after batch. Until one has a match, it also looks for the reason why none might."""

    def __init__(self, query: Query, columns: tuple[str, ...]) -> None:
        self.query, self.columns = query, columns
        self._unseen = list(query.compiled.required)
        self._sample: Hits | None = None
        self._has_matched = False

    def search(self, posts: Posts) -> Searched:
        searched = self._narrowed(posts, self.query.compiled.required)
        self._has_matched |= bool(len(searched.hits))
        if not self._has_matched:
            self._unseen = [test for test in self._unseen if not self._occurs(test, posts)]
            if self._sample is None and len((whole := self._narrowed(posts, [])).candidates):
                self._sample = whole.hits
        return searched

    def explain(self) -> None:
        if self._has_matched:
            return
        if self._sample is None:
            self.query.say("no match: the input has no analysed sentence")
        elif not self._unseen:
            self.query.say("no match: every value that the pattern requires occurs, but never in this shape")
        else:
            for test in self._unseen:
                self.query.say(f"no match: pattern, column {test.column}: {_absence(test, self._sample)}")

    def _narrowed(self, posts: Posts, tests: Iterable[Test]) -> Searched:
        candidates = np.flatnonzero(np.all(list(map(posts.filled, self.columns)), axis=0))
        for test in tests:
            if test.clue:
                cells = posts.analysis[self.query.searched if test.attribute in LABELS else column_of(test)]
                cells = cells if len(candidates) == len(posts) else cells.take(candidates)
                candidates = candidates[np.array(pc.match_substring_regex(cells, test.clue))]
        query = self.query
        hits = Hits(posts.take(candidates), query.compiled, query.searched, query.language)
        return Searched(posts, candidates, hits)

    def _occurs(self, test: Test, posts: Posts) -> bool:
        hits = self._narrowed(posts, [test]).hits
        return bool(hits.forest_of(words=test.attribute not in LABELS).passing(test).any())


def _absence(test: Test, sample: Hits) -> str:
    """Says that nothing passes a test, and which values of the input come closest to it."""
    from rapidfuzz import fuzz, process

    is_label = test.attribute in LABELS
    cells = sample.forest_of(words=not is_label).cells(test)
    values = sorted({value for cell in cells for value in test.values(cell)})
    if not values:
        return f"the first posts have no {test.attribute} at all, and none has {test.written}"
    asked = min(test.literals, default=test.written.strip("/^$"))
    if test.attribute == "label" and any(value.startswith(f"{asked}-") for value in values):
        return f"the label {test.written} occurs only with a function; @{asked} is {asked} with any"
    if test.attribute == "category" and f"@{asked}" in cells:
        return f'no label has the category {asked}; for the mention, write "@{asked}" between quotes'
    closest = process.extract(asked, values, scorer=fuzz.ratio, processor=str.lower, limit=_SUGGESTIONS)
    what = "label or leaf is" if is_label else f"word's {test.attribute} is"
    return f"no {what} {test.written}; the closest are {', '.join(value for value, _, _ in closest)}"
