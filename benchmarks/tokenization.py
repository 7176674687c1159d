"""Accuracy and speed of the tokenizer: ``python -m benchmarks.tokenization DATA_DIR [--split dev]``."""

import argparse
import subprocess
import sys
from itertools import islice
from pathlib import Path

from benchmarks.timing import one_core, seconds
from verlan.evaluate.segmentation import passages, score_segmentation
from verlan.formats.conllu import read_conllu
from verlan.formats.files import read_lines
from verlan.store import Model
from verlan.tokenize import Tokenizer

TREEBANKS = {"fr": "fr/ud/fr_sequoia-ud-{}.conllu.gz", "en": "en/ewt/en_ewt-ud-{}.conllu.gz"}
POSTS = {"fr": "fr/raw/tweets.txt.gz", "en": "en/raw/social.txt.gz"}

# In a process of its own, where no pattern is compiled yet. NumPy is loaded by any use of a model.
LOADING = """
import sys, time
from verlan.store import Model
start = time.process_time()
from verlan.tokenize import Tokenizer
Tokenizer.load(Model.open(sys.argv[1]))
print(time.process_time() - start)
"""


def microseconds_a_token(code: str, posts: list[str]) -> float:
    """From empty caches, each post once."""
    tokenizer = Tokenizer.load(Model.open(code))
    lengths: list[int] = []
    elapsed = seconds(
        lambda: lengths.extend(len(one.tokens) for post in posts for one in tokenizer(post).sentences)
    )
    return 1e6 * elapsed / sum(lengths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--posts", type=int, default=20_000, help="how many raw posts to time")
    options = parser.parse_args()
    one_core()
    print("| Language | Token F1 | Sentence F1 | Sentence F1, rules alone | µs a token | Loading, ms |")
    print("|---|---|---|---|---|---|")
    for code, treebank in TREEBANKS.items():
        speed = microseconds_a_token(
            code, list(islice(read_lines(options.data / POSTS[code]), options.posts))
        )
        loading = float(subprocess.check_output([sys.executable, "-c", LOADING, code]))
        gold = list(passages(read_conllu(options.data / treebank.format(options.split))))
        tokenizer = Tokenizer.load(Model.open(code))
        scores = score_segmentation(gold, tokenizer, parts=tokenizer.parts)
        by_rules = score_segmentation(gold, Tokenizer(tokenizer.language))
        print(
            f"| {code} | {scores.tokens.f1:.2f} | {scores.sentences.f1:.2f} | {by_rules.sentences.f1:.2f} "
            f"| {speed:.2f} | {1000 * loading:.0f} |"
        )


if __name__ == "__main__":
    main()
