"""The same posts through each way of calling Verlan. Times are the processor's, without start-up."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import verlan
from benchmarks.arguments import engine_option
from benchmarks.server import send, serving
from benchmarks.sets import SENTENCE, write_lines
from benchmarks.timing import VERLAN, cost_of, peak_megabytes, processor_seconds, seconds
from verlan.pipeline import Stage


class Job(NamedTuple):
    """Posts, and what to do with them."""

    lang: str
    model: str
    texts: Sequence[str]
    engine: str | None = None
    stage: Stage = "parse"
    layers: tuple[str, ...] | None = None

    @property
    def warm_up(self) -> str:
        return SENTENCE[self.lang]

    @property
    def options(self) -> list[str]:
        return ["--model", self.model, *engine_option(self.engine)]


def read_whole(documents: Iterable[verlan.Document]) -> None:
    """`ud_words` are made only when they are read, so they are read."""
    for document in documents:
        for sentence in document.sentences:
            len(sentence.ud_words)


def by_api(job: Job, *, singly: bool = False, **how: Any) -> float:
    nlp = verlan.load(job.model, engine=job.engine, layers=job.layers)
    read_whole([nlp(job.warm_up, until=job.stage)])
    if singly:
        return seconds(lambda: read_whole(map(partial(nlp, until=job.stage, **how), job.texts)))
    return seconds(lambda: read_whole(nlp.pipe(job.texts, until=job.stage, **how)))


def by_spacy(job: Job, *, own_tokenizer: bool) -> float:
    import spacy

    from verlan.integrations.spacy import load

    nlp = load(job.model, engine=job.engine) if own_tokenizer else spacy.blank(job.lang)
    if not own_tokenizer:
        nlp.add_pipe("verlan", config={"model": job.model, "engine": job.engine})
    nlp(job.warm_up)
    return seconds(lambda: sum(1 for _ in nlp.pipe(job.texts)))


def by_command(job: Job, suffix: str) -> tuple[float, float]:
    """From a text file to a file with this suffix, less the time that one post takes."""
    costs = []
    with TemporaryDirectory() as folder:
        for name, texts in (("all", job.texts), ("one", ())):
            source = write_lines(Path(folder, f"{name}.txt"), [job.warm_up, *texts])
            command = [*VERLAN, job.stage, source, *job.options, "--workers", 1, "--quiet"]
            costs.append(cost_of([*command, "-o", source.with_suffix(suffix)]))
    return costs[0].processor_seconds - costs[1].processor_seconds, costs[0].megabytes


def by_http(job: Job, size: int) -> tuple[float, float]:
    """The server's time alone, with `size` posts to a request."""
    with serving("serve", *job.options) as server:
        send(server, job.stage, [job.warm_up], size=1)
        start = processor_seconds(server.process)
        send(server, job.stage, job.texts, size=size)
        return processor_seconds(server.process) - start, peak_megabytes(server.process)
