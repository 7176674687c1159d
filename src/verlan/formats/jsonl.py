"""Documents as JSON objects, one a line. A stage that did not run leaves its keys out."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import msgspec

from verlan.document import Document, Entity, Sentence, Token, UdWord
from verlan.document.heads import tree_fault
from verlan.errors import InputError
from verlan.formats.files import Source, read_lines, source_name
from verlan.formats.json_objects import Json, from_object, writer_of
from verlan.tree import Tree

_ENCODER = msgspec.json.Encoder()
# Legal inside a JSON string, but some readers end a line at them, and UTF-8 has no lone surrogates.
_UNSAFE = re.compile("[\x80-\x9f\u2028\u2029\ud800-\udfff]")
_HAS_CONTROL = re.compile(rb"\xc2[\x80-\x9f]").search


def to_json(document: Document) -> Json:
    """A document as plain lists and dictionaries. Confidences are rounded to four decimals."""
    return writer_of(Document)(document)


def json_line(post: Json) -> str:
    """An object on one line, without its line end."""
    try:
        encoded = msgspec.json.format(_ENCODER.encode(post), indent=0)
    except (UnicodeEncodeError, TypeError):  # msgspec refuses lone surrogates and NumPy's scalars.
        line = json.dumps(post, ensure_ascii=False)
    else:
        line = encoded.decode()
        if not (_HAS_CONTROL(encoded) or "\u2028" in line or "\u2029" in line):
            return line
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def from_json(post: Json, *, language: str | None = None) -> Document:
    """The inverse of `to_json`. Other keys are ignored."""
    document: Document = from_object(post, Document)
    document.language = language
    for sentence in document.sentences:
        check_sentence(sentence, document.text)
        _tie_trees(sentence, language)
    return document


def read_jsonl(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[Document]:
    """The documents of a file."""
    return (document for document, _ in read_objects(path, encoding=encoding))


def read_objects(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[tuple[Document, Json]]:
    """Each document with the object that it is read from, which may have other keys."""
    for number, line in enumerate(read_lines(path, encoding=encoding), 1):
        if not line.strip():
            continue
        try:
            document = from_json(post := json.loads(line))
        except json.JSONDecodeError as error:
            cause = f"expected a JSON object on each line ({error.msg})"
            raise InputError.at(source_name(path), cause, number, error.colno) from None
        except RecursionError:
            raise InputError.at(source_name(path), "the JSON is nested too deeply", number) from None
        except ValueError as error:
            raise InputError.at(source_name(path), str(error), number) from None
        yield document, post


def check_sentence(sentence: Sentence, text: str) -> None:
    """Refuse a sentence whose parts, each well formed, do not fit each other or the post."""
    for token in sentence.tokens:
        _check_slice(token, "token", text)
    covered = [index for link in sentence.alignment for index in link.tokens]
    if sentence.words and covered != list(range(len(sentence.tokens))):
        raise InputError("the words of a sentence must cover its tokens once, in order")
    for entity in sentence.entities or ():
        _check_slice(entity, "entity", text)
        _check_place(entity, sentence.tokens)
    for word in sentence.ud_words:
        _check_place(word, sentence.tokens)
        if not 0 <= word.word < len(sentence.words):
            raise InputError(f'{word.text[:40]!r} is part of word {word.word}, which "words" lacks')
    if any(one.start > other.start for one, other in pairwise(sentence.ud_words)):
        raise InputError('"ud_words" must be in the order of the text')
    if sentence.ud_words and (fault := tree_fault([word.head for word in sentence.ud_words])):
        raise InputError(f'in "ud_words", {fault}')


def _check_place(part: Entity | UdWord, tokens: Sequence[Token]) -> None:
    first, last = part.tokens[0], part.tokens[-1]
    if not (
        0 <= first <= last < len(tokens) and tokens[first].start <= part.start < part.end <= tokens[last].end
    ):
        raise InputError(f"{part.text[:40]!r} at {part.start}..{part.end} is not within its tokens")


def _check_slice(part: Token | Entity, name: str, text: str) -> None:
    if not (0 <= part.start < part.end <= len(text) and text[part.start : part.end] == part.text):
        raise InputError(f"the {name} {part.text[:40]!r} is not at {part.start}..{part.end} in the text")
    if part.text.isspace():
        raise InputError(f"the {name} at {part.start}..{part.end} is only white space")


def _tie_trees(sentence: Sentence, language: str | None) -> None:
    """Bracketed text writes white space as ``_``, so the exact leaves come from the tokens or words."""
    tokens = sentence.tokens
    if sentence.tree is not None:
        typed = [(token.text, token.start, token.end) for token in tokens]
        sentence.tree = _tied(sentence.tree, "tree", typed, language)
    if sentence.normalized_tree is not None:
        standard = [
            (word.text, tokens[word.tokens[0]].start, tokens[word.tokens[-1]].end) for word in sentence.words
        ]
        sentence.normalized_tree = _tied(sentence.normalized_tree, "normalized_tree", standard, language)


def _tied(tree: Tree, key: str, leaves: Sequence[tuple[str, int, int]], language: str | None) -> Tree:
    if len(tree) != len(leaves):
        raise InputError(f'"{key}" has {len(tree)} leaves where {len(leaves)} are expected')
    offsets = tuple((start, end) for _, start, end in leaves)
    return replace(tree, leaves=tuple(text for text, _, _ in leaves), offsets=offsets, language=language)
