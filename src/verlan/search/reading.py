"""Any analysed file as batches of `Posts`. Of Parquet, only the columns that a search needs are read."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from verlan.corpus.carried import as_text
from verlan.corpus.csv_output import unguarded
from verlan.corpus.paths import SUFFIXES
from verlan.corpus.post_columns import post_columns
from verlan.corpus.readers.table import ReadingSettings
from verlan.corpus.reading import Corpus
from verlan.document import Document, Sentence
from verlan.document.fields import STEPS
from verlan.errors import InputError
from verlan.formats import read_treebank
from verlan.formats.carried import read_with_columns
from verlan.formats.detect import detect
from verlan.formats.files import content_suffix, source_name
from verlan.formats.readers import document_of, tree_of
from verlan.runtime.batching import in_batches
from verlan.search.posts import EXACT_TOKENS, Posts
from verlan.treebank.pattern_lexemes import storable

_PARQUET_ROWS = 8192
_BATCH_CHARACTERS = 1 << 19
"""Enough that the calls to NumPy cost little beside the reading of a format that Python has to parse."""
_ANALYSIS = {column.name: column for column in post_columns(STEPS)}
_LAYERS = {"trees": "tree over the standard words", "dependencies": "dependencies", "entities": "entities"}

_Post = tuple[Mapping[str, str | None], Mapping[str, Any]]
"""Its analysis, and what it carries."""


@dataclass(frozen=True)
class Needs:
    """The columns to read."""

    analysis: tuple[str, ...]
    """Verlan's own. The first is the one that is searched: ``tree``, ``normalized_tree`` or ``heads``."""
    if_there: tuple[str, ...] = ()
    """More of Verlan's, which a file may lack."""
    carried: Collection[str] | None = ()
    """Those that came with the posts; ``None`` for all."""


def batches(file: Path, needs: Needs, encoding: str) -> Iterator[Posts]:
    format = SUFFIXES.get(content_suffix(file))
    if format == "parquet":
        return _parquet(file, needs)
    if format in ("csv", "tsv", "xlsx"):
        return _batched(file, _rows(file, needs, encoding, is_guarded=format != "xlsx"), needs)
    return _batched(file, _annotated(file, needs, encoding), needs)


def _chosen(file: Path, names: Collection[str], needs: Needs) -> tuple[list[str], list[str]]:
    """Of the columns of a table, those of the analysis to read, and the carried ones."""
    for name in needs.analysis:
        if name not in names:
            layer = _ANALYSIS[name].step
            cause = f"give a table that `verlan parse` wrote, with a row for each post and with {layer}"
            raise InputError.at(file, f"this search needs the column {name}; {cause}")
    analysis = list(dict.fromkeys([*needs.analysis, *(name for name in needs.if_there if name in names)]))
    if needs.carried is None:
        return analysis, _of_the_input(names)
    return analysis, [name for name in names if name == "row" or name in needs.carried]


def _of_the_input(names: Iterable[str]) -> list[str]:
    return [name for name in names if name not in (*_ANALYSIS, "error")]


def _parquet(file: Path, needs: Needs) -> Iterator[Posts]:
    from verlan.corpus.readers.parquet import damaged, open_parquet, partition

    file.stat()  # A missing file is reported as such.
    with open_parquet(file) as parquet:
        names, done = parquet.schema_arrow.names, 0
        analysis, carried = _chosen(file, names, needs)
        shared = {name: value for name, value in partition(file) if name not in names}
        known = [*_of_the_input(names), *shared]
        read = list(dict.fromkeys(analysis + carried))
        try:
            for group in range(parquet.num_row_groups):
                for batch in parquet.iter_batches(_PARQUET_ROWS, [group], read, use_threads=False):
                    size = batch.num_rows
                    columns = {"row": np.arange(done + 1, done + size + 1)}
                    columns |= {name: batch[name] for name in carried}
                    columns |= {
                        name: pa.repeat(pa.scalar(one, pa.string()), size) for name, one in shared.items()
                    }
                    texts = pa.record_batch({name: batch[name].cast(pa.string()) for name in analysis})
                    yield Posts(source_name(file), texts, pa.record_batch(columns), known, not done)
                    done += size
        except (pa.ArrowException, OSError) as error:
            raise damaged(file, error) from None


def _rows(file: Path, needs: Needs, encoding: str, *, is_guarded: bool) -> Iterator[_Post]:
    corpus = Corpus([file], ReadingSettings(column=needs.analysis[0], encoding=encoding))
    analysis, carried = _chosen(file, corpus.columns.types, needs)
    carried = _of_the_input(corpus.columns.types) + carried
    for row in corpus.sound_rows():
        cells = {name: as_text(row.fields.get(name)) for name in analysis + carried}
        if is_guarded:
            cells = {name: cell and unguarded(cell) for name, cell in cells.items()}
        yield {name: _lines(cells[name]) for name in analysis}, {name: cells[name] for name in carried}


def _lines(cell: str | None) -> str | None:
    """A spreadsheet may have changed the line ends of a cell, or added spaces round it."""
    return cell and "\n".join(filter(None, (line.strip(" \r") for line in cell.split("\n"))))


def _annotated(file: Path, needs: Needs, encoding: str) -> Iterator[_Post]:
    format, source = detect(file, encoding=encoding)
    if format in ("brackets", "tagged", "conllu") and needs.analysis == ("tree",):
        yield from (({"tree": str(tree)}, {}) for tree in read_treebank(source, format=format))
        return
    for number, (document, columns) in enumerate(read_with_columns(source, format), 1):
        if needs.analysis[0] == "tree":
            document.sentences = list(map(_with_a_tree, document.sentences))
        for name in needs.analysis:
            if not all(_has(sentence, name) for sentence in document.sentences):
                what = "neither trees nor tags" if name == "tree" else f"no {_LAYERS[_ANALYSIS[name].step]}"
                raise InputError.at(source_name(file), f"post {number} has {what}, which this search needs")
        yield {name: _flat(name)(document) for name in needs.analysis + needs.if_there}, columns


def _with_a_tree(sentence: Sentence) -> Sentence:
    """Failing a tree over the tokens, that over the standard words is searched, or else the tags."""
    tree = tree_of(sentence)
    if tree and tree is sentence.normalized_tree and not sentence.tree:
        sentence = document_of(tree).sentences[0]
    sentence.tree = tree
    return sentence


def _has(sentence: Sentence, column: str) -> bool:
    step = _ANALYSIS[column].step
    if step == "entities":
        return sentence.entities is not None
    return bool(getattr(sentence, {"trees": column, "dependencies": "ud_words"}.get(step, "tokens")))


def _flat(column: str) -> Callable[[Document], str]:
    return _exact_tokens if column == EXACT_TOKENS else _ANALYSIS[column].as_flat


def _exact_tokens(document: Document) -> str:
    lines = (["\xa0".join(token.text.split()) for token in one.tokens] for one in document.sentences)
    return "\n".join(map(" ".join, lines))


def _batched(file: Path, posts: Iterable[_Post], needs: Needs) -> Iterator[Posts]:
    for batch in in_batches(enumerate(posts, 1), _cost, _BATCH_CHARACTERS):
        known = dict.fromkeys(["row", *(name for _, (_, carried) in batch for name in carried)])
        rows = [{"row": number, **carried} for number, (_, carried) in batch]
        columns = {
            storable(name): _strings(as_text(row.get(name)) for row in rows)
            for name in known
            if name == "row" or needs.carried is None or name in needs.carried
        }
        analysis = {name: _strings(own[name] for _, (own, _) in batch) for name in batch[0][1][0]}
        yield Posts(
            source_name(file), pa.record_batch(analysis), pa.record_batch(columns), [*known], batch[0][0] == 1
        )


def _cost(numbered: tuple[int, _Post]) -> int:
    """In characters. An empty post costs some too, so that a run of them also ends a batch."""
    _, (analysis, _) = numbered
    return 64 + sum(len(cell or "") for cell in analysis.values())


def _strings(cells: Iterable[str | None]) -> pa.Array:
    return pa.array([cell and storable(cell) for cell in cells], pa.string())
