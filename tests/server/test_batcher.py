import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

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


def in_own_loop(coroutine):
    """In another thread, since the browser tests leave a loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def submit(batcher, pipeline, texts, until="parse"):
    return batcher.submit(pipeline, texts, until=until, tokenized=False)


def behind_a_busy_thread(*requests, cancelled=()):
    """The batches, and the outcome of each request, the one that keeps the thread busy being number 0."""

    async def run():
        batcher, pipeline = Batcher(), Recorder()
        futures = [submit(batcher, pipeline, ["first"])]
        assert await asyncio.to_thread(pipeline.started.wait, 30)
        futures += [submit(batcher, pipeline, *request) for request in requests]
        for number in cancelled:
            futures[number].cancel()
        pipeline.released.set()
        return pipeline.batches, await asyncio.wait_for(asyncio.gather(*futures, return_exceptions=True), 30)

    return in_own_loop(run())


def test_waiting_requests_of_one_kind_go_together_and_each_gets_its_own():
    requests = (["gone"], "parse"), (["a", "b"], "parse"), ([], "parse"), (["c"], "parse"), (["d"], "tag")
    batches, outcomes = behind_a_busy_thread(*requests, cancelled=[0, 1])
    assert outcomes[2:] == [["a:parse", "b:parse"], [], ["c:parse"], ["d:tag"]]
    assert batches == [["first"], ["a", "b", "c"], ["d"]]


def test_a_failure_reaches_only_the_request_that_caused_it():
    _, (_, bad, good) = behind_a_busy_thread((["bad"], "parse"), (["good"], "parse"))
    assert (repr(bad), good) == ("ValueError('bad')", ["good:parse"])


def test_requests_that_the_loop_is_already_reading_join_the_batch():
    batcher, pipeline = Batcher(), Recorder()
    pipeline.released.set()

    async def client(turns):
        for _ in range(turns):
            await asyncio.sleep(0)
        return await submit(batcher, pipeline, [str(turns)])

    async def clients():
        await asyncio.wait_for(asyncio.gather(*map(client, (0, 2, 4, 6))), 30)

    in_own_loop(clients())
    assert pipeline.batches == [["0", "2", "4", "6"]]
