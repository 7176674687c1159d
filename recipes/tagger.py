"""The grammar engine's tagger."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from recipes.corpus import Corpus
from recipes.job import Job
from recipes.ud_tags import tagged_tree, usual_compounds
from verlan.clusters import Clusters
from verlan.languages.lexicon import Lexicon
from verlan.languages.tables import Table
from verlan.tagger import Tagger, TaggerSettings
from verlan.tagger.model import PART
from verlan.tree import Tree, split_label

NEEDS = ("lexicon", "clusters")

_NO_TAGS = {"_", "XX"}
"""What CoNLL-U files have for a word that was left untagged."""


class Options(Table):
    treebanks: list[Corpus]
    """Those whose conventions the tagger follows."""
    auxiliary: list[Corpus] = []
    """Those that it only learns from."""
    settings: TaggerSettings = TaggerSettings()


class TaggedSentences(NamedTuple):
    """What `Tagger.train` takes as `sentences` and as `auxiliary`."""

    sentences: list[Tree]
    auxiliary: list[list[Tree]]


def tagged_sentences(treebanks: Sequence[Corpus], auxiliary: Sequence[Corpus]) -> TaggedSentences:
    """Sentences with a tag that the `treebanks` lack are left out."""
    own = [tree for corpus in treebanks for tree in corpus.trees()]
    known = {split_label(tag)[0] for tree in own for tag in tree.tags} - _NO_TAGS
    compounds = usual_compounds(own) if any(corpus.source.tags_from_features for corpus in auxiliary) else {}

    def read(corpus: Corpus) -> list[Tree]:
        if corpus.source.tags_from_features:
            return [tagged_tree(sentence, compounds) for sentence in corpus.sentences()]
        return corpus.trees()

    def usable(trees: list[Tree]) -> list[Tree]:
        return [tree for tree in trees if all(split_label(tag)[0] in known for tag in tree.tags)]

    return TaggedSentences(usable(own), [usable(read(corpus)) for corpus in auxiliary])


def build(job: Job, options: Options) -> None:
    sentences, auxiliary = tagged_sentences(options.treebanks, options.auxiliary)
    lexicon, clusters = Lexicon.load(job.model), Clusters.load(job.model)
    tagger = Tagger.train(sentences, lexicon, clusters, options.settings, auxiliary=auxiliary)
    # Rebuilding either part changes the features under the tagger; a test compares these digests.
    used = {part: job.model.manifest["parts"][part]["sha256"] for part in NEEDS if part in job.model}
    job.write(PART, tagger.to_arrays(), asdict(options.settings) | {"trained_with": used})
    job.report(f"{len(tagger.tags)} tags from {len(sentences) + sum(map(len, auxiliary)):,} sentences")
