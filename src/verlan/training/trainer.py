"""The stages that make the neural part of a model: teaching, distilling and fine-tuning."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from verlan.engine import Request
from verlan.engine.pieces import split_request
from verlan.evaluate.parseval import Conventions
from verlan.languages import load_language
from verlan.languages.lexicon import Lexicon
from verlan.languages.spelling import canonical
from verlan.neural.heads import Example, Heads
from verlan.neural.sentences import Sentences
from verlan.neural.settings import PART, WINDOW, NeuralSettings, Schedule
from verlan.neural.training.distillation import commonest_features, imitation, word_vectors
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import Objective, Run, optimise, seed_weights
from verlan.neural.training.saving import arrays_of, restored
from verlan.neural.training.supervision import supervision
from verlan.neural.training.variation import with_variations
from verlan.store import Model, pack_strings
from verlan.training.scores import described, layer_scores
from verlan.training.workspace import Report, fingerprint, silent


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
        if skipped := sum(len(example.request.words) > WINDOW for example in self.examples):
            self.report(f"Leaving out {skipped:,} sentence(s) of more than {WINDOW} words")
        self.examples, self.dev = (
            [example for example in own if len(example.request.words) <= WINDOW]
            for own in (self.examples, self.dev)
        )
        self._history = fingerprint(self.examples, [self.seed, self.settings.rarest, self.model.digest])

    @cached_property
    def heads(self) -> Heads:
        return Heads({}).extended(self.examples, self.settings.rarest)

    def teacher(self, encoder: str) -> TorchModel:
        """A pretrained encoder, trained on the treebank."""
        self.report(f"Training {encoder} on {len(self.examples):,} sentences")
        self._start([encoder])
        return self.taught(TorchModel.pretrained(encoder, self.heads), self.examples, self.settings.teaching)

    def tuned(self, base: Model) -> TorchModel:
        """The small encoder of another model, trained further on the treebank."""
        self.report(f"Fine-tuning on {len(self.examples):,} sentences")
        self._start([base.digest])
        trainee = restored(base, lambda heads: heads.extended(self.examples, self.settings.rarest))
        return self.taught(trainee, self.examples, self.settings.tuning)

    def student(self, text: Sentences) -> TorchModel:
        """An untrained small encoder, with the vocabulary of some text."""
        shape = self.settings.shape
        self._start([shape], text.spellings)
        return TorchModel.small(
            commonest_features(text, Lexicon.load(self.model), shape.features), self.heads, shape
        )

    def text_of(self, requests: Iterable[Request]) -> Sentences:
        """What to distil on: some requests, in windows, then the treebank's, then varied copies of those."""
        windows = (window for request in requests for window in split_request(request, WINDOW))
        text = Sentences.of(chain(windows, (example.request for example in self.examples)))
        chosen = np.arange(len(text) - len(self.examples), len(text)).repeat(self.settings.variations)
        return with_variations(text, chosen, Lexicon.load(self.model), np.random.default_rng(self.seed))

    def taught(self, trainee: TorchModel, examples: Sequence[Example], schedule: Schedule) -> TorchModel:
        """The same trainee, after it has learned from trees."""
        self._start(examples)
        return self._optimised(trainee, [supervision(trainee, examples)], schedule)

    def distilled(self, student: TorchModel, teacher: TorchModel, text: Sentences) -> TorchModel:
        """The same student, after it has learned from a teacher and from the treebank."""
        self.report(f"Distilling on {len(text.numbers):,} words")
        folder = self._start(text.spellings, [text.numbers.tobytes(), text.starts.tobytes()])
        vectors = word_vectors(teacher, teacher.read(text), self.report, folder)
        objectives = (
            imitation(student, text, teacher.heads, teacher.network.heads, vectors),
            supervision(student, self.examples),
        )
        return self._optimised(student, objectives, self.settings.distilling)

    def write(self, trainee: TorchModel, data: Sequence[dict[str, str]]) -> None:
        """Export a trainee as the model's neural part."""
        self.report("Exporting to ONNX")
        requests = [example.request for example in self.examples]
        words = {canonical(word) for request in requests for word in request.words}
        arrays = {**arrays_of(trainee, requests), "words": pack_strings(sorted(words))}
        self.model.write(
            PART, arrays, settings={"shape": asdict(trainee.shape), "layers": trainee.heads.layers}, data=data
        )

    def _optimised(
        self, trainee: TorchModel, objectives: Sequence[Objective], schedule: Schedule
    ) -> TorchModel:
        run = Run(schedule=schedule, report=self.report, seed=self.seed, checkpoint=self._start([schedule]))
        optimise(trainee.network, objectives, run, self._scorer(trainee))
        return trainee

    def _start(self, *sources: Iterable[object]) -> Path | None:
        """Seed a step, and name its place on disk after its own sources and those of all the steps before."""
        seed_weights(self.seed)
        self._history = fingerprint([self._history], *sources)
        return self.checkpoints and self.checkpoints / self._history

    def scores(self, trainee: TorchModel, examples: Sequence[Example]) -> dict[str, float]:
        """Over standard words, before any export."""
        found = trainee.analyse([example.request for example in examples])
        pairs = [(example.gold, analysis) for example, analysis in zip(examples, found, strict=True)]
        return layer_scores(pairs, Conventions.of(load_language(self.model.language)))

    def _scorer(self, trainee: TorchModel) -> Callable[[], str]:
        return lambda: f", dev {described(self.scores(trainee, self.dev))}" if self.dev else ""
