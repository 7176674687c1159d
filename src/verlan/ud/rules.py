"""Lists of rules, each written ``conditions -> what follows``, and the search for those that fit a word."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from verlan.ud.conditions import Path, Reader, Test, all_of
from verlan.ud.nodes import Node

_SETTING = re.compile(r"\s*(?:([A-Za-z]+(?:\[[a-z]+\])?)=)?(\S+)")
_ATTACH = re.compile(r"\s*attach=")
_MOST_KINDS_OF_WORD = 50_000
_LABELS = ("tag", "upos", "kind", "rel")
"""The attributes that have few values, and that alone rule out every rule of a short list for most words."""
_labels_of = attrgetter(*_LABELS)


class Rule(NamedTuple):
    """What follows for a word that meets some conditions."""

    rank: int
    """Its place in its list."""
    value: str | None
    """What is written bare: a relation, or ``first`` or ``last`` in the rules that choose heads."""
    settings: dict[str, str]
    """The values of ``upos``, ``lemma`` and ``promote``."""
    features: tuple[str, ...]
    attach: Path | None


class Rules:
    """The rules of one list, in order.

    Most conditions compare an attribute of the word itself. Words that agree on those attributes are of one
    kind, and the list is narrowed down once for each kind, which leaves few rules to try on each word.
    """

    def __init__(self, lines: Iterable[str], lists: Mapping[str, Collection[str]]) -> None:
        self._rules: list[tuple[Test | None, Test | None, Rule]] = []
        self._tests_of_labels: list[Test | None] = []
        named: dict[str, set[str]] = {"word": set(), "lemma": set(), "upos": set()}
        for rank, line in enumerate(lines):
            conditions, arrow, outcome = line.rpartition("-> ")
            try:
                reader = Reader(conditions, lists)
                comparisons = reader.conditions()
                if reader.rest.strip() or not arrow:
                    raise ValueError("expected conditions, an arrow (->) and what follows from them")
                rule = _rule(rank, Reader(outcome, lists))
            except ValueError as error:
                raise ValueError(f"in the rule {line[:120]!r}: {error}") from None
            for comparison in comparisons:
                if comparison.attribute:
                    named.setdefault(comparison.attribute, set()).update(comparison.values)
            self._tests_of_labels.append(
                all_of([one.test for one in comparisons if one.attribute in _LABELS])
            )
            of_kind = [one.test for one in comparisons if one.attribute]
            of_context: list[Test] = [one.test for one in comparisons if not one.attribute]
            self._rules.append((all_of(of_kind), all_of([*of_context, *filter(None, [rule.attach])]), rule))
        self._words, self._lemmas = named.pop("word"), named.pop("lemma")
        self._attributes = attrgetter(*named)
        self._by_kind: dict[Any, list[tuple[Test | None, Rule]]] = {}
        self._may_fit: dict[Any, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._rules)

    def first(self, node: Node) -> Rule | None:
        for test, rule in self._candidates(node):
            if test is None or test(node):
                return rule
        return None

    def every(self, node: Node) -> list[Rule]:
        return [rule for test, rule in self._candidates(node) if test is None or test(node)]

    def may_fit(self, node: Node) -> bool:
        """Whether a rule could fit some word that has the `_LABELS` of this one."""
        if (found := self._may_fit.get(labels := _labels_of(node))) is None:
            found = self._may_fit[labels] = any(test is None or test(node) for test in self._tests_of_labels)
        return found

    def apply_first(self, nodes: Iterable[Node]) -> None:
        """Change each word in turn as the first rule that fits it says."""
        for node in nodes if self._rules else ():
            if self.may_fit(node) and (rule := self.first(node)):
                apply(rule, node)

    def _candidates(self, node: Node) -> list[tuple[Test | None, Rule]]:
        word, lemma = node.word, node.lemma
        kind = self._attributes(node), word in self._words and word, lemma in self._lemmas and lemma
        if (found := self._by_kind.get(kind)) is None:
            if len(self._by_kind) >= _MOST_KINDS_OF_WORD:
                self._by_kind.clear()
            found = [(test, rule) for fits, test, rule in self._rules if fits is None or fits(node)]
            self._by_kind[kind] = found
        return found


def apply(rule: Rule, node: Node) -> None:
    """Change a word as a rule says. A move that would make a cycle is not made."""
    if rule.attach and (head := rule.attach(node)) and node.head and not node.dominates(head):
        node.attach(head, node.rel)
    if settings := rule.settings:
        node.upos, node.lemma = settings.get("upos", node.upos), settings.get("lemma", node.lemma)
        if "promote" in settings:
            node.promote(settings["promote"])
    if rule.value and node.head:
        node.rel = rule.value


def _rule(rank: int, reader: Reader) -> Rule:
    value, settings, features, attach = None, {}, [], None
    while reader.rest.strip():
        if match := _ATTACH.match(reader.rest):
            reader.rest = reader.rest[match.end() :]
            attach = reader.path()
        elif match := _SETTING.match(reader.rest):
            reader.rest = reader.rest[match.end() :]
            if not match[1]:
                value = match[2]
            elif match[1] in ("upos", "lemma", "promote"):
                settings[match[1]] = match[2]
            elif match[1][0].isupper():
                features.append(match[0].strip())
            else:
                raise ValueError(f"{match[1]} is none of attach, promote, upos, lemma or a feature")
    return Rule(rank, value, settings, tuple(features), attach)
