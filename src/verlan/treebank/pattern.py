"""Tree patterns in the notation of Tregex (Levy and Andrew 2006), read into nested conditions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import NamedTuple

import regex

from verlan.errors import InputError
from verlan.tree import escape_leaf, split_label
from verlan.treebank.search_relations import OPERATOR, Relation, relation

MAX_NESTING = 50
"""Brackets, ``!`` and ``?`` inside one another. Patterns are read by recursion; trees never are."""
MAX_REPEATS = 100_000
"""Of ``{n}`` in a regular expression, those of its groups multiplied. Compiling it writes each one out."""
_REGEX_SECONDS = 2.0
_REPEAT = regex.compile(r"(\)?)\s*+\{\s*+0*+([1-9][0-9]{0,9})")

_TOKEN = regex.compile(
    rf"""(?P<regex>/(?:\\.|[^\\/])*+/i?(?!\w))
    | (?P<quoted>"(?:\\.|[^\\"])*+")
    | (?P<operator>{OPERATOR})
    | (?P<word>[^\s()\[\]/|@!\#&=?<>.,$:"~;]+(?:\$(?=[\s)\]|=]|$))?)
    | (?P<sign>\S)""",
    regex.VERBOSE,
)


@dataclass(frozen=True)
class Node:
    """A node whose label passes a test, and which meets a condition."""

    accepts: Callable[[str], bool]
    name: str | None
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Related:
    """Some node in this relation to ours matches."""

    relation: Relation
    node: Node


@dataclass(frozen=True)
class Combined:
    """Conditions under ``&``, ``|``, ``!`` or ``?``."""

    sign: str
    parts: tuple[Condition, ...]


Condition = Related | Combined


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


def parse_pattern(text: str) -> tuple[Node, tuple[str, ...]]:
    """The first node of a pattern, from which the rest hangs, and the names that the pattern gives."""
    parser = _Parser(text)
    node = parser.node(depth=0, with_conditions=True)
    if parser.peek().kind != "end":
        raise parser.expected("a relation such as < or $")
    return node, tuple(parser.names)


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [
            _Token(match.lastgroup or "", match[0], match.start() + 1) for match in _TOKEN.finditer(text)
        ]
        self.tokens.append(_Token("end", "", len(text) + 1))
        self.position = 0
        self.names: list[str] = []

    def peek(self, ahead: int = 0) -> _Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def skip(self, sign: str) -> bool:
        found = self.peek().text == sign
        self.position += found
        return found

    def expected(self, what: str) -> InputError:
        token = self.peek()
        found = repr(token.text) if token.text else "the end of the pattern"
        return _error(token, f"expected {what}, found {found}")

    def close(self, sign: str) -> None:
        if not self.skip(sign):
            raise self.expected(f"a relation or {sign}")

    def deeper(self, depth: int) -> int:
        if depth >= MAX_NESTING:
            raise _error(self.peek(), f"more than {MAX_NESTING} levels of nesting")
        return depth + 1

    def node(self, depth: int, *, with_conditions: bool) -> Node:
        """In ``A < B < C`` both relations are A's: only a first or bracketed node takes conditions."""
        if self.skip("("):
            node = self.node(self.deeper(depth), with_conditions=True)
            self.close(")")
        else:
            node = Node(self.description(), self.name(), ())
        if with_conditions and self.at_condition():
            return Node(node.accepts, node.name, (*node.conditions, self.alternatives(depth)))
        return node

    def description(self) -> Callable[[str], bool]:
        negated, bare = self.skip("!"), self.skip("@")
        tests = [self.label()]
        while self.peek().text == "|" and self.peek(1).kind in ("word", "quoted", "regex"):
            self.take()
            tests.append(self.label())

        @lru_cache(maxsize=1 << 16)
        def accepts(label: str) -> bool:
            label = split_label(label)[0] if bare else escape_leaf(label)
            return any(test(label) for test in tests) != negated

        return accepts

    def label(self) -> Callable[[str], bool]:
        if self.peek().kind not in ("word", "quoted", "regex"):
            if self.peek().text in ("/", '"'):
                raise _error(self.peek(), f"this {self.peek().text} is never closed")
            raise self.expected('a label, a "quoted" label, a /regex/ or __')
        token = self.take()
        if token.kind == "regex":
            return _regex_test(token)
        if token.text == "__":
            return lambda _: True
        literal = regex.sub(r"\\(.)", r"\1", token.text[1:-1]) if token.kind == "quoted" else token.text
        return escape_leaf(literal).__eq__

    def name(self) -> str | None:
        if not self.skip("="):
            return None
        if self.peek().kind != "word":
            raise self.expected("a name after =")
        token = self.take()
        if token.text in self.names:
            raise _error(token, f"the name {token.text} is already taken")
        self.names.append(token.text)
        return token.text

    def at_condition(self) -> bool:
        return self.peek().kind == "operator" or self.peek().text in ("!", "?", "[", "(")

    def alternatives(self, depth: int) -> Condition:
        """A name may come back in another alternative, since only one of them binds it."""
        before = list(self.names)
        parts = [self.conjunction(depth)]
        while self.skip("|"):
            given, self.names = self.names, list(before)
            parts.append(self.conjunction(depth))
            self.names = list(dict.fromkeys(given + self.names))
        return Combined("|", tuple(parts))

    def conjunction(self, depth: int) -> Condition:
        parts = [self.condition(depth)]
        while self.skip("&") or self.at_condition():
            parts.append(self.condition(depth))
        return Combined("&", tuple(parts))

    def condition(self, depth: int) -> Condition:
        if self.peek().text in ("!", "?"):
            return Combined(self.take().text, (self.condition(self.deeper(depth)),))
        for opening, closing in ("[]", "()"):
            if self.skip(opening):
                inner = self.alternatives(self.deeper(depth))
                self.close(closing)
                return inner
        if self.peek().kind != "operator":
            raise self.expected("a relation such as < or $")
        token = self.take()
        if (found := relation(token.text)) is None:
            raise _error(token, f"{token.text} is not a supported relation")
        if self.peek().text == "=":
            raise _error(self.peek(), "a name cannot be referred back to; describe the node instead")
        return Related(found, self.node(depth, with_conditions=False))


def _regex_test(token: _Token) -> Callable[[str], bool]:
    body, _, flags = token.text[1:].rpartition("/")
    repeats = [(bool(of_group), int(count)) for of_group, count in _REPEAT.findall(body)]
    largest = max((count for of_group, count in repeats if not of_group), default=1)
    if largest * prod(count for of_group, count in repeats if of_group) > MAX_REPEATS:
        raise _error(token, f"this regular expression repeats more than the limit of {MAX_REPEATS:,} times")
    try:
        compiled = regex.compile(body, regex.IGNORECASE if flags else 0)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise _error(token, f"bad regular expression ({error})") from None

    def test(label: str) -> bool:
        try:
            return compiled.search(label, timeout=_REGEX_SECONDS) is not None
        except (TimeoutError, MemoryError):
            raise _error(token, f"this regular expression backtracks without end on {label[:40]!r}") from None

    return test


def _error(token: _Token, cause: str) -> InputError:
    return InputError(f"pattern, column {token.column}: {cause}")
