"""Compare the tables in a suite's folder, cell by cell, with the rows that its evidence gives."""

import csv
import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

from .._support.files import read_bytes
from .._support.tables import spreadsheet_cell
from ..formats import suite, summary
from ..formats.evidence import LATEX, SUMMARY, TABLE


def table_differences(folder: Path, rows: Sequence[summary.Cells]) -> Iterator[str]:
    lines = summary.summarize(rows)
    yield from _csv_differences(folder / TABLE, suite.COLUMNS, rows)
    yield from _csv_differences(folder / SUMMARY, summary.COLUMNS, lines)
    found = _text(folder / LATEX).strip().splitlines()
    for number, (stated, true) in enumerate(zip_longest(found, summary.latex_lines(lines)), 1):
        if stated != true:
            yield f"line {number} of {LATEX} should be {true or 'absent'}"


def _csv_differences(
    path: Path, columns: Sequence[str], rows: Sequence[summary.Cells]
) -> Iterator[str]:
    try:
        found = list(filter(any, csv.reader(io.StringIO(_text(path), newline=""))))
    except csv.Error as error:
        yield f"{path.name} is not a table: {error}"
        return
    if found[:1] != [list(columns)]:
        yield f"{path.name} must begin with the header {','.join(columns)}"
    elif len(found) - 1 != len(rows):
        yield f"{path.name} has {len(found) - 1:,} rows, not {len(rows):,}"
    else:
        for number, (cells, row) in enumerate(zip(found[1:], rows, strict=True), 1):
            if len(cells) != len(columns):
                yield f"row {number} of {path.name} has {len(cells)} cells, not {len(columns)}"
            for column, stated in zip(columns, cells, strict=False):
                if not _agree(stated, true := _as_written(row[column])):
                    where = f"{column} in row {number} of {path.name}"
                    yield f"{where} is {stated!r:.60}, not {true!r:.60}"


def _text(path: Path) -> str:
    return read_bytes(path).decode("utf-8-sig", errors="replace")


def _as_written(value: object) -> str:
    text = "" if value is None else str(spreadsheet_cell(value))
    return text.encode(errors="backslashreplace").decode()


def _agree(stated: str, true: str) -> bool:
    """A number may be spelt in another way, such as 10.0 for 10, but not rounded."""
    try:
        return stated.splitlines() == true.splitlines() or Decimal(stated) == Decimal(true)
    except ArithmeticError:
        return False
