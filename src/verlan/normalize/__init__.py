"""From tokens as typed to standard words."""

from verlan.normalize.normalizer import Normalizer, NormalizerSettings
from verlan.normalize.rewrite import keep_as_typed

__all__ = ["Normalizer", "NormalizerSettings", "keep_as_typed"]
