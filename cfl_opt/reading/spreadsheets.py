"""CSV and TSV as spreadsheets save them, and as corpora are published."""

import csv
import io
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from .._support.files import MAX_BYTES
from ..errors import InputError
from .finding import File
from .layout import Layout

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 10

Rows = Iterator[tuple[int, list[str]]]  # each with its line number; a blank row has no cells


@lru_cache
def column_key(name: str) -> str:
    """The form in which the names of columns are compared."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def table_rows(file: File, text: str, layout: Layout) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header, with its line number. A blank row is an empty mapping."""
    csv.field_size_limit(MAX_BYTES)
    if text.strip():
        table = _find_separator(file, text, layout)
        yield from (table if layout.quotes else _settle_quotes(table)).named_rows()


class _Table(NamedTuple):
    """One way to read a file as a table."""

    file: File
    text: str
    layout: Layout
    separator: str
    is_quoted: bool

    def rows(self) -> Rows:
        quoting = csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE
        stream = io.StringIO(self.text, newline="")
        reader = csv.reader(stream, delimiter=self.separator, quoting=quoting, strict=True)  # type: ignore[arg-type]
        line, start = 1, 0
        try:
            for row in reader:
                is_empty_text = len(row) == 1 and self.text.startswith('"', start)
                yield line, row if is_empty_text or any(map(str.strip, row)) else []
                line, start = reader.line_num + 1, stream.tell()
        except csv.Error:
            raise InputError(
                f'{self.file}, line {line} has a stray quote: write "" for a quote inside a quoted '
                "cell, or pass --quotes literal if quotes are part of the text"
            ) from None

    def header(self) -> tuple[list[str], Rows]:
        """The names of the columns, and the rows below them. Lone cells above are a title."""
        rows = self.rows()
        filled = ((line, row) for line, row in rows if row)
        if not self.layout.header:
            line, first = next(filled, (1, [""]))
            numbers = [str(number + 1) for number in range(len(first))]
            for name in (self.layout.column or "1", *self.layout.named_columns.values()):
                if name.strip() not in numbers:
                    raise InputError(
                        f"{self.file} has no column {name!r}: with no header they go by number, "
                        f"and line {line} has {len(first)}. Remove any title above the rows"
                    )
            return numbers, self.rows()
        column, shown = self.layout.column or "text", None
        for titles, (line, row) in enumerate(islice(filled, MAX_TITLE_ROWS)):
            shown = shown or f"line {line} ({', '.join(row):.200})"
            names = [column_key(cell) for cell in row if cell.strip()]
            if column_key(column) in names and (len(names) > 1 or not titles):
                return row, rows
            if len(names) > 1:
                break
        raise InputError(
            f"{self.file} has no column {column!r} in its header, {shown or 'which is empty'}: "
            "name the text's column with --column, and remove any title above the header. "
            "If there is no header, pass --no-header and the column's number"
        )

    def named_rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        header, rows = self.header()
        layout, keys = self.layout, list(map(column_key, header))
        for name in (layout.column or "text", *layout.named_columns.values()):
            if keys.count(column_key(name)) > 1:
                raise InputError(f"{self.file} has two columns called {name!r}: rename one")
        for line, row in rows:
            if len(header) > 1 and not any(map(str.strip, row)):
                row = []
            if row and (len(row) < len(header) or any(map(str.strip, row[len(header) :]))):
                raise InputError(
                    f"{self.file}, line {line} has {len(row)} cells and the "
                    f"{'header' if layout.header else 'first row'} has {len(header)}: "
                    "remove the line, or put quotes around text with a separator or a line break"
                )
            if layout.header and row == header and len(header) > 1:
                raise InputError(f"{self.file}, line {line} repeats the header: remove it")
            yield line, dict(zip(header, row, strict=False))

    def width(self) -> int:
        """The number of columns, or 0 if this reading finds no header."""
        with suppress(InputError):
            return len(self.header()[0])
        return 0

    def height(self) -> int | None:
        """The number of rows that are not blank, or None if this reading gives no table."""
        with suppress(InputError):
            return sum(bool(row) for _, row in self.named_rows())
        return None

    def has_stray_quote(self) -> bool:
        with suppress(InputError):
            sum(1 for _ in self.rows())
            return False
        return True


def _find_separator(file: File, text: str, layout: Layout) -> _Table:
    """The separator that sets the text's column apart; with no header, one that fits all rows."""

    def table(separator: str) -> _Table:
        quoted = _Table(file, text, layout, separator, layout.quotes != "literal")
        # Spreadsheets quote the cells of a TSV, but in many corpora a quote is just a character.
        is_bare = separator == "\t" and not layout.quotes and quoted.has_stray_quote()
        return quoted._replace(is_quoted=False) if is_bare else quoted

    usual = "," if file.suffix == ".csv" else "\t" if file.suffix in (".tsv", ".tab") else ""
    if layout.header:
        tables = map(table, dict.fromkeys(usual + SEPARATORS))
        return next((found for found in tables if found.width()), None) or table(usual or ",")
    # Prose holds commas and semicolons, but no tabs.
    tables = map(table, "\t" if usual == "\t" and layout.column in (None, "1") else "\t,;|")
    split = [found for found in tables if found.width() > 1]
    fitting = [found for found in split if found.height() is not None]
    if len(fitting) > 1 and fitting[0].separator != "\t":
        first, second = (found.separator for found in fitting[:2])
        raise InputError(f"{file} may be separated by {first!r} or by {second!r}: add a header")
    return next(iter(fitting + split), None) or table(usual or "\t")


def _settle_quotes(table: _Table) -> _Table:
    """Decide whether quotes enclose cells or are text, where the file is a table either way."""
    if not table.is_quoted or '"' not in table.text:
        return table
    literal, is_tsv = table._replace(is_quoted=False), table.separator == "\t"
    if (lines := literal.height()) is None:
        return table
    if (rows := table.height()) is None:
        return literal if is_tsv else table
    if rows != lines:
        doubt = (
            f"{table.file} has {rows:,} rows if its quotes enclose cells (--quotes csv), "
            f"and {lines:,} if they are part of the text (--quotes literal)"
        )
        if is_tsv and table.width() > 1:
            raise InputError(f"{doubt}: choose one")
        if is_tsv or table.width() > 1:  # spreadsheets write such files too
            warnings.warn(f"{doubt}: read as {rows:,}", stacklevel=2)
        return table
    # A program that quotes cells would have quoted this one.
    cells = (cell for _, row in literal.rows() for cell in row)
    has_bare_quote = is_tsv and any('"' in cell and not cell.startswith('"') for cell in cells)
    return literal if has_bare_quote else table
