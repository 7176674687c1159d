"""Neural training: a pretrained encoder on a treebank, then a small one on raw text; or fine-tuning."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from verlan.engine import Request
from verlan.engine.pieces import split_request
from verlan.errors import InputError
from verlan.evaluate.parseval import Conventions, score_trees
from verlan.languages import load_language
from verlan.languages.lexicon import Lexicon
from verlan.languages.spelling import canonical
from verlan.neural.labels import Example, Labels
from verlan.neural.readers import WINDOW
from verlan.neural.sentences import Sentences
from verlan.neural.settings import PART, NeuralSettings, Schedule
from verlan.neural.training.distil import commonest_features, imitation, word_vectors
from verlan.neural.training.learner import Learner
from verlan.neural.training.optimise import Lesson, Run, optimise, seed_weights, use_threads
from verlan.neural.training.saving import arrays_of, learner_of
from verlan.neural.training.variation import with_variations
from verlan.pipeline import load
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
        text = None if raw is None else trainer.text_of(raw_requests(raw, reader))
        learner, data = trainer.teacher(encoder), [{"name": Path(encoder).name}, *data]
        if text:
            learner = trainer.distilled(trainer.student(text), learner, text)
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

    @cached_property
    def labels(self) -> Labels:
        return Labels().extended(self.examples, self.settings.rarest)

    def teacher(self, encoder: str) -> Learner:
        """A pretrained encoder, trained on the treebank."""
        self.report(f"Training {encoder} on {len(self.examples):,} sentences")
        self._start([encoder])
        return self.taught(Learner.pretrained(encoder, self.labels), self.examples, self.settings.teaching)

    def tuned(self, base: Model) -> Learner:
        """The small encoder of another model, trained further on the treebank."""
        self.report(f"Fine-tuning on {len(self.examples):,} sentences")
        self._start([base.digest])
        learner = learner_of(base, lambda labels: labels.extended(self.examples, self.settings.rarest))
        return self.taught(learner, self.examples, self.settings.tuning)

    def student(self, text: Sentences) -> Learner:
        """An untrained small encoder, with the vocabulary of some text."""
        shape = self.settings.shape
        self._start([shape], text.spellings)
        return Learner.small(
            commonest_features(text, Lexicon.load(self.model), shape.features), self.labels, shape
        )

    def text_of(self, requests: Iterable[Request]) -> Sentences:
        """What to distil on: some requests, in windows, then the treebank's, then varied copies of those."""
        windows = (window for request in requests for window in split_request(request, WINDOW))
        text = Sentences.of(chain(windows, (example.request for example in self.examples)))
        chosen = np.arange(len(text) - len(self.examples), len(text)).repeat(self.settings.variations)
        return with_variations(text, chosen, Lexicon.load(self.model), np.random.default_rng(self.seed))

    def taught(self, learner: Learner, examples: Sequence[Example], schedule: Schedule) -> Learner:
        """The same learner, after it has learned from trees."""
        self._start(examples)
        return self._optimised(learner, [learner.lesson(examples)], schedule)

    def distilled(self, student: Learner, teacher: Learner, text: Sentences) -> Learner:
        """The same student, after it has learned from a teacher and from the treebank."""
        self.report(f"Distilling on {len(text.numbers):,} words")
        folder = self._start(text.spellings, [text.numbers.tobytes(), text.starts.tobytes()])
        vectors = word_vectors(teacher, teacher.read(text), self.report, folder)
        lessons = imitation(student, text, teacher.network.heads, vectors), student.lesson(self.examples)
        return self._optimised(student, lessons, self.settings.distilling)

    def write(self, learner: Learner, data: Sequence[dict[str, str]]) -> None:
        """Export a learner as the model's neural part."""
        self.report("Exporting to ONNX")
        requests = [example.request for example in self.examples]
        words = {canonical(word) for request in requests for word in request.words}
        arrays = {**arrays_of(learner, requests), "words": pack_strings(sorted(words))}
        self.model.write(PART, arrays, settings={"shape": asdict(learner.shape)}, data=data)

    def _optimised(self, learner: Learner, lessons: Sequence[Lesson], schedule: Schedule) -> Learner:
        run = Run(schedule=schedule, report=self.report, seed=self.seed, checkpoint=self._start([schedule]))
        optimise(learner.network, lessons, run, self._scorer(learner))
        return learner

    def _start(self, *sources: Iterable[object]) -> Path | None:
        """Seed a step, and name its place on disk after its own sources and those of all the steps before."""
        seed_weights(self.seed)
        self._history = fingerprint([self._history], *sources)
        return self.checkpoints and self.checkpoints / self._history

    def _scorer(self, learner: Learner) -> Callable[[], str]:
        conventions, gold = Conventions.of(load_language(self.model.language)), [one.tree for one in self.dev]

        def score() -> str:
            analyses = learner.parse([example.request for example in self.dev])
            found = (
                replace(one.tagged, leaves=tree.leaves) for one, tree in zip(analyses, gold, strict=True)
            )
            scores = score_trees(gold, found, conventions)
            return f", dev F1 {scores.f1:.2f}, tags {scores.tag_accuracy:.2f}"

        return score if self.dev else str
