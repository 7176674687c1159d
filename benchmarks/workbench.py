"""What an annotator waits for in a project of 50,000 sentences, over HTTP from ``verlan annotate serve``.

The project is a sample of real posts, pre-annotated once and repeated. Times are wall-clock, disk included.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.server import CORPORA
from verlan.annotate.importing import Incoming, add_posts, raw_posts
from verlan.annotate.project import Project
from verlan.formats.files import read_lines

SENTENCES = 50_000
SAMPLE = 1000
VISITS = 200
TARGETS = {"Open a post": 100, "Save an edit": 100, "Re-parse": 100}
"""Medians, in milliseconds."""


def build(path: Path, corpus: Path, language: str) -> tuple[int, int]:
    """The numbers of posts and sentences."""

    def repeated(sample: list[Incoming]) -> Iterator[Incoming]:
        sentences = 0
        for number, post in enumerate(cycle(sample)):
            yield post._replace(name=str(number))
            if (sentences := sentences + len(post.draft.sentences)) >= SENTENCES:
                return

    with Project.create(path, language, double=True) as project:
        texts = (("", text) for text in islice(read_lines(corpus), SAMPLE))
        done = add_posts(project, repeated(list(raw_posts(project, texts, "sample"))))
    return done.posts, done.sentences


def work(connection: HTTPConnection, secret: str, posts: int) -> dict[str, list[float]]:
    """The milliseconds of each request of a day's work."""
    times: dict[str, list[float]] = defaultdict(list)
    headers = {"X-Annotator": secret, "Content-Type": "application/json"}

    def call(name: str, path: str, body: dict[str, Any] | None = None) -> Any:
        start = time.perf_counter()
        connection.request(
            "GET" if body is None else "POST", f"/api{path}", body and json.dumps(body), headers
        )
        response = connection.getresponse()
        reply = json.load(response)
        times[name].append(1000 * (time.perf_counter() - start))
        if response.status != 200:
            raise RuntimeError(f"{path}: {reply}")
        return reply

    def edit(name: str, view: Any, **fields: Any) -> Any:
        return call(name, f"/posts/{view['id']}/edits", {"revision": view["revision"], **fields})

    chance = random.Random(0)
    for post in chance.sample(range(1, posts + 1), VISITS):
        view = call("Open a post", f"/posts/{post}")
        longest = max(view["sentences"], key=lambda sentence: sentence["end"] - sentence["start"])
        start = chance.randrange(longest["start"], longest["end"])
        words = {"start": start, "end": min(start + 2, longest["end"])}
        view = edit("Save an edit", view, action="add_phrase", text="NP", **words)
        view = edit("Re-parse", view, action="reparse", **words)
        edit("Finish a post", view, action="finish")
    for _ in range(VISITS // 10):
        taken = call("Take the least sure post", "/next?order=confidence", {})
        edit("Finish a post", call("Open a post", f"/posts/{taken['id']}"), action="finish")
        call("Show the queue", "/posts?order=confidence")
        call("First matches of a search", "/search?pattern=@NP+%3C+@PP")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--lang", default="fr", choices=CORPORA)
    options = parser.parse_args()
    with TemporaryDirectory(dir=Path.home()) as folder:  # /tmp may be memory, where saving costs nothing
        path = Path(folder) / "project.db"
        posts, sentences = build(path, options.data / CORPORA[options.lang], options.lang)
        print(f"{sentences:,} sentences in {posts:,} posts, {path.stat().st_size / 2**20:.0f} MB\n")
        command = [sys.executable, "-m", "verlan", "annotate", "serve", str(path), "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r":(\d+)/#key=(\S+)", line) for line in server.stderr or ())
                port, secret = next(filter(None, links)).groups()
                with closing(HTTPConnection("127.0.0.1", int(port))) as connection:
                    times = work(connection, secret, posts)
            finally:
                server.kill()
    print("| Request | Median (ms) | 95th percentile | Target |\n|---|---:|---:|---:|")
    for name, own in times.items():
        print(f"| {name} | {median(own):.1f} | {quantiles(own, n=20)[-1]:.1f} | {TARGETS.get(name, '')} |")


if __name__ == "__main__":
    main()
