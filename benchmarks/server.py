"""Twenty concurrent clients of ``verlan serve`` on 127.0.0.1, beside the library on the same batches."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import islice
from pathlib import Path
from statistics import median

CLIENTS = 20
SHAPES = ((100, 1), (10, 4), (1, 20))
"""Posts in a request, and requests from each client."""
ROUNDS = 3
WARM_UP = 500
CORPORA = {"fr": "fr/raw/tweets.txt.gz", "en": "en/raw/social.txt.gz"}


@contextmanager
def serving(language: str) -> Iterator[tuple[int, int]]:
    """The port and process id of a server of our own."""
    command = [sys.executable, "-m", "verlan", "serve", "--lang", language, "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "VERLAN_TOKEN"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            ports = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in server.stderr or ())
            yield int(next(filter(None, ports))[1]), server.pid
        finally:
            server.kill()


def processor_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def send(port: int, batches: Sequence[list[str]]) -> int:
    """One client's requests, one after the other. Returns how many did not bring back their own posts."""
    errors = 0
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        for texts in batches:
            try:
                body = json.dumps({"texts": texts}).encode()
                connection.request("POST", "/api/parse", body, {"Content-Type": "application/json"})
                answer = json.load(connection.getresponse())
                errors += [post["text"] for post in answer.get("documents", ())] != texts
            except (OSError, HTTPException, ValueError):
                errors += 1
                connection.close()
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--lang", choices=CORPORA, default="fr")
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads
    import verlan
    from verlan.formats.files import read_lines
    from verlan.pipeline.workers import collect_seldom

    collect_seldom()  # as the server does

    # Both sides see each post once and in the same order, so their caches are equally warm.
    posts = read_lines(arguments.data_dir / CORPORA[arguments.lang])
    nlp = verlan.load(arguments.lang)
    print(
        "| Posts a request | Requests | Errors | Library, posts/s | Server, posts/s | Share | Share by CPU |"
    )
    print("|---|---|---|---|---|---|---|")
    with serving(arguments.lang) as (port, process), ThreadPoolExecutor(CLIENTS) as clients:
        warm_up = list(islice(posts, WARM_UP))
        nlp.batch(warm_up)
        send(port, [warm_up])
        for size, requests in SHAPES:
            errors, rounds = 0, []
            for _ in range(ROUNDS):
                work = [[list(islice(posts, size)) for _ in range(requests)] for _ in range(CLIENTS)]
                texts = [text for batches in work for batch in batches for text in batch]
                clock, processor = time.perf_counter(), time.process_time()
                count = sum(1 for _ in nlp.pipe(texts))
                library, library_processor = time.perf_counter() - clock, time.process_time() - processor
                clock, processor = time.perf_counter(), processor_seconds(process)
                errors += sum(clients.map(send, [port] * CLIENTS, work))
                server, server_processor = time.perf_counter() - clock, processor_seconds(process) - processor
                rounds.append(
                    (count / library, count / server, library / server, library_processor / server_processor)
                )
            library, server, share, by_processor = map(median, zip(*rounds, strict=True))
            print(
                f"| {size} | {ROUNDS * CLIENTS * requests} | {errors} | {library:,.0f} | {server:,.0f} "
                f"| {share:.0%} | {by_processor:.0%} |"
            )
    print(f"\n{CLIENTS} clients at once; medians of {ROUNDS} rounds. The library pipes the same posts.")


if __name__ == "__main__":
    main()
