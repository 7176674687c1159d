"""A batch of analysed posts, in the columns of a table with a row for each post."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from verlan.corpus.arrow_values import to_values
from verlan.corpus.carried import as_text
from verlan.errors import InputError
from verlan.treebank.forest import Array, Strings, starts_of

EXACT_TOKENS = "exact tokens"
"""A column that only documents give: the tokens with a no-break space, and not ``_``, for a space inside."""


class Items(Strings):
    """The items of a column, such as its lemmas, over all the sentences of a batch."""

    def __init__(self, sentences: pa.Array) -> None:
        split = pc.split_pattern(sentences, " ")
        super().__init__(split.flatten())
        self.starts = starts_of(pc.list_value_length(split).to_numpy())
        """The index of each sentence's first item, and then the number of items."""


@dataclass(frozen=True)
class Posts:
    source: str
    analysis: pa.RecordBatch
    """Verlan's columns, as text with a line for each sentence."""
    carried: pa.RecordBatch
    """``row``, and the columns that came with the posts."""
    known: Sequence[str]
    """The names of all the columns that could have been carried."""
    is_first: bool
    """Whether this is the first batch of its file."""
    _items: dict[str, Items] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return self.analysis.num_rows

    def has(self, column: str) -> bool:
        return column in self.analysis.schema.names

    def take(self, posts: Array) -> Posts:
        if len(posts) == len(self):
            return self
        return replace(self, analysis=self.analysis.take(posts), carried=self.carried.take(posts))

    def filled(self, column: str) -> Array:
        """Which posts have this analysis. An empty, foreign or failed one has none."""
        return np.array(pc.binary_length(self.analysis[column]).fill_null(0)) > 0

    def sentences(self, column: str) -> pa.Array:
        return pc.split_pattern(self.analysis[column], "\n").flatten()

    def first_sentences(self, column: str) -> Array:
        """The index of each post's first sentence, and then the number of sentences."""
        breaks = np.array(pc.count_substring(self.analysis[column], "\n").fill_null(0))
        return starts_of(breaks + self.filled(column))

    def items(self, column: str, like: Array | None = None) -> Items:
        """A column cut into items. Its `starts` must equal `like`, which are those of another column."""
        if column not in self._items:
            self._items[column] = Items(self.sentences(column))
        if like is not None and not np.array_equal(self._items[column].starts, like):
            raise self.damaged(column)
        return self._items[column]

    def damaged(self, column: str) -> InputError:
        first, last = (self.texts("row")[at] for at in (0, -1))
        cause = f"the column {column} does not fit the others, in rows {first} to {last}; parse them again"
        return InputError.at(self.source, cause)

    def texts(self, column: str, posts: Array | None = None) -> Sequence[str | None]:
        """A carried column, of all the posts or of some. One that this file lacks is empty."""
        if column not in self.carried.schema.names:
            return [self.source if column == "file" else None] * len(self if posts is None else posts)
        cells = self.carried[column] if posts is None else self.carried[column].take(posts)
        return cells.to_pylist() if pa.types.is_string(cells.type) else list(map(as_text, to_values(cells)))
