import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import verlan
from verlan.runtime.telemetry import disable_telemetry

RUN = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and print(event))
from verlan.cli import main
main()
"""


def test_a_run_contacts_no_one_and_leaves_only_its_output(tmp_path, en):
    """ONNX Runtime's telemetry shows as files: a device id in the home folder, and a temporary file."""
    en("the kernels are compiled")
    places = {name: tmp_path / name for name in ("HOME", "TMPDIR")}
    for folder in places.values():
        folder.mkdir()
    kept = {name: os.environ[name] for name in ("NUMBA_CACHE_DIR",) if name in os.environ}
    environment = {**places, **kept, "PYTHONPATH": Path(verlan.__file__).parents[1]}
    command = [sys.executable, "-c", RUN, "parse", "--lang", "en", "--text", "hi you", "-o", "out.jsonl"]
    assert subprocess.check_output(command, env=environment, cwd=tmp_path) == b""
    assert {path.name for path in tmp_path.rglob("*")} == {"HOME", "TMPDIR", "out.jsonl"}


def test_libraries_that_were_imported_first_are_told_directly(monkeypatch):
    onnxruntime, hub_settings = Mock(), SimpleNamespace(HF_HUB_DISABLE_TELEMETRY=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", onnxruntime)
    monkeypatch.setitem(sys.modules, "huggingface_hub.constants", hub_settings)
    disable_telemetry()
    onnxruntime.disable_telemetry_events.assert_called_once_with()
    assert hub_settings.HF_HUB_DISABLE_TELEMETRY


def test_the_hub_client_obeys():
    from huggingface_hub.utils import build_hf_headers

    assert "torch" not in build_hf_headers(token=False)["user-agent"]
