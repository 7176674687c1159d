"""The grammars, from the treebanks alone. The step `self_training` replaces them with better ones."""

from collections import Counter
from collections.abc import Sequence

from recipes.corpus import Corpus
from recipes.job import Job
from verlan.grammar.settings import TrainingSettings
from verlan.languages import Language
from verlan.languages.tables import Table
from verlan.training.grammars import train_product, write_product
from verlan.training.workspace import Checkpoints
from verlan.tree import Tree, split_label
from verlan.treebank.styles import Styles

NEEDS = ("clusters",)


class Treebanks(Table, kw_only=True):
    """The options of every step that learns from phrase-structure trees."""

    treebanks: list[Corpus]
    rarest_label: int = 1
    """Trees with a label that is in fewer trees are left out: each malformed label would slow every parse."""

    def trees(self, language: Language) -> list[Tree]:
        trees = [tree for corpus in self.treebanks for tree in nested_trees(corpus, language)]
        labels = list(map(_labels, trees))
        counts = Counter(label for own in labels for label in own)
        rare = {label for label, count in counts.items() if count < self.rarest_label}
        return [tree for tree, own in zip(trees, labels, strict=True) if rare.isdisjoint(own)]


class Options(Treebanks, kw_only=True):
    settings: TrainingSettings = TrainingSettings()


def nested_trees(corpus: Corpus, language: Language) -> list[Tree]:
    """A treebank's trees, with their clauses in the style that the engines learn."""
    trees = corpus.trees()
    return list(map(Styles(language).nested, trees)) if corpus.source.flat_clauses else trees


def _labels(tree: Tree) -> set[tuple[str, str]]:
    phrases = {("phrase", split_label(bracket.label)[0]) for bracket in tree.brackets}
    return phrases | {("tag", split_label(tag)[0]) for tag in tree.tags}


def build(job: Job, options: Options, parses: Sequence[Tree] = ()) -> None:
    """`parses` are a better parser's trees of raw text."""
    trees, settings = [*options.trees(job.language), *parses], options.settings
    checkpoints = Checkpoints(job.checkpoints)
    product = train_product(trees, job.model, settings, threads=job.threads, checkpoints=checkpoints)
    write_product(job.model, product, settings, job.credits)
    job.report(f"{settings.grammars} grammars from {len(trees):,} trees")
