"""From tokens as typed to standard words."""

from verlan.normalize.normalizer import Normalizer
from verlan.normalize.rewrite import keep_as_typed
from verlan.normalize.settings import NormalizerSettings
from verlan.normalize.suggest import Suggestion, suggest_rules

__all__ = ["Normalizer", "NormalizerSettings", "Suggestion", "keep_as_typed", "suggest_rules"]
