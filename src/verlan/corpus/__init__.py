"""Big corpora: tables in and out, runs that resume, every core or a whole cluster."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from verlan.corpus.readers.table import ReadingSettings
from verlan.corpus.reading import Corpus, read_texts

if TYPE_CHECKING:
    from verlan.corpus.analyser import Analyser
    from verlan.corpus.frames import analyse_frame

__all__ = ["Analyser", "Corpus", "ReadingSettings", "analyse_frame", "read_texts"]

_MODULES = {"Analyser": "analyser", "analyse_frame": "frames"}


def __getattr__(name: str) -> Any:
    # Reading a corpus needs neither the pipeline nor NumPy.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
