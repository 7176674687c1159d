"""Accuracy and speed of the normaliser: ``python -m benchmarks.normalization DATA_DIR``."""

import argparse
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from benchmarks.timing import one_core, seconds, spacy_rate
from verlan.document import Document, Token
from verlan.evaluate.normalization import token_errors, word_errors
from verlan.formats import multilexnorm
from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines
from verlan.normalize import Normalizer
from verlan.spelling import canonical
from verlan.store import Model
from verlan.tokenize import Tokenizer

_N_WORD = re.compile(r"nigg(?:er|a)s?")
_RAW_POSTS = {"fr": "fr/raw/tweets.txt.gz", "en": "en/raw/social.txt.gz"}
_TIMED_POSTS = 10_000
_SPACY_POSTS = 1_000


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


def rate(code: str, posts: list[str]) -> float:
    """Tokens a second, tokenising included, from empty caches."""
    normalized(load(code), ["g t pa la", "im gonna"])
    normalizer, documents = load(code), list[Document]()
    elapsed = seconds(lambda: documents.extend(normalized(normalizer, posts)))
    return len(tokens_of(documents)) / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    for code in _RAW_POSTS:
        parser.add_argument(f"--spacy-{code}", type=Path, help="spaCy's md pipeline, to compare speed with")
    arguments = parser.parse_args()
    data, split = arguments.data, arguments.split
    one_core()
    sequoia = (" ".join(tree.leaves) for tree in read_trees(data / "fr" / "sequoia" / f"{split}.mrg"))
    print("| Measure | Figure |\n|---|---|")
    print(f"| French word errors removed, PMUMT {split} | {french_errors_removed(data, split):.1f}% |")
    print(f"| English ERR, MultiLexNorm {split}, slurs left out | {english_err(data, split):.1f} |")
    print(f"| Words changed, Sequoia {split} | {words_changed('fr', sequoia)} |")
    if split == "test":
        changed = words_changed("en", read_lines(data / "en" / "edited-test.txt"))
        print(f"| Words changed, edited English | {changed} |")
    for code, name in _RAW_POSTS.items():
        posts = list(islice(read_lines(data / name), _TIMED_POSTS))
        ours, spacy = rate(code, posts), getattr(arguments, f"spacy_{code}")
        ratio = f", {ours / spacy_rate(spacy, posts[:_SPACY_POSTS]):.1f} times spaCy" if spacy else ""
        print(f"| Tokenise and normalise, {code} tweets | {ours:,.0f} tokens/s{ratio} |")


if __name__ == "__main__":
    main()
