"""Train the neural part of the shipped models. All their other parts must be built first.

It takes about half an hour on one H100, and weeks on two processor cores.
"""

import os
from pathlib import Path

import numpy as np

from recipes import tagger
from recipes.arguments import parser_for
from recipes.neural_data import RAW, Data
from recipes.sources import credit
from verlan.formats.conllu import read_conllu
from verlan.neural.settings import NeuralSettings, Schedule, Shape
from verlan.neural.training.optimise import use_threads
from verlan.store import Model
from verlan.training import read_training_trees
from verlan.training.calibration import calibrate
from verlan.training.neural import Trainer
from verlan.tree import Tree

ENCODERS = {"fr": "FacebookAI/xlm-roberta-large", "en": "FacebookAI/roberta-large"}
SETTINGS = {
    lang: NeuralSettings(
        teaching=Schedule(epochs=5, rate=1e-3, batch=3_600, pretrained_rate=4e-5),
        distilling=Schedule(epochs=epochs, rate=2e-3, batch=24_000),
        shape=Shape(),
        rarest=8,
    )
    for lang, epochs in (("fr", 30), ("en", 15))
}
TREEBANK_REPEATS = 2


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
    repeats: list[int] = []

    def requests():
        for name, times in RAW[lang].items():
            for request in data.raw(name):
                repeats.append(times)
                yield request

    text = trainer.with_treebank(requests())
    repeats += [TREEBANK_REPEATS] * len(trainer.examples)
    trainer.write(trainer.student(trainer.teacher(ENCODERS[lang]), text, np.array(repeats)), sources(lang))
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
