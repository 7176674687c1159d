"""Treebanks and raw posts as the pipeline would hand them to the neural engine, its own mistakes included."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from verlan.document import Link, Sentence, Word
from verlan.engine import Analysis, Request
from verlan.neural.heads import Example
from verlan.pipeline import Pipeline
from verlan.projection.meta import whole
from verlan.projection.onto_words import links_of
from verlan.projection.register import PART as REGISTER
from verlan.training.treebanks import over_words
from verlan.tree import Tree, escape_leaf

_BATCH = 256
_LAYER_FIELDS = ("tree", "morphology", "dependencies", "entities", "corrections")


class Typed(NamedTuple):
    """A tree over standard words, the tokens that were typed for it, and the links between the two."""

    tree: Tree
    tokens: Sequence[str]
    links: Sequence[Link]

    @classmethod
    def plain(cls, tree: Tree) -> "Typed":
        """A tree whose words were typed as they stand."""
        return cls(tree, tree.leaves, [Link(range(at, at + 1), range(at, at + 1)) for at in range(len(tree))])


def in_learned_style(trees: Sequence[Tree], base: Pipeline) -> list[Tree]:
    """Trees as an engine should learn them. One that chooses between two styles learned the nested."""
    return [base.styles.nested(tree) if REGISTER in base.model and tree.brackets else tree for tree in trees]


def examples_of(trees: Sequence[Tree], reader: Pipeline) -> list[Example]:
    """From trees over standard words, or over tokens as typed."""
    over = over_words(trees, reader.language, reader if reader.has_engine else None)
    typed = [
        Typed(words, tree.leaves, list(links_of(tree, reader.projection)))
        for tree, words in zip(trees, over, strict=True)
    ]
    return read_examples(typed, reader)


def read_examples(
    sentences: Sequence[Typed], reader: Pipeline, *, foreign_tags: bool = False
) -> list[Example]:
    """A tree's request has the normaliser's words wherever they are as many as the tree's."""
    lines = (" ".join(map(escape_leaf, one.tokens)) for one in sentences)
    examples = []
    for gold, document in zip(sentences, reader.pipe(lines, until="normalize", tokenized=True), strict=True):
        reading = document.sentences[0]
        read = {tokens: reading.words[words.start : words.stop] for tokens, words in reading.alignment}
        words: list[Word] = []
        for tokens, own in gold.links:
            agreed = len(read.get(tokens, ())) == len(own)
            words += read[tokens] if agreed else [Word(gold.tree.leaves[at], tokens) for at in own]
        request = whole(Sentence(reading.tokens, words), reader.projection).request
        examples.append(Example(request, Analysis(gold.tree), ["tags"] if foreign_tags else []))
    return examples


def raw_requests(posts: Iterable[str], reader: Pipeline, *, tokenized: bool = False) -> Iterator[Request]:
    """The request for each distinct sentence of some posts."""
    documents = reader.pipe(posts, until="normalize", tokenized=tokenized)
    sentences = (sentence for document in documents for sentence in document.sentences)
    seen = set()
    while batch := list(islice(sentences, _BATCH)):
        framed = (
            reader.frame(batch) if reader.has_engine else [whole(one, reader.projection) for one in batch]
        )
        for request in (one.request for one in framed):
            if (key := hash(tuple(request.typed))) not in seen:
                seen.add(key)
                yield request


def merged(examples: Iterable[Example]) -> list[Example]:
    """One example for a sentence whose layers came from several files, so that training reads it once."""
    kept: list[Example] = []
    latest: dict[tuple[str, ...], int] = {}
    for example in examples:
        key = *example.request.words, *example.request.typed
        layers = {name: value for name in _LAYER_FIELDS if (value := getattr(example.gold, name)) is not None}
        if key in latest and all(getattr(kept[latest[key]].gold, name) is None for name in layers):
            request, gold, foreign = kept[latest[key]]
            kept[latest[key]] = Example(request, gold._replace(**layers), [*foreign, *example.foreign])
        else:
            latest[key] = len(kept)
            kept.append(example)
    return kept
