"""What the two engines have in common."""

from verlan.engine.protocol import Analysis, Engine, Request

__all__ = ["Analysis", "Engine", "Request"]
