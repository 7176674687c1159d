"""Accuracy of the normaliser, and the errors that it removes against the harm that it does.

The dev part of the labelled posts is defined on a build's raw text, so ``--split dev`` needs ``--build``.
"""

import argparse
import re
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import verlan
from benchmarks import spelling_sets
from benchmarks.arguments import parser_for
from benchmarks.sets import Rows, table
from benchmarks.spelling_sets import Outcome, Pair, outcome
from verlan.document import Token
from verlan.evaluate.normalization import token_errors
from verlan.formats import multilexnorm
from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines
from verlan.languages.spelling import canonical
from verlan.normalize import ChangeOptions
from verlan.normalize.settings import MIN_CONFIDENCE
from verlan.pipeline import Pipeline

THRESHOLDS = sorted({0.3, MIN_CONFIDENCE, 0.7, 0.9})
_N_WORD = re.compile(r"nigg(?:er|a)s?")
_NAMES = {"fr": "French", "en": "English"}


def scored(nlp: Pipeline, pairs: Sequence[Pair], threshold: float = MIN_CONFIDENCE) -> Outcome:
    texts, options = (typed for typed, _ in pairs), ChangeOptions(threshold)
    return outcome(
        pairs, (one.normalized for one in nlp.pipe(texts, until="normalize", change_options=options))
    )


def tokens_of(nlp: Pipeline, lines: Iterable[str]) -> list[Token]:
    documents = nlp.pipe(lines, until="normalize", tokenized=True)
    return [token for document in documents for sentence in document.sentences for token in sentence.tokens]


def multilexnorm_err(nlp: Pipeline, path: Path) -> float:
    """With the tokens whose gold form is the n-word left out."""
    posts = list(multilexnorm.read(path))
    tokens = tokens_of(nlp, (" ".join(pair.typed for pair in post) for post in posts))
    rows = zip((pair for post in posts for pair in post), tokens, strict=True)
    return token_errors(
        (typed, gold, token.norm or "") for (typed, gold), token in rows if not _N_WORD.fullmatch(gold)
    ).err


def words_changed(nlp: Pipeline, lines: Iterable[str]) -> str:
    """The share of the words that change in more than letter case."""
    words = [token for token in tokens_of(nlp, lines) if token.kind == "word"]
    changed = sum(canonical(word.norm or "").lower() != canonical(word.text).lower() for word in words)
    return f"{100 * changed / len(words):.3f}"


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.data, self.split, self.languages = options.data_dir, options.split, options.languages
        self.models = {
            code: verlan.load(options.build / code if options.build else code, engine=options.engine)
            for code in self.languages
        }
        self._build, self.posts = options.build, cache(self._posts)

    def _posts(self, code: str) -> list[Pair]:
        raw = self._build / "steps" / code / "raw_text" / "files" if self.split == "dev" else self.data
        return spelling_sets.labelled(raw, code, self.split)

    def accuracy(self) -> Rows:
        for code, nlp in self.models.items():
            sets = {f"Labelled {_NAMES[code]} posts": self.posts(code)}
            if code == "fr":
                sets["FSMB"] = spelling_sets.fsmb(self.data, self.split)
            for name, pairs in sets.items():
                found = scored(nlp, pairs)
                yield f"{name}: word errors removed", found.errors_removed
                yield f"{name}: correct ones left alone", found.correct_left_alone
            yield from (self._french if code == "fr" else self._english)(nlp)

    def _french(self, nlp: Pipeline) -> Rows:
        yield "PMUMT: word errors removed", scored(nlp, spelling_sets.pmumt(self.data, self.split))[0]
        lines = (" ".join(tree.leaves) for tree in read_trees(self.data / f"fr/sequoia/{self.split}.mrg"))
        yield "Edited French (Sequoia): words changed", words_changed(nlp, lines)

    def _english(self, nlp: Pipeline) -> Rows:
        path = self.data / f"en/multilexnorm/{self.split}.norm"
        yield "MultiLexNorm, slurs left out: ERR", multilexnorm_err(nlp, path)
        if self.split == "test":
            lines = read_lines(self.data / "en/edited-test.txt")
            yield "Edited English (Wikipedia): words changed", words_changed(nlp, lines)

    def thresholds(self) -> Rows:
        scorers = [partial(scored, nlp, self.posts(code)) for code, nlp in self.models.items()]
        for threshold in THRESHOLDS:
            yield str(threshold), *(figure for score in scorers for figure in score(threshold))


def main() -> None:
    parser = parser_for(__doc__, "split", "lang", "engine", tables=("accuracy", "thresholds"))
    parser.add_argument("--build", type=Path, help="measure the models of this build, not the shipped ones")
    options = parser.parse_args()
    if options.split == "dev" and not options.build:
        parser.error("--split dev needs --build")
    benchmark = Benchmark(options)
    if "accuracy" in options.only:
        table(["Measure", "Percent"], benchmark.accuracy(), f"Spelling, {options.split}")
    if "thresholds" in options.only:
        measures = ("errors removed", "correct posts left alone")
        header = [f"{_NAMES[code]}: {measure}" for code in benchmark.languages for measure in measures]
        table(["`min_confidence`", *header], benchmark.thresholds(), f"Labelled posts, {options.split}")


if __name__ == "__main__":
    main()
