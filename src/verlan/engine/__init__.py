"""What the two engines have in common."""

from verlan.engine.protocol import (
    LAYERS,
    Analysis,
    Correction,
    Dependencies,
    Engine,
    Layer,
    Morphology,
    Request,
)

__all__ = ["LAYERS", "Analysis", "Correction", "Dependencies", "Engine", "Layer", "Morphology", "Request"]
