"""The grammar that Tregex and Semgrex share: nodes, names, and relations under ``&``, ``|``, ``!``, ``?``."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar

import regex

from verlan.errors import InputError
from verlan.treebank.pattern_lexemes import VALUES, Lexeme, lexemes_of, values_test
from verlan.treebank.pattern_parts import Combined, Condition, Description, Node, Test

MAX_NESTING = 50
"""Brackets, ``!`` and ``?`` inside one another. Patterns are read by recursion; trees never are."""
MAX_RELATIONS = 200
"""For each relation, a search holds one byte for every node of a batch, so this bounds its memory."""

_ATTRIBUTES = ("word", "typed", "lemma", "upos", "tag", "deprel", "entity", "ner")
_SYNONYMS = {"pos": "tag", "cpos": "upos"}
_FEATURE_LISTS = ("feats", "morphofeatures")
_FEATURE = regex.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?")


class PatternParser(ABC):
    """Reads one pattern. A notation says how it describes a node and how it writes a relation."""

    notation: ClassVar[regex.Pattern[str]]
    a_relation: ClassVar[str]
    """How an error message says that a relation was expected."""

    def __init__(self, text: str) -> None:
        self.lexemes = list(lexemes_of(text, self.notation))
        self.position = self.relations = 0
        self.names: list[str] = []

    @abstractmethod
    def description(self) -> Description: ...

    @abstractmethod
    def related(self, operator: Lexeme, depth: int) -> Condition:
        """The condition that starts with an operator, which has been taken."""

    def pattern(self) -> Node:
        """The first node, from which the rest hangs."""
        node = self.node(depth=0, with_conditions=True)
        if self.peek().kind != "end":
            raise self.expected(self.a_relation)
        return node

    def peek(self, ahead: int = 0) -> Lexeme:
        return self.lexemes[min(self.position + ahead, len(self.lexemes) - 1)]

    def take(self) -> Lexeme:
        self.position += 1
        return self.lexemes[self.position - 1]

    def skip(self, sign: str) -> bool:
        found = self.peek().text == sign
        self.position += found
        return found

    def expected(self, what: str) -> InputError:
        lexeme = self.peek()
        found = repr(lexeme.text[:40]) if lexeme.text else "the end of the pattern"
        return lexeme.error(f"expected {what}, found {found}")

    def require(self, sign: str, what: str) -> None:
        if not self.skip(sign):
            raise self.expected(what)

    def deeper(self, depth: int) -> int:
        if depth >= MAX_NESTING:
            raise self.peek().error(f"more than {MAX_NESTING} levels of nesting")
        return depth + 1

    def node(self, depth: int, *, with_conditions: bool = False) -> Node:
        """In ``A < B < C`` both relations are A's: only a first or bracketed node takes conditions."""
        if self.peek().text == "=" and self.position:
            raise self.peek().error("a name cannot be referred back to; describe the node instead")
        if self.skip("("):
            node = self.node(self.deeper(depth), with_conditions=True)
            self.require(")", "a relation or )")
        else:
            node = Node(self.description(), self.name())
        if with_conditions and self.at_condition():
            return replace(node, conditions=(*node.conditions, self.alternatives(depth)))
        return node

    def values(self, what: str) -> list[Lexeme]:
        """Words, quoted words or regular expressions, between bars."""
        if self.peek().kind not in VALUES:
            raise self.expected(f'{what}, a "quoted" one or a /regex/')
        lexemes = [self.take()]
        while self.peek().text == "|" and self.peek(1).kind in VALUES:
            self.take()
            lexemes.append(self.take())
        return lexemes

    def attributes(self, *, features: bool = False) -> tuple[Test, ...]:
        """What follows an opening brace, as in ``{lemma:chat;Number:Plur}``."""
        tests: list[Test] = []
        while not self.skip("}"):
            if tests:
                self.require(";", '; or } (a value with a sign in it goes in "quotes")')
            tests += self._attribute(features)
        return tuple(tests)

    def _attribute(self, is_feature: bool) -> tuple[Test, ...]:
        if self.peek().kind != "word":
            raise self.expected("an attribute, as in {lemma:chat}, or }")
        key = self.take()
        if key.text == "$":
            return (values_test("deprel", [key._replace(text="root")]),)
        if key.text in _FEATURE_LISTS and not is_feature:
            for sign in ":{":
                self.require(sign, f"features, as in {key.text}:{{Number:Plur}}")
            return self.attributes(features=True)
        name = _SYNONYMS.get(key.text, key.text)
        if not (_FEATURE.fullmatch(name) or (name in _ATTRIBUTES and not is_feature)):
            known = f"{', '.join(_ATTRIBUTES)}, or a feature such as Number"
            raise key.error(f"{key.text[:40]!r} is no attribute; write name:value, with {known}")
        negated = self.skip("!")
        self.require(":", f"a colon and a value after {key.text}")
        lexemes = self.values("a value")
        while (
            name == "deprel" and self.peek().text == ":" and lexemes[-1].kind == self.peek(1).kind == "word"
        ):
            self.take()
            subtype, *others = self.values("a subtype")
            lexemes[-1:] = [lexemes[-1]._replace(text=f"{lexemes[-1].text}:{subtype.text}"), *others]
        return (values_test(name, lexemes, negated=negated),)

    def name(self) -> str | None:
        if not self.skip("="):
            return None
        if self.peek().kind != "word":
            raise self.expected("a name after =")
        lexeme = self.take()
        if lexeme.text in self.names:
            raise lexeme.error(f"the name {lexeme.text} is already taken")
        self.names.append(lexeme.text)
        return lexeme.text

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
                self.require(closing, f"a relation or {closing}")
                return inner
        if self.peek().kind != "operator":
            raise self.expected(self.a_relation)
        self.relations += 1
        if self.relations > MAX_RELATIONS:
            raise self.peek().error(f"more than {MAX_RELATIONS} relations")
        return self.related(self.take(), depth)
