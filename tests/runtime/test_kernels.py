import runpy
import sys
from types import ModuleType

import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = "from verlan.runtime.kernels import njit\n@njit(cache=True)\ndef double(n): return 2 * n"
DAMAGES = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "holed": lambda content: content[:300] + bytes(200) + content[500:],
}


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Defines the kernel afresh, as a new process would, and says whether it had to be compiled."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "probe", ModuleType("probe"))
    (tmp_path / "probe.py").write_text(SOURCE)

    def run():
        double = runpy.run_path(tmp_path / "probe.py", run_name="probe")["double"]
        assert double(21) == 42
        return not double.stats.cache_hits

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again_once(tmp_path, compiles, suffix):
    assert [compiles(), compiles()] == [True, False]
    (file,) = tmp_path.rglob(f"*.{suffix}")
    for name, damage in DAMAGES.items():
        file.write_bytes(damage(file.read_bytes()))
        assert [compiles(), compiles()] == [True, False], name


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(compiles, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_save_data", full)
    assert [compiles(), compiles()] == [True, True]
