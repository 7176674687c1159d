"""Against a real scheduler and two real workers, on the loopback interface alone."""

import os
import signal
import sys

import dask.dataframe as dd
import pandas as pd
import pytest

from benchmarks.dask_cluster import loopback_cluster
from verlan.corpus import analyse_frame
from verlan.errors import MissingExtraError


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, fragile_folder):
    paths = os.pathsep.join(filter(None, [str(fragile_folder), os.getenv("PYTHONPATH")]))
    settings = {"PYTHONPATH": paths, "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    with loopback_cluster(tmp_path_factory.mktemp("dask"), **settings) as client:
        yield client


def test_a_dask_frame_gives_the_rows_of_a_pandas_one(cluster):
    frame = pd.DataFrame({"text": [f"post {number} :)" if number % 9 else None for number in range(40)]})
    lazy = analyse_frame(dd.from_pandas(frame, npartitions=4), "text", lang="en", until="tokenize")
    result = cluster.compute(lazy).result()
    assert lazy.npartitions == 4
    assert list(result.dtypes) == list(lazy.dtypes)
    assert list(result["tokens"]) == list(analyse_frame(frame, "text", lang="en", until="tokenize")["tokens"])


def test_a_killed_worker_changes_no_byte_and_a_second_run_does_no_work(cluster, convert, posts, tmp_path):
    processes = list(cluster.run(os.getpid).values())
    settings = {"scheduler": cluster.scheduler.address, "partition_rows": 25}
    log = convert(posts, tmp_path / "dask", then=lambda: os.kill(processes[0], signal.SIGKILL), **settings)
    convert(posts, tmp_path / "local", partition_rows=25)
    there, here = (
        {part.name: part.read_bytes() for part in (tmp_path / name).iterdir()} for name in ("dask", "local")
    )
    assert there == here
    assert (log.tally.rows, log.tally.failed, len(list((tmp_path / "dask").glob("part-*")))) == (750, 0, 30)
    assert convert(posts, tmp_path / "dask", **settings).reused == [True] * 30


def test_a_post_that_kills_workers_is_marked(cluster, convert, fragile, tmp_path):
    (tmp_path / "in.txt").write_text("before\nPOISON\nafter\n")
    settings = {"scheduler": cluster.scheduler.address, "partition_rows": 1}
    convert(tmp_path / "in.txt", tmp_path / "out", formatter=fragile, **settings)
    result = pd.read_parquet(tmp_path / "out")
    assert list(result["tokens"].fillna(result["error"].str[:15])) == ["before", "the worker died", "after"]


def test_a_missing_extra_is_named(convert, posts, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "verlan.corpus.dask_pool", raising=False)
    with pytest.raises(MissingExtraError, match=r"install .\.\[dask\]"):
        convert(posts, tmp_path / "out.txt", scheduler=str(tmp_path / "scheduler.json"))
