"""CSV and TSV whose cells stay text in a spreadsheet, whichever separator that splits on."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]\d+([.,]\d+)?([eE][-+]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_INNER_FORMULA = re.compile(
    r"""(?<=[;\t\r\n]) (?=[ "]*+
        (?: [=＝] (?![ ]*(?:[)\r\n;]|$))
          | [-+＋－] [ ]*+ \d[\d.,]*+ [ ]*+ [-+*/^&]
          | [-+@＋－＠] [^;\t\r\n]*? (?: \w\( | \|[^|;\t\r\n]*! ) ))""",
    re.VERBOSE,
)
"""Excel in French splits on ``;``, and then ignores the quotes of a comma-separated file. So what follows a
``;`` or a line break inside a cell starts a cell there. This finds the places where that cell would compute,
call a function or run a command, and leaves alone ``;-)``, a dash before a line, and ``@name``."""
_INNER_GUARD = re.compile(r"""(?<=[;\t\r\n])'(?=[ "]*+[=+\-@＝＋－＠])""")


def csv_text(rows: Iterable[Sequence[Any]], format: str) -> str:
    """Rows as RFC 4180 has them. What a spreadsheet would run as a formula gets a ``'`` before it."""
    separator = "\t" if format == "tsv" else ","
    return "".join([separator.join(map(_cell, row)) + "\r\n" for row in rows])


def unguarded(cell: str) -> str:
    """A cell as it was before `csv_text` wrote it."""
    if "'" not in cell:
        return cell
    cell = cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
    return _INNER_GUARD.sub("", cell)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        value = f"'{value}"
    if not _NEEDS_QUOTES.search(value):
        return value
    return '"' + _INNER_FORMULA.sub("'", value).replace('"', '""') + '"'
