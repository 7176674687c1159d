"""A server of our own on 127.0.0.1, and clients for it."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from benchmarks.timing import VERLAN

CLIENTS = 20


class Server(NamedTuple):
    process: int
    port: int
    key: str | None
    """The workbench's first annotator's."""

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))


@contextmanager
def serving(*arguments: object) -> Iterator[Server]:
    """Run a ``verlan`` command that serves."""
    command = [*VERLAN, *map(str, arguments), "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "VERLAN_TOKEN"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            said = ""
            while not (link := re.search(r"http://127\.0\.0\.1:(\d+)/(?:#key=(\S+))?", said)):
                if not (line := server.stderr.readline()):
                    raise SystemExit(f"the server did not start:\n{said}")
                said += line
            yield Server(server.pid, int(link[1]), link[2])
        finally:
            server.kill()


def send(server: Server, stage: str, posts: Sequence[str], *, size: int) -> None:
    """Concurrent clients share out the posts, `size` to a request. Any wrong answer ends the benchmark."""
    batches = [list(posts[start : start + size]) for start in range(0, len(posts), size)]

    def client(number: int) -> None:
        with server.connect() as connection:
            for texts in batches[number::CLIENTS]:
                body = json.dumps({"texts": texts}).encode()
                connection.request("POST", f"/api/{stage}", body, {"Content-Type": "application/json"})
                answer = json.load(connection.getresponse())
                if [post["text"] for post in answer.get("documents", ())] != texts:
                    raise RuntimeError(f"a request did not bring back its posts: {answer.get('detail')}")

    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(client, range(CLIENTS)))
