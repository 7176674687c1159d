"""Start-up, memory, overhead and scaling of the text commands, and the accuracy of ``--lang auto``.

python -m benchmarks.corpus DATA_DIR [--only start,memory,speed,language]

Speeds are wall time of whole commands, start-up included on both sides, so the machine must be idle and have
two cores. Every post ends in a hashtag and a link of its own, so that no cache of posts helps.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.dask_cluster import loopback_cluster
from verlan.formats.files import read_lines

Line = tuple[str, str, str]

_TWEETS = {"fr": "fr/raw/tweets.txt.gz", "en": "en/raw/social.txt.gz"}
_STAGES = ("tokenize", "normalize", "tag", "parse")
_PARTITIONS = 80
_BARE = """
import csv, sys, verlan
language, stage, path = sys.argv[1:]
texts = [row["text"] for row in csv.DictReader(open(path, encoding="utf-8", newline=""))]
for document in verlan.load(language).pipe(texts, until=stage):
    pass
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def together(*commands: Sequence[object]) -> Cost:
    """Run Python once for each list of arguments, all at once."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    start = time.perf_counter()
    processes = [
        subprocess.Popen([sys.executable, *map(str, command)], env=environment, stdout=subprocess.DEVNULL)
        for command in commands
    ]
    processor = peak = 0.0
    for process in processes:
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            raise RuntimeError(f"{process.args!r} failed")
        processor += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss / 1024)
    return Cost(time.perf_counter() - start, processor, peak)


def write_posts(options: argparse.Namespace, path: Path, numbers: range) -> Path:
    tweets = islice(cycle(read_lines(options.data_dir / _TWEETS[options.lang])), numbers.start, numbers.stop)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "author", "text"])
        for number, tweet in zip(numbers, tweets, strict=True):
            writer.writerow([number, f"user{number % 997}", f"{tweet} #t{number} https://t.co/{number:x}"])
    return path


def to_parquet(language: str, stage: str, source: Path, name: str, *more: object) -> list[object]:
    target = source.with_name(f"{source.stem}-{name}.parquet")
    return ["-m", "verlan", stage, source, "--lang", language, "--quiet", "-o", target, *more]


def start(options: argparse.Namespace, folder: Path) -> Iterator[Line]:
    for language, post in (("fr", "g t pa grd chose en fet :("), ("en", "im gonna eat alot lol")):
        costs = sorted(together(["-m", "verlan", "parse", "--text", post]) for _ in range(3))
        figure = f"{costs[1].seconds:.2f} s, {costs[1].megabytes:.0f} MB"
        yield f"One sentence, {language} by `--lang auto`, median of 3", figure, "≤ 2 s, ≤ 600 MB"


def memory(options: argparse.Namespace, folder: Path) -> Iterator[Line]:
    peaks = []
    for size in options.memory_posts:
        source = write_posts(options, folder / f"memory-{size}.csv", range(size))
        peaks.append(
            together(to_parquet(options.lang, options.memory_stage, source, "", "--workers", 1)).megabytes
        )
        yield f"Peak memory, `{options.memory_stage}`, {size:,} posts", f"{peaks[-1]:.0f} MB", ""
    yield "Growth of peak memory", f"{peaks[1] / peaks[0] - 1:+.1%}", "≤ 15%"


def speed(options: argparse.Namespace, folder: Path) -> Iterator[Line]:
    size, job = options.posts, (options.lang, options.stage)
    source = write_posts(options, folder / "all.csv", range(size))
    halves = [
        write_posts(options, folder / f"half-{numbers.start}.csv", numbers)
        for numbers in (range(size // 2), range(size // 2, size))
    ]

    def line(name: str, cost: Cost, yardstick: Cost | None = None, target: str = "") -> Line:
        share = f", {yardstick.seconds / cost.seconds:.0%}" if yardstick else ""
        return name, f"{size / cost.seconds:,.0f} posts/s{share}", target

    together(["-m", "verlan", options.stage, "--lang", options.lang, "--text", "sa va u"])  # Compiles.
    bare = together(["-c", _BARE, *job, source])
    yield line(f"Bare `nlp.pipe`, `{options.stage}`, {size:,} posts", bare)
    alone = together(to_parquet(*job, source, "alone", "--workers", 1))
    yield line("CSV to Parquet, one process", alone, bare, "≥ 90% of bare")
    yield "The same, by processor time", f"{bare.processor_seconds / alone.processor_seconds:.0%}", ""
    yield "A billion posts at that rate", f"{1e9 * alone.processor_seconds / size / 3600:,.0f} core-hours", ""
    apart = together(*(to_parquet(*job, half, "apart", "--workers", 1) for half in halves))
    yield line("Two independent processes", apart)
    yield line(
        "`--workers 2`", together(to_parquet(*job, source, "two", "--workers", 2)), apart, "≥ 85% of those"
    )
    with loopback_cluster(folder) as client:
        dask = ["--scheduler", client.scheduler.address, "--partition-rows", max(1, size // _PARTITIONS)]
        cost = together(to_parquet(*job, source, "dask", *dask))
    yield line("Two Dask workers, models not yet loaded", cost, apart, "≥ 85% of those")


def language(options: argparse.Namespace, folder: Path) -> Iterator[Line]:
    """On every second tweet; the identifier's settings were chosen on the others. A few are truly foreign."""
    from verlan.corpus.identify import Identifier

    identify = Identifier(sorted(_TWEETS))
    for code, name in _TWEETS.items():
        tweets = islice(read_lines(options.data_dir / name), 1, None, 2)
        found = [identify(tweet) for tweet in tweets if len(tweet.split()) >= 5]
        figure = f"{found.count(code) / len(found):.1%}"
        yield f"`--lang auto` on {len(found):,} {code} tweets of five words or more", figure, "≥ 95%"


# A child's peak memory starts from that of its parent, so what measures it comes before any heavy import.
PARTS = {part.__name__: part for part in (start, memory, speed, language)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--only", default=",".join(PARTS))
    parser.add_argument("--lang", choices=_TWEETS, default="fr")
    parser.add_argument("--posts", type=int, default=20_000, help="for speed")
    parser.add_argument("--stage", choices=_STAGES, default="parse", help="for speed")
    parser.add_argument("--memory-posts", type=int, nargs=2, default=[50_000, 500_000])
    parser.add_argument("--memory-stage", choices=_STAGES, default="tokenize")
    options = parser.parse_args()
    print("| Measure | Result | Target |\n|---|---|---|")
    with TemporaryDirectory() as folder:
        for name in filter(options.only.split(",").__contains__, PARTS):
            for cells in PARTS[name](options, Path(folder)):
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
