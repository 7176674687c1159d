"""What a long run says on standard error."""

from __future__ import annotations

import sys
import time
from collections import Counter
from datetime import timedelta
from typing import Any

from verlan.cli.options import say
from verlan.corpus.running import Watcher
from verlan.corpus.work import Tally
from verlan.errors import InputError
from verlan.runtime.kernel_cache import on_first_compilation
from verlan.runtime.terminal import with_colours

_QUICK = 2
"""Seconds. A run that is over by then needs no progress bar."""
_LOG_EVERY = 60
"""Seconds between lines where standard error is a log and not a terminal."""
_LANGUAGES_NAMED = 5


def announce_compilation() -> None:
    """Have this process say so if it has to compile."""
    note = "first run: compiling kernels, once; they are cached for every later run"
    on_first_compilation(lambda: _print(note))


class Reporter(Watcher):
    """Notes, and progress: a bar on a terminal unless the results go there too, else a line a minute."""

    def __init__(self, *, quiet: bool, shares_terminal: bool) -> None:
        self._quiet, self._silent = quiet, quiet or shares_terminal
        self._started = self._logged = time.monotonic()
        self._origin: tuple[float, int, float] | None = None
        self._bar: Any = None
        self._shown = False

    def __enter__(self) -> Reporter:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar.stop()

    def say(self, note: str) -> None:
        if not self._quiet:
            _print(note)

    def advance(self, tally: Tally, share_read: float | None, *, reused: bool) -> None:
        now = time.monotonic()
        # Loading models and passing over finished rows say nothing of the pace.
        if reused or self._origin is None:
            self._origin = None if reused else (now, tally.rows, share_read or 0.0)
        if self._silent or now < self._started + _QUICK:
            return
        status = f"{tally.rows:,} rows" + " already done" * reused
        if self._origin and (elapsed := now - self._origin[0]) > 0:
            status += f", {(tally.rows - self._origin[1]) / elapsed:,.0f} a second"
            if share_read and share_read > self._origin[2]:
                left = elapsed * (1 - share_read) / (share_read - self._origin[2])
                status += f", {timedelta(seconds=round(left))} left"
        if sys.stderr.isatty():
            self._draw(status, share_read)
        elif now >= self._logged + _LOG_EVERY:
            self._logged, self._shown = now, True
            _print(status if share_read is None else f"{share_read:.0%}, {status}")

    def sum_up(self, tally: Tally) -> None:
        """Count what was not analysed. If that is every row, the run has failed."""
        if self._shown:
            self.say(f"{tally.rows:,} rows in {timedelta(seconds=round(time.monotonic() - self._started))}")
        if others := Counter(tally.other_languages):
            named = ", ".join(f"{code} {count:,}" for code, count in others.most_common(_LANGUAGES_NAMED))
            self.say(
                f"{others.total():,} of {tally.rows:,} rows are in other languages and only marked: {named}"
            )
        if tally.failed:
            note = (
                f"{tally.failed:,} of {tally.rows:,} rows failed and are marked, from {tally.first_failure}"
            )
            if tally.failed == tally.rows:
                raise InputError(note)
            _print(note)

    def _draw(self, status: str, share_read: float | None) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn

            columns = BarColumn(bar_width=24), TaskProgressColumn(), "{task.description}"
            self._bar = Progress(
                *columns,
                console=Console(file=with_colours(sys.stderr)),
                transient=True,
                redirect_stdout=False,
            )
            self._task = self._bar.add_task(status, total=None if share_read is None else 1.0)
            self._bar.start()
            self._shown = True
        self._bar.update(self._task, description=status, completed=share_read or 0.0)


def _print(note: str) -> None:
    say(f"verlan: {note}")
