"""The confidences of the neural part, fitted to dev sets through the finished pipeline."""

from recipes.corpus import Corpus
from recipes.job import Job
from recipes.neural_data import Material
from verlan.languages.tables import Table
from verlan.neural.settings import PART
from verlan.projection.register import POST_ODDS
from verlan.training.calibration import calibrate

TAUGHT_BY = ("neural", "merging")


class Options(Table):
    trees: Corpus
    tags: Corpus
    """The other layers are fitted to the dev sets of the step `neural_data`."""
    post_odds: dict[str, float] = {}
    """Multiplies the odds of the tags and trees of posts, in a language whose dev sets are edited prose."""


def build(job: Job, options: Options) -> None:
    calibrate(job.model, options.trees.trees(), options.tags.trees(), Material.of(job).dev)
    job.model.settings(PART)[POST_ODDS] = options.post_odds
    job.model.write_manifest()
