"""The text commands from a small file to a big one, on two cores and on Dask, and ``--lang auto``.

python -m benchmarks.corpus DATA_DIR [--only sizes workers language] [--spacy-fr FOLDER]

Times are wall time of whole commands, start-up included, so the machine must be idle and have two cores.
"""

import csv
from argparse import Namespace
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.arguments import LANGUAGES, engine_option, parser_for, spacy_model
from benchmarks.dask_cluster import loopback_cluster
from benchmarks.peers import SPACY_PARSE
from benchmarks.sets import Rows, posts, table, tweets, write_lines
from benchmarks.timing import PYTHON, VERLAN, Cost, cost_of
from verlan.corpus.identify import Identifier

_PARTITIONS = 80
_BARE = """
import csv, sys, verlan
language, stage, engine, path = sys.argv[1:]
texts = [row["text"] for row in csv.DictReader(open(path, encoding="utf-8", newline=""))]
for document in verlan.load(language, engine=engine or None).pipe(texts, until=stage):
    pass
"""


def write_csv(path: Path, texts: Sequence[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([number, f"user{number % 997}", text] for number, text in enumerate(texts))
        csv.writer(file).writerows([["id", "author", "text"], *rows])
    return path


def to_parquet(options: Namespace, lang: str, source: Path, name: str, *more: object) -> list[object]:
    target = source.with_name(f"{source.stem}-{name}.parquet")
    command = [*VERLAN, options.stage, source, "--lang", lang, *engine_option(options.engine)]
    return [*command, "--quiet", "-o", target, *more]


def sizes(options: Namespace, lang: str, folder: Path) -> Rows:
    for size in options.sizes:
        texts = posts(options.data_dir, lang, size)
        words = sum(len(text.split()) for text in texts)
        command = to_parquet(options, lang, write_csv(folder / f"{size}.csv", texts), "one", "--workers", 1)
        commands = {f"`{options.stage}`": command}
        if model := spacy_model(options, lang):
            commands["spaCy md, to text"] = [*SPACY_PARSE, model, write_lines(folder / "posts.txt", texts)]
        for name, command in commands.items():
            cost = cost_of(command)
            yield lang, name, size, words, *cost.cells, round(size / cost.seconds)


def workers(options: Namespace, lang: str, folder: Path) -> Rows:
    size, texts = options.posts, posts(options.data_dir, lang, options.posts)
    source = write_csv(folder / "all.csv", texts)
    halves = [write_csv(folder / f"half-{half}.csv", texts[half::2]) for half in range(2)]

    def command(source: Path, name: str, *more: object) -> list[object]:
        return to_parquet(options, lang, source, name, *more)

    def row(name: str, cost: Cost, yardstick: Cost | None = None) -> Sequence[object]:
        share = yardstick and f"{yardstick.seconds / cost.seconds:.0%}"
        return lang, name, round(size / cost.seconds), share

    bare = cost_of([*PYTHON, _BARE, lang, options.stage, options.engine or "", source])
    yield row(f"Bare `nlp.pipe`, `{options.stage}`, {size:,} posts", bare)
    yield row("CSV to Parquet, one process", cost_of(command(source, "one", "--workers", 1)), bare)
    apart = cost_of(*(command(half, "apart", "--workers", 1) for half in halves))
    yield row("Two independent processes", apart)
    yield row("`--workers 2`", cost_of(command(source, "two", "--workers", 2)), apart)
    with loopback_cluster(folder) as client:
        dask = ["--scheduler", client.scheduler.address, "--partition-rows", max(1, size // _PARTITIONS)]
        cost = cost_of(command(source, "dask", *dask))
    yield row("Two Dask workers, models not yet loaded", cost, apart)


def language(options: Namespace, lang: str, folder: Path) -> Rows:
    """On every second tweet; the identifier's settings were chosen on the others. A few are truly foreign."""
    identify, sample = Identifier(sorted(LANGUAGES)), islice(tweets(options.data_dir, lang), 1, None, 2)
    found = [identify(tweet) for tweet in sample if len(tweet.split()) >= 5]
    yield lang, len(found), f"{found.count(lang) / len(found):.1%}"


TABLES = {
    "sizes": (
        sizes,
        ["CSV to Parquet, one process", "Posts", "Words", "Seconds", "Peak MB", "Posts a second"],
    ),
    "workers": (workers, ["Run", "Posts a second", "Share"]),
    "language": (language, ["Tweets of five words or more", "Found by `--lang auto`"]),
}


def main() -> None:
    parser = parser_for(__doc__, "lang", "engine", "stage", "spacy-fr", "spacy-en", tables=TABLES)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000], help="posts, for sizes")
    parser.add_argument("--posts", type=int, default=60_000, help="for workers")
    options = parser.parse_args()

    def found(name: str) -> Rows:
        for lang in options.languages:
            with TemporaryDirectory() as folder:
                yield from TABLES[name][0](options, lang, Path(folder))

    for name in options.only:
        table(["Language", *TABLES[name][1]], found(name))


if __name__ == "__main__":
    main()
