"""The neural part: a pretrained encoder learns from the gold data, then teaches a small one on raw text.

The small encoder may also start from that of an earlier model, which then goes on teaching it its own layers.
That needs far less raw text, and so no GPU.
"""

from copy import deepcopy
from dataclasses import replace

from recipes.corpus import Corpus
from recipes.job import Job
from recipes.neural_data import Data, Sources
from verlan.engine import Layer
from verlan.languages.tables import Table
from verlan.neural.settings import PART, NeuralSettings, Schedule
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import use_threads
from verlan.store import Model
from verlan.training.calibration import calibrate
from verlan.training.trainer import Trainer


class Teacher(Table, kw_only=True):
    encoder: Corpus
    folder: str = ""
    """A copy of the encoder on disk, to read in place of the Hugging Face Hub's."""
    depth: int
    """How many of its layers are kept. The last ones serve its pretraining task more than syntax."""
    frozen: int = 3
    """How many of the lowest stay as they are, with the inputs. That makes training stable, and faster."""
    layers: list[Layer] | None = None
    """The layers of analysis that it learns and teaches; by default, all. With none, there is no teacher."""


class Options(Sources, kw_only=True):
    teacher: Teacher
    start: str = ""
    """The folder of a model whose small encoder is trained further, in place of a new one."""
    tree_calibration: Corpus
    tag_calibration: Corpus
    calibration: list[Corpus]
    """The dev sets that confidences are fitted to: those of trees, of tags, and of the other layers."""
    settings: NeuralSettings
    polishing: Schedule | None = None


def taught_teacher(trainer: Trainer, options: Teacher) -> TorchModel:
    heads = trainer.heads.of_layers(options.layers or trainer.heads.layers)
    teacher = TorchModel.pretrained(options.folder or options.encoder.source.version, heads)
    own, stack = teacher.network.encoder, teacher.network.encoder.transformer.encoder
    stack.layer = stack.layer[: options.depth]
    own.requires_grad_(False)
    for learning in (own.join, stack.layer[options.frozen :]):
        learning.requires_grad_(True)
    examples = [one for one in trainer.examples if any(head.is_in(one.gold) for head in heads)]
    return trainer.taught(teacher, examples, trainer.settings.teaching)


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
        dev=data.dev(options.calibration),
        settings=options.settings,
        checkpoints=job.checkpoints,
        report=job.report,
        base=Model.open(options.start) if options.start else None,
    )
    teacher = None if options.teacher.layers == [] else taught_teacher(trainer, options.teacher)
    text = trainer.text_of(list(data.raw()))
    student = trainer.distilled(trainer.student(text), teacher, text)
    if options.polishing and options.polishing.epochs:
        polish(trainer, student, options.polishing)
    inherited = trainer.base.manifest["parts"][PART]["data"] if trainer.base else ()
    trainer.write(student, [*job.credits, *(card for card in inherited if card not in job.credits)])
    calibrate(job.model, options.tree_calibration.trees(), options.tag_calibration.trees(), trainer.dev)
