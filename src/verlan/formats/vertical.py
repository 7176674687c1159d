"""The vertical format of the Corpus Workbench, NoSketch Engine and TXM: a token a line, between XML tags."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count

from verlan.document import Document, Sentence
from verlan.formats.iob import OUTSIDE, tags_of

ATTRIBUTES = ("word", "norm", "tag", "lemma", "upos", "feats", "n", "head", "deprel")
"""The columns. They are the same at every stage, so that one declaration fits every file."""

_EMPTY = "_"
_VALUE_BYTES = 4000
_TAG_BYTES = 60_000
"""CWB stops at a value of 4,096 bytes, and at a line of 65,536."""
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CUT_ENTITY = re.compile(r"&\w*$")


def write_vertical(
    document: Document, id: str | int | None = None, columns: Mapping[str, str | None] | None = None
) -> str:
    """A ``<text>`` that has `id` and `columns` as attributes; nothing for a post with no sentence."""
    if not document.sentences:
        return ""
    pairs = [("id", str(id))] * (id is not None) + [
        (name, value) for name, value in (columns or {}).items() if (name, value) != ("id", str(id))
    ]
    lines = [
        _tag("text", pairs),
        *(line for one in document.sentences for line in _sentence(one)),
        "</text>\n",
    ]
    return "\n".join(lines)


def _sentence(sentence: Sentence) -> Iterator[str]:
    entities = sentence.entities or []
    tags = tags_of([(token.start, token.end) for token in sentence.tokens], entities)
    by_first_token = {entity.tokens[0]: entity for entity in reversed(entities)}
    is_open = False
    yield "<s>"
    for index, (cells, tag) in enumerate(zip(_cells(sentence), tags, strict=True)):
        entity = by_first_token.get(index)
        if is_open and (entity or tag == OUTSIDE):
            is_open = False
            yield "</entity>"
        if entity:
            is_open = True
            yield _tag("entity", [("label", entity.label), ("norm", entity.normalized)])
        yield "\t".join([_value(cell) or _EMPTY for cell in cells])
    yield from ["</entity>"] * is_open
    yield "</s>"


def _cells(sentence: Sentence) -> Iterator[list[str]]:
    """Of tokens read together, the first has the analysis. One read as several words has all of theirs."""
    words = sentence.ud_words
    analyses: list[list[tuple[str, ...]]] = [[] for _ in sentence.tokens]
    for word in words:
        governor = words[word.head - 1].tokens[0] + 1 if word.head else 0
        analyses[word.tokens[0]].append((word.lemma, word.upos, word.feats, str(governor), word.deprel))
    for plain in () if words else sentence.words:
        analyses[plain.tokens[0]].append((plain.lemma or "", "", "", "", ""))
    for number, (token, own) in enumerate(zip(sentence.tokens, analyses, strict=True), 1):
        lemma, upos, feats, head, deprel = ("|".join([one[at] for one in own if one[at]]) for at in range(5))
        yield [token.text, token.norm or "", token.tag or "", lemma, upos, feats, str(number), head, deprel]


def _tag(name: str, pairs: list[tuple[str, str | None]]) -> str:
    names = _names(tuple(name for name, _ in pairs))
    room = min(_VALUE_BYTES, (_TAG_BYTES - len(' =""'.join(names))) // (len(pairs) or 1))
    values = (_value(value or "", room, quoted=True) for _, value in pairs)
    return "".join([f"<{name}", *map(' {}="{}"'.format, names, values), ">"])


@lru_cache(maxsize=64)
def _names(columns: Iterable[str]) -> list[str]:
    """CWB takes only small ASCII letters, digits and ``_``: ``Créé le`` becomes ``cree_le``."""
    names: dict[str, None] = {}
    for column in columns:
        plain = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode().lower()
        name = "_".join(re.findall("[a-z0-9]+", plain))[:60]
        name = name if name[:1].isalpha() else f"column_{name}".rstrip("_")
        numbered = (name if rank == 1 else f"{name}_{rank}" for rank in count(1))
        names[next(one for one in numbered if one not in names)] = None
    return list(names)


def _value(text: str, room: int = _VALUE_BYTES, *, quoted: bool = False) -> str:
    """Text on one line that XML can hold, cut to `room` bytes."""
    if not text.isalnum():
        text = _NOT_IN_XML.sub("\ufffd", " ".join(text.split())).translate(_ENTITIES)
        text = text.replace('"', "&quot;") if quoted else text
    if 4 * len(text) <= room:
        return text
    return _CUT_ENTITY.sub("", text.encode()[: max(room, 0)].decode(errors="ignore"))
