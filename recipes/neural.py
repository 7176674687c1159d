"""The neural part: a pretrained encoder learns from the treebanks, then teaches a small one on raw text."""

from copy import deepcopy
from dataclasses import replace

from recipes.corpus import Corpus
from recipes.job import Job
from recipes.neural_data import Data, Sources
from verlan.neural.settings import NeuralSettings, Schedule
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import use_threads
from verlan.training.calibration import calibrate
from verlan.training.trainer import Trainer


class Options(Sources, kw_only=True):
    encoder: Corpus
    encoder_folder: str = ""
    """A copy of the encoder on disk, to read in place of the Hugging Face Hub's."""
    tree_calibration: Corpus
    tag_calibration: Corpus
    """The dev sets that confidences are fitted to."""
    settings: NeuralSettings
    polishing: Schedule | None = None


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


def build(job: Job, options: Options) -> None:
    use_threads(job.threads)
    data = Data(job, options)
    trainer = Trainer(
        model=job.model,
        examples=data.examples(),
        dev=(),
        settings=options.settings,
        checkpoints=job.checkpoints,
        report=job.report,
    )
    teacher = teacher_of(trainer, options.encoder_folder or options.encoder.source.version)
    text = trainer.text_of(list(data.raw()))
    student = trainer.distilled(trainer.student(text), teacher, text)
    if options.polishing:
        polish(trainer, student, options.polishing)
    trainer.write(student, job.credits)
    calibrate(job.model, options.tree_calibration.trees(), options.tag_calibration.trees())
