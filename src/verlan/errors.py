"""The errors a user can cause. Each message is one line that names the place and the cause."""

from os import PathLike


class VerlanError(Exception):
    """Base of every error that is the user's to fix. The command line prints it and exits 2."""


class InputError(VerlanError, ValueError):
    """Malformed text, treebank, rule file or option."""

    @classmethod
    def at(
        cls, source: str | PathLike[str], cause: str, line: int | None = None, column: int | None = None
    ) -> "InputError":
        """An error that reads ``source:line:column: cause``; lines and columns count from 1."""
        place = ":".join(str(part) for part in (source, line, column) if part is not None)
        return cls(f"{place}: {cause}")


class ModelError(VerlanError):
    """A model that is missing, damaged, or written in a newer format."""


class MissingExtraError(VerlanError, ImportError):
    """A feature whose optional dependencies are not installed."""
