"""The web applications: the playground with its JSON API, and the treebank workbench."""

from importlib.util import find_spec
from pathlib import Path

from verlan.errors import MissingExtraError

if not (find_spec("fastapi") and find_spec("uvicorn")):
    raise MissingExtraError(
        "serving needs Verlan's `server` extra; in Verlan's folder, run: pip install \".[server]\""
    )

STATIC = Path(__file__).parent / "static"
"""The files that both applications serve under ``/static``."""
