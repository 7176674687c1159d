"""A real ``dask scheduler`` and two ``dask worker`` processes, with every port on the loopback interface."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def loopback_cluster(folder: Path, **environment: str) -> Iterator[Any]:
    """A client of the cluster, once both workers have joined."""
    from distributed import Client

    file = folder / "scheduler.json"
    # With no dashboard, each process still serves its health over HTTP, by default on every interface.
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--memory-limit", "0", "--local-directory", str(folder)]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *shared, "--scheduler-file", file],
            env=os.environ | {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"} | environment,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        for command in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        while not file.exists():
            if processes[0].poll() is not None:
                raise RuntimeError("the scheduler did not start")
            time.sleep(0.05)
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client
    finally:
        for process in processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
