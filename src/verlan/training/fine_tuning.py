"""Reaching neural training from commands that also work without PyTorch."""

from collections.abc import Callable

from verlan.errors import MissingExtraError
from verlan.store import Model


def fine_tuner() -> Callable[..., Model]:
    """`train_neural`, for a caller whose user did not name the engine, and may do without it."""
    try:
        from verlan.training.neural import train_neural
    except MissingExtraError as error:
        raise MissingExtraError(f"{error}; or give --engine grammar, which is less accurate") from None
    return train_neural
