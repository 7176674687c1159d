"""A sentence's `ud_words`, from an engine's dependencies or, failing those, from its tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest

from verlan.document import Sentence, Token, UdWord, Word
from verlan.engine.protocol import Analysis, Dependencies
from verlan.store import Model, shipped_languages
from verlan.ud.derivation import derive
from verlan.ud.morphology import Dictionary, Inflector
from verlan.ud.nodes import Node, line_up, release
from verlan.ud.places import places_of
from verlan.ud.punctuation import attach_marks, uncross_marks
from verlan.ud.repair import repair_auxiliaries, repair_tree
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
        line_up(nodes if learned else inner)
        if learned:
            _take(inner, learned)
        else:
            for node in inner:
                if node.upos == "PROPN":
                    node.listed = self.dictionary.listed(node.text)
            derive(inner, analysis.tagged, rules)
            line_up(nodes)
        if len(inner) < len(nodes):
            self._attach_meta(nodes, inner)
        nodes = self._split(nodes)
        rules.lemmas.apply_first(nodes)
        rules.always.apply_first(nodes)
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
        tokens, dictionary = sentence.tokens, self.dictionary
        nodes = [
            Node(at, word.text, word.tag or "", "", word.lemma or "", tokens[word.tokens.start].kind)
            for at, word in enumerate(sentence.words)
        ]
        if morphology := analysis.morphology:
            stands_for = dictionary.stands_for
            for node, upos, features in zip(nodes[start:], *morphology, strict=False):
                if not (node.lemma and stands_for(node.tag, upos)):
                    node.tag = dictionary.tag_for(node.text, node.tag, upos)
                    node.lemma = dictionary.lemma(node.text, node.tag)
                node.upos, node.feats = upos, features
        if not morphology or len(morphology.upos) < len(nodes):
            others = [node.source for node in nodes if not node.upos]
            tags = universal_tags(sentence, self._language, analysis.tree, start, others)
            for at, tag in zip(others, tags, strict=True):
                nodes[at].upos = tag or "X"
        return nodes

    def _attach_meta(self, nodes: Sequence[Node], inner: Sequence[Node]) -> None:
        root = next(node for node in inner if node.head is None)
        meta = [*nodes[: inner[0].at], *nodes[inner[-1].at + 1 :]]
        for node in meta:
            node.lemma = node.lemma or node.text
            node.attach(root, "parataxis")
        self._rules.meta.apply_first(meta)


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


def _take(nodes: Sequence[Node], learned: Dependencies) -> None:
    for node, head, relation, confidence in zip_longest(nodes, *learned):
        node.attach(nodes[head - 1] if head else None, relation)
        node.confidence = confidence


def _ud_words(nodes: Sequence[Node], sentence: Sentence) -> list[UdWord]:
    """The finished words. The nodes are unlinked on the way, so they cannot be used afterwards."""
    words, tokens = sentence.words, sentence.tokens
    result: list[UdWord] = []
    ends_by_start: dict[int, int] = {}  # The runs of several nodes that are read from the same tokens.
    first = last_token = -1
    for node in nodes:
        run, head = words[node.source].tokens, node.head
        if run.start == last_token:
            ends_by_start[first] = len(result) + 1
        else:
            first, last_token = len(result), run.start
        result.append(
            UdWord(
                node.text,
                node.lemma,
                node.upos,
                node.feats or "",
                head.at + 1 if head else 0,
                node.rel,
                run,
                node.source,
                tokens[last_token].start,
                tokens[run.stop - 1].end,
                node.confidence,
            )
        )
    for start, end in ends_by_start.items():
        _share_out(nodes[start:end], result[start:end], tokens)
    release(nodes)
    return result


def _share_out(nodes: Sequence[Node], words: Sequence[UdWord], tokens: Sequence[Token]) -> None:
    """Give each of the words that are read from the same tokens its own characters."""
    run, spelled = words[0].tokens, [node.contraction or node.text for node in nodes if not node.fused]
    places = iter(places_of(spelled, tokens[run.start : run.stop]))
    for node, word in zip(nodes, words, strict=True):
        if not node.fused:
            place = next(places)
        word.start, word.end = place
