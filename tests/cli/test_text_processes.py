"""What only a real process shows: signals, pipes, terminals, full disks and read-only installs."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE

import pytest

import verlan

TOKENIZE = [sys.executable, "-m", "verlan", "tokenize", "--lang", "en"]
POSTS = "".join(f"post number {number}, with #tag{number} :)\n" for number in range(12_000)).encode()
"""More than two workers have in flight, so that some are written while the pipe stays open."""


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    target = tmp_path_factory.mktemp("whole") / "out.csv"
    subprocess.run([*TOKENIZE, "-o", target], input=POSTS, check=True)
    return target.read_bytes()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_resumes(tmp_path, whole, stop):
    command = [*TOKENIZE, "--workers", "2", "-o", tmp_path / "out.csv"]
    with subprocess.Popen(command, stdin=PIPE, stderr=PIPE, start_new_session=True) as process:
        process.stdin.write(POSTS[:-1000])
        process.stdin.flush()
        while not any(path.stat().st_size for path in tmp_path.glob(".*/*/_journal")):
            assert process.poll() is None
            time.sleep(0.02)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        # Workers share this pipe, so it ends only when they all have.
        message = process.stderr.read()
    if stop == signal.SIGINT:
        assert (process.returncode, message) == (130, b"verlan: interrupted; the same command resumes\n")
    assert not (tmp_path / "out.csv").exists()
    assert b"resuming" in subprocess.run(command, input=POSTS, stderr=PIPE, check=True).stderr
    assert (tmp_path / "out.csv").read_bytes() == whole


def test_a_full_disk_is_named_and_resumed(tmp_path, whole):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2,) * 2)

    command = [*TOKENIZE, "-o", tmp_path / "out.csv"]
    failed = subprocess.run(command, input=POSTS, stderr=PIPE, preexec_fn=fill_up)
    assert failed.returncode == 2
    assert failed.stderr.endswith(b"out.csv: File too large; the same command resumes\n")
    assert b"resuming" in subprocess.run(command, input=POSTS, stderr=PIPE, check=True).stderr
    assert (tmp_path / "out.csv").read_bytes() == whole


@pytest.mark.parametrize(
    ("options", "line"), [([], b"hi, you\n"), (["--column", "a.b"], b'{"a": {"b": "hi, you"}}\n')]
)
def test_a_slow_pipe_is_answered_line_by_line_and_a_closed_one_ends_quietly(options, line):
    with subprocess.Popen([*TOKENIZE, *options], stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        for _ in range(2):
            process.stdin.write(line)
            assert process.stdout.readline() == b"hi , you\n"
        process.stdout.close()
        process.stdin.write(line)
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_colours_and_no_heavy_import():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-X", "importtime", *TOKENIZE[1:4], "--text", "hi \x1b[2J"]
    imports = subprocess.run(command, stdout=theirs, stderr=PIPE, text=True, env={"TERM": "xterm"}).stderr
    os.close(theirs)
    shown = os.read(ours, 10_000)
    os.close(ours)
    assert b"\x1b[1mhi" in shown
    assert b"\x1b[2J" not in shown
    assert not {line.split()[-1] for line in imports.splitlines()} & {"numba", "pyarrow", "loky", "filelock"}


def test_appending_to_the_input_is_refused(tmp_path):
    (tmp_path / "in.txt").write_text("a\n")
    with (tmp_path / "in.txt").open("a") as stream:
        refused = subprocess.run([*TOKENIZE, stream.name], stdout=stream, stderr=PIPE, text=True)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert (tmp_path / "in.txt").read_text() == "a\n"


def test_memory_does_not_grow_with_new_hashtags_and_links():
    script = """
import sys
from verlan.corpus import Analyser
analyser, blocks = Analyser(until="tokenize"), []
for start in range(0, 100_000, 500):
    analyser([f"#t{n} http://t.co/{n} #u{n}" for n in range(start, start + 500)] * 2)
    blocks.append(sys.getallocatedblocks())
print(max(blocks[:100]), max(blocks[100:]))
"""
    first_half, second_half = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert second_half < 1.05 * first_half


FIRST_RUN = """
import socket
from verlan.cli.progress import announce_compilation

socket.socket.connect = None
announce_compilation()
from verlan.probe import double
import verlan
print(double(21), len(verlan.load("fr")("a b", until="tokenize").sentences[0].tokens))
"""


def test_four_first_runs_at_once_with_no_network_and_nowhere_to_write(tmp_path):
    # A file where a folder should be stops even root from writing. One small kernel stands for the real ones,
    # which take a minute to compile.
    package, install = Path(verlan.__file__).parent, tmp_path / "verlan"
    install.mkdir()
    for entry in package.iterdir():
        if entry.name != "__pycache__":
            (shutil.copy if entry.is_file() else os.symlink)(entry, install / entry.name)
    (install / "__pycache__").touch()
    (install / "probe.py").write_text(
        "from verlan.runtime.kernels import njit\n@njit(cache=True)\ndef double(n): return 2 * n"
    )
    environment = {"PYTHONPATH": str(tmp_path), "HOME": os.devnull, "TMPDIR": str(tmp_path)}

    def start():
        command = [sys.executable, "-c", FIRST_RUN]
        return subprocess.Popen(command, env=environment, stdout=PIPE, stderr=PIPE, text=True)

    results = [process.communicate() for process in [start() for _ in range(4)]]
    assert [output for output, _ in results] == ["42 2\n"] * 4, results
    assert max(notes.count("compiling kernels") for _, notes in results) == 1
    assert start().communicate() == ("42 2\n", "")
