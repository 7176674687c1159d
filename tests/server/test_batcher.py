import threading

import pytest

from verlan.server.batcher import Batcher


class Recorder:
    """A pipeline that notes its batches, and holds the first until it is released."""

    def __init__(self):
        self.batches, self.started, self.released = [], threading.Event(), threading.Event()

    def pipe(self, texts, *, until, **_):
        self.batches.append(texts := list(texts))
        self.started.set()
        self.released.wait(30)
        if "bad" in texts:
            raise ValueError("bad")
        return [f"{text}:{until}" for text in texts]


def behind_a_busy_thread(*requests):
    batcher, pipeline = Batcher(), Recorder()
    batcher.submit(pipeline, ["first"], until="parse", tokenized=False)
    assert pipeline.started.wait(30)
    return pipeline, [
        batcher.submit(pipeline, texts, until=until, tokenized=False) for texts, until in requests
    ]


def test_waiting_requests_of_one_kind_go_together_and_each_gets_its_own():
    pipeline, futures = behind_a_busy_thread(
        (["gone"], "parse"), (["a", "b"], "parse"), ([], "parse"), (["c"], "parse"), (["d"], "tag")
    )
    futures.pop(0).cancel()
    pipeline.released.set()
    assert [future.result(30) for future in futures] == [["a:parse", "b:parse"], [], ["c:parse"], ["d:tag"]]
    assert pipeline.batches == [["first"], ["a", "b", "c"], ["d"]]


def test_a_failure_reaches_only_the_request_that_caused_it():
    pipeline, (bad, good) = behind_a_busy_thread((["bad"], "parse"), (["good"], "parse"))
    pipeline.released.set()
    assert good.result(30) == ["good:parse"]
    with pytest.raises(ValueError, match="bad"):
        bad.result(30)
