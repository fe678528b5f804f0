"""CSV and TSV as spreadsheets save them, and as corpora are published.

The separator and the meaning of quotes are decided once, before the first row is given. Where the
first rows leave a choice, that takes a pass over the file for each reading.
"""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from ..errors import InputError
from .content import NOT_SPACE, Content
from .fields import Fields, column_key
from .layout import Layout, Record

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 10

Rows = Iterator[tuple[int, list[str]]]  # each with its line number; a blank row has no cells
Note = Callable[[str], None]

_TOTAL = re.compile(r"\s*((grand )?totals?|sum):?\s*", re.IGNORECASE)
_NO_SPACES = "Columns are separated by commas, semicolons, tabs or |, and not by spaces"


class _WrongReading(InputError):
    """The file is no table with this separator and these quotes, but may be with others."""


def table_records(content: Content, layout: Layout, note: Note) -> Iterator[Record]:
    """A record for each row below the header."""
    content.seekable()
    if not any(map(NOT_SPACE.search, content.blocks())):
        return
    csv.field_size_limit(content.longest_record)
    is_in_doubt = not layout.quotes and any('"' in block for block in content.blocks())
    table = _find_separator(content, layout, is_in_doubt)
    header, rows = (_settle_quotes(table, note) if is_in_doubt else table).body()
    if not layout.header and layout.column is None:
        if len(header) > 1:
            cause = f"{content.name} has {len(header)} columns"
            raise InputError(f"{cause}: give the text's with --column N")
        layout = layout._replace(column="1")
    fields, total = Fields(content.file, layout), 0
    for line, row in rows:
        if not row:
            yield fields.blank(line)
            continue
        if not (total or layout.header) and len(row) > 1 == sum(map(bool, map(str.strip, row))):
            note(f"{fields.blank(line).where} counts as a document, but looks like a title")
        record = fields.record(line, dict(zip(header, row, strict=False)))
        if record.weight == total > 1 and any(map(_TOTAL.fullmatch, row)):
            note(f"{record.where} counts as a document, but looks like a total")
        total += record.weight
        yield record


class _Survey(NamedTuple):
    """What a pass over a whole table finds."""

    height: int  # the number of rows that are not blank
    has_bare_quote: bool  # in a cell that does not begin with one


@dataclass(frozen=True)
class _Table:
    """One way to read a file as a table. Each use starts from the top, and ends the one before."""

    content: Content
    layout: Layout
    separator: str
    is_quoted: bool
    is_spaced: bool = False  # after each separator, as a person types

    def rows(self) -> Rows:
        last, line = "", 1
        lines = (last := text for text in self.content.lines())
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self.is_spaced,
            strict=True,
        )
        try:
            for row in reader:
                is_filled = any(map(str.strip, row)) or (len(row) == 1 and '"' in last)
                yield line, row if is_filled else []
                line = reader.line_num + 1
        except csv.Error:
            raise _WrongReading(
                f'{self.content.name}, line {line} has a stray quote: write "" for a quote inside '
                "a quoted cell, or pass --quotes literal if quotes are part of the text"
            ) from None

    def header(self) -> tuple[list[str], Rows]:
        """The names of the columns, and the rows below them. Lone cells above are a title."""
        rows, file = self.rows(), self.content.name
        filled = ((line, row) for line, row in rows if row)
        if not self.layout.header:
            line, first = next(filled, (1, [""]))
            numbers = [str(number + 1) for number in range(len(first))]
            for name in (self.layout.column or "1", *self.layout.named_columns.values()):
                if name.strip() not in numbers:
                    raise _WrongReading(
                        f"{file} has no column {name!r}: with no header they go by number, and "
                        f"line {line} has {len(first)}. {_hint(first)}"
                        "If that line is a title, remove it"
                    )
            return numbers, self.rows()
        column, shown, hint = self.layout.column or "text", None, ""
        for titles, (line, row) in enumerate(islice(filled, MAX_TITLE_ROWS)):
            shown, hint = shown or f"line {line} ({', '.join(row):.200})", _hint(row)
            names = [column_key(cell) for cell in row if cell.strip()]
            if column_key(column) in names and (len(names) > 1 or not titles):
                return row, rows
            if len(names) > 1:
                break
        raise _WrongReading(
            f"{file} has no column {column!r} in its header, {shown or 'which is empty'}: "
            f"name the text's column with --column, and remove any title above the header. {hint}"
            "If there is no header, pass --no-header and the column's number"
        )

    def body(self) -> tuple[list[str], Rows]:
        """As `header`, with rows that have a cell for each column."""
        header, rows = self.header()
        keys = list(map(column_key, header))
        for name in (self.layout.column or "text", *self.layout.named_columns.values()):
            if keys.count(column_key(name)) > 1:
                cause = f"{self.content.name} has two columns called {name!r}"
                raise _WrongReading(f"{cause}: rename one")
        return header, self._fitted(rows, header)

    def _fitted(self, rows: Rows, header: list[str]) -> Rows:
        file, width, has_header = self.content.name, len(header), self.layout.header
        for line, row in rows:
            if len(row) != width and not any(map(str.strip, row)):
                row = []
            elif len(row) < width or (len(row) > width and any(map(str.strip, row[width:]))):
                raise _WrongReading(
                    f"{file}, line {line} has {len(row)} cells and the "
                    f"{'header' if has_header else 'first row'} has {width}: "
                    "remove the line, or put quotes around text with a separator or a line break"
                )
            elif has_header and row == header and width > 1:
                raise _WrongReading(f"{file}, line {line} repeats the header: remove it")
            yield line, row

    def width(self) -> int:
        """The number of columns, or 0 if this reading finds no header."""
        with suppress(_WrongReading):
            return len(self.header()[0])
        return 0

    @cached_property
    def survey(self) -> _Survey | None:
        """None if this reading gives no table."""
        with suppress(_WrongReading):
            header, rows = self.body()
            height, has_bare_quote = -1, False
            for row in filter(None, chain([header], (row for _, row in rows))):
                height += 1
                if not (self.is_quoted or has_bare_quote):
                    has_bare_quote = any('"' in cell and cell[0] != '"' for cell in row)
            return _Survey(height, has_bare_quote)
        return None

    def has_stray_quote(self) -> bool:
        with suppress(_WrongReading):
            if self.survey is None:
                sum(1 for _ in self.rows())
            return False
        return True


def _hint(row: list[str]) -> str:
    return f"{_NO_SPACES}. " if len(row) == 1 and " " in row[0].strip() else ""


def _find_separator(content: Content, layout: Layout, is_in_doubt: bool) -> _Table:
    """The separator that sets the text's column apart; with no header, one that fits all rows."""

    def table(separator: str) -> _Table:
        quoted = _Table(content, layout, separator, layout.quotes != "literal")
        # Spreadsheets quote the cells of a TSV, but in many corpora a quote is just a character.
        is_bare = separator == "\t" and is_in_doubt and quoted.has_stray_quote()
        return replace(quoted, is_quoted=False) if is_bare else quoted

    usual = {".csv": ",", ".tsv": "\t", ".tab": "\t"}.get(content.file.suffix, "")
    if layout.header:
        for found in map(table, dict.fromkeys(usual + SEPARATORS)):
            if found.width():
                names, _ = found.header()
                return replace(found, is_spaced={name[:1] for name in names[1:]} == {" "})
        return table(usual or ",")
    # Prose holds commas and semicolons, but no tabs.
    tables = map(table, "\t" if usual == "\t" and layout.column in (None, "1") else "\t,;|")
    split = [found for found in tables if found.width() > 1]
    fitting = [found for found in split if len(split) == 1 or found.survey]
    if len(fitting) > 1 and fitting[0].separator != "\t":
        first, second = (found.separator for found in fitting[:2])
        cause = f"{content.name} may be separated by {first!r} or by {second!r}"
        raise InputError(f"{cause}: add a header")
    return next(iter(fitting + split), None) or table(usual or "\t")


def _settle_quotes(table: _Table, note: Note) -> _Table:
    """Decide whether quotes enclose cells or are text, where the file is a table either way."""
    literal, is_tsv = replace(table, is_quoted=False), table.separator == "\t"
    if not table.is_quoted or literal.survey is None:
        return table
    if table.survey is None:
        return literal if is_tsv else table
    if (rows := table.survey.height) != (lines := literal.survey.height):
        doubt = (
            f"{table.content.name} has {rows:,} rows if its quotes enclose cells (--quotes csv), "
            f"and {lines:,} if they are part of the text (--quotes literal)"
        )
        if is_tsv and table.width() > 1:
            raise InputError(f"{doubt}: choose one")
        if is_tsv or table.width() > 1:  # spreadsheets write such files too
            note(f"{doubt}: read as {rows:,}")
        return table
    # A program that quotes cells would have quoted one with a quote in it.
    return literal if is_tsv and literal.survey.has_bare_quote else table
