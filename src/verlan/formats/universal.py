"""Universal part-of-speech tags, from a language's own tags by the rules of its ``upos.toml``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

from verlan.document import Sentence
from verlan.errors import InputError
from verlan.languages import load_language
from verlan.spelling import canonical
from verlan.tree import Tree
from verlan.treebank.clean import category

UPOS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905

_FURTHEST_NEXT = 6
"""How many words a rule looks ahead. It covers a negation, an inverted subject and a few adverbs."""


@dataclass(frozen=True)
class Rule:
    """A word takes `upos` if it has one of `tags` and meets each condition that is not empty."""

    upos: str
    tags: frozenset[str]
    words: frozenset[str] = frozenset()
    lemmas: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    """Of its token. A word of digits is a ``number`` whatever its token says."""
    previous: frozenset[str] = frozenset()
    """The tag of the word before."""
    next: frozenset[str] = frozenset()
    """The tag of the first word after it whose tag is not in `skip`."""
    skip: frozenset[str] = frozenset()
    parents: frozenset[str] = frozenset()
    """The phrase just above it."""
    before_phrases: frozenset[str] = frozenset()
    """A phrase that follows it under the same parent."""


@dataclass(frozen=True)
class UniversalTable:
    """How a language's words appear in Universal Dependencies."""

    tags: Mapping[str, str]
    rules: Mapping[str, Sequence[Rule]]
    """By tag. The first that fits overrides `tags`."""
    contractions: Mapping[str, Sequence[Sequence[str]]]
    """For ``word/TAG``, the form, lemma and tag of each word that UD cuts it into."""
    clitics: frozenset[str]
    """Words that form a multiword token with the word they are attached to."""
    subjects: frozenset[str]
    predicates: frozenset[str]
    """The function labels of what never heads a copula's clause, and of what does."""

    def tag(self, tag: str) -> str:
        """The universal tag for a tag alone. A compound tag gives that of its last part."""
        known = self.tags.get(tag) or self.tags.get(tag.rpartition("+")[2])
        return known or (tag if tag in UPOS else "X")


@lru_cache(maxsize=16)
def universal_table(language: str | None) -> UniversalTable:
    """With no language or no table, tags that are already universal stay, and the others give ``X``."""
    table = load_language(language).table("upos") if language else {}
    rules: dict[str, list[Rule]] = {}
    for number, entry in enumerate(table.get("rule", ()), 1):
        if not {"upos", "tags"} <= entry.keys() <= {part.name for part in fields(Rule)}:
            known = ", ".join(part.name for part in fields(Rule))
            raise InputError(
                f"{language}: rule {number} of upos.toml needs upos and tags, and may have {known}"
            )
        rule = Rule(entry["upos"], **{key: frozenset(entry[key]) for key in entry if key != "upos"})
        for tag in rule.tags:
            rules.setdefault(tag, []).append(rule)
    lists = (frozenset(table.get(key, ())) for key in ("clitics", "subjects", "predicates"))
    return UniversalTable(table.get("tags", {}), rules, table.get("contractions", {}), *lists)


def universal_tags(sentence: Sentence, language: str | None) -> list[str | None]:
    """The universal tag of each word; ``None`` for a word with no tag."""
    table = universal_table(language)
    context = _Context(sentence)
    result: list[str | None] = []
    for position, word in enumerate(sentence.words):
        if word.tag is None:
            result.append(None)
            continue
        fitting = (rule.upos for rule in table.rules.get(word.tag, ()) if context.fits(rule, position))
        result.append(next(fitting, None) or table.tag(word.tag))
    return result


class _Context:
    """What the rules may ask about the words of one sentence."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.words = sentence.words
        self.spellings = [canonical(word.text).lower() for word in self.words]

    def fits(self, rule: Rule, position: int) -> bool:
        word, spelling = self.words[position], self.spellings[position]
        return not (
            (rule.words and spelling not in rule.words)
            or (rule.lemmas and (word.lemma or spelling) not in rule.lemmas)
            or (rule.kinds and self._kind(position) not in rule.kinds)
            or (rule.previous and (position == 0 or self.words[position - 1].tag not in rule.previous))
            or (rule.next and self._next_tag(position, rule.skip) not in rule.next)
            or (rule.parents and self._phrases[position][0] not in rule.parents)
            or (rule.before_phrases and rule.before_phrases.isdisjoint(self._phrases[position][1]))
        )

    def _kind(self, position: int) -> str:
        word = self.words[position]
        return "number" if word.text.isdigit() else self.sentence.tokens[word.tokens[0]].kind

    def _next_tag(self, position: int, skip: frozenset[str]) -> str | None:
        following = self.words[position + 1 : position + 1 + _FURTHEST_NEXT]
        return next((word.tag for word in following if word.tag not in skip), None)

    @cached_property
    def _phrases(self) -> list[tuple[str, list[str]]]:
        """For each word, its parent's category and those of the later phrases under that parent."""
        tree = self.sentence.normalized_tree or Tree((), ())
        if len(tree) != len(self.words):
            return [("", [])] * len(self.words)
        of_brackets, of_leaves = tree.parents()
        last_start: dict[int, dict[str, int]] = {parent: {} for parent in range(-1, len(of_brackets))}
        for bracket, parent in zip(tree.brackets, of_brackets, strict=True):
            last_start[parent][category(bracket.label)] = bracket.start
        return [
            (
                category(tree.brackets[parent].label) if parent >= 0 else "",
                [name for name, start in last_start[parent].items() if start > position],
            )
            for position, parent in enumerate(of_leaves)
        ]
