"""Documents as JSON objects, one a line. A stage that did not run leaves its keys out."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import NoneType
from typing import Any

from verlan.document import Change, Document, Sentence, Token, Word
from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.formats.files import Source, read_lines, source_name
from verlan.tree import Tree

Json = dict[str, Any]

_DIGITS = 4
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# Legal inside a JSON string, but some readers end a line at them, and UTF-8 has no lone surrogates.
_UNSAFE = re.compile("[\x80-\x9f\u2028\u2029\ud800-\udfff]")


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
    return line if line.isascii() else _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def from_json(post: Json, *, language: str | None = None) -> Document:
    """The inverse of `to_json`. Other keys are ignored."""
    text = _field(post, "text", str)
    sentences = [_sentence_from_json(item, text, language) for item in _field(post, "sentences", list)]
    return Document(text, sentences, _field(post, "normalized", str, NoneType), language)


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
        result["normalized_tree"] = str(sentence.normalized_tree)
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
    return result


def _sentence_from_json(item: Json, text: str, language: str | None) -> Sentence:
    tokens = [_token_from_json(token, text) for token in _field(item, "tokens", list)]
    if not tokens:
        raise InputError("a sentence has no tokens")
    words = [_word_from_json(word) for word in _field(item, "words", list, NoneType) or ()]
    sentence = Sentence(tokens, words)
    if words and [index for link in sentence.alignment for index in link.tokens] != list(range(len(tokens))):
        raise InputError("the words of a sentence must cover its tokens once, in order")
    typed = [(token.text, token.start, token.end) for token in tokens]
    standard = [(word.text, tokens[word.tokens[0]].start, tokens[word.tokens[-1]].end) for word in words]
    sentence.tree = _tree_from_json(item, "tree", typed, language)
    sentence.normalized_tree = _tree_from_json(item, "normalized_tree", standard, language)
    sentence.confidence = _field(item, "confidence", float, int, NoneType)
    sentence.fallback = _field(item, "fallback", str, NoneType)
    return sentence


def _token_from_json(item: Json, text: str) -> Token:
    token = Token(_field(item, "text", str), _field(item, "start", int), _field(item, "end", int))
    if token.start < 0 or not token.text.strip() or text[token.start : token.end] != token.text:
        raise InputError(f"the token {token.text[:40]!r} is not at {token.start}..{token.end} in the text")
    token.kind = _field(item, "kind", str, NoneType) or token.kind
    token.norm = _field(item, "norm", str, NoneType)
    token.tag = _field(item, "tag", str, NoneType)
    if change := _field(item, "change", str, NoneType):
        token.change = Change(change, _field(item, "confidence", float, int))
    return token


def _word_from_json(item: Json) -> Word:
    text, indices = _field(item, "text", str), _field(item, "tokens", list)
    first = indices[0] if indices else None
    if not isinstance(first, int) or indices != list(range(first, first + len(indices))):
        raise InputError(f"the tokens of the word {text[:40]!r} must be consecutive indices")
    tag, lemma = _field(item, "tag", str, NoneType), _field(item, "lemma", str, NoneType)
    return Word(text, range(first, first + len(indices)), tag, lemma)


def _tree_from_json(
    item: Json, key: str, leaves: Sequence[tuple[str, int, int]], language: str | None
) -> Tree | None:
    """Bracketed text writes white space as ``_``, so the exact leaves come from the tokens or words."""
    brackets = _field(item, key, str, NoneType)
    if brackets is None:
        return None
    tree = parse_tree(brackets, source=f'"{key}"')
    if len(tree) != len(leaves):
        raise InputError(f'"{key}" has {len(tree)} leaves where {len(leaves)} are expected')
    offsets = tuple((start, end) for _, start, end in leaves)
    return replace(tree, leaves=tuple(text for text, _, _ in leaves), offsets=offsets, language=language)


def _field(item: object, key: str, *types: type) -> Any:
    if not isinstance(item, dict):
        raise InputError(f'expected an object with "{key}", found {type(item).__name__}')
    value = item.get(key)
    if not isinstance(value, types):
        problem = "missing" if value is None else f"{type(value).__name__}, not {types[0].__name__}"
        raise InputError(f'"{key}" is {problem}')
    return value
