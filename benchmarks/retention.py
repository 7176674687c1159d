"""What the French model keeps when it is trained further, with the default settings.

python -m benchmarks.retention DATA_DIR [--model-fr FOLDER]

The user's trees come from one half of the French Social Media Bank's dev set, and the other half is scored.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import verlan
from benchmarks.arguments import parser_for
from benchmarks.sets import TREEBANKS, raw, table, trees
from verlan.adapt import adapt
from verlan.errors import InputError
from verlan.store import Model
from verlan.training.model import score_model
from verlan.training.neural import train_neural
from verlan.training.replay import tune_grammars

POSTS = 3_500


def rows(data_dir: Path, base: str) -> Iterator[tuple[object, ...]]:
    sequoia, fsmb = (trees(data_dir, TREEBANKS["fr"][name], "dev") for name in ("Sequoia", "FSMB"))
    own, dev_sets = fsmb[::2], (sequoia, fsmb[1::2])
    tuned = partial(train_neural, language="fr", base=base)
    runs: list[tuple[str, str, Callable[[Path], Model]]] = [
        ("Fine-tuned on 4 trees", "neural", partial(tuned, own[:4])),
        (f"Fine-tuned on {len(own)} trees", "neural", partial(tuned, own)),
        ("Retrained on 50 trees", "grammar", partial(tune_grammars, own[:50], base=base, sizes={})),
        (
            f"Adapted to {POSTS:,} tweets",
            "grammar",
            partial(adapt, base, islice(raw(data_dir, "fr", "tweets"), POSTS)),
        ),
    ]

    def scores(model: str | Path, engine: str) -> list[float]:
        return [score_model(verlan.load(model, engine=engine), gold).f1 for gold in dev_sets]

    for engine in dict.fromkeys(engine for _, engine, _ in runs):
        yield "As shipped", f"`{engine}`", *scores(base, engine)
    for name, engine, train in runs:
        with TemporaryDirectory() as folder:
            try:
                yield name, f"`{engine}`", *scores(train(Path(folder, "model")).folder, engine)
            except InputError as refusal:
                print(f"{name}: {refusal}")
                yield name, f"`{engine}`", "refused", "refused"


def main() -> None:
    options = parser_for(__doc__, "model-fr").parse_args()
    table(["Model", "Engine", "Sequoia dev F1", "FSMB dev F1"], rows(options.data_dir, options.model_fr))


if __name__ == "__main__":
    main()
