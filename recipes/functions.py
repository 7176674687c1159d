"""The function labeller. It learns from the treebanks' trees, and from the parser's trees of their words."""

from dataclasses import asdict
from math import ceil

from recipes.grammar import Treebanks
from recipes.job import Job
from verlan.clusters import Clusters
from verlan.engine import Request
from verlan.grammar.engine import GrammarEngine
from verlan.grammar.functions import PART, FunctionLabeller
from verlan.grammar.functions_training import FunctionSettings
from verlan.languages.lexicon import Lexicon

NEEDS = ("lexicon", "clusters", "tagger", "grammar")


class Options(Treebanks, kw_only=True):
    most_parsed: int = 15_000
    longest_parsed: int = 45
    """In sentences, and in words. Parsing is nearly all of this step's time."""
    settings: FunctionSettings = FunctionSettings()


def build(job: Job, options: Options) -> None:
    trees = options.trees(job.language)
    sample = [tree for tree in trees if 0 < len(tree) <= options.longest_parsed]
    sample = sample[:: ceil(len(sample) / options.most_parsed)]
    analyses = GrammarEngine(job.model, functions=False).parse([Request(tree.leaves) for tree in sample])
    labeller = FunctionLabeller.train(
        trees,
        job.language,
        Clusters.load(job.model),
        lexicon=Lexicon.load(job.model),
        parses=[(tree, analysis.tree) for tree, analysis in zip(sample, analyses, strict=True)],
        settings=options.settings,
    )
    job.write(PART, labeller.to_arrays(), asdict(options.settings))
    job.report(f"{len(trees):,} trees")
