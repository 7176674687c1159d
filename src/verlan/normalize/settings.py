"""What can be set in the normaliser. This module loads nothing heavy, so options can be checked early."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from verlan.document import Change
from verlan.errors import InputError

KINDS = (
    *("accent", "apostrophe", "homophone", "phonetic", "abbreviation", "typo", "case"),
    *("contraction", "split", "join", "phrase", "stretching", "spaced", "rule"),
)
"""The values of `Change.kind`."""
MIN_CONFIDENCE = 0.5
"""On the dev sets, this leaves about 98% of correct posts alone."""
MOST_ALTERNATIVES = 10


@dataclass(frozen=True)
class ChangeOptions:
    """Which changes a user wants, and what to tell of the others. Users' own rules apply in any case."""

    min_confidence: float = MIN_CONFIDENCE
    changes: tuple[str, ...] = KINDS
    alternatives: int = 0
    """How many other readings of each token to list."""

    @classmethod
    def of(
        cls,
        min_confidence: float = MIN_CONFIDENCE,
        changes: Iterable[str] | None = None,
        alternatives: int = 0,
    ) -> ChangeOptions:
        """Check a user's options. `changes` are kinds to make or, after ``no-``, to leave out."""
        if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
            raise InputError(f"{min_confidence}: a minimum confidence is a number from 0 to 1")
        if not isinstance(alternatives, int) or not 0 <= alternatives <= MOST_ALTERNATIVES:
            raise InputError(f"{alternatives}: the number of alternatives is from 0 to {MOST_ALTERNATIVES}")
        return cls(float(min_confidence), KINDS if changes is None else _kinds(changes), alternatives)

    def wants(self, change: Change) -> bool:
        """Whether a change is to be made."""
        is_wanted = change.kind in self.changes and change.confidence >= self.min_confidence
        return is_wanted or change.kind == "rule"


def _kinds(changes: Iterable[str]) -> tuple[str, ...]:
    written = changes if isinstance(changes, str) else ",".join(changes)
    names = written.lower().replace(",", " ").split()
    for name in names:
        if name.removeprefix("no-") not in KINDS:
            raise InputError(f"{name[:40]}: not a kind of change; choose among {', '.join(KINDS)}")
    only_exclusions = bool(names) and all(name.startswith("no-") for name in names)
    return tuple(kind for kind in KINDS if (only_exclusions or kind in names) and f"no-{kind}" not in names)


@dataclass(frozen=True)
class NormalizerSettings:
    caution: float = 0.0
    """Log odds held against every change in the search, on top of the model's own."""
    edited_caution: float = 2.0
    """Further log odds in a post that looks edited: harming correct text is worse than missing an error."""
    variant_length: int = 6
    """Shorter words that differ by an accent are different words (``ou``, ``où``), not variants."""
    batch_tokens: int = 8000
    """Posts are decoded in groups of about this size, whose arrays stay in the processor's cache."""
