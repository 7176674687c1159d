"""What each further labelled French post brings to the lattice, on the dev sets.

The ranker, its pairs and its confidences are learned again at each size. The n-gram models,
which hold no labelled post, are the same for all. So are the made-up errors, at the rates of the first
2,000 posts.
"""

from collections.abc import Sequence
from pathlib import Path

from benchmarks import spelling_sets
from benchmarks.arguments import parser_for
from benchmarks.sets import Rows, table
from benchmarks.spelling_sets import Outcome, Pair, outcome
from recipes.build import Build
from recipes.normalizer import Stages
from verlan.normalize import Normalizer
from verlan.store import Model

SIZES = (2_000, 4_000, 8_000, None)


def scored(normalizer: Normalizer, pairs: Sequence[Pair]) -> Outcome:
    documents = [normalizer.tokenizer(typed) for typed, _ in pairs]
    normalizer(documents)
    return outcome(pairs, (document.normalized for document in documents))


def rows(stages: Stages, data: Path) -> Rows:
    sets = spelling_sets.pairs_of(stages.dev), spelling_sets.fsmb(data, "dev")
    made_up = stages.made_up(stages.learned[: SIZES[0]])
    for posts in (stages.learned[:size] for size in SIZES):
        normalizer = Normalizer(stages.language, stages.tokenizer, stages.trained(posts, made_up)[0])
        yield len(posts), *(figure for pairs in sets for figure in scored(normalizer, pairs))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "build", type=Path, metavar="BUILD", help="a build that has the steps before `normalizer`"
    )
    options = parser.parse_args()
    build = Build("fr", options.data_dir, options.build)
    stages = Stages(Model.open(build.model_folder), build.recipe.step("normalizer").options)
    measures = ("errors removed", "correct ones left alone")
    header = [f"{name}: {measure}" for name in ("Labelled posts", "FSMB") for measure in measures]
    table(["Posts learned from", *header], rows(stages, options.data_dir))


if __name__ == "__main__":
    main()
