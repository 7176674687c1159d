"""The tokenizer's compounds and sentence ends."""

from collections.abc import Iterator

from recipes.corpus import Corpus
from recipes.job import Job
from verlan.evaluate.segmentation import passages
from verlan.languages.tables import Table
from verlan.tokenize.tokenizer import PART
from verlan.tokenize.training import train_tokenizer

NEEDS = ()


class Options(Table):
    sentence_ends: list[Corpus]
    """Treebanks that keep their raw text."""
    compounds: list[Corpus] = []
    """Treebanks that write some runs of words as one."""


def build(job: Job, options: Options) -> None:
    words = [tree.leaves for corpus in options.compounds for tree in corpus.trees()]
    texts = [text for corpus in options.sentence_ends for text in _with_sentence_starts(corpus)]
    job.write(PART, train_tokenizer(job.language, words=words, texts=texts))
    job.report(f"{sum(len(starts) for _, starts in texts):,} sentences")


def _with_sentence_starts(corpus: Corpus) -> Iterator[tuple[str, set[int]]]:
    if corpus.source.format == "conllu":
        for passage in passages(corpus.sentences()):
            yield passage.text, {start for start, _ in passage.sentences}
    else:
        for post in corpus.posts():
            yield post.text, {sentence.tokens[0].start for sentence in post.sentences}
