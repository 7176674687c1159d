"""Tagging and parsing raw text in batches, over worker processes, with a checkpoint for each stretch."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from verlan.engine import Request
from verlan.pipeline import Pipeline
from verlan.pipeline.workers import ordered_map
from verlan.store import Arrays, pack_strings, unpack_strings
from verlan.training.model import TrainingJob
from verlan.training.treebanks import token_line
from verlan.training.workspace import fingerprint
from verlan.tree import Bracket, Tree

_BATCH = 250
_STRETCH = 25_000
"""Posts or sentences between two checkpoints: under a minute of work."""

Labeller = Callable[[Pipeline, Sequence[Any]], list[Tree]]


def tag_posts(pipeline: Pipeline, posts: Sequence[str]) -> list[Tree]:
    """The standard words and tags of each sentence of some posts."""
    return [
        Tree(tuple(word.text for word in sentence.words), tuple(str(word.tag) for word in sentence.words))
        for document in pipeline.batch(posts, until="tag")
        for sentence in document.sentences
    ]


def parse_tagged(pipeline: Pipeline, sentences: Sequence[Tree]) -> list[Tree]:
    """Parse with every tag supplied. The parser ignores those it does not know, and puts them back after."""
    requests = [Request(tree.leaves, dict(enumerate(tree.tags))) for tree in sentences]
    return [analysis.tagged for analysis in pipeline.engine.parse(requests) if not analysis.fallback]


def parse_words(pipeline: Pipeline, sentences: Sequence[Tree]) -> list[Tree]:
    """Parse as the pipeline does, and keep the trees that needed no fallback."""
    documents = pipeline.batch([token_line(tree) for tree in sentences], tokenized=True)
    parsed = (sentence for document in documents for sentence in document.sentences)
    return [
        sentence.normalized_tree for sentence in parsed if sentence.normalized_tree and not sentence.fallback
    ]


def label(
    labeller: Labeller, pipeline: Pipeline, inputs: Sequence[Any], job: TrainingJob, doing: str
) -> list[Tree]:
    """All that `labeller` makes of `inputs`. `doing` names the work in progress reports."""

    def compute(stretch: Sequence[Any]) -> Arrays:
        batches = [stretch[start : start + _BATCH] for start in range(0, len(stretch), _BATCH)]
        workers = job.threads if len(batches) > 8 * job.threads else 1
        results = ordered_map(partial(labeller, pipeline), batches, workers)
        rows = ([tree.leaves, tree.tags, tree.brackets] for trees in results for tree in trees)
        return {"trees": pack_strings(map(json.dumps, rows))}

    trees = []
    for start in range(0, len(inputs), _STRETCH):
        job.report(f"{doing}: {start:,} of {len(inputs):,}")
        stretch = inputs[start : start + _STRETCH]
        name = fingerprint(stretch, [labeller.__name__, pipeline.model.digest])
        for row in unpack_strings(job.checkpoints(name, partial(compute, stretch))["trees"]):
            leaves, tags, brackets = json.loads(row)
            trees.append(Tree(tuple(leaves), tuple(tags), tuple(Bracket(*bracket) for bracket in brackets)))
    return trees
