"""Compare the tables in a folder, cell by cell, with those that its evidence gives."""

import csv
import io
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

from .._support.files import read_bytes
from .._support.tables import spreadsheet_cell
from ..errors import InputError
from ..formats import latex
from ..formats.summary import Sheet

SHOWN = 20  # of the cells that differ


def differences(folder: Path, tables: Mapping[str, Sheet | latex.Table]) -> list[str]:
    """`tables` has what each file should hold, by its name."""
    found: list[str] = []
    for name, table in tables.items():
        try:
            text = read_bytes(folder / name).decode("utf-8-sig", errors="replace")
            if isinstance(table, Sheet):
                found += _in_csv(name, text, table)
            else:
                found += _in_latex(name, text, table)
        except InputError as error:
            found.append(str(error))
        except csv.Error as error:
            found.append(f"{name} is not a table: {error}")
    rest = len(found) - SHOWN
    return found[:SHOWN] + [f"{rest:,} more cells differ"] * (rest > 0)


def _in_latex(name: str, text: str, table: latex.Table) -> Iterator[str]:
    rows = zip_longest(latex.cells_in(text), latex.cells_in(table.source()))
    for number, (stated, true) in enumerate(rows, 1):
        if stated != true:
            yield f"row {number} of {name} should be {' & '.join(true or ['absent'])}"


def _in_csv(name: str, text: str, sheet: Sheet) -> Iterator[str]:
    columns, rows = sheet
    found = list(filter(any, csv.reader(io.StringIO(text, newline=""))))
    if found[:1] != [list(columns)]:
        yield f"{name} must begin with the header {','.join(columns)}"
    elif len(found) - 1 != len(rows):
        yield f"{name} has {len(found) - 1:,} rows, not {len(rows):,}"
    else:
        for number, (cells, row) in enumerate(zip(found[1:], rows, strict=True), 1):
            if len(cells) != len(columns):
                yield f"row {number} of {name} has {len(cells)} cells, not {len(columns)}"
            for column, stated in zip(columns, cells, strict=False):
                if not _agree(stated, true := _as_written(row[column])):
                    yield f"{column} in row {number} of {name} is {stated!r:.60}, not {true!r:.60}"


def _as_written(value: object) -> str:
    text = "" if value is None else str(spreadsheet_cell(value))
    return text.encode(errors="backslashreplace").decode()


def _agree(stated: str, true: str) -> bool:
    """A number may be spelt in another way, such as 10.0 for 10, but not rounded."""
    try:
        return stated.splitlines() == true.splitlines() or Decimal(stated) == Decimal(true)
    except ArithmeticError:
        return False
