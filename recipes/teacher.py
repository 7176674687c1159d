"""A pretrained encoder learns some layers from gold data, then reads raw text for the small one."""

import torch

from recipes import earlier_model
from recipes.corpus import Corpus
from recipes.job import Job
from recipes.neural_data import Material
from verlan.engine import Layer
from verlan.languages.tables import Table
from verlan.neural.heads import Heads
from verlan.neural.sentences import Sentences
from verlan.neural.settings import NeuralSettings, Schedule
from verlan.neural.training.distillation import Lesson, lesson_of
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import save, use_threads
from verlan.training.trainer import Trainer

NEEDS = ("earlier_model",)
TAUGHT_BY = ("neural_data",)

_FILE = "lesson.pt"


class Options(Table, kw_only=True):
    encoder: Corpus
    folder: str = ""
    """A copy of the encoder on disk, to read in place of the Hugging Face Hub's."""
    depth: int
    """How many of its layers are kept. The last ones serve its pretraining task more than ours."""
    frozen: int = 3
    """How many of the lowest stay as they are, with the inputs. That makes training stable, and faster."""
    layers: list[Layer]
    """The layers of analysis that it learns and teaches."""
    passes: dict[str, float]
    """How many times an epoch reads each group of examples."""
    schedule: Schedule


def build(job: Job, options: Options) -> None:
    use_threads(job.threads)
    material = Material.of(job)
    trainer = Trainer(
        model=job.model,
        examples=material.mixed(options.passes),
        dev=material.dev,
        settings=NeuralSettings(),
        checkpoints=job.checkpoints,
        report=job.report,
        base=earlier_model.of(job),
    )
    heads = material.heads(trainer.base_heads).of_layers(options.layers)
    trainer.dev = [one for one in trainer.dev if any(head.is_in(one.gold) for head in heads)]
    teacher = trainer.taught(_pretrained(options, heads), trainer.examples, options.schedule)
    lesson = lesson_of(teacher, Sentences.of(material.text), job.report, job.checkpoints / "vectors")
    save(lesson, job.folder / _FILE)


def _pretrained(options: Options, heads: Heads) -> TorchModel:
    teacher = TorchModel.pretrained(options.folder or options.encoder.source.version, heads)
    own, stack = teacher.network.encoder, teacher.network.encoder.transformer.encoder
    stack.layer = stack.layer[: options.depth]
    own.requires_grad_(False)
    for learning in (own.join, stack.layer[options.frozen :]):
        learning.requires_grad_(True)
    return teacher


def lessons(job: Job) -> list[Lesson]:
    """What the teacher says of the raw text, if the recipe has one."""
    folders = [job.results["teacher"]] if "teacher" in job.results else []
    return [torch.load(folder / _FILE, weights_only=False) for folder in folders]
