"""Any mix of brackets, CoNLL-U and entity files, as examples for the neural engine."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import TypeVar

from verlan.document import Document
from verlan.errors import InputError
from verlan.evaluate.pairing import annotated_files
from verlan.formats.conllu import EMPTY, ConlluSentence, read_conllu
from verlan.formats.detect import detect
from verlan.formats.iob import read_iob
from verlan.neural.heads import Example
from verlan.neural.settings import WINDOW
from verlan.pipeline import Pipeline
from verlan.training.annotations import Span, entity_examples, universal_examples
from verlan.training.examples import examples_of, merged
from verlan.training.treebanks import trees_in
from verlan.training.workspace import Report, silent
from verlan.tree import Tree

Gold = Tree | ConlluSentence | Document
"""A tree or a tagged sentence; a sentence of Universal Dependencies; or a post with its entities."""

_Item = TypeVar("_Item")
_FEWEST_TO_HOLD_OUT, _MOST_HELD_OUT = 10, 300


def read_gold(paths: Iterable[Path]) -> list[Gold]:
    """What some files in any annotated format hold, or folders of them."""
    gold: list[Gold] = []
    for path in annotated_files(list(paths)):
        format, source = detect(path)
        found: Iterable[Gold] = (
            read_conllu(source)
            if format == "conllu"
            else read_iob(source)
            if format == "iob2"
            else trees_in(source, format)
        )
        before = len(gold)
        gold += found
        if len(gold) == before:
            raise InputError.at(path, "there is no annotated sentence in this file")
    return gold


def held_out(gold: Sequence[_Item]) -> tuple[list[_Item], list[_Item]]:
    """What to learn from, and a tenth to score on; none if that would be too few to tell anything."""
    count = min(len(gold) // 10, _MOST_HELD_OUT)
    chosen = set(Random(0).sample(range(len(gold)), count if count >= _FEWEST_TO_HOLD_OUT else 0))
    return [one for at, one in enumerate(gold) if at not in chosen], [gold[at] for at in sorted(chosen)]


def gold_examples(
    gold: Sequence[Gold], reader: Pipeline, *, upos_as_tags: bool = False, report: Report = silent
) -> list[Example]:
    """Examples of the sentences that fit the encoder's window, as `reader` would give them to an engine."""
    examples = [
        *examples_of([one for one in gold if isinstance(one, Tree)], reader),
        *universal_examples(
            [one for one in gold if isinstance(one, ConlluSentence)], reader, upos_as_tags=upos_as_tags
        ),
        *entity_examples([(one.text, _entities(one)) for one in gold if isinstance(one, Document)], reader),
    ]
    kept = [example for example in examples if len(example.request.words) <= WINDOW]
    if len(kept) < len(examples):
        report(f"Leaving out {len(examples) - len(kept):,} sentence(s) of more than {WINDOW} words")
    return merged(kept)


def _entities(post: Document) -> list[Span]:
    return [(one.start, one.end, one.label) for sentence in post.sentences for one in sentence.entities or ()]


def has_own_tags(gold: Iterable[Gold]) -> bool:
    """Whether any sentence has a treebank's tags, and not only universal ones."""
    return any(
        isinstance(one, Tree) or (isinstance(one, ConlluSentence) and one.rows[0].xpos != EMPTY)
        for one in gold
    )
