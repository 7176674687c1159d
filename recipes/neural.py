"""The neural part: a small encoder learns from gold data, and on raw text from its teachers.

Those are the pretrained encoder of the step `teacher` and, for its own layers, the earlier model.
"""

from dataclasses import replace
from itertools import chain

from recipes import earlier_model, teacher
from recipes.job import Job
from recipes.neural_data import Material
from recipes.post_copies import PostCopier
from verlan.languages.tables import Table
from verlan.neural.sentences import Sentences
from verlan.neural.settings import NeuralSettings
from verlan.neural.training.distillation import imitation
from verlan.neural.training.optimise import use_threads
from verlan.neural.training.supervision import supervision
from verlan.projection.rules import ProjectionRules
from verlan.training.trainer import Trainer

NEEDS = ("lexicon",)
TAUGHT_BY = ("earlier_model", "neural_data", "teacher")


class Options(Table, kw_only=True):
    passes: dict[str, float]
    """How many times an epoch reads each group of examples. A fraction is a new sample each time."""
    raw_passes: float = 1.0
    """And the raw text."""
    imitation: float = 0.5
    """The weight of each teacher's word vectors as a target. More leaves no room for the other's layers."""
    interjections: list[str] = []
    """With these, the sentences that have dependencies make the group ``post-copies``: see that module."""
    settings: NeuralSettings


def build(job: Job, options: Options) -> None:
    use_threads(job.threads)
    material = Material.of(job)
    if options.interjections:
        copier = PostCopier(ProjectionRules.of(job.language).kind_tags, options.interjections)
        material.groups["post-copies"] = list(copier.copies(chain(*material.groups.values())))
    whole = {name: int(times) for name, times in options.passes.items()}
    trainer = Trainer(
        model=job.model,
        examples=material.mixed(whole),
        dev=material.dev,
        settings=options.settings,
        checkpoints=job.checkpoints,
        report=job.report,
        base=earlier_model.of(job),
    )
    trainer.heads = material.heads(trainer.base_heads, options.settings.rarest)
    text, lessons = Sentences.of(material.text), teacher.lessons(job)
    student = trainer.student(text)
    if trainer.base:
        lessons.insert(0, trainer.recalled(student, text))
    lessons = [lesson._replace(imitation=options.imitation) for lesson in lessons]
    objectives = [
        supervision(student, trainer.examples),
        replace(imitation(student, text, lessons), passes=options.raw_passes),
    ]
    for name, times in options.passes.items():
        if fraction := times - whole[name]:
            objectives.append(replace(supervision(student, material.groups[name]), passes=fraction))
    trainer.optimised(student, objectives, options.settings.distilling)
    trainer.write(student, job.credits, typical=material.text[:: len(material.text) // 5_000 + 1])
