"""The edited text that noisiness is measured against."""

from dataclasses import asdict

from recipes.corpus import Corpus
from recipes.job import Job
from verlan.languages.tables import Table
from verlan.noisiness import PART, NoisinessSettings, Reference

NEEDS = ()


class Options(Table):
    edited: Corpus
    genres: list[str] = []
    """The edited ones, if the treebank has others."""


def build(job: Job, options: Options) -> None:
    arrays = Reference.of(" ".join(tree.leaves) for tree in options.edited.trees(options.genres)).to_arrays()
    job.write(PART, arrays, asdict(NoisinessSettings()))
    job.report(f"{len(arrays['counts']):,} trigrams in {arrays['counts'].sum():,} characters")
