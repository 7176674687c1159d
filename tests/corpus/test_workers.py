import os
import subprocess
import sys
from contextlib import closing
from itertools import count, islice

import pytest

from verlan.errors import InputError
from verlan.pipeline import workers
from verlan.pipeline.workers import ProcessPool, WorkerDiedError, ordered_map

SCRIPT = """
import multiprocessing, verlan
multiprocessing.set_start_method("spawn")
nlp = verlan.load("fr")
posts = [f"le post numéro {number} :) " * (number % 7) for number in range(4000)]
print(list(nlp.pipe(posts, until="tokenize", workers=2)) == list(nlp.pipe(posts, until="tokenize")))
"""


def test_two_workers_give_the_output_and_order_of_one_even_without_a_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True
    )
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_an_endless_input_is_read_only_a_little_ahead():
    jobs = count()
    with closing(ordered_map(abs, jobs, 2)) as results:
        assert list(islice(results, 20)) == list(range(20))
    assert next(jobs) < 30


def test_a_pool_outlives_errors_deaths_and_hangs(monkeypatch, tmp_path):
    once = tmp_path / "once"
    once.touch()
    dies_once = f"import os\nif os.path.exists({str(once)!r}): os.remove({str(once)!r}); os._exit(9)"
    with closing(ProcessPool(1)) as pool:
        assert pool.submit(os.getenv, "OPENBLAS_NUM_THREADS").result() == "1"
        with pytest.raises(ValueError, match="invalid literal"):
            pool.submit(int, "x").result()
        assert pool.submit(exec, dies_once).result() is None
        assert not once.exists()
        with pytest.raises(WorkerDiedError):
            pool.submit(os._exit, 1).result()
        with monkeypatch.context() as patch, pytest.raises(WorkerDiedError):
            patch.setattr(workers, "_PATIENCE", 0.05)
            pool.submit(exec, "while True: pass").result()
        assert pool.submit(abs, -3).result() == 3


def test_there_must_be_a_worker():
    with pytest.raises(InputError, match="at least one"):
        ordered_map(abs, [], 0)
