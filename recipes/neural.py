"""Train the neural part of the shipped models. All their other parts must be built first.

The sizes are what two processor cores train in two hours. A student first learns from the treebanks and the
grammars' parses, which are cheap. In French it then learns from a pretrained teacher, as do the grammars.
"""

import os
from pathlib import Path
from random import Random

import torch
from transformers import AutoModel, AutoTokenizer

from recipes import grammar, tagger
from recipes.arguments import parser_for
from recipes.neural_data import RAW, Data
from recipes.sources import credit
from verlan.formats.conllu import read_conllu
from verlan.neural.settings import NeuralSettings, Schedule
from verlan.neural.training.learner import Learner
from verlan.neural.training.optimise import use_threads
from verlan.store import Model
from verlan.training import read_training_trees
from verlan.training.calibration import calibrate
from verlan.training.neural import Trainer
from verlan.tree import Tree

ENCODERS = {"fr": "FacebookAI/xlm-roberta-base", "en": "FacebookAI/roberta-base"}
SETTINGS = NeuralSettings(distilling=Schedule(epochs=4, rate=1.6e-3, batch=1_400), variations=1, rarest=8)
SURE = 0.8
"""The least confidence of the teacher's parses that the grammars learn from."""


def french(trainer: Trainer, data: Data, student: Learner) -> Learner:
    parses = data.parsed(2_600_000)
    trainer.taught(student, [*trainer.examples, *parses], Schedule(epochs=1, rate=2e-3, batch=1_400))
    teacher = Learner.pretrained(ENCODERS["fr"], trainer.labels)
    # Nine layers of twelve, of which six learn: under half the work of the whole encoder.
    transformer = teacher.network.encoder.transformer
    transformer.encoder.layer = transformer.encoder.layer[:9]
    teacher.network.encoder.requires_grad_(False)
    for learning in (teacher.network.encoder.join, transformer.encoder.layer[3:]):
        learning.requires_grad_(True)
    half = Random(0).sample(trainer.examples, len(trainer.examples) // 2)
    trainer.taught(teacher, half, Schedule(epochs=1, rate=1e-3, batch=400, pretrained_rate=1e-4))
    requests = data.sample(1_000_000)
    sure = [one.tree for one in teacher.parse(requests[: len(requests) * 3 // 5]) if one.confidence > SURE]
    grammar.build(data.data_dir, "fr", trainer.checkpoints, sure, sources("fr"))
    return trainer.distilled(student, teacher, trainer.text_of(requests))


def english(trainer: Trainer, data: Data, student: Learner) -> Learner:
    seed_words(student, ENCODERS["en"])
    parses = [example._replace(foreign_tags=True) for example in data.parsed(2_000_000)]
    trainer.taught(student, [*trainer.examples, *parses], Schedule(epochs=2, rate=2e-3, batch=1_400))
    finishing = Schedule(epochs=4, rate=1.2e-3, batch=1_400, dropout=0.1)
    return trainer.taught(student, [*trainer.examples, *parses[::4]], finishing)


@torch.no_grad()
def seed_words(student: Learner, encoder: str) -> None:
    """Start the vector of each word of one or two pieces at the main components of an encoder's."""
    table = student.network.encoder.features.weight
    known = AutoModel.from_pretrained(encoder).get_input_embeddings().weight
    tokenizer, vectors = AutoTokenizer.from_pretrained(encoder), {}
    for word, row in student.reader.words.items():
        spellings = tokenizer([f" {word}", f" {word.capitalize()}"], add_special_tokens=False).input_ids
        if len(pieces := min(spellings, key=len)) <= 2:
            vectors[row] = known[pieces].mean(dim=0)
    centred = (stacked := torch.stack(list(vectors.values()))) - stacked.mean(dim=0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[: table.shape[1]].T
    table[list(vectors)] = (0.1 * reduced / reduced.std()).to(table.device)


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
        settings=SETTINGS,
        checkpoints=checkpoints,
        report=print,
    )
    student = trainer.student(trainer.text_of(request for own in data.raw.values() for request in own))
    trainer.write({"fr": french, "en": english}[lang](trainer, data, student), sources(lang))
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
