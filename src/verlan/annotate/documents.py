"""Between drafts and the documents that the pipeline makes and the formats write."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from verlan.annotate.draft import FREE, Draft, Leaf, Node, Run, Slice
from verlan.document import Change, Document, Sentence, Token, Word
from verlan.languages import Language
from verlan.normalize.orthography import Orthography
from verlan.normalize.rewrite import normalized_text
from verlan.projection.onto_tokens import token_tags, token_tree
from verlan.projection.rules import ProjectionRules
from verlan.tokenize import Tokenizer
from verlan.tree import Tree
from verlan.treebank.clean import category

CORRECTED = Change("annotation", 1.0)


def run_of(text: str, tokens: tuple[Slice, ...], norm: str, words: tuple[Leaf, ...]) -> Run:
    """A run that is marked as a change unless it is spelled as it was typed."""
    return Run(tokens, norm, words, None if norm == text[tokens[0].start : tokens[-1].end] else CORRECTED)


def draft_of(document: Document, *, pin: int = FREE) -> Draft:
    """From a document whose sentences have words. A word without a tag gets an empty label, unpinned."""
    runs: list[Run] = []
    phrases: list[Node] = []
    starts = [0]
    for sentence in document.sentences:
        tree, first = sentence.normalized_tree, starts[-1]
        labels = tree.tags if tree else [word.tag or "" for word in sentence.words]
        leaves = [
            Leaf(word.text, label, pin if label else FREE, word.lemma)
            for word, label in zip(sentence.words, labels, strict=True)
        ]
        for places, words in sentence.alignment:
            tokens = sentence.tokens[places.start : places.stop]
            slices = tuple(Slice(token.start, token.end, token.kind) for token in tokens)
            norm = " ".join(filter(None, (token.norm for token in tokens)))
            norm = norm or document.text[slices[0].start : slices[-1].end]
            run = run_of(document.text, slices, norm, tuple(leaves[words.start : words.stop]))
            runs.append(run._replace(change=tokens[0].change or run.change))
        if tree:
            phrases += [Node(label, first + start, first + end, pin) for label, start, end in tree.brackets]
        starts.append(first + len(leaves))
    return Draft(document.text, tuple(runs), tuple(phrases), tuple(starts[1:-1]))


def sentences_of(draft: Draft) -> list[Sentence]:
    """The sentences with their tokens, their words and their trees over the words."""
    sentences = []
    for span, tree in zip(draft.sentences, draft.trees(), strict=True):
        sentence = Sentence([], normalized_tree=tree)
        for run in draft.runs[draft.runs_over(*span)]:
            places = range(len(sentence.tokens), len(sentence.tokens) + len(run.tokens))
            sentence.tokens += [Token(draft.text[i:j], i, j, kind, "") for i, j, kind in run.tokens]
            sentence.tokens[places[0]].norm, sentence.tokens[places[0]].change = run.norm, run.change
            sentence.words += [Word(one.text, places, category(one.label), one.lemma) for one in run.words]
        sentences.append(sentence)
    return sentences


class Projector:
    """Makes whole documents of drafts. It needs a language and no model."""

    def __init__(self, language: Language) -> None:
        self._language, self._name = language, language.name
        self._projection = ProjectionRules.of(language)
        self._orthography = Orthography.of(language)

    def trees(self, draft: Draft, *, typed: bool) -> Iterator[Tree]:
        """The trees over the standard words or the `typed` tokens, each leaf with its characters."""
        if not typed:
            offsets = tuple((run.start, run.end) for run in draft.runs for _ in run.words)
            for (start, end), tree in zip(draft.sentences, draft.trees(), strict=True):
                yield replace(tree, offsets=offsets[start:end], language=self._name)
            return
        for sentence, tree in zip(sentences_of(draft), draft.trees(), strict=True):
            offsets = tuple((token.start, token.end) for token in sentence.tokens)
            yield replace(token_tree(sentence, tree, self._projection), offsets=offsets, language=self._name)

    def __call__(self, draft: Draft) -> Document:
        document = Document(draft.text, sentences_of(draft), language=self._name)
        for sentence in document.sentences:
            assert sentence.normalized_tree is not None
            sentence.tree = token_tree(sentence, sentence.normalized_tree, self._projection)
            tags = token_tags(sentence, [word.tag or "" for word in sentence.words], self._projection)
            for token, tag in zip(sentence.tokens, tags, strict=True):
                token.tag = tag
        document.normalized = self._normalized(draft)
        return document

    def _normalized(self, draft: Draft) -> str:
        """Where an annotator has split a token, standard spelling has a space that the post lacks."""
        splits = [
            after.start
            for before, after in pairwise(draft.runs)
            if before.end == after.start and self._would_merge(before.norm, after.norm)
        ]
        text = " ".join(draft.text[start:end] for start, end in pairwise([0, *splits, len(draft.text)]))
        sentences = sentences_of(draft)
        for token in (token for sentence in sentences for token in sentence.tokens):
            shift = bisect_right(splits, token.start)
            token.start, token.end = token.start + shift, token.end + shift
        return normalized_text(Document(text, sentences), self._orthography)

    def _would_merge(self, before: str, after: str) -> bool:
        """Whether two spellings read as one word without a space. ``10`` ``km`` and ``do`` ``n't`` do not."""
        if not (before[-1].isalnum() and after[0].isalnum()):
            return False
        tokens = self._tokenizer.tokens(before + after, 0, len(before + after))
        return all(token.start != len(before) for token in tokens)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self._language)
