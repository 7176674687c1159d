"""How every benchmark times a program, and loads spaCy as a yardstick."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path


def one_core() -> None:
    """Pin this process, and the peers it starts, to one core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def seconds(work: Callable[[], object]) -> float:
    """The processor time that `work` takes, that of the processes it waits for included."""

    def now() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    start = now()
    work()
    return now() - start


def spacy_rate(model: Path, texts: Iterable[str]) -> float:
    """Tokens a second of a spaCy pipeline's tagger and parser, after a warm-up."""
    import spacy

    nlp = spacy.load(model, exclude=["ner", "lemmatizer"])
    nlp("Warm up.")
    lengths: list[int] = []
    elapsed = seconds(lambda: lengths.extend(len(doc) for doc in nlp.pipe(texts)))
    return sum(lengths) / elapsed
