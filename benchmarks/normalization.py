"""Accuracy of the normaliser: ``python -m benchmarks.normalization DATA_DIR``."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from benchmarks.arguments import parser_for
from benchmarks.sets import table
from verlan.document import Document, Token
from verlan.evaluate.normalization import token_errors, word_errors
from verlan.formats import multilexnorm
from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines
from verlan.languages.spelling import canonical
from verlan.normalize import Normalizer
from verlan.store import Model
from verlan.tokenize import Tokenizer

_N_WORD = re.compile(r"nigg(?:er|a)s?")


def load(code: str) -> Normalizer:
    model = Model.open(code)
    return Normalizer.load(model, Tokenizer.load(model))


def normalized(normalizer: Normalizer, lines: Iterable[str], *, pretokenized: bool = False) -> list[Document]:
    tokenize = normalizer.tokenizer.pretokenized if pretokenized else normalizer.tokenizer
    documents = [tokenize(line) for line in lines]
    normalizer(documents, pretokenized=pretokenized)
    return documents


def tokens_of(documents: Sequence[Document]) -> list[Token]:
    return [token for document in documents for sentence in document.sentences for token in sentence.tokens]


def french_errors_removed(data: Path, split: str) -> float:
    pairs = [line.split("\t") for line in islice(read_lines(data / "fr" / "pmumt" / f"{split}.tsv"), 1, None)]
    documents = normalized(load("fr"), (typed for typed, _ in pairs))
    rows = zip(pairs, documents, strict=True)
    return word_errors(
        (typed, reference, document.normalized or "") for (typed, reference), document in rows
    ).removed


def english_err(data: Path, split: str) -> float:
    """With the tokens whose gold form is the n-word left out."""
    posts = list(multilexnorm.read(data / "en" / "multilexnorm" / f"{split}.norm"))
    lines = (" ".join(pair.typed for pair in post) for post in posts)
    tokens = tokens_of(normalized(load("en"), lines, pretokenized=True))
    rows = zip((pair for post in posts for pair in post), tokens, strict=True)
    return token_errors(
        (typed, gold, token.norm or "") for (typed, gold), token in rows if not _N_WORD.fullmatch(gold)
    ).err


def words_changed(code: str, lines: Iterable[str]) -> str:
    """The shares of alphabetic words, and of all tokens, that change in more than letter case."""
    tokens = tokens_of(normalized(load(code), lines, pretokenized=True))
    words = [token for token in tokens if token.kind == "word"]
    of_words, of_tokens = (
        sum(canonical(t.norm or "").lower() != canonical(t.text).lower() for t in group) / len(group)
        for group in (words, tokens)
    )
    return f"{of_words:.3%} of alphabetic words, {of_tokens:.3%} of all tokens"


def main() -> None:
    options = parser_for(__doc__, "split").parse_args()
    data, split = options.data_dir, options.split
    sequoia = (" ".join(tree.leaves) for tree in read_trees(data / "fr" / "sequoia" / f"{split}.mrg"))
    figures = {
        f"French word errors removed, PMUMT {split}": f"{french_errors_removed(data, split):.1f}%",
        f"English ERR, MultiLexNorm {split}, slurs left out": f"{english_err(data, split):.1f}",
        f"Words changed, Sequoia {split}": words_changed("fr", sequoia),
    }
    if split == "test":
        figures["Words changed, edited English"] = words_changed(
            "en", read_lines(data / "en/edited-test.txt")
        )
    table(["Measure", "Figure"], figures.items())


if __name__ == "__main__":
    main()
