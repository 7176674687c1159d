"""Gold trees beside the text that a user would start from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, cycle, islice
from pathlib import Path

from nltk.tokenize.treebank import TreebankWordDetokenizer

from benchmarks.sets import UNIVERSAL
from verlan.evaluate.segmentation import passages
from verlan.evaluate.spans import spelled
from verlan.formats.conllu import read_conllu
from verlan.tree import Bracket, Tree

_TYPED_UNDERSCORES = re.compile(r"[@#].*|.*[./]\w.*|[A-Z][\w-]*_\d+|[\W_]+")
"""Handles, links, pseudonyms and smileys. In any other French leaf, ``_`` joins the words of a compound."""
_NO_SPACE = re.compile(r"(?<=\w['’]) (?=\w)|(?<=[(\[]) | (?=[,)\]…]|\.+(?: |$)|-[^\W\d])")


def detokenize_english(tree: Tree) -> str:
    """NLTK knows the side of a quote by its Penn spelling, which the tags give."""
    tagged = zip(tree.leaves, tree.tags, strict=True)
    return TreebankWordDetokenizer().detokenize(
        [tag if leaf == '"' and tag in ("``", "''") else leaf for leaf, tag in tagged]
    )


def detokenize_french(tree: Tree) -> str:
    """With the spaces that French typography keeps before ``?``, ``!``, ``:`` and ``;``."""
    words = (leaf if _TYPED_UNDERSCORES.fullmatch(leaf) else leaf.replace("_", " ") for leaf in tree.leaves)
    sides = cycle([' "', '" '])
    text = re.sub(r'(?:^| )"(?: |$)', lambda _: next(sides), " ".join(words))
    return _NO_SPACE.sub("", text).strip()


def texts_of(data_dir: Path, lang: str, split: str, gold: Sequence[Tree]) -> tuple[list[str], int]:
    """Each tree's text, and how many are their authors' own: those that Universal Dependencies has too."""
    sentences = read_conllu(data_dir / UNIVERSAL[lang].format(split=split))
    written = {_letters(sentence.text.split()): sentence.text for sentence in sentences}
    known = [written.get(_letters(tree.leaves)) for tree in gold]
    detokenize = {"fr": detokenize_french, "en": detokenize_english}[lang]
    texts = [text or detokenize(tree) for text, tree in zip(known, gold, strict=True)]
    return texts, sum(map(bool, known))


def paragraphs(path: Path) -> Iterator[tuple[Tree, str]]:
    """The tagged words and the raw text of each paragraph of a CoNLL-U file."""
    sentences = read_conllu(path)
    for passage in passages(read_conllu(path)):
        yield (
            joined([sentence.tree() for sentence in islice(sentences, len(passage.sentences))]),
            passage.text,
        )


def joined(trees: Sequence[Tree]) -> Tree:
    """Several sentences under one root."""
    starts = accumulate(map(len, trees), initial=0)
    return Tree(
        tuple(leaf for tree in trees for leaf in tree.leaves),
        tuple(tag for tree in trees for tag in tree.tags),
        tuple(
            Bracket(label, first + start, first + end)
            for tree, first in zip(trees, starts, strict=False)
            for label, start, end in tree.brackets
        ),
    )


def _letters(words: Iterable[str]) -> str:
    return "".join(map(spelled, words))
