"""Counts or rates as a chart: a bar for each row, or a line through time."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from verlan.errors import InputError, MissingExtraError
from verlan.runtime.atomic import atomic_file
from verlan.runtime.terminal import escaped
from verlan.search.counts import period_of

try:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
except ImportError:
    raise MissingExtraError(
        "--plot needs Verlan's `plot` extra; in Verlan's folder, run: pip install \".[plot]\""
    ) from None

MOST_BARS = 100
_SUFFIXES = (".png", ".svg", ".pdf")
_STYLE: Any = {
    "text.parse_math": False,  # A post with two $ is no formula.
    "text.usetex": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "date.converter": "concise",
}


def check_target(target: Path, output: Path | None) -> None:
    """Refuse, before the search, a plot that could not be written."""
    if output and output.resolve() == target.resolve():
        raise InputError.at(target, "the plot would overwrite the output")
    if not target.parent.is_dir():
        raise InputError.at(target, f"cannot be written: there is no folder {target.parent}")
    if target.suffix.lower() not in _SUFFIXES:
        raise InputError.at(target, f"the name of a plot ends in one of {', '.join(_SUFFIXES)}")


def plot(header: Sequence[str], rows: Sequence[Sequence[Any]], title: str, target: Path) -> None:
    """The last number of each row is drawn, and its texts name it."""
    if not rows:
        raise InputError.at(target, "there is nothing to plot")
    are_names = [isinstance(cell, str) for cell in rows[0]]
    drawn = max(at for at, is_name in enumerate(are_names) if not is_name)
    names = [[cell for cell in row if isinstance(cell, str)] for row in rows]
    values = [np.nan if row[drawn] is None else row[drawn] for row in rows]
    is_time = are_names[0] and sum(are_names) == 1 and period_of(header[0])[1]
    if len(rows) > MOST_BARS and not is_time:
        raise InputError.at(target, f"{len(rows):,} bars are over the limit of {MOST_BARS}; give --limit")
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # An emoji that the font lacks is drawn as a box.
        figure = Figure(figsize=(8, 4 if is_time else 1.4 + 0.28 * len(rows)), layout="constrained")
        axes, quantity = figure.subplots(), header[drawn].replace("_", " ")
        if is_time:
            axes.plot(np.array([name for (name,) in names], "datetime64[D]"), values, marker=".")
            axes.set(ylabel=quantity, ylim=(0, None))
        else:
            labels = [_short(" · ".join(name), 40) or "(empty)" if name else "all" for name in names]
            axes.bar_label(axes.barh(range(len(rows)), values, tick_label=labels), fmt="%.10g", padding=3)
            axes.set(xlabel=quantity, ylim=(len(rows) - 0.5, -0.5))
        figure.suptitle(_short(title, 90), fontsize=10)
        with atomic_file(target.resolve()) as file:
            figure.savefig(file, format=target.suffix.lower()[1:], dpi=150)


def _short(text: str, width: int) -> str:
    text = escaped(text)
    return text if len(text) <= width else f"{text[: width - 1]}…"
