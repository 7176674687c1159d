"""From tokens as typed to standard words."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from verlan.normalize.settings import ChangeOptions, NormalizerSettings

if TYPE_CHECKING:
    from verlan.normalize.normalizer import Normalizer
    from verlan.normalize.rewrite import keep_as_typed
    from verlan.normalize.suggest import Suggestion, suggest_rules

__all__ = [
    "ChangeOptions",
    "Normalizer",
    "NormalizerSettings",
    "Suggestion",
    "keep_as_typed",
    "suggest_rules",
]

_MODULES = {
    "Normalizer": "normalizer",
    "Suggestion": "suggest",
    "keep_as_typed": "rewrite",
    "suggest_rules": "suggest",
}


def __getattr__(name: str) -> Any:
    # These bring Numba in, which checking an option has no use for.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
