"""Training the grammars of a product side by side, one thread each, with a checkpoint at every cycle."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from random import Random

from verlan.clusters import Clusters
from verlan.grammar.engine import PART, word_classes
from verlan.grammar.latent import LatentGrammar
from verlan.grammar.product import Product
from verlan.grammar.settings import TrainingSettings
from verlan.grammar.training import Trainer
from verlan.store import Model
from verlan.training.workspace import Checkpoints, fingerprint
from verlan.tree import Tree
from verlan.treebank.clean import keep_leaves


def train_product(
    trees: Sequence[Tree],
    model: Model,
    settings: TrainingSettings,
    *,
    replayed: Sequence[Tree] = (),
    seed: int = 0,
    threads: int = 1,
    checkpoints: Checkpoints | None = None,
    after_cycle: Callable[[int, Callable[[], Product]], None] = lambda cycle, product: None,
) -> Product:
    """Grammars for the language and clusters of `model`.

    The same seed gives the same grammars, whatever the number of threads and of interruptions.
    `replayed` trees come from earlier grammars, so some already lack their final stop.

    `after_cycle` gets the number of each finished cycle, and a way to build the product as it stands.
    """
    trees = [*_without_final_stops(trees, settings.unpunctuated_share), *replayed]
    trainer = Trainer(trees, word_classes(model, settings.terminals.levels, Clusters.load(model)), settings)
    keep = checkpoints or Checkpoints()
    keys = trainer.terminals.arrays["keys"].tobytes()
    name = fingerprint(trees, [keys, replace(settings, cycles=1, grammars=1), seed]) if checkpoints else ""

    def advance(cycle: int, index: int, grammar: LatentGrammar) -> LatentGrammar:
        return LatentGrammar.from_arrays(
            keep(f"{name}-{index}-{cycle}", lambda: trainer.cycle(grammar, [seed, index, cycle]).to_arrays())
        )

    grammars = [trainer.unsplit()] * settings.grammars
    with ThreadPoolExecutor(threads) as pool:
        for cycle in range(settings.cycles):
            grammars = list(pool.map(partial(advance, cycle), range(len(grammars)), grammars))
            after_cycle(cycle + 1, partial(trainer.product, grammars))
    return trainer.product(grammars)


def _without_final_stops(trees: Sequence[Tree], share: float) -> list[Tree]:
    random = Random(0)
    return [
        keep_leaves(tree, [True] * (len(tree) - 1) + [False])
        if len(tree) > 1 and tree.leaves[-1] in (".", "!", "?") and random.random() < share
        else tree
        for tree in trees
    ]


def write_product(
    model: Model,
    product: Product,
    settings: TrainingSettings,
    data: Sequence[dict[str, str]],
    scores: dict[str, float] | None = None,
) -> None:
    """Store a product as a model's grammar."""
    model.write(PART, product.to_arrays(), settings=asdict(settings), data=data, scores=scores)
