"""Word clusters over the treebanks' training words and raw text together."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from recipes.corpus import Corpus
from recipes.job import Job
from verlan.clusters import ClusterSettings, brown_clusters
from verlan.clusters.paths import PART
from verlan.languages.tables import Table
from verlan.tokenize import Tokenizer

NEEDS = ("tokenizer",)


class Options(Table):
    treebanks: list[Corpus]
    """Their words are counted as they stand."""
    texts: list[Corpus]
    """These go through the tokenizer."""
    settings: ClusterSettings = ClusterSettings()


def build(job: Job, options: Options) -> None:
    clusters = brown_clusters(_sentences(options, Tokenizer.load(job.model)), options.settings)
    job.write(PART, clusters.to_arrays(), asdict(options.settings))
    job.report(f"{len(clusters):,} words of {sum(clusters.counts.values()):,} tokens")


def _sentences(options: Options, tokenizer: Tokenizer) -> Iterator[Sequence[str]]:
    for corpus in options.treebanks:
        yield from (tree.leaves for tree in corpus.trees())
    for corpus in options.texts:
        for post in map(tokenizer, corpus.texts()):
            yield from ([token.text for token in sentence.tokens] for sentence in post.sentences)
