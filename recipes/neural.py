"""Train the neural part of the shipped models. All their other parts must be built first.

It takes some ten minutes a language on one H200, after as long on the processor to read the raw text.
"""

import os
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from recipes import tagger
from recipes.arguments import parser_for
from recipes.neural_data import RAW, Data
from recipes.sources import credit
from verlan.formats.conllu import read_conllu
from verlan.neural.settings import NeuralSettings, Schedule, Shape
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import use_threads
from verlan.store import Model
from verlan.training import read_training_trees
from verlan.training.calibration import calibrate
from verlan.training.trainer import Trainer
from verlan.tree import Tree

ENCODERS = {"fr": "FacebookAI/xlm-roberta-large", "en": "FacebookAI/roberta-large"}
SETTINGS = {
    lang: NeuralSettings(
        teaching=Schedule(epochs=3, rate=5e-4, batch=3_600, pretrained_rate=3.5e-5),
        distilling=Schedule(epochs=epochs, rate=2.5e-3, batch=32_000, dropout=0.03),
        shape=shape,
        variations=variations,
        rarest=8,
    )
    for lang, epochs, variations, shape in (
        ("fr", 15, 4, Shape(width=224, inner=448, heads=7)),  # Narrower, as French takes longer to normalise.
        ("en", 8, 1, Shape()),
    )
}

POLISHING = {"en": Schedule(epochs=3, rate=4e-4, batch=2_500, dropout=0.1)}
"""Distilling leaves the many English function labels underfit. French gains nothing from this."""


def teacher_of(trainer: Trainer, encoder: str) -> TorchModel:
    """Twenty layers of twenty-four. The inputs and the lowest three stay as they are, for stability."""
    teacher = TorchModel.pretrained(encoder, trainer.heads)
    own, layers = teacher.network.encoder, teacher.network.encoder.transformer.encoder
    layers.layer = layers.layer[:20]
    own.requires_grad_(False)
    for learning in (own.join, layers.layer[3:]):
        learning.requires_grad_(True)
    return trainer.taught(teacher, trainer.examples, trainer.settings.teaching)


def polish(trainer: Trainer, student: TorchModel, schedule: Schedule) -> None:
    """Average a student's weights with those of two fine-tunings on the treebanks.

    Either of those alone has better functions and worse brackets; the mean keeps the best of both.
    """
    states = [student.network.state_dict()]
    for _ in range(2):
        trainer.seed += 1
        copy = replace(student, network=deepcopy(student.network))
        states.append(trainer.taught(copy, trainer.examples, schedule).network.state_dict())
    student.network.load_state_dict({name: sum(one[name] for one in states) / 3 for name in states[0]})


def sources(lang: str) -> list[dict[str, str]]:
    return credit(f"{lang}-encoder", *tagger.SOURCES[lang], *(f"{lang}-{name}" for name in RAW[lang]))


def calibration_sets(data_dir: Path, lang: str) -> tuple[list[Tree], list[Tree]]:
    """The dev trees for the confidence of trees, and those for that of tags. FSMB fits nothing."""
    if lang == "fr":
        sequoia = read_training_trees([data_dir / "fr/sequoia/dev.mrg"])
        return sequoia, sequoia
    masc = read_training_trees(sorted(data_dir.glob("en/masc/*.dev.mrg")))
    return masc, [sentence.tree() for sentence in read_conllu(data_dir / "en/ewt/en_ewt-ud-dev.conllu.gz")]


def build(data_dir: Path, lang: str, checkpoints: Path | None) -> None:
    model, data = Model.open(lang), Data(data_dir, lang)
    trainer = Trainer(
        model=model,
        examples=data.examples(),
        dev=(),
        settings=SETTINGS[lang],
        checkpoints=checkpoints,
        report=print,
    )
    teacher, requests = teacher_of(trainer, ENCODERS[lang]), list(data.raw())
    text = trainer.text_of(requests)
    student = trainer.distilled(trainer.student(text), teacher, text)
    if lang in POLISHING:
        polish(trainer, student, POLISHING[lang])
    trainer.write(student, sources(lang))
    calibrate(model, *calibration_sets(data_dir, lang))


def main() -> None:
    parser = parser_for(__doc__, ENCODERS)
    parser.add_argument("--checkpoints", type=Path, help="a folder that lets an interrupted run resume")
    options = parser.parse_args()
    use_threads(os.cpu_count() or 1)
    for lang in options.languages:
        build(options.data_dir, lang, options.checkpoints)


if __name__ == "__main__":
    main()
