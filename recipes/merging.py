"""The small encoder again, with the trees of the earlier model and the other layers of the new one.

Learning new layers costs the encoder some of its accuracy on trees. The mean of its weights before and after
wins part of that back (Wortsman et al., 2022). That mean then imitates each model on the layers where it is
the better one.
"""

from random import Random

from recipes import earlier_model
from recipes.job import Job
from recipes.neural_data import Material
from verlan.languages.lexicon import Lexicon
from verlan.languages.tables import Table
from verlan.neural.sentences import Sentences
from verlan.neural.settings import PART, NeuralSettings, Schedule
from verlan.neural.training.distillation import imitation, lesson_of
from verlan.neural.training.model import TorchModel
from verlan.neural.training.optimise import use_threads
from verlan.neural.training.saving import restored
from verlan.neural.training.supervision import supervision
from verlan.store import Model, unpack_strings
from verlan.training.trainer import Trainer
from verlan.training.workspace import silent

NEEDS = ("lexicon", "earlier_model", "neural_data")
TAUGHT_BY = ("neural",)


class Options(Table, kw_only=True):
    passes: dict[str, float]
    """The share of each group of examples whose sentences are read. Their gold labels are not used."""
    raw_share: float
    gold: dict[str, float] = {}
    """Groups that are learned from their labels, such as those on which the earlier model is wrong."""
    new_weights: float = 0.7
    """The share of the new encoder in the mean."""
    earlier_weight: float = 1.0
    """That of the earlier model's lesson, beside the new one's."""
    schedule: Schedule


def build(job: Job, options: Options) -> None:
    if not (earlier := earlier_model.of(job)):
        return
    use_threads(job.threads)
    material, new = Material.of(job), Model.open(job.model.folder)
    trainer = Trainer(
        model=job.model,
        examples=material.mixed(options.passes),
        dev=material.dev,
        settings=NeuralSettings(),
        checkpoints=job.checkpoints,
        report=job.report,
        base=new,
    )
    raw = Random(0).sample(material.text, round(options.raw_share * len(material.text)))
    text = Sentences.of([*raw, *(example.request for example in trainer.examples)])
    heads, lexicon = trainer.base_heads, Lexicon.load(job.model)
    student, before = restored(new, heads, lexicon), restored(earlier, heads, lexicon)
    kept = heads.of_layers(earlier.settings(PART)["layers"])
    # Both teachers were themselves distilled, and so are soft enough.
    lessons = [
        lesson_of(student, text, silent, None)._replace(imitation=0.3, temperature=1.0),
        lesson_of(before, text, silent, None)._replace(
            heads=kept, temperature=1.0, weight=options.earlier_weight
        ),
    ]
    _average(
        student, before, [*kept.outputs(student.shape), *kept.matrices(student.shape)], options.new_weights
    )
    objectives = [imitation(student, text, lessons)]
    if options.gold:
        objectives.append(supervision(student, material.mixed(options.gold)))
    trainer.optimised(student, objectives, options.schedule)
    trainer.write(
        student, job.credits, typical=raw[:5_000], vocabulary=unpack_strings(new.read(PART)["words"])
    )


def _average(student: TorchModel, before: TorchModel, of_heads: list[str], share: float) -> None:
    """Over the encoder, and the named outputs and matrices of the heads."""
    others = dict(before.network.named_parameters())
    for name, parameter in student.network.named_parameters():
        if name.startswith("encoder.") or not set(name.split(".")).isdisjoint(of_heads):
            parameter.data.lerp_(others[name].data, 1 - share)
