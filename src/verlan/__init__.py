"""Standard words, tags and phrase-structure trees for French and English as people really type them."""

from typing import TYPE_CHECKING, Any

from verlan.document import Document, Entity, Sentence, Token, UdWord, Word
from verlan.errors import InputError, ModelError, VerlanError
from verlan.runtime.kernel_cache import ensure_kernel_cache
from verlan.runtime.telemetry import disable_telemetry
from verlan.tree import Bracket, Tree

if TYPE_CHECKING:
    from verlan.pipeline import Pipeline, load

disable_telemetry()
ensure_kernel_cache()

__all__ = [
    "Bracket",
    "Document",
    "Entity",
    "InputError",
    "ModelError",
    "Pipeline",
    "Sentence",
    "Token",
    "Tree",
    "UdWord",
    "VerlanError",
    "Word",
    "load",
]


def __getattr__(name: str) -> Any:
    # The pipeline brings NumPy in, which `verlan --help` has no use for.
    if name in ("Pipeline", "load"):
        from verlan import pipeline

        return getattr(pipeline, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
