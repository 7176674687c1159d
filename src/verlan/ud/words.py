"""A sentence's `ud_words`, from an engine's dependencies or, failing those, from its tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from verlan.document import Sentence, UdWord, Word
from verlan.engine.protocol import Analysis, Dependencies
from verlan.store import Model, shipped_languages
from verlan.tree import Bracket, Tree
from verlan.ud.derivation import derive
from verlan.ud.morphology import Dictionary, Inflector
from verlan.ud.nodes import Node, line_up
from verlan.ud.places import Place, places_of
from verlan.ud.punctuation import attach_marks, uncross_marks
from verlan.ud.repair import repair_auxiliaries, repair_tree
from verlan.ud.rules import Rules, apply
from verlan.ud.splitting import Splitter
from verlan.ud.tables import rule_book
from verlan.ud.upos import universal_tags


class UdBuilder:
    """The steps from standard words to UD words, which are the same for every engine."""

    def __init__(self, language: str | None, dictionary: Dictionary) -> None:
        self._language, self.dictionary = language, dictionary
        self._rules = rule_book(language)
        self._split = Splitter(self._rules.words, dictionary)
        self._inflector = Inflector(self._rules, dictionary)

    def __call__(self, sentence: Sentence, analysis: Analysis, start: int = 0) -> list[UdWord]:
        """`analysis` covers the words from `start` on. Any words before and after those are meta-text."""
        rules, learned = self._rules, analysis.dependencies
        nodes = self._nodes(sentence, analysis, start)
        inner = nodes[start : start + len(learned.heads if learned else analysis.tagged)]
        line_up(inner)
        if learned:
            self._take(inner, learned)
        else:
            for node in inner:
                if node.upos == "PROPN":
                    node.listed = self.dictionary.listed(node.text)
            derive(inner, analysis.tagged, rules)
        if len(inner) < len(nodes):
            self._attach_meta(nodes, inner)
        nodes = self._split(nodes)
        self._inflector.set_lemmas(nodes)
        _apply_first(rules.always, nodes)
        repair_auxiliaries(nodes, rules)
        self._inflector.set_features(nodes)
        repair_tree(nodes, rules)
        if not learned:
            attach_marks(nodes, rules.punctuation)
        uncross_marks(nodes)
        return _ud_words(nodes, sentence)

    def without_heads(self, sentence: Sentence) -> list[UdWord]:
        """What tags alone tell. Every head is 0 and every relation empty, which only CoNLL-U can show."""
        nodes = self._split(self._nodes(sentence, Analysis(), 0))
        for node in nodes:
            node.head, node.rel, node.upos = None, "", node.upos if sentence.words[node.source].tag else ""
        return _ud_words(nodes, sentence)

    def _nodes(self, sentence: Sentence, analysis: Analysis, start: int) -> list[Node]:
        words, tokens, tree = sentence.words, sentence.tokens, analysis.tree
        if tree and len(tree) < len(words):
            brackets = [Bracket(label, first + start, end + start) for label, first, end in tree.brackets]
            tree = Tree(("",) * len(words), ("",) * len(words), tuple(brackets))
        tags = universal_tags(sentence, self._language, tree)
        nodes = [
            Node(at, word.text, word.tag or "", upos or "X", word.lemma or "", tokens[word.tokens.start].kind)
            for at, (word, upos) in enumerate(zip(words, tags, strict=True))
        ]
        if morphology := analysis.morphology:
            for node, upos, features in zip(nodes[start:], *morphology, strict=False):
                if upos != node.upos or not node.lemma:
                    node.tag = self.dictionary.tag_for(node.text, node.tag, upos)
                    node.lemma = self.dictionary.lemma(node.text, node.tag)
                node.upos, node.feats = upos, features
        return nodes

    def _take(self, nodes: Sequence[Node], learned: Dependencies) -> None:
        for node, head, relation in zip(nodes, learned.heads, learned.relations, strict=True):
            node.attach(nodes[head - 1] if head else None, relation)
        for node, confidence in zip(nodes, learned.confidences, strict=False):
            node.confidence = confidence

    def _attach_meta(self, nodes: Sequence[Node], inner: Sequence[Node]) -> None:
        root = next(node for node in inner if node.head is None)
        line_up(nodes)
        meta = [*nodes[: inner[0].at], *nodes[inner[-1].at + 1 :]]
        for node in meta:
            node.lemma = node.lemma or node.text
            node.attach(root, "parataxis")
        _apply_first(self._rules.meta, meta)


def ud_words_of(sentence: Sentence, language: str | None) -> list[UdWord]:
    """Its `ud_words`; or, for a sentence from a treebank or an earlier stage, what its tree or tags tell."""
    if sentence.ud_words:
        return sentence.ud_words
    builder = _builder_of(language)
    tree = sentence.normalized_tree if sentence.words else sentence.tree
    words = sentence.words or [
        Word(one.text, range(at, at + 1), one.tag) for at, one in enumerate(sentence.tokens)
    ]
    if not (language and tree and tree.brackets and len(tree) == len(words)):
        return builder.without_heads(Sentence(sentence.tokens, words))
    lemmatised = [
        replace(word, lemma=word.lemma or builder.dictionary.lemma(word.text, word.tag or ""))
        for word in words
    ]
    return builder(Sentence(sentence.tokens, lemmatised), Analysis(tree))


@lru_cache(maxsize=16)
def _builder_of(language: str | None) -> UdBuilder:
    """With the lexicon of the language's shipped model, if it has one."""
    from verlan.languages.lexicon import Lexicon

    lexicon = (
        Lexicon.load(Model.open(language)) if language and language in shipped_languages() else Lexicon()
    )
    return UdBuilder(language, Dictionary(language, lexicon))


def _apply_first(rules: Rules, nodes: Sequence[Node]) -> None:
    for node in nodes:
        if rule := rules.first(node):
            apply(rule, node)


def _ud_words(nodes: Sequence[Node], sentence: Sentence) -> list[UdWord]:
    words, tokens = sentence.words, sentence.tokens
    places: list[Place] = []
    for run, group in groupby(nodes, key=lambda node: words[node.source].tokens):
        linked = list(group)
        if len(linked) == 1:
            places.append((tokens[run.start].start, tokens[run.stop - 1].end))
            continue
        spelled = [node.contraction or node.text for node in linked if not node.fused]
        found = iter(places_of(spelled, tokens[run.start : run.stop]))
        for node in linked:
            places.append(places[-1] if node.fused else next(found))
    return [
        UdWord(
            node.text,
            node.lemma,
            node.upos,
            node.feats or "",
            node.head.at + 1 if node.head else 0,
            node.rel,
            words[node.source].tokens,
            node.source,
            start,
            end,
            node.confidence,
        )
        for node, (start, end) in zip(nodes, places, strict=True)
    ]
