"""The grammars again, from the treebanks and the neural part's surest parses of raw posts."""

from collections.abc import Iterator
from random import Random

import verlan
from recipes import grammar
from recipes.corpus import Corpus
from recipes.job import Job
from verlan.training.examples import raw_requests
from verlan.tree import Tree

TAUGHT_BY = ("neural",)


class Options(grammar.Options, kw_only=True):
    words: dict[Corpus, int]
    """How much of each raw corpus is parsed. More would make the grammars larger and slower."""
    least_confidence: float = 0.8
    timed_lines: int = 3_000
    """The last lines of every corpus are left out, since speed is measured on them."""


def build(job: Job, options: Options) -> None:
    parser, parses = verlan.load(job.model.folder, engine="neural"), []
    for corpus, words in options.words.items():
        lines = list(corpus.lines())[: -options.timed_lines or None]
        analyses = parser.engine.parse(list(raw_requests(_sample(lines, words), parser)))
        sure: list[Tree] = [one.tree for one in analyses if one.confidence > options.least_confidence]
        job.report(f"{len(sure):,} of {len(analyses):,} parses of {corpus.key} are sure")
        parses += sure
    grammar.build(job, options, parses)


def _sample(lines: list[str], words: int) -> Iterator[str]:
    """Lines at random, of at most so many words in all."""
    Random(0).shuffle(lines)
    for line in lines:
        words -= len(line.split())
        if words < 0:
            return
        yield line
