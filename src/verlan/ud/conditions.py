"""The conditions of the tables' rules, such as ``upos=NOUN !child[rel=det]``, compiled into functions.

docs/dependency-rules.md describes the notation for those who write tables.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from verlan.ud.nodes import Node, without_subtype

Test = Callable[[Node], object]
Path = Callable[[Node], Node | None]

_ATTRIBUTES = {
    name: name
    for name in (
        "word",
        "text",
        "lemma",
        "tag",
        "upos",
        "kind",
        "listed",
        "inflection",
        "rel",
        "side",
        "feats",
        "phrase",
    )
} | {"in": "within", "function": "functions"}
_COMPARISON = re.compile(r"\s*(\w+)(?:(!?=)([^\s\[\]]+)|(!?~)/([^/]+)/)")
_STEP = re.compile(r"\s*(!?)(\w+)(\[?)")
_DEEPEST = 20
_LONGEST_HESITATION = 4


def _subject(node: Node) -> Node | None:
    """Of a verb, of the word that an auxiliary helps, or of the first conjunct."""
    verb = node.head if without_subtype(node.rel) in ("aux", "cop") else node
    for clause in (verb, verb.head if verb and verb.rel == "conj" else None):
        for child in clause.children if clause else ():
            if child.rel.startswith(("nsubj", "csubj", "expl:subj")):
                return child
    return None


def _earlier(node: Node) -> Sequence[Node]:
    return [sister for sister in reversed(node.sisters) if sister.at < node.at]


def _later(node: Node) -> Sequence[Node]:
    return [sister for sister in node.sisters if sister.at > node.at]


def _repeat(node: Node) -> Node | None:
    """The same word said again, past any hesitation: ``le, euh, le``."""
    other = node.next
    for _ in range(_LONGEST_HESITATION):
        if other is None or other.upos not in ("PUNCT", "INTJ"):
            break
        other = other.next
    return other if other and other.word == node.word and other.tag == node.tag else None


def _neighbour(step: int) -> Path:
    def find(node: Node) -> Node | None:
        sisters = node.sisters
        at = sisters.index(node) + step if sisters else -1
        return sisters[at] if 0 <= at < len(sisters) else None

    return find


_TO_ONE: dict[str, Path] = {name: attrgetter(name) for name in ("head", "prev", "next", "left", "right")}
_TO_ONE |= {
    "subject": _subject,
    "repeat": _repeat,
    "prev_sister": _neighbour(-1),
    "next_sister": _neighbour(1),
}
_TO_SEVERAL: dict[str, Callable[[Node], Sequence[Node]]] = {
    "child": attrgetter("children"),
    "sibling": lambda node: [one for one in node.head.children if one is not node] if node.head else (),
    "sister": lambda node: [one for one in node.sisters if one is not node],
    "earlier": _earlier,
    "later": _later,
}


class Comparison(NamedTuple):
    """A test. If one attribute of the word itself decides it: that attribute, and the values it names."""

    test: Test
    attribute: str | None = None
    values: frozenset[str] = frozenset()


class Reader:
    """Reads conditions from the start of a text, and leaves the rest of it in `rest`."""

    def __init__(self, text: str, lists: Mapping[str, Collection[str]]) -> None:
        self.rest, self._lists, self._depth = text, lists, 0

    def conditions(self) -> list[Comparison]:
        found = []
        while self.rest.strip() and not self.rest.lstrip().startswith("]"):
            if comparison := self._take(_COMPARISON):
                found.append(self._comparison(*comparison.groups()))
            elif self.rest.lstrip().startswith("!"):
                found.append(Comparison(_negated(self.path())))
            else:
                found.append(Comparison(self.path()))
        return found

    def path(self) -> Path:
        """Steps between dots, each with any conditions in square brackets. It finds the nearest such word."""
        step = self._take(_STEP)
        if step is None or not (step[2] in _TO_ONE or step[2] in _TO_SEVERAL):
            raise ValueError(f"expected a comparison or one of {', '.join([*_TO_ONE, *_TO_SEVERAL])}")
        self._depth += 1
        if self._depth > _DEEPEST:
            raise ValueError(f"conditions are nested more than {_DEEPEST} deep")
        test = all_of([one.test for one in self.conditions()]) if step[3] else None
        if step[3] and not self._take(re.compile(r"\s*\]")):
            raise ValueError("a square bracket is not closed")
        first = _step(step[2], test)
        onward = self.path() if self._take(re.compile(r"\.")) else None
        self._depth -= 1
        return first if onward is None else lambda node: (found := first(node)) and onward(found)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.rest):
            self.rest = self.rest[match.end() :]
        return match

    def _comparison(self, name: str, equals: str, listed: str, matches: str, pattern: str) -> Comparison:
        if name not in _ATTRIBUTES or (matches and name == "function"):
            raise ValueError(f"{name} is none of {', '.join(_ATTRIBUTES)}")
        attribute = _ATTRIBUTES[name]
        get = attrgetter(attribute)
        if matches:
            try:
                search = re.compile(pattern).search
            except re.error as error:
                raise ValueError(f"/{pattern}/ is not a regular expression: {error}") from None
            wanted = matches == "~"
            is_open = name in ("word", "text", "lemma")
            return Comparison(
                lambda node: bool(search(get(node) or "")) is wanted, None if is_open else attribute
            )
        values = frozenset(value for item in listed.split("|") for value in self._values(item))
        test: Test
        if name == "function":
            test = lambda node: not values.isdisjoint(node.functions)  # noqa: E731
        elif name == "rel":
            test = lambda node: node.rel in values or without_subtype(node.rel) in values  # noqa: E731
        else:
            test = lambda node: get(node) in values  # noqa: E731
        return Comparison(
            test if equals == "=" else _negated(test), None if name == "text" else attribute, values
        )

    def _values(self, item: str) -> Collection[str]:
        if not (item.startswith("@") and item[1:]):
            return [item]
        if item[1:] not in self._lists:
            raise ValueError(f"there is no list named {item[1:]}")
        return self._lists[item[1:]]


def all_of(tests: Sequence[Test]) -> Test | None:
    """One test that makes all of these, in order; ``None`` if there are none."""
    if len(tests) < 2:
        return tests[0] if tests else None
    first, second, *others = tests
    if (rest := all_of(others)) is None:
        return lambda node: first(node) and second(node)
    return lambda node: first(node) and second(node) and rest(node)


def _negated(test: Test) -> Test:
    return lambda node: not test(node)


def _step(name: str, test: Test | None) -> Path:
    if name in _TO_ONE:
        one = _TO_ONE[name]
        return one if test is None else lambda node: found if (found := one(node)) and test(found) else None
    several = _TO_SEVERAL[name]
    return lambda node: next(filter(test, several(node)), None)
