"""Models that differ from a shipped one in one respect."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import verlan
from benchmarks.sets import TREEBANKS, raw, trees
from recipes.corpus import Folders
from recipes.recipe import Recipe
from verlan.adapt import AdaptSettings, adapt
from verlan.store import Model
from verlan.training.model import TrainingJob, score_model, train_grammars, train_tagger
from verlan.training.workspace import Checkpoints
from verlan.tree import Tree

RAW = {"fr": ("tweets", "chat", "wikipedia-talk", "reviews"), "en": ("social", "reddit", "sms")}
SELF_TRAINING_SENTENCES = 15_000
COMPARED_CYCLES = {"fr": 5, "en": 4}
"""The paper's 70,000 sentences, and the shipped English model's six cycles, would take hours."""


class Variants:
    def __init__(self, data_dir: Path, work: Path, lang: str) -> None:
        self.data_dir, self.work, self.lang = data_dir, work, lang
        recipe = Recipe.of(lang, Folders(data_dir))
        self.language, self.grammar = recipe.language, recipe.step("grammar").options
        self.dev = {name: trees(data_dir, pattern, "dev") for name, pattern in TREEBANKS[lang].items()}

    @cached_property
    def trees(self) -> list[Tree]:
        return self.grammar.trees(self.language)

    def trained(self, *, trees: Sequence[Tree] | None = None, folds: int = 0, **changes: object) -> Path:
        """The shipped model with other grammars and no neural part; given `trees`, with their tagger too."""
        folder = shutil.copytree(
            Model.open(self.lang).folder, self.work / f"variant-{self.lang}", dirs_exist_ok=True
        )
        model = Model.open(folder)
        del model.manifest["parts"]["neural"]
        model.write_manifest()
        settings = replace(self.grammar.settings, **changes)
        job = TrainingJob(
            checkpoints=Checkpoints(self.work), settings=settings, folds=folds, threads=os.cpu_count() or 1
        )
        if trees:
            train_tagger(model, trees, job)
        train_grammars(model, trees or self.trees, job)
        return folder

    def self_trained(self) -> Path:
        folder = self.work / f"self-trained-{self.lang}"
        if not folder.exists():
            corpora = (raw(self.data_dir, self.lang, name) for name in RAW[self.lang])
            posts = (post for corpus in corpora for post in islice(corpus, 15_000))
            settings = AdaptSettings(sentences=SELF_TRAINING_SENTENCES)
            baseline = self.trained(cycles=COMPARED_CYCLES[self.lang], grammars=4)
            adapt(
                baseline,
                posts,
                folder,
                source=self.trees,
                settings=settings,
                forget=True,
                threads=os.cpu_count() or 1,
            )
        Model.open(folder).copy_part(Model.open(self.lang), "normalizer")
        return folder

    def scores(self, model: str | Path, **options: object) -> list[float]:
        """F1 and tag accuracy on each dev set."""
        nlp = verlan.load(model, engine="grammar", functions=False, **options)
        found = (score_model(nlp, gold) for gold in self.dev.values())
        return [figure for scores in found for figure in (scores.f1, scores.tag_accuracy)]

    @property
    def columns(self) -> list[str]:
        """The headings of `scores`."""
        return [f"{name} dev {measure}" for name in self.dev for measure in ("F1", "tags")]
