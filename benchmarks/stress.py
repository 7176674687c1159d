"""Every layer on many real posts: are trees and offsets sound, does anything fail, and is memory flat?

python -m benchmarks.stress DATA_DIR [--posts 500000] [--lang fr]

The posts are drawn evenly from all the raw corpora of a language, and none comes twice. Each fault is printed
with its file and line. Exits 1 if there is any.
"""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path

import verlan
from benchmarks.arguments import parser_for, pipeline_of
from benchmarks.sets import Rows, table
from benchmarks.timing import megabytes
from verlan.formats.files import read_lines
from verlan.formats.jsonl import check_sentence
from verlan.runtime.garbage import collect_seldom

_BATCH, _REPORTS = 400, 10

Post = tuple[str, str]
"""Its place and its text."""


def every_post(data_dir: Path, lang: str) -> Iterator[Post]:
    """A line of each corpus in turn."""

    def of_file(path: Path) -> Iterator[Post]:
        return ((f"{path}:{number}", line) for number, line in enumerate(read_lines(path), 1))

    corpora = map(of_file, sorted((data_dir / lang / "raw").glob("*.txt.gz")))
    return (post for turn in zip_longest(*corpora) for post in turn if post)


def check_tree(tree: verlan.Tree | None, leaves: Sequence[str]) -> None:
    if tree is None or list(tree.leaves) != leaves or len(tree.tags) != len(leaves) or not all(tree.tags):
        raise ValueError("a tree does not have the sentence's leaves, each with a tag")
    ends, previous = [len(leaves)], 0
    for label, start, end in tree.brackets:
        while len(ends) > 1 and ends[-1] <= start:
            ends.pop()
        if not (label and previous <= start < end <= ends[-1]):
            raise ValueError(f"the phrase {label} {start}..{end} is empty, out of order or crossing")
        ends.append(end)
        previous = start


def check(document: verlan.Document, text: str, *, has_entities: bool) -> None:
    """Raises `ValueError` at the first fault."""
    end = 0
    for sentence in document.sentences:
        check_sentence(sentence, text)
        check_tree(sentence.tree, [token.text for token in sentence.tokens])
        check_tree(sentence.normalized_tree, [word.text for word in sentence.words])
        if {word.word for word in sentence.ud_words} != set(range(len(sentence.words))):
            raise ValueError("a word has no dependency")
        if has_entities and sentence.entities is None:
            raise ValueError("entities were not sought")
        for token in sentence.tokens:
            if token.start < end:
                raise ValueError(f"the token at {token.start} overlaps the one before it")
            end = token.end
    if document.text != text:
        raise ValueError("the text was changed")


def run(nlp: verlan.Pipeline, posts: Sequence[Post]) -> tuple[int, int]:
    """The tokens and the faults of a batch. One that fails is run again a post at a time."""
    texts = [text for _, text in posts]
    try:
        documents = nlp.batch(texts)
        for document, text in zip(documents, texts, strict=True):
            check(document, text, has_entities="entities" in nlp.layers)
    except Exception as error:
        if len(posts) == 1:
            print(f"{posts[0][0]}: {type(error).__name__}: {error}", file=sys.stderr)
            return 0, 1
        tokens, faults = map(sum, zip(*(run(nlp, [post]) for post in posts), strict=True))
        if not faults:
            print(f"{posts[0][0]}: only in its batch, {type(error).__name__}: {error}", file=sys.stderr)
        return tokens, faults or 1
    return sum(len(sentence.tokens) for document in documents for sentence in document.sentences), 0


def stress(options: Namespace, lang: str, all_faults: list[int]) -> Rows:
    nlp, posts = pipeline_of(options, lang), islice(every_post(options.data_dir, lang), options.posts)
    done = tokens = faults = 0
    start = time.process_time()
    while share := list(islice(posts, _BATCH)):
        reports = done * _REPORTS // options.posts
        found = run(nlp, share)
        done, tokens, faults = done + len(share), tokens + found[0], faults + found[1]
        if len(share) < _BATCH or done * _REPORTS // options.posts > reports:
            yield lang, done, tokens, faults, round(time.process_time() - start), round(megabytes("VmRSS"))
    all_faults.append(faults)


def main() -> None:
    parser = parser_for(__doc__, "lang", "engine", "model-fr", "model-en")
    parser.add_argument("--posts", type=int, default=500_000, help="of each language")
    options, faults = parser.parse_args(), list[int]()
    collect_seldom()
    rows = (row for lang in options.languages for row in stress(options, lang, faults))
    table(["Language", "Posts", "Tokens", "Faults", "Processor seconds", "Resident MB"], rows)
    sys.exit(any(faults))


if __name__ == "__main__":
    main()
