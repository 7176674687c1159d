"""What an annotator waits for in a project of 50,000 sentences, over HTTP from ``verlan annotate serve``.

The project is a sample of real posts, pre-annotated once and repeated. Times are wall-clock, disk included.
"""

import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.arguments import parser_for
from benchmarks.server import serving
from benchmarks.sets import posts, table
from verlan.annotate.importing import Incoming, add_posts, raw_posts
from verlan.annotate.project import Project

SENTENCES = 50_000
SAMPLE = 1000
VISITS = 200


def build(path: Path, data_dir: Path, language: str) -> tuple[int, int]:
    """The numbers of posts and sentences."""

    def repeated(sample: list[Incoming]) -> Iterator[Incoming]:
        sentences = 0
        for number, post in enumerate(cycle(sample)):
            yield post._replace(name=str(number))
            if (sentences := sentences + len(post.draft.sentences)) >= SENTENCES:
                return

    with Project.create(path, language, double=True) as project:
        texts = (("", text) for text in posts(data_dir, language, SAMPLE))
        done = add_posts(project, repeated(list(raw_posts(project, texts, "sample"))))
    return done.posts, done.sentences


def work(connection: HTTPConnection, secret: str, count: int) -> dict[str, list[float]]:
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
    for post in chance.sample(range(1, count + 1), VISITS):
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
    parser = parser_for(__doc__, "lang")
    parser.set_defaults(languages=["fr"])
    options = parser.parse_args()
    for lang in options.languages:
        with TemporaryDirectory(dir=Path.home()) as folder:  # /tmp may be memory, where saving costs nothing
            path = Path(folder) / "project.db"
            count, sentences = build(path, options.data_dir, lang)
            title = f"{sentences:,} sentences in {count:,} posts, {path.stat().st_size / 2**20:.0f} MB"
            with serving("annotate", "serve", path) as server, server.connect() as connection:
                times = work(connection, server.key, count)
        rows = ((name, median(own), quantiles(own, n=20)[-1]) for name, own in times.items())
        table(["Request", "Median (ms)", "95th percentile"], rows, title)


if __name__ == "__main__":
    main()
