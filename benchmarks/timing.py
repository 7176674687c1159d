"""How every benchmark times a call, a fresh process or a command, and measures its memory."""

import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

PYTHON = (sys.executable, "-c")
VERLAN = (sys.executable, "-m", "verlan")

# A child's peak memory starts from its parent's, so commands are started by this small process.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start, output = time.perf_counter(), open(sys.argv[2], "w")
processes = [subprocess.Popen(command, stdout=output) for command in json.loads(sys.argv[1])]
failed = any([process.wait() for process in processes])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(failed)
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float

    @property
    def cells(self) -> tuple[float, int]:
        """The seconds and the peak memory, for a table."""
        return self.seconds, round(self.megabytes)


def one_core() -> None:
    """Pin this process, and those it starts, to one core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def seconds(work: Callable[[], object]) -> float:
    """The processor time that `work` takes, that of the processes it waits for included.

    What came before, such as loading a model, has its garbage collected first.
    """

    def now() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    gc.collect()
    start = now()
    work()
    return now() - start


def cost_of(*commands: Sequence[object], output: Path | str = os.devnull) -> Cost:
    """Run some commands, all at once. The memory is that of the largest process."""
    listed = json.dumps([list(map(str, command)) for command in commands])
    return Cost(*map(float, subprocess.check_output([*PYTHON, _LAUNCHER, listed, output]).split()))


def afresh(function: Callable[..., Any], *arguments: object, **options: object) -> tuple[Any, float]:
    """What a function returns in a new process, where every cache is empty, and that process's peak MB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        result = process.submit(function, *arguments, **options).result()
        return result, process.submit(peak_megabytes).result()


def megabytes(measure: str, process: int | str = "self") -> float:
    return int(Path(f"/proc/{process}/status").read_text().partition(f"{measure}:")[2].split()[0]) / 1024


def peak_megabytes(process: int | str = "self") -> float:
    return megabytes("VmHWM", process)


def processor_seconds(process: int) -> float:
    """Those that a running process has used so far."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
