"""Users' text as text, in terminal tables and in spreadsheets."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING

import regex

from .files import replacing

if TYPE_CHECKING:
    from rich.table import Table

_BARE_TOKEN = regex.compile(r'(?![|~]$)[^\s"]+')  # alone, | and ~ stand between pointers
_FORMULA = regex.compile(r"\s*[=+\-@＝＋－＠]|'")
_SIGNED_NUMBER = regex.compile(r" *[+-](([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?%?)?")


def printable(text: str) -> str:
    """One line, with control characters and other invisible ones spelt out as in Python."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def show_string(string: Sequence[str | int], unit: str) -> str:
    r"""A string of tokens on one line. Different strings of one unit never look alike.

    >>> show_string(("a", "b"), "token"), show_string(("a b",), "token")
    ('a b', '"a b"')
    >>> print(show_string(("a", " ", "\n"), "char"), show_string((97, 195), "byte"))
    a␣\n a\xc3
    """
    if unit == "byte":
        return bytes(map(int, string)).decode("latin-1").translate(_BYTE_NAMES)
    if unit == "char":
        text = printable("".join(map(str, string)).replace("\\", "\\\\"))
        return text.replace("␣", r"\u2423").replace(" ", "␣")
    return " ".join(_show_token(token, unit) for token in string)


def show_number(value: Fraction | float | None) -> str:
    """A fraction exactly, as a decimal where that ends; a float to nine digits."""
    if value is None:
        return "–"
    if not isinstance(value, Fraction):
        return f"{value:.9g}"
    decimal = Decimal(value.numerator) / value.denominator
    return f"{decimal:f}" if decimal == value else str(value)


def show_percent(share: float | None) -> str:
    """A share as a percentage, to three digits."""
    if share is None:
        return "–"
    return f"{100 * share:.3g}%"


def text_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[str] = ()
) -> Table:
    """A terminal table whose cells are never markup. Columns not in `left` align right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in headers:
        table.add_column(Text(name), justify="left" if name in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    return table


def write_csv(
    path: str | PathLike[str],
    rows: Iterable[Mapping[str, object]],
    columns: Sequence[str] | None = None,
) -> None:
    """Write atomically. Text that a spreadsheet would run as a formula gets a leading `'`."""
    if columns is None:
        rows = list(rows)
        columns = list(dict.fromkeys(name for row in rows for name in row))
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(spreadsheet_cell, columns))
        writer.writerows([spreadsheet_cell(row.get(name)) for name in columns] for row in rows)


def spreadsheet_cell(value: object) -> object:
    """A value as a CSV file should hold it. A signed number, or a sign alone, is no formula."""
    if isinstance(value, Fraction):  # a spreadsheet reads 1/2 as a date
        return value.numerator if value.denominator == 1 else float(value)
    is_formula = isinstance(value, str) and _FORMULA.match(value)
    return f"'{value}" if is_formula and not _SIGNED_NUMBER.fullmatch(str(value)) else value


def _show_token(token: str | int, unit: str) -> str:
    if isinstance(token, int):
        return str(token)
    like_integer = unit == "token" and token.removeprefix("-").isdecimal()
    if token.isprintable() and _BARE_TOKEN.fullmatch(token) and not like_integer:
        return token
    return printable(json.dumps(token, ensure_ascii=False))


_BYTE_NAMES = {byte: chr(byte).encode("unicode_escape").decode() for byte in range(256)} | {32: "␣"}
