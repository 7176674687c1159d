"""Named entities in IOB2: a token and its tag on each line, and a blank line after each sentence.

``B-PER`` begins a name, ``I-PER`` continues it, and ``O`` is outside any. IOB1 and BIOES are read too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from verlan.document import Document, Entity, Sentence, Token
from verlan.errors import InputError
from verlan.formats.files import Source, one_line, read_blocks, source_name
from verlan.formats.layout import lay_out, located

OUTSIDE = "O"

_TAG = re.compile(r"O|[BIESLU]-\S+", re.IGNORECASE)
_COMMENT = re.compile(r"# *([\w.: -]+?) *=(.*)")
_ELIDED = re.compile(r"\w['’]$")
_NEW_DOCUMENT = "-DOCSTART-"


def read_iob(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[Document]:
    """A post of one sentence for each block of lines, with its `entities`.

    Its text is that of a ``# text =`` comment. Without one, it is the tokens between spaces, with none after
    an elided word such as ``l'``.
    """
    for block in read_blocks(path, encoding=encoding):
        text, forms, tags = "", [], []
        for number, line in block:
            if (comment := _COMMENT.match(line)) and "\t" not in line:
                text = comment[2].strip() if comment[1] == "text" else text
            elif row := _token_and_tag(line):
                if row[0] != _NEW_DOCUMENT:
                    forms.append(row[0])
                    tags.append(row[1])
            elif forms or not line.startswith("#"):
                cause = f"expected a token, a tab and a tag such as O or B-PER, found {line[:40]!r}"
                raise InputError.at(source_name(path), cause, number)
        if forms:
            if not (tokens := located(forms, text)):
                text, tokens = lay_out((form, not _ELIDED.search(form)) for form in forms)
            yield Document(text, [Sentence(tokens, entities=tagged_entities(tags, tokens, text))])


def is_iob(lines: Sequence[str]) -> bool:
    """Whether the first lines of a file, less its comments, each hold a token and an entity tag."""
    rows = [_token_and_tag(line) for line in lines[:20]]
    return all(row and row[1] != "o" for row in rows)


def tagged_entities(tags: Sequence[str], tokens: Sequence[Token], text: str) -> list[Entity]:
    """The entities that a tag for each token marks. An ``I`` that continues nothing begins an entity."""
    spans: list[tuple[str, range]] = []
    open_label = None
    for at, tag in enumerate(tags):
        prefix, label = tag[0].upper(), tag[2:]
        if prefix in "IEL" and label == open_label:
            spans[-1] = label, range(spans[-1][1].start, at + 1)
        elif label:
            spans.append((label, range(at, at + 1)))
        open_label = label if prefix in "BI" else None
    places = [(tokens[run[0]].start, tokens[run[-1]].end) for _, run in spans]
    return [
        Entity(label, start, end, text[start:end], text[start:end], run)
        for (label, run), (start, end) in zip(spans, places, strict=True)
    ]


def tags_of(places: Iterable[tuple[int, int]], entities: Sequence[Entity]) -> list[str]:
    """The tag of each run of characters. Both are in the order of the text."""
    tags, index, begun = [], 0, -1
    for start, end in places:
        while index < len(entities) and entities[index].end <= start:
            index += 1
        if index < len(entities) and entities[index].start < end:
            tags.append(f"{'I' if begun == index else 'B'}-{entities[index].label}")
            begun = index
        else:
            tags.append(OUTSIDE)
    return tags


def write_iob(document: Document) -> str:
    """A block for each sentence, under its text."""
    lines = []
    for sentence in document.sentences:
        if sentence.entities is None:
            raise InputError("the iob2 format needs entities, and this text has no layer of entities")
        tokens = sentence.tokens
        tags = tags_of([(token.start, token.end) for token in tokens], sentence.entities)
        lines.append(f"# text = {one_line(document.text[tokens[0].start : tokens[-1].end])}\n")
        lines += [f"{one_line(token.text)}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)]
        lines.append("\n")
    return "".join(lines)


def _token_and_tag(line: str) -> tuple[str, str] | None:
    """The tag is in the last column, or in the third after a word number, as in Universal NER."""
    columns = [column.strip() for column in line.rstrip().split("\t" if "\t" in line.rstrip() else None)]
    if len(columns) in (3, 5) and columns[0].isdigit() and _TAG.fullmatch(columns[2]):
        columns = columns[1:3]
    return (columns[0] or "_", columns[-1]) if len(columns) > 1 and _TAG.fullmatch(columns[-1]) else None
