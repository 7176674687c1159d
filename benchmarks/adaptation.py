"""``verlan adapt``: its time on two million words of French, and the bootstrap of tags hidden from MASC.

python -m benchmarks.adaptation DATA_DIR [--only time bootstrap] [--no-source]
"""

import os
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import verlan
from benchmarks.arguments import parser_for
from benchmarks.papers.variants import RAW, Variants
from benchmarks.sets import raw, table
from verlan.adapt import AdaptSettings, adapt
from verlan.training.model import score_model

HIDDEN = {"ADD", "GW"}
THREADS = os.cpu_count() or 1


def first_words(data_dir: Path, count: int) -> Iterator[str]:
    for post in raw(data_dir, "fr", *RAW["fr"]):
        count -= len(post.split())
        if count < 0:
            return
        yield post


def time_french(variants: Variants, *, words: int, source: bool) -> None:
    trees, start = variants.trees if source else (), time.perf_counter()
    model = adapt(
        "fr",
        first_words(variants.data_dir, words),
        variants.work / "adapted",
        source=trees,
        threads=THREADS,
    )
    minutes = (time.perf_counter() - start) / 60
    rows = [
        ("Shipped grammars", None, *variants.scores("fr")),
        ("Adapted grammars", minutes, *variants.scores(model.folder)),
    ]
    title = f"{words:,} words, {'with' if source else 'no'} source treebank, {THREADS} cores"
    table(["Model", "Minutes", *variants.columns], rows, title)


def bootstrap_english(variants: Variants) -> None:
    """The tagger knows the two tags, from EWT; the baseline grammar saw no tree with either."""
    variants.trees = [tree for tree in variants.trees if not HIDDEN & set(tree.tags)]
    baseline = variants.trained(cycles=3, grammars=1)
    corpora = (raw(variants.data_dir, "en", name) for name in ("social", "irc", "sms"))
    posts = (post for corpus in corpora for post in islice(corpus, 20_000))
    settings, lines = AdaptSettings(sentences=0), []
    model = adapt(
        baseline,
        posts,
        variants.work / "bootstrapped",
        forget=True,
        source=variants.trees,
        settings=settings,
        threads=THREADS,
        report=lines.append,
    )
    gold = [tree for trees in variants.dev.values() for tree in trees if HIDDEN & set(tree.tags)]
    rows = []
    for name, folder in (("Baseline", baseline), ("Bootstrapped", model.folder)):
        nlp = verlan.load(folder, engine="grammar", functions=False)
        known = HIDDEN & set(nlp.engine.parser.product.backbone.tags)
        scores = score_model(nlp, gold)
        rows.append((name, " ".join(sorted(known)) or None, scores.f1, scores.tag_accuracy))
    title = f"Tags hidden from MASC: the {len(gold)} dev trees that hold one"
    table(["Grammar", "Hidden tags it knows", "F1", "Tags"], rows, title)
    print("\n" + next(line for line in lines if line.startswith("Bootstrapping")))


def main() -> None:
    parser = parser_for(__doc__, tables=("time", "bootstrap"))
    parser.add_argument("--words", type=int, default=2_000_000)
    parser.add_argument("--no-source", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as work:
        if "time" in options.only:
            time_french(
                Variants(options.data_dir, Path(work), "fr"),
                words=options.words,
                source=not options.no_source,
            )
        if "bootstrap" in options.only:
            bootstrap_english(Variants(options.data_dir, Path(work), "en"))


if __name__ == "__main__":
    main()
