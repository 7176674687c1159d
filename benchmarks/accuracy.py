"""Accuracy on every treebank through the whole pipeline: from gold tokens, and from raw text.

python -m benchmarks.accuracy DATA_DIR [--split dev] [--engine NAME] [--model-fr FOLDER] [--only TABLE]

From raw text, a token or a bracket is right only over the right characters, and a sentence that the
tokenizer cuts in two is scored as its two trees side by side.
"""

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

import verlan
from benchmarks.arguments import parser_for, pipeline_of
from benchmarks.raw_text import joined, paragraphs, texts_of
from benchmarks.sets import MASC_GENRES, TREEBANKS, UNIVERSAL, Rows, table, trees
from recipes import masc
from verlan.evaluate.parseval import Conventions, Scores, score_trees
from verlan.formats.conllu import read_conllu
from verlan.formats.readers import tree_of
from verlan.pipeline import Stage
from verlan.training.calibration import tag_outcomes, tree_outcomes
from verlan.training.treebanks import token_line
from verlan.tree import Tree

NOISY = {
    "FSMB, noisy Twitter": "fr/fsmb/{split}/CorpusTwitter.supercrap*",
    "FSMB, noisy Facebook": "fr/fsmb/{split}/Facebook.supercrap*",
}
MCTB = {f"MCTB {genre}": f"en/mctb/{genre}.mrg" for genre in ("forum", "review")}
"""Test sets alone, whose tags are unreliable."""


class Scorer:
    """Scores a pipeline. A sentence that is in several sets, or is scored in several ways, is parsed once."""

    def __init__(self, nlp: verlan.Pipeline) -> None:
        self.nlp, self.conventions = nlp, Conventions.of(nlp.language)
        self._known: dict[tuple[str, Stage, bool], Tree] = {}

    def predict(self, texts: Sequence[str], until: Stage, *, tokenized: bool) -> list[Tree]:
        new = list(dict.fromkeys(text for text in texts if (text, until, tokenized) not in self._known))
        for text, document in zip(new, self.nlp.pipe(new, until=until, tokenized=tokenized), strict=True):
            self._known[text, until, tokenized] = joined(list(map(tree_of, document.sentences)))
        return [self._known[text, until, tokenized] for text in texts]

    def from_tokens(self, gold: Sequence[Tree], until: Stage = "parse", *, functions: bool = False) -> Scores:
        found = self.predict(list(map(token_line, gold)), until, tokenized=True)
        return score_trees(gold, found, self.conventions, functions=functions, vocabulary=self.nlp.vocabulary)

    def from_text(self, gold: Sequence[Tree], texts: Sequence[str], until: Stage) -> tuple[float, float]:
        """Bracket F1, and the F1 of tagged tokens."""
        found = self.predict(texts, until, tokenized=False)
        scores = score_trees(gold, found, self.conventions)
        return scores.f1, scores.tags.total._replace(predicted=sum(map(len, found))).f1


def treebanks(options: Namespace, lang: str, more: dict[str, str]) -> Iterator[tuple[str, list[Tree]]]:
    patterns = TREEBANKS[lang] | more | (MCTB if options.split == "test" else {})
    for name, pattern in patterns.items():
        if pattern.startswith(lang):
            yield name, trees(options.data_dir, pattern, options.split)


def from_tokens(options: Namespace, lang: str, scorer: Scorer) -> Rows:
    def tags(gold: Sequence[Tree]) -> Iterable[float]:
        return (scorer.from_tokens(gold, until).tag_accuracy for until in ("parse", "tag"))

    for name, gold in treebanks(options, lang, NOISY):
        if name in MCTB:
            yield name, scorer.from_tokens(gold).f1, None, None, None
            continue
        labelled = (
            masc.trees(options.data_dir, options.split, MASC_GENRES[name]) if name in MASC_GENRES else gold
        )
        yield (
            name,
            scorer.from_tokens(gold).f1,
            scorer.from_tokens(labelled, functions=True).function_f1,
            *tags(gold),
        )
    if lang == "en":
        sentences = read_conllu(options.data_dir / UNIVERSAL[lang].format(split=options.split))
        yield "EWT", None, None, *tags([sentence.tree() for sentence in sentences])


def from_text(options: Namespace, lang: str, scorer: Scorer) -> Rows:
    for name, gold in treebanks(options, lang, {}):
        texts, own = texts_of(options.data_dir, lang, options.split, gold)
        f1, tags = scorer.from_text(gold, texts, "parse")
        tagger = None if name in MCTB else scorer.from_text(gold, texts, "tag")[1]
        yield name, f"{own / len(gold):.0%}", f1, tagger and tags, tagger
    if lang == "en":
        gold, texts = zip(
            *paragraphs(options.data_dir / UNIVERSAL[lang].format(split=options.split)), strict=True
        )
        tags = (scorer.from_text(gold, texts, until)[1] for until in ("parse", "tag"))
        yield "EWT", "100%", None, *tags


def confidence(options: Namespace, lang: str, scorer: Scorer) -> Rows:
    """Means over sentences, and over the words whose tag the engine chose. The grammar engine has none."""
    for name, pattern in TREEBANKS[lang].items() if scorer.nlp.options.engine == "neural" else ():
        gold = trees(options.data_dir, pattern, options.split)
        means = (100 * np.mean(list(of(scorer.nlp, gold)), axis=0) for of in (tree_outcomes, tag_outcomes))
        yield name, *(f"{mean:.1f}" for claimed_and_found in means for mean in claimed_and_found)


TABLES = {
    "tokens": (
        from_tokens,
        ["From gold tokens", "Bracket F1", "Function F1", "Tags, `parse`", "Tags, `tag`"],
    ),
    "raw": (
        from_text,
        ["From raw text", "Original text", "Bracket F1", "Tag F1, `parse`", "Tag F1, `tag`"],
    ),
    "confidence": (confidence, ["Confidence", "F1 claimed", "F1 found", "Tags claimed", "Tags right"]),
}


def main() -> None:
    options = parser_for(
        __doc__, "lang", "split", "engine", "model-fr", "model-en", tables=TABLES
    ).parse_args()

    @cache
    def scorer(lang: str) -> Scorer:
        return Scorer(pipeline_of(options, lang))

    for name in options.only:
        rows, header = TABLES[name]
        table(header, (row for lang in options.languages for row in rows(options, lang, scorer(lang))))


if __name__ == "__main__":
    main()
