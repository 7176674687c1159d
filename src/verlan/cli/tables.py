"""Tables of figures on standard output."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verlan.evaluate.report import Figures


def print_table(title: str, rows: Mapping[str, "Figures"], headings: Mapping[str, str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from verlan.formats.pretty import plain

    names = [name for name in headings if any(name in figures for figures in rows.values())]
    columns = [Column(headings[name], justify="right") for name in names]
    table = Table(title, *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for label, figures in rows.items():
        table.add_row(plain(label), *(_number(figures.get(name)) for name in names))
    # Wider than any table: a narrow terminal wraps the lines, where Rich would cut digits off.
    Console(width=10_000, highlight=False, color_system=None).print(table)


def _number(value: float | None) -> str:
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.2f}"
