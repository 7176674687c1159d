"""Part-of-speech tagging, with marginals for the parser."""

from verlan.tagger.model import Tagger, jackknife
from verlan.tagger.settings import TaggerSettings

__all__ = ["Tagger", "TaggerSettings", "jackknife"]
