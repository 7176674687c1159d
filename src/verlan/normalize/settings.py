"""What can be set in the normaliser."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NormalizerSettings:
    caution: float = 0.0
    """Log odds held against every change, on top of the model's own. Raise it to change less."""
    edited_caution: float = 2.0
    """Further log odds in a post that looks edited: harming correct text is worse than missing an error."""
    variant_length: int = 6
    """Shorter words that differ by an accent are different words (``ou``, ``où``), not variants."""
    batch_tokens: int = 8000
    """Posts are decoded in groups of about this size, whose arrays stay in the processor's cache."""
    case_confidence: float = 0.9
    """Capitals follow a fixed rule, not the model: a name has them in at least this share of its uses."""
