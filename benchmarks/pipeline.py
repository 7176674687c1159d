"""Raw posts on one core: beside spaCy, through each interface, from a cold start, and by length of sentence.

python -m benchmarks.pipeline DATA_DIR --spacy-fr FOLDER --spacy-en FOLDER [--only TABLE…]

Each row is a new process, with empty caches. Programs take turns, and a row is the best of its rounds. Rates
are by processor time, without start-up. They count Verlan's tokens, for spaCy too.
"""

import compileall
import os
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import verlan
from benchmarks.arguments import engine_option, parser_for, spacy_model
from benchmarks.interfaces import Job, by_api, by_command, by_http, by_spacy
from benchmarks.peers import spacy_seconds
from benchmarks.server import CLIENTS
from benchmarks.sets import HELD_OUT, Rows, posts, table, write_lines
from benchmarks.timing import VERLAN, afresh, cost_of, one_core
from verlan.pipeline.options import ENGINES
from verlan.tree import escape_leaf

LENGTHS = (25, 100, 400, 4000)
"""In tokens. Each length gets as many tokens in all as the longest has."""
WHOLE, PARSER = "spaCy md, whole", "spaCy md, tagger and parser"

Way = Callable[[], tuple[float, float]]
"""Runs a job, and gives its seconds and its peak MB."""


def tokens_of(job: Job) -> list[str]:
    documents = verlan.load(job.model).pipe(job.texts, until="tokenize")
    return [token.text for document in documents for one in document.sentences for token in one.tokens]


def in_turn(ways: Mapping[str, Way], rounds: int) -> dict[str, tuple[float, float]]:
    results = [[way() for way in ways.values()] for _ in range(rounds)]
    return dict(zip(ways, map(min, zip(*results, strict=True)), strict=True))


def stages(options: Namespace, job: Job) -> Rows:
    jobs = {stage: job._replace(stage=stage) for stage in ("tokenize", "normalize", "tag")}
    jobs |= {"trees": job._replace(layers=("trees",)), "every layer": job}
    jobs["trees, `grammar`"] = job._replace(layers=("trees",), engine="grammar")
    ways: dict[str, Way] = {name: partial(afresh, by_api, one) for name, one in jobs.items()}
    if model := spacy_model(options, job.lang):
        peer = partial(afresh, spacy_seconds, model, job.texts)
        ways = {WHOLE: partial(peer, whole=True), PARSER: peer} | ways
    tokens, found = len(tokens_of(job)), in_turn(ways, options.rounds)
    for name, (elapsed, megabytes) in found.items():
        ratios = (model and f"{found[peer][0] / elapsed:.2f}×" for peer in (WHOLE, PARSER))
        yield job.lang, name, round(tokens / elapsed), *ratios, round(megabytes)


def interfaces(options: Namespace, job: Job) -> Rows:
    ways: dict[str, Way] = {
        "`pipe`": partial(afresh, by_api, job),
        "One call a post": partial(afresh, by_api, job, singly=True),
        "The command, to JSONL": partial(by_command, job, ".jsonl"),
        "The spaCy pipeline": partial(afresh, by_spacy, job, own_tokenizer=True),
        f"HTTP, {CLIENTS} clients, one post a request": partial(by_http, job, 1),
    }
    if options.every_interface:
        ways |= {
            "The command, to Parquet": partial(by_command, job, ".parquet"),
            "The spaCy component, with spaCy's tokenizer": partial(
                afresh, by_spacy, job, own_tokenizer=False
            ),
            f"HTTP, {CLIENTS} clients, 100 posts a request": partial(by_http, job, 100),
        }
    tokens, found = len(tokens_of(job)), in_turn(ways, options.rounds)
    for name, (elapsed, megabytes) in found.items():
        yield job.lang, name, round(tokens / elapsed), f"{found['`pipe`'][0] / elapsed:.0%}", round(megabytes)


def start(options: Namespace, job: Job) -> Rows:
    """Wall time of ``verlan parse`` on one sentence, whose language it finds unless a model is named."""
    with TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        model = engine_option(job.engine) if job.model == job.lang else job.options
        source = write_lines(Path(folder, "sentence.txt"), [job.warm_up])
        command = [*VERLAN, "parse", source, *model, "--format", "jsonl", "--quiet"]
        costs = {
            "First run, which compiles": cost_of(command),
            "Later runs": min(map(cost_of, [command] * 3)),
        }
    for name, cost in costs.items():
        yield job.lang, name, cost.seconds, round(cost.megabytes)


def long(options: Namespace, job: Job) -> Rows:
    """The tokens of the posts, run together and given as sentences. spaCy cuts them as it likes."""
    tokens, total = list(map(escape_leaf, tokens_of(job))), LENGTHS[-1]
    if len(tokens) < total * len(LENGTHS):
        raise SystemExit("too few tokens for the long sentences: raise --posts")
    samples = [
        [
            " ".join(tokens[start : start + length])
            for start in range(number * total, (number + 1) * total, length)
        ]
        for number, length in enumerate(LENGTHS)
    ]

    def row(name: str, found: Sequence[tuple[float, float]]) -> Sequence[object]:
        return job.lang, name, *(round(total / one) for one, _ in found), round(max(mb for _, mb in found))

    if model := spacy_model(options, job.lang):
        yield row(PARSER, [afresh(spacy_seconds, model, texts) for texts in samples])
    for engine in [job.engine] if job.engine else ENGINES:
        jobs = [job._replace(texts=texts, engine=engine) for texts in samples]
        yield row(f"`{engine}`", [afresh(by_api, one, tokenized=True) for one in jobs])


TABLES = {
    "stages": (stages, ["Job", "Tokens a second", "Against spaCy's whole pipeline", "Against its parser"]),
    "interfaces": (interfaces, ["Every layer, through", "Tokens a second", "Against `pipe`"]),
    "start": (start, ["One sentence", "Seconds"]),
    "long": (long, ["Tokens a second, in sentences of", *(f"{length:,}" for length in LENGTHS)]),
}


def main() -> None:
    parser = parser_for(
        __doc__, "lang", "engine", "model-fr", "model-en", "spacy-fr", "spacy-en", tables=TABLES
    )
    parser.add_argument("--posts", type=int, default=HELD_OUT)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument(
        "--every-interface", action="store_true", help="add Parquet, large requests and so on"
    )
    parser.set_defaults(only=["stages", "interfaces", "start"])
    options = parser.parse_args()
    one_core()
    compileall.compile_dir(Path(verlan.__file__).parent, quiet=1)  # As pip does when it installs.
    jobs = [
        Job(
            lang,
            getattr(options, f"model_{lang}"),
            posts(options.data_dir, lang, options.posts),
            options.engine,
        )
        for lang in options.languages
    ]
    for name in options.only:
        rows, header = TABLES[name]
        table(["Language", *header, "Peak MB"], (row for job in jobs for row in rows(options, job)))


if __name__ == "__main__":
    main()
