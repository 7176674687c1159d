"""``verlan adapt``: its time on two million words of French, and the bootstrap of tags hidden from MASC.

python -m benchmarks.adaptation DATA_DIR [--only time,bootstrap] [--no-source]
"""

import argparse
import os
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import verlan
from benchmarks.papers.variants import RAW, Variants
from benchmarks.sets import table
from verlan.adapt import AdaptSettings, adapt
from verlan.formats.files import read_lines
from verlan.training.model import score_model

HIDDEN = {"ADD", "GW"}
THREADS = os.cpu_count() or 1


def first_words(data_dir: Path, count: int) -> Iterator[str]:
    for name in RAW["fr"]:
        for post in read_lines(data_dir / f"fr/raw/{name}.txt.gz"):
            count -= len(post.split())
            if count < 0:
                return
            yield post


def time_french(variants: Variants, *, source: bool) -> None:
    trees, start = variants.trees if source else (), time.perf_counter()
    model = adapt(
        "fr",
        first_words(variants.data_dir, 2_000_000),
        variants.work / "adapted",
        source=trees,
        threads=THREADS,
    )
    minutes = (time.perf_counter() - start) / 60
    rows = [("Shipped", None, *variants.scores("fr")), ("Adapted", minutes, *variants.scores(model.folder))]
    title = f"Two million words, {'with' if source else 'no'} source treebank, {THREADS} cores, F1 / tags"
    table(["Model", "Minutes", *(f"{name} dev" for name in variants.dev)], rows, title)


def bootstrap_english(variants: Variants) -> None:
    """The tagger knows the two tags, from EWT; the baseline grammar saw no tree with either."""
    variants.trees = [tree for tree in variants.trees if not HIDDEN & set(tree.tags)]
    baseline = variants.trained(cycles=3, grammars=1)
    paths = (variants.data_dir / f"en/raw/{name}.txt.gz" for name in ("social", "irc", "sms"))
    posts = (post for path in paths for post in islice(read_lines(path), 20_000))
    settings, lines = AdaptSettings(sentences=0), []
    model = adapt(
        baseline,
        posts,
        variants.work / "bootstrapped",
        source=variants.trees,
        settings=settings,
        threads=THREADS,
        report=lines.append,
    )
    gold = [tree for trees in variants.dev.values() for tree in trees if HIDDEN & set(tree.tags)]
    rows = []
    for name, folder in (("Baseline", baseline), ("Bootstrapped", model.folder)):
        nlp = verlan.load(folder, functions=False)
        known = HIDDEN & set(nlp.engine.parser.product.backbone.tags)
        scores = score_model(nlp, gold)
        rows.append((name, " ".join(sorted(known)) or None, scores.f1, scores.tag_accuracy))
    title = f"Tags hidden from MASC: the {len(gold)} dev trees that hold one"
    table(["Grammar", "Hidden tags it knows", "F1", "Tags"], rows, title)
    print("\n" + next(line for line in lines if line.startswith("Bootstrapping")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--only", default="time,bootstrap")
    parser.add_argument("--no-source", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as work:
        if "time" in options.only:
            time_french(Variants(options.data_dir, Path(work), "fr"), source=not options.no_source)
        if "bootstrap" in options.only:
            bootstrap_english(Variants(options.data_dir, Path(work), "en"))


if __name__ == "__main__":
    main()
