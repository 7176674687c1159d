"""The stages that make the neural part of a model: teaching, distilling and fine-tuning."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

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
from verlan.neural.training.distillation import Lesson, commonest_features, imitation, lesson_of
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import Objective, Run, optimise, seed_weights
from verlan.neural.training.saving import arrays_of, restored
from verlan.neural.training.supervision import supervision
from verlan.neural.training.variation import with_variations
from verlan.store import Model, pack_strings
from verlan.training.scores import described, layer_scores
from verlan.training.workspace import Report, fingerprint, silent

_FEWEST_REHEARSED = 2_000
"""Words an epoch. A handful of trees would otherwise make up half of all the steps."""


@dataclass(kw_only=True)
class Trainer:
    """The stages that make the neural part of a model, which must already have its lexicon."""

    model: Model
    examples: Sequence[Example]
    dev: Sequence[Example]
    settings: NeuralSettings
    base: Model | None = None
    """A model whose small encoder is trained further, in place of a new one."""
    seed: int = 0
    checkpoints: Path | None = None
    report: Report = silent

    def __post_init__(self) -> None:
        self.examples, self.dev = (
            [one for one in own if len(one.request.words) <= WINDOW] for own in (self.examples, self.dev)
        )
        self._history = fingerprint(
            self.examples,
            [self.seed, self.settings.rarest, self.model.digest, self.base and self.base.digest],
        )

    @cached_property
    def base_heads(self) -> Heads:
        if not self.base:
            return Heads({})
        return Heads.from_arrays(self.base.read(PART), self.base.settings(PART)["layers"])

    @cached_property
    def heads(self) -> Heads:
        return self.base_heads.extended(self.examples, self.settings.rarest)

    def teacher(self, encoder: str) -> TorchModel:
        """A pretrained encoder, trained on the treebank."""
        self.report(f"Training {encoder} on {len(self.examples):,} sentences")
        self._start([encoder])
        return self.taught(TorchModel.pretrained(encoder, self.heads), self.examples, self.settings.teaching)

    def tuned(self, rehearsed: Sequence[Request] = ()) -> TorchModel:
        """The base's small encoder, trained further on the treebank.

        Meanwhile it imitates its former self on the `rehearsed` sentences and on varied copies of them, so
        that it keeps what the treebank does not show.
        """
        self.report(f"Fine-tuning on {len(self.examples):,} sentences")
        text = self._varied(Sentences.of(pieces_of(rehearsed)), 0) if rehearsed else Sentences.of([])
        trainee = self.student(text)
        objectives = [supervision(trainee, self.examples)]
        if rehearsed:
            rehearsal = imitation(trainee, text, [self.recalled(trainee, text)._replace(temperature=1.0)])
            taught = sum(len(example.request.words) for example in self.examples)
            words = max(self.settings.rehearsal * taught, _FEWEST_REHEARSED)
            objectives.append(replace(rehearsal, passes=words / len(text.numbers)))
        return self.optimised(trainee, objectives, self.settings.tuning)

    def student(self, text: Sentences) -> TorchModel:
        """The base's small encoder, or else an untrained one with the vocabulary of some text."""
        shape = self.settings.shape
        self._start([shape], text.spellings)
        if self.base:
            return restored(self.base, self.heads, Lexicon.load(self.model))
        features = commonest_features(text, Lexicon.load(self.model), shape.features)
        return TorchModel.small(features, self.heads, shape)

    def recalled(self, trainee: TorchModel, text: Sentences) -> Lesson:
        """What the base says of some text in its own layers. `trainee` must still have the base's weights."""
        known = trainee.heads.of_layers(self.base_heads.layers)
        return lesson_of(trainee, text, silent, None)._replace(heads=known)

    def text_of(self, requests: Iterable[Request]) -> Sentences:
        """What to distil on: some requests, and the treebank's with varied copies."""
        own = [example.request for example in self.examples]
        text = Sentences.of(chain(pieces_of(requests), own))
        return self._varied(text, len(text) - len(own))

    def _varied(self, text: Sentences, first: int) -> Sentences:
        """Some text, then varied copies of its sentences from the `first`."""
        chosen = np.arange(first, len(text)).repeat(self.settings.variations)
        return with_variations(text, chosen, Lexicon.load(self.model), np.random.default_rng(self.seed))

    def taught(self, trainee: TorchModel, examples: Sequence[Example], schedule: Schedule) -> TorchModel:
        """The same trainee, after it has learned from examples."""
        self._start(examples)
        return self.optimised(trainee, [supervision(trainee, examples)], schedule)

    def distilled(self, student: TorchModel, teacher: TorchModel, text: Sentences) -> TorchModel:
        """The same student, after it has learned from the treebank, and from a teacher on some text."""
        self.report(f"Distilling on {len(text.numbers):,} words")
        folder = self._start(text.spellings, [text.numbers.tobytes(), text.starts.tobytes()])
        lessons = [lesson_of(teacher, text, self.report, folder)]
        objectives = [supervision(student, self.examples), imitation(student, text, lessons)]
        return self.optimised(student, objectives, self.settings.distilling)

    def write(
        self,
        trainee: TorchModel,
        data: Sequence[dict[str, str]],
        *,
        typical: Sequence[Request] = (),
        vocabulary: Iterable[str] = (),
        inherited: Mapping[str, Any] | None = None,
    ) -> None:
        """Export a network as the model's neural part.

        The ranges of its integer products are measured on the treebank and on the `typical` sentences.
        It keeps the `inherited` settings that do not describe the network, such as its calibration.
        """
        self.report("Exporting to ONNX")
        requests = [example.request for example in self.examples]
        words = {canonical(word) for request in requests for word in request.words}.union(vocabulary)
        arrays = {
            **arrays_of(trainee, [*requests, *pieces_of(typical)]),
            "words": pack_strings(sorted(words)),
        }
        settings = {
            "calibration": {},
            **(inherited or {}),
            "shape": asdict(trainee.shape),
            "layers": trainee.heads.layers,
        }
        self.model.write(PART, arrays, settings=settings, data=data)

    def optimised(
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


def pieces_of(requests: Iterable[Request]) -> Iterator[Request]:
    """Requests that fit the encoder's window."""
    return (piece for request in requests for piece in split_request(request, WINDOW))
