"""The columns that describe a whole post. Files, `analyse_frame` and `AddColumns` all take them from here.

They differ only in how a cell holds several values: as lines of text in a flat table, or as a list.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any, ClassVar

from verlan.document import Document, Sentence, UdWord
from verlan.document.fields import STEPS, Field, Step, fields_of
from verlan.formats.files import one_line
from verlan.formats.iob import tags_of
from verlan.formats.json_objects import DIGITS, brackets_of
from verlan.formats.tagged import joined
from verlan.tree import Tree

ARROW_TYPES = {str: "string", int: "int64", float: "double"}


@dataclass(frozen=True)
class PostColumn:
    """A column with one value for a post, which `value` takes from the document."""

    name: str
    step: Step
    value: Callable[[Any], Any]
    type: str = "string"
    """The Arrow type of a value."""
    in_tables: bool = True
    list_depth: ClassVar[int] = 0

    @property
    def list_name(self) -> str:
        """Its name where cells may hold lists."""
        return self.name

    @property
    def flat_type(self) -> str:
        return "string" if self.list_depth else self.type

    def as_flat(self, document: Document) -> Any:
        return self.value(document)

    def as_list(self, document: Document) -> Any:
        return self.value(document)


class _BySentence(PostColumn):
    """`value` gives one string for each sentence."""

    list_depth = 1

    @property
    def list_name(self) -> str:
        return f"{self.name}s"

    def as_flat(self, document: Document) -> str:
        return "\n".join(map(self.value, document.sentences))

    def as_list(self, document: Document) -> list[str]:
        return list(map(self.value, document.sentences))


class _ByItem(PostColumn):
    """`value` gives a list for each sentence, such as its tags."""

    list_depth = 1

    def as_flat(self, document: Document) -> str:
        return "\n".join([_spaced(list(map(str, self.value(one)))) for one in document.sentences])

    def as_list(self, document: Document) -> list[Any]:
        return [item for sentence in document.sentences for item in self.value(sentence)]


class _ByUdWord(PostColumn):
    """`value` gives something of a UD word. Heads count within a sentence, so each has a list of its own."""

    list_depth = 2

    def as_flat(self, document: Document) -> str:
        return "\n".join([_spaced(list(map(str, own))) for own in self.as_list(document)])

    def as_list(self, document: Document) -> list[list[Any]]:
        return [list(map(self.value, sentence.ud_words)) for sentence in document.sentences]


class _EntityTags(_ByUdWord):
    """`value` gives a tag for each UD word of a sentence."""

    def as_flat(self, document: Document) -> Any:
        return None if _lacks_entities(document) else super().as_flat(document)

    def as_list(self, document: Document) -> list[list[Any]]:
        return list(map(self.value, document.sentences))


class _Entities(PostColumn):
    """`value` gives a string for each entity, which may hold spaces: a flat cell has one on each line."""

    list_depth = 1

    def as_flat(self, document: Document) -> str | None:
        return None if _lacks_entities(document) else "\n".join(map(one_line, self.as_list(document)))

    def as_list(self, document: Document) -> list[str]:
        return [self.value(one) for sentence in document.sentences for one in sentence.entities or ()]


def _lacks_entities(document: Document) -> bool:
    return any(sentence.entities is None for sentence in document.sentences)


def _spaces(sentence: Sentence) -> list[int]:
    """For each token, 0 if the next one touches it, and otherwise 1."""
    return [int(token.end < following.start) for token, following in pairwise(sentence.tokens)] + [1]


def _token_range(word: UdWord) -> str:
    first, last = word.tokens[0], word.tokens[-1]
    return str(first) if first == last else f"{first}-{last}"


def _entity_tags(sentence: Sentence) -> list[str]:
    return tags_of([(word.start, word.end) for word in sentence.ud_words], sentence.entities or ())


def _spaced(texts: list[str]) -> str:
    line = " ".join(texts)
    return line if line.split() == texts else " ".join(map(joined, texts))


def _of_sentences(field: Field) -> PostColumn:
    """Of its sentences' values, a post has every tree, the lowest number, and the first text."""

    get = attrgetter(field.attribute)

    def values(document: Document) -> list[Any]:
        return [value for value in map(get, document.sentences) if value is not None]

    def lowest(document: Document) -> Any:
        value = min(values(document), default=None)
        return value and round(field.type(value), DIGITS)

    if field.type is Tree:
        return _BySentence(field.name, field.key.step, lambda sentence: brackets_of(get(sentence)))
    if field.type is str:
        return PostColumn(field.name, field.key.step, lambda document: next(iter(values(document)), None))
    return PostColumn(field.name, field.key.step, lowest, ARROW_TYPES[field.type])


_COLUMNS = [
    PostColumn("sentences", "tokenize", lambda document: len(document.sentences), "int64"),
    _ByItem("tokens", "tokenize", lambda sentence: [token.text for token in sentence.tokens]),
    *(
        PostColumn(field.name, field.key.step, field.of, ARROW_TYPES[field.type])
        for field in fields_of(Document)
        if field.type in ARROW_TYPES and field.name != "text"
    ),
    # A norm may be empty or hold a space, which only a list can show.
    _ByItem(
        "norms", "normalize", lambda sentence: [token.norm for token in sentence.tokens], in_tables=False
    ),
    _ByItem("spaces", "tags", _spaces, "int64"),
    _ByItem("tags", "tags", lambda sentence: [token.tag or "_" for token in sentence.tokens]),
    _ByItem("lemmas", "tags", lambda sentence: [word.lemma or "_" for word in sentence.words]),
    *(_of_sentences(field) for field in fields_of(Sentence) if not field.item_class and field.key.in_tables),
    _ByUdWord("ud_words", "dependencies", attrgetter("text")),
    _ByUdWord("ud_lemmas", "dependencies", attrgetter("lemma")),
    _ByUdWord("upos", "dependencies", attrgetter("upos")),
    _ByUdWord("feats", "dependencies", lambda word: word.feats or "_"),
    _ByUdWord("heads", "dependencies", attrgetter("head"), "int64"),
    _ByUdWord("deprels", "dependencies", attrgetter("deprel")),
    _ByUdWord("ud_tokens", "dependencies", _token_range),
    _ByUdWord("ud_leaves", "dependencies", attrgetter("word"), "int64"),
    _Entities("entities", "entities", lambda entity: f"{entity.label}:{entity.normalized}"),
    _EntityTags("ud_entities", "entities", _entity_tags),
]


def post_columns(steps: Collection[Step]) -> list[PostColumn]:
    """The columns that these steps fill, in the order of the steps."""
    return [column for step in STEPS if step in steps for column in _COLUMNS if column.step == step]
