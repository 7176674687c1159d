"""Adapting a model to a domain from unlabelled text (Seddah, Sagot and Candito 2012, section 2.3)."""

from verlan.adapt.selection import AdaptSettings
from verlan.adapt.stages import adapt

__all__ = ["AdaptSettings", "adapt"]
