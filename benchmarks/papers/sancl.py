"""The SANCL paper's tables. Its figures are on other data, and are there for their differences."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import verlan
from benchmarks.accuracy import Scorer
from benchmarks.papers.variants import COMPARED_CYCLES, Variants
from benchmarks.sets import UNIVERSAL, Rows, table
from verlan.clusters import Clusters
from verlan.formats.conllu import read_conllu
from verlan.grammar.settings import ParserSettings, TerminalSettings
from verlan.grammar.terminals import WordClasses
from verlan.languages import load_language
from verlan.languages.spelling import canonical
from verlan.store import Model

WORDS = TerminalSettings(levels=("shape", "signature", "lower"))
BRIDGE = TerminalSettings(levels=("signature", "bridge"))
COMPARED = 2
"""The size of the products that compare terminals."""


def tagging(data_dir: Path) -> Rows:
    sentences = list(read_conllu(data_dir / UNIVERSAL["en"].format(split="dev")))
    papers = {
        "email": [("88.9", "62.4"), ("90.4", "72.1")],
        "weblog": [("94.7", "87.2"), ("94.7", "87.3")],
        "": [(None, None)] * 2,
    }
    scorers = [Scorer(verlan.load("en", engine="grammar", normalize=on)) for on in (False, True)]
    for genre, paper in papers.items():
        gold = [one.tree() for one in sentences if any(f"sent_id = {genre}" in line for line in one.comments)]
        for normaliser, scorer, theirs in zip(("off", "on"), scorers, paper, strict=True):
            found = scorer.from_tokens(gold, "tag")
            ours = f"{found.tag_accuracy:.1f}", f"{found.unknown_tag_accuracy:.1f}"
            yield f"EWT dev, {genre or 'all'}", normaliser, *ours, *theirs


def lexical_properties(variants: Variants) -> Rows:
    words = [canonical(leaf) for tree in variants.trees for leaf in tree.leaves]
    bridge = WordClasses(load_language(variants.lang), ["bridge"], Clusters.load(Model.open(variants.lang)))
    yield "Word types", f"{len(set(words)):,}", "36,052"
    yield "Bridge terminals", f"{len({bridge(word)[-1] for word in set(words)}):,}", "15,073"
    yield "Occurrences", f"{len(words):,}", "0.7M"
    yield "Sentences", f"{len(variants.trees):,}", "30,220"


def terminals(variants: Variants) -> Rows:
    trained = partial(variants.trained, grammars=COMPARED, cycles=COMPARED_CYCLES[variants.lang])

    def row(
        name: str, model: Path, tags: str, paper: Sequence[float | None] = (None, None)
    ) -> Sequence[object]:
        return name, *variants.scores(model, parser=ParserSettings(tags=tags)), *paper

    yield row("Words, no clusters, no tags", trained(terminals=WORDS), "none", (80.05, 86.12))
    model = trained(terminals=BRIDGE)
    yield row("Bridge terminals, no tags", model, "none", (80.61, 88.23))
    yield row("Bridge terminals, tags on unseen pairs", model, "unseen", (81.06, 90.81))
    model = trained()
    yield row("Back-off to clusters, no tags", model, "none")
    yield row("Back-off to clusters, tags on unseen pairs", model, "unseen")
    yield row("Back-off to clusters, soft tags (default)", model, "soft")
    if variants.lang == "fr":
        yield row("The same, on tags jackknifed in 5 folds", trained(folds=5), "soft")


def products(variants: Variants) -> Rows:
    cycles = variants.grammar.settings.cycles
    for count in range(3, 7):
        if count != cycles:
            yield (
                f"{count} cycles, 4 grammars",
                *variants.scores(variants.trained(cycles=count, grammars=4)),
                None,
            )
    model = variants.trained(grammars=8)
    for size in (1, 4, 8):
        yield (
            f"{cycles} cycles, {size} grammar(s)",
            *variants.scores(model, parser=ParserSettings(grammars=size)),
            None,
        )
    yield "Shipped: also on the neural parser's trees", *variants.scores(variants.lang), None
    yield "The same, without the normaliser", *variants.scores(variants.lang, normalize=False), None
    model, cycles = variants.self_trained(), COMPARED_CYCLES[variants.lang]
    yield (
        f"Self-trained, {cycles} cycles, 1 grammar",
        *variants.scores(model, parser=ParserSettings(grammars=1)),
        None,
    )
    yield (
        f"Self-trained, {cycles} cycles, 4 grammars",
        *variants.scores(model),
        82.34,
    )


def print_tables(variants: Variants) -> None:
    lang, sets = variants.lang, variants.columns
    if lang == "en":
        header = ["Set", "Normaliser", "All words", "Unknown words", "Paper, all", "Paper, unknown"]
        table(header, tagging(variants.data_dir), "SANCL Table 1: tag accuracy")
    table(["", "Ours", "Paper"], lexical_properties(variants), f"SANCL Table 2, {lang}: the training set")
    title = f"SANCL Table 3, {lang}: {COMPARED} grammars of {COMPARED_CYCLES[lang]} cycles"
    table(["", *sets, "Paper's e-mail F1", "Paper's e-mail tags"], terminals(variants), title)
    title = f"SANCL Table 4, {lang}: cycles, products and self-training"
    table(["", *sets, "Paper's web F1"], products(variants), title)
