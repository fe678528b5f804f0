"""CSV and TSV as spreadsheets save them."""

import csv
import io
import unicodedata
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from .._support.files import MAX_BYTES
from ..errors import InputError
from .finding import File

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 10

Rows = Iterator[tuple[int, list[str]]]


def column_key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


def table_rows(file: File, text: str, column: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header that names `column`, with its line number."""
    csv.field_size_limit(MAX_BYTES)
    if not text.strip():
        return
    header, rows = _find_header(file, text, column)
    keys = [column_key(name) for name in header]
    if keys.count(column_key(column)) > 1:
        raise InputError(f"{file} has two columns called {column!r}: rename one")
    for line, row in rows:
        if len(row) < len(header) or any(cell.strip() for cell in row[len(header) :]):
            raise InputError(
                f"{file}, line {line} has {len(row)} cells and the header has {len(header)}: "
                "remove the line, or put quotes around text with a separator or a line break"
            )
        if row == header and len(header) > 1:
            raise InputError(f"{file}, line {line} repeats the header: remove it")
        yield line, dict(zip(header, row, strict=False))


def _find_header(file: File, text: str, column: str) -> tuple[list[str], Rows]:
    """The separator is the one that sets `column` apart. Lone cells above that row are a title."""
    usual = "\t" if file.suffix in (".tsv", ".tab") else ","
    for separator in dict.fromkeys(usual + SEPARATORS):
        rows = _rows(file, text, separator)
        with suppress(InputError):
            for titles, (_, row) in enumerate(islice(rows, MAX_TITLE_ROWS)):
                names = [column_key(cell) for cell in row if cell.strip()]
                if column_key(column) in names and (len(names) > 1 or not titles):
                    return row, rows
                if len(names) > 1:
                    break
    line, first = next(_rows(file, text, usual), (1, []))
    raise InputError(
        f"{file} has no column {column!r} in its header, line {line} ({', '.join(first):.200}): "
        "name the text's column with --column, and remove any title above the header"
    )


def _rows(file: File, text: str, separator: str) -> Rows:
    """The rows that are not blank."""
    is_quoted = separator != "\t" or _has_only_paired_quotes(text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{file}, line {line} has a stray quote: write "" for a quote inside a quoted cell, '
            "or save the table again from a spreadsheet"
        ) from None


def _has_only_paired_quotes(text: str) -> bool:
    """Spreadsheets quote the cells of a TSV, but in many corpora a quote is just a character."""
    try:
        deque(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return False
    return True
