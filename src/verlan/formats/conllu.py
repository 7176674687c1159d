"""CoNLL-U, the format of Universal Dependencies (https://universaldependencies.org/format.html)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verlan.document.heads import tree_fault
from verlan.errors import InputError
from verlan.formats.files import Source, read_blocks, source_name
from verlan.formats.tagged import joined
from verlan.tree import Tree

EMPTY = "_"

_IDENTIFIER = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")


class Row(NamedTuple):
    """The ten columns of a line, as written."""

    id: str
    form: str
    lemma: str = EMPTY
    upos: str = EMPTY
    xpos: str = EMPTY
    feats: str = EMPTY
    head: str = EMPTY
    deprel: str = EMPTY
    deps: str = EMPTY
    misc: str = EMPTY

    @property
    def features(self) -> dict[str, str]:
        """The FEATS column by name."""
        return _pairs(self.feats)

    @property
    def notes(self) -> dict[str, str]:
        """The MISC column by name."""
        return _pairs(self.misc)

    @property
    def space_after(self) -> bool:
        return "SpaceAfter=No" not in self.misc.split("|")


class SurfaceToken(NamedTuple):
    """A token as it stands in the text: its own row, and the indices in ``rows`` of its words."""

    row: Row
    words: range


@dataclass(slots=True)
class ConlluSentence:
    """One block of a CoNLL-U file. ``str`` gives it back, with the blank line that ends it."""

    comments: list[str] = field(default_factory=list)
    """Without their ``#`` and the white space round them."""
    rows: list[Row] = field(default_factory=list)
    """The syntactic words."""
    multiword_tokens: list[SurfaceToken] = field(default_factory=list)
    empty_nodes: list[Row] = field(default_factory=list)
    """Such as ``8.1``, which only enhanced dependencies use."""
    place: tuple[str, int] = field(default=("CoNLL-U", 1), compare=False)
    """Its file and first line, for messages."""

    def __str__(self) -> str:
        # A multiword token comes before its first word, and an empty node after the word that it follows.
        rows = [*(token.row for token in self.multiword_tokens), *self.rows, *self.empty_nodes]
        rows.sort(key=lambda row: int(re.split("[-.]", row.id)[0]))
        return "\n".join(
            [*(f"# {comment}".rstrip() for comment in self.comments), *map("\t".join, rows), "\n"]
        )

    def has_tree(self) -> bool:
        """Whether every word has a head. Heads that do not form one tree are an error."""
        heads = [row.head for row in self.rows]
        if EMPTY in heads:
            return False
        odd = next((head for head in heads if not re.fullmatch("[0-9]{1,9}", head)), None)
        if fault := f"the head {odd[:40]!r} is not a number" if odd else tree_fault(list(map(int, heads))):
            raise InputError.at(self.place[0], f"in this sentence, {fault}", self.place[1])
        return True

    def comment(self, key: str) -> str | None:
        """The value of ``# key = value``; ``""`` for a bare ``# key``."""
        for comment in self.comments:
            name, _, value = comment.partition("=")
            if name.strip() == key:
                return value.strip()
        return None

    @property
    def tokens(self) -> list[SurfaceToken]:
        """The tokens of the text in order: multiword tokens, and the words outside them."""
        multiword = {token.words.start: token for token in self.multiword_tokens}
        tokens: list[SurfaceToken] = []
        index = 0
        while index < len(self.rows):
            tokens.append(multiword.get(index) or SurfaceToken(self.rows[index], range(index, index + 1)))
            index = tokens[-1].words.stop
        return tokens

    @property
    def text(self) -> str:
        """The raw text: the ``text`` comment, or else what the tokens spell."""
        return self.comment("text") or "".join(
            row.form + " " * row.space_after for row, _ in self.tokens
        ).rstrip(" ")

    def tree(self) -> Tree:
        """The words with their XPOS tags, or with their UPOS tags if the sentence has no XPOS."""
        has_xpos = any(row.xpos != EMPTY for row in self.rows)
        tags = tuple(joined(row.xpos if has_xpos else row.upos) for row in self.rows)
        return Tree(tuple(row.form for row in self.rows), tags)


def read_conllu(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[ConlluSentence]:
    """The sentences of a file."""
    source = source_name(path)
    sentence = ConlluSentence()
    for block in read_blocks(path, encoding=encoding):
        for number, line in block:
            if line.startswith("#"):
                sentence.comments.append(line[1:].strip())
            elif problem := _add_row(sentence, line):
                raise InputError.at(source, problem, number)
        if sentence.multiword_tokens and sentence.multiword_tokens[-1].words.stop > len(sentence.rows):
            raise InputError.at(source, "the sentence ends inside a multiword token", block[-1][0])
        if sentence.rows:
            sentence.place = source, block[0][0]
            yield sentence
            sentence = ConlluSentence()


def _add_row(sentence: ConlluSentence, line: str) -> str | None:
    """Add a line to a sentence, or say what is wrong with it."""
    columns = line.rstrip(" \t").split("\t")
    if len(columns) != len(Row._fields):
        return f"expected {len(Row._fields)} tab-separated columns, found {len(columns)}"
    if "" in columns:
        return f"the {Row._fields[columns.index('')].upper()} column is empty; write {EMPTY}"
    row = Row(*columns)
    identifier = _IDENTIFIER.fullmatch(row.id)
    if not identifier:
        return f"{row.id[:40]!r} is not a word number, a range or an empty node"
    first, joint, last = identifier.groups()
    if joint == ".":
        sentence.empty_nodes.append(row)
        return None
    if int(first) != len(sentence.rows) + 1:
        return f"expected word {len(sentence.rows) + 1}, found {row.id}; sentences end with a blank line"
    if joint is None:
        sentence.rows.append(row)
    elif int(last) < int(first):
        return f"the range {row.id} is empty"
    elif sentence.multiword_tokens and sentence.multiword_tokens[-1].words.stop >= int(first):
        return f"the range {row.id} overlaps the one before"
    else:
        sentence.multiword_tokens.append(SurfaceToken(row, range(int(first) - 1, int(last))))
    return None


def _pairs(column: str) -> dict[str, str]:
    items = (item.partition("=") for item in column.split("|") if item != EMPTY)
    return {name: value for name, _, value in items}
