"""The Python blocks of a page run as one script, and a ``print(...)  # this`` prints exactly this."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize("page", ["../README.md", "api.md", "training.md", "phrases.md", "integrations.md"])
def test_the_code_of_a_page_does_what_it_says(page, tmp_path, monkeypatch, capsys):
    script = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL))
    promised = re.findall(r"^ *print\(.*\)  # (.*)$", script, re.MULTILINE)
    monkeypatch.chdir(tmp_path)
    exec(compile(script, page, "exec"), {})
    assert promised
    assert [line for line in capsys.readouterr().out.splitlines() if line in promised] == promised
