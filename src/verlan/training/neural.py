"""Training a neural model: a pretrained encoder on a treebank, then a small one on raw text; or fine-tuning."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Request
from verlan.errors import InputError
from verlan.evaluate.parseval import Conventions, score_trees
from verlan.languages import load_language
from verlan.lexicon import Lexicon
from verlan.neural.labels import Example, Labels
from verlan.neural.readers import WINDOW
from verlan.neural.sentences import Sentences
from verlan.neural.settings import PART, NeuralSettings, Schedule
from verlan.neural.training.distil import commonest_features, distil, word_vectors
from verlan.neural.training.learner import Learner
from verlan.neural.training.optimise import Run, use_threads
from verlan.neural.training.saving import arrays_of, learner_of
from verlan.pieces import split_request
from verlan.pipeline import load
from verlan.spelling import canonical
from verlan.store import MANIFEST, Model, pack_strings, shipped_languages
from verlan.training.calibration import calibrate
from verlan.training.examples import examples_of, raw_requests
from verlan.training.model import RESOURCES, base_of
from verlan.training.workspace import Report, Workspace, fingerprint, silent
from verlan.tree import Tree


def train_neural(
    trees: Sequence[Tree],
    output: str | Path,
    *,
    language: str | Path,
    encoder: str | None = None,
    base: str | Path | None = None,
    raw: Iterable[str] | None = None,
    dev: Sequence[Tree] = (),
    settings: NeuralSettings | None = None,
    seed: int = 0,
    threads: int = 1,
    data: Sequence[dict[str, str]] = (),
    overwrite: bool = False,
    report: Report = silent,
) -> Model:
    """Train a neural model into the folder `output`. Run again after an interruption, it resumes.

    With no `encoder`, the neural model of `base` is fine-tuned: by default the shipped one. An `encoder` is a
    name on the Hugging Face hub, or a folder. It is kept as it is, accurate and slow, unless there are `raw`
    posts on which to distil it into a small one. `dev` is scored at each epoch, and calibrates confidences.
    """
    spoken = load_language(language)
    if encoder and (encoder in shipped_languages() or (Path(encoder) / MANIFEST).is_file()):
        base, encoder = encoder, None
    lender = base_of(spoken, base)
    if raw is not None and not encoder:
        raise InputError("raw text is for distilling a pretrained encoder; name one with --encoder")
    if not encoder and not (lender and PART in lender):
        raise InputError("there is no neural model to fine-tune; name a pretrained encoder with --encoder")
    if not any(tree.brackets and len(tree) <= WINDOW for tree in trees):
        raise InputError(f"a parser needs bracketed trees of at most {WINDOW} words, and there is none")
    use_threads(threads)
    workspace = Workspace(Path(output), overwrite=overwrite)
    model = workspace.new_model(spoken, lender, RESOURCES)
    reader = load(lender.folder if lender else model.folder)
    trainer = Trainer(
        model=model,
        examples=examples_of(trees, reader),
        dev=examples_of(dev, reader),
        settings=settings or NeuralSettings(),
        seed=seed,
        checkpoints=workspace.checkpoints.folder,
        report=report,
    )
    if lender and not encoder:
        learner, data = trainer.tuned(lender), [*lender.manifest["parts"][PART].get("data", ()), *data]
    else:
        assert encoder
        text = None if raw is None else trainer.with_treebank(raw_requests(raw, reader))
        learner, data = trainer.teacher(encoder), [{"name": Path(encoder).name}, *data]
        if text:
            learner = trainer.student(learner, text, np.ones(len(text), np.int64))
    trainer.write(learner, data)
    calibrate(model, dev, dev)
    return workspace.publish(model)


@dataclass(kw_only=True)
class Trainer:
    """The stages that make the neural part of a model, which must already have its lexicon."""

    model: Model
    examples: Sequence[Example]
    dev: Sequence[Example]
    settings: NeuralSettings
    seed: int = 0
    checkpoints: Path | None = None
    report: Report = silent

    def __post_init__(self) -> None:
        if skipped := sum(len(example.tree) > WINDOW for example in self.examples):
            self.report(f"Leaving out {skipped:,} sentence(s) of more than {WINDOW} words")
        self.examples, self.dev = (
            [example for example in own if len(example.tree) <= WINDOW] for own in (self.examples, self.dev)
        )
        self._history = fingerprint(self.examples, [self.seed, self.settings.rarest, self.model.digest])

    def teacher(self, encoder: str) -> Learner:
        """A pretrained encoder, trained on the treebank."""
        self.report(f"Training {encoder} on {len(self.examples):,} sentences")
        run = self._run(self.settings.teaching, [encoder])
        learner = Learner.pretrained(encoder, Labels().extended(self.examples, self.settings.rarest))
        learner.learn(self.examples, run, self._scorer(learner))
        return learner

    def tuned(self, base: Model) -> Learner:
        """The small encoder of another model, trained further on the treebank."""
        self.report(f"Fine-tuning on {len(self.examples):,} sentences")
        run = self._run(self.settings.tuning, [base.digest])
        learner = learner_of(base, lambda labels: labels.extended(self.examples, self.settings.rarest))
        learner.learn(self.examples, run, self._scorer(learner))
        return learner

    def with_treebank(self, requests: Iterable[Request]) -> Sentences:
        """Text to distil on: some requests, in windows, then those of the treebank."""
        windows = (window for request in requests for window in split_request(request, WINDOW))
        return Sentences.of(chain(windows, (example.request for example in self.examples)))

    def student(self, teacher: Learner, text: Sentences, repeats: NDArray[np.int64]) -> Learner:
        """A small encoder that imitates `teacher`. An epoch has each sentence `repeats` times."""
        self.report(f"Distilling on {len(text.numbers):,} words")
        arrays = [array.tobytes() for array in (text.numbers, text.starts)]
        folder = self._checkpoint(text.spellings, arrays)
        vectors = word_vectors(teacher, teacher.read(text), self.report, folder)
        shape = self.settings.shape
        run = self._run(self.settings.distilling, [shape, repeats.tobytes()])
        features = commonest_features(text, Lexicon.load(self.model), shape.features)
        learner = Learner.small(features, teacher.labels, shape)
        distil(
            learner, learner.read(text), repeats, teacher.network.heads, vectors, run, self._scorer(learner)
        )
        return learner

    def write(self, learner: Learner, data: Sequence[dict[str, str]]) -> None:
        """Export a learner as the model's neural part."""
        self.report("Exporting to ONNX")
        requests = [example.request for example in self.examples]
        words = {canonical(word) for request in requests for word in request.words}
        arrays = {**arrays_of(learner, requests), "words": pack_strings(sorted(words))}
        self.model.write(PART, arrays, settings={"shape": asdict(learner.shape)}, data=data)

    def _run(self, schedule: Schedule, sources: Sequence[object]) -> Run:
        checkpoint = self._checkpoint(sources, [schedule])
        return Run(schedule=schedule, report=self.report, seed=self.seed, checkpoint=checkpoint).started()

    def _checkpoint(self, *sources: Iterable[object]) -> Path | None:
        """A stage's place on disk is named after its own sources and those of all the stages before."""
        self._history = fingerprint([self._history], *sources)
        return self.checkpoints and self.checkpoints / self._history

    def _scorer(self, learner: Learner) -> Callable[[], str]:
        conventions, gold = Conventions.of(load_language(self.model.language)), [one.tree for one in self.dev]

        def score() -> str:
            analyses = learner.parse([example.request for example in self.dev])
            found = (replace(one.tree, leaves=tree.leaves) for one, tree in zip(analyses, gold, strict=True))
            scores = score_trees(gold, found, conventions)
            return f", dev F1 {scores.f1:.2f}, tags {scores.tag_accuracy:.2f}"

        return score if self.dev else str
