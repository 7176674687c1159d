"""Documents as JSON objects, one a line. A stage that did not run leaves its keys out."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from verlan.document import Change, Document, Sentence, Token, Word
from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.formats.files import Source, read_lines, source_name
from verlan.languages.shapes import Label
from verlan.tree import Tree

Json = dict[str, Any]

_DIGITS = 4
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# Legal inside a JSON string, but some readers end a line at them, and UTF-8 has no lone surrogates.
_UNSAFE = re.compile("[\x80-\x9f\u2028\u2029\ud800-\udfff]")


class _Token(msgspec.Struct):
    text: str
    start: int
    end: int
    kind: str | None = None
    norm: str | None = None
    tag: Label | None = None
    change: str | None = None
    confidence: float | None = None


class _Word(msgspec.Struct):
    text: str
    tokens: Annotated[list[int], msgspec.Meta(min_length=1)]
    tag: Label | None = None
    lemma: str | None = None
    tag_confidence: float | None = None


class _Sentence(msgspec.Struct):
    tokens: Annotated[list[_Token], msgspec.Meta(min_length=1)]
    words: list[_Word] | None = None
    tree: str | None = None
    normalized_tree: str | None = None
    confidence: float | None = None
    fallback: str | None = None


class _Post(msgspec.Struct):
    text: str
    sentences: list[_Sentence]
    normalized: str | None = None


def to_json(document: Document) -> Json:
    """A document as plain lists and dictionaries. Confidences are rounded to four decimals."""
    post: Json = {"text": document.text}
    if document.normalized is not None:
        post["normalized"] = document.normalized
    post["sentences"] = [_sentence_to_json(sentence) for sentence in document.sentences]
    return post


def json_line(post: Json) -> str:
    """An object on one line, without its line end."""
    line = _ENCODER.encode(post)
    if line.isascii() or line.isprintable():
        return line
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def from_json(post: Json, *, language: str | None = None) -> Document:
    """The inverse of `to_json`. Other keys are ignored."""
    try:
        read = msgspec.convert(post, _Post)
    except msgspec.ValidationError as error:
        raise InputError(f"not an analysed post: {error}") from None
    sentences = [_sentence_from_json(item, read.text, language) for item in read.sentences]
    return Document(read.text, sentences, read.normalized, language)


def read_jsonl(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[Document]:
    """The documents of a file."""
    for number, line in enumerate(read_lines(path, encoding=encoding), 1):
        if not line.strip():
            continue
        try:
            document = from_json(json.loads(line))
        except json.JSONDecodeError as error:
            cause = f"expected a JSON object on each line ({error.msg})"
            raise InputError.at(source_name(path), cause, number, error.colno) from None
        except RecursionError:
            raise InputError.at(source_name(path), "the JSON is nested too deeply", number) from None
        except ValueError as error:
            raise InputError.at(source_name(path), str(error), number) from None
        yield document


def _sentence_to_json(sentence: Sentence) -> Json:
    result: Json = {"tokens": [_token_to_json(token) for token in sentence.tokens]}
    if sentence.words:
        result["words"] = [_word_to_json(word) for word in sentence.words]
    if sentence.tree is not None:
        result["tree"] = str(sentence.tree)
    if sentence.normalized_tree is not None:
        same = sentence.normalized_tree == sentence.tree
        result["normalized_tree"] = result["tree"] if same else str(sentence.normalized_tree)
    if sentence.confidence is not None:
        result["confidence"] = round(float(sentence.confidence), _DIGITS)
    if sentence.confidence is not None or sentence.fallback is not None:
        result["fallback"] = sentence.fallback
    return result


def _token_to_json(token: Token) -> Json:
    result: Json = {"text": token.text, "start": token.start, "end": token.end}
    if token.tag is not None:
        result["tag"] = token.tag
    if token.norm is not None:
        result["norm"] = token.norm
    result["kind"] = token.kind
    if token.change is not None:
        result["change"] = token.change.kind
        result["confidence"] = round(float(token.change.confidence), _DIGITS)
    return result


def _word_to_json(word: Word) -> Json:
    result: Json = {"text": word.text, "tokens": list(word.tokens)}
    if word.tag is not None:
        result["tag"] = word.tag
    if word.lemma is not None:
        result["lemma"] = word.lemma
    if word.tag_confidence is not None:
        result["tag_confidence"] = round(word.tag_confidence, _DIGITS)
    return result


def _sentence_from_json(item: _Sentence, text: str, language: str | None) -> Sentence:
    tokens = [_token_from_json(token, text) for token in item.tokens]
    words = [_word_from_json(word) for word in item.words or ()]
    sentence = Sentence(tokens, words, confidence=item.confidence, fallback=item.fallback)
    if words and [index for link in sentence.alignment for index in link.tokens] != list(range(len(tokens))):
        raise InputError("the words of a sentence must cover its tokens once, in order")
    if item.tree is not None:
        typed = [(token.text, token.start, token.end) for token in tokens]
        sentence.tree = _tree_from_json(item.tree, "tree", typed, language)
    if item.normalized_tree is not None:
        standard = [(word.text, tokens[word.tokens[0]].start, tokens[word.tokens[-1]].end) for word in words]
        sentence.normalized_tree = _tree_from_json(
            item.normalized_tree, "normalized_tree", standard, language
        )
    return sentence


def _token_from_json(item: _Token, text: str) -> Token:
    if not (0 <= item.start < item.end <= len(text) and text[item.start : item.end] == item.text):
        raise InputError(f"the token {item.text[:40]!r} is not at {item.start}..{item.end} in the text")
    if item.text.isspace():
        raise InputError(f"the token at {item.start}..{item.end} is only white space")
    token = Token(item.text, item.start, item.end, item.kind or "word", item.norm, tag=item.tag)
    if item.change:
        if item.confidence is None:
            raise InputError(f'the token {item.text[:40]!r} has a "change" and no "confidence"')
        token.change = Change(item.change, item.confidence)
    return token


def _word_from_json(item: _Word) -> Word:
    tokens = range(item.tokens[0], item.tokens[0] + len(item.tokens))
    if item.tokens != list(tokens):
        raise InputError(f"the tokens of the word {item.text[:40]!r} must be consecutive indices")
    return Word(item.text, tokens, item.tag, item.lemma, item.tag_confidence)


def _tree_from_json(
    brackets: str, key: str, leaves: Sequence[tuple[str, int, int]], language: str | None
) -> Tree:
    """Bracketed text writes white space as ``_``, so the exact leaves come from the tokens or words."""
    tree = parse_tree(brackets, source=f'"{key}"')
    if len(tree) != len(leaves):
        raise InputError(f'"{key}" has {len(tree)} leaves where {len(leaves)} are expected')
    offsets = tuple((start, end) for _, start, end in leaves)
    return replace(tree, leaves=tuple(text for text, _, _ in leaves), offsets=offsets, language=language)
