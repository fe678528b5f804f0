"""Tables: CSV and TSV as spreadsheets save them and as corpora are published, and Parquet.

The separator and the meaning of quotes are decided once, before the first row is given. Where the
first rows leave a choice, that takes a pass over the file for each reading.
"""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from .._support.files import MAX_BYTES
from ..errors import InputError
from .content import NOT_SPACE, Content
from .files import Files
from .records import Fields, Record, places_of

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 10
PARQUET_ROWS_AT_ONCE = 256

Rows = Iterator[tuple[int, list[str]]]  # each with its line number; a blank row has no cells

_ADVICE = "Remove any title, and separate cells by commas, semicolons, tabs or |, not by spaces"
_QUOTE_IT = "remove the line, or put quotes around text with a separator or a line break"


def parquet_records(content: Content, files: Files) -> Iterator[Record]:
    """A record for each row. Only the columns that are needed are read, a few rows at a time."""
    try:
        import pyarrow.parquet
    except ImportError:
        advice = "pip install 'cfl-opt[parquet]'"
        raise InputError(f"{content.name} is Parquet, which needs pyarrow: {advice}") from None
    file, number = content.file, 0
    fields = Fields(file, files, counted_in="row")
    is_on_disk = content.any_size and file.real_path and file.path.lower().endswith(file.suffix)
    source = file.real_path if is_on_disk else content.copy()
    try:
        # With a buffer, a group of rows is read in pieces. One group may be the whole file.
        table = pyarrow.parquet.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
        content.callback(table.close)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        if not content.any_size and sum(g.total_byte_size for g in groups) > MAX_BYTES:
            raise ValueError(f"unpacked, it is past the limit of {MAX_BYTES:,} bytes a file")
        columns = fields.wanted(table.schema_arrow.names)
        for batch in table.iter_batches(PARQUET_ROWS_AT_ONCE, columns=columns, use_threads=False):
            names = tuple(batch.schema.names)
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield fields.record(number := number + 1, names, row)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"cannot read {content.name} as Parquet: {error!s:.200}") from None


def table_records(content: Content, files: Files) -> Iterator[Record]:
    """A record for each row below the header."""
    if content.file.real_path is None:
        content.copy()
    if not any(map(NOT_SPACE.search, content.blocks())):
        return
    csv.field_size_limit(content.longest_record)
    reading = _choose_reading(content, files)
    header = tuple(reading.columns)
    if not files.header and files.column is None:
        if len(header) > 1:
            cause = f"{content.name} has {len(header)} columns"
            raise InputError(f"{cause}: give the text's with --column N")
        files = replace(files, column="1")
    fields = Fields(content.file, files)
    may_be_title = not (files.header or files.format) and len(header) > 1
    for line, row in reading.body():
        if not row:
            yield Record(content.name, line, None, label=content.file.label, kind="blank")
            continue
        if may_be_title and row[0].strip() and not "".join(row[1:]).strip():
            raise InputError(
                f"{content.name}, line {line} looks like a title: remove it, or pass "
                "--format table if it is a document"
            )
        may_be_title = False
        yield fields.record(line, header, row)


class _WrongReading(InputError):
    """The file is no table with this separator and these quotes, but may be with others."""


class _Backslashes(_WrongReading):
    """A quoted cell is broken because it writes its quotes as Spark does."""


class _Survey(NamedTuple):
    """What a pass over a whole table finds."""

    height: int  # the number of rows that are not blank
    has_bare_quote: bool  # in a cell that does not begin with one
    cuts_prose: bool  # a cell begins with a space, as the rest of a sentence does after a comma
    fault: _WrongReading | None = None  # why this reading gives no table


@dataclass(frozen=True)
class _Reading:
    """One way to read a file as a table. Each use starts from the top, and ends the one before."""

    content: Content
    files: Files
    separator: str
    is_quoted: bool
    is_spaced: bool = False  # after each separator, as a person types

    def rows(self) -> Rows:
        last, line = "", 1
        reader = csv.reader(
            (last := text for text in self.content.lines()),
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
            advice = 'write "" for a quote inside a quoted cell, or pass --quotes literal'
            raise self._fault(line, f"has a stray quote: {advice}", reader.line_num) from None

    def header(self) -> tuple[list[str], Rows]:
        """The names of the columns, and the rows below them. Lone cells above are a title."""
        rows, column = self.rows(), self.files.columns.get("text", "text")
        filled = list[tuple[int, list[str]]]()
        for line, row in islice(((line, row) for line, row in rows if row), MAX_TITLE_ROWS):
            if not self.files.header:
                numbers = [str(number + 1) for number in range(len(row))]
                for name in sorted({*self.files.columns.values()} - {*numbers}):
                    raise self._fault(line, f"has no column {name!r}, only {len(row)}. {_ADVICE}")
                return numbers, self.rows()
            names = [cell for cell in row if cell.strip()]
            if places_of(column, names) and (len(names) > 1 or not filled):
                return row, rows
            filled.append((line, row))
            if len(names) > 1:
                break
        line, row = filled[0] if filled else (1, [])
        raise self._fault(
            line,
            f"has no column {column!r} as a header ({', '.join(row):.200}): name the text's column "
            f"with --column, and if there is no header, pass --no-header and its number. {_ADVICE}",
        )

    def body(self) -> Rows:
        """The rows below the header. Each is blank, or has a cell for each column."""
        header, rows = self.header()
        width = len(header)
        for line, row in rows:
            if len(row) != width and not any(map(str.strip, row)):
                row = []
            elif len(row) < width or (len(row) > width and any(map(str.strip, row[width:]))):
                raise self._fault(line, f"has {len(row)} cells, not {width}: {_QUOTE_IT}", line)
            elif self.files.header and row == header and width > 1:
                raise self._fault(line, "repeats the header: remove it")
            yield line, row[:width]

    @cached_property
    def columns(self) -> list[str]:
        """Their names: none, if this reading finds no header."""
        with suppress(_WrongReading):
            return self.header()[0]
        return []

    @cached_property
    def survey(self) -> _Survey:
        height, has_bare_quote, cuts_prose = -1, False, False
        try:
            for row in chain([self.columns], (row for _, row in self.body() if row)):
                height += 1
                if not self.is_quoted:
                    has_bare_quote |= any('"' in cell and cell[0] != '"' for cell in row)
                    cuts_prose |= any(cell.startswith(" ") for cell in row[1:])
        except _WrongReading as fault:
            return _Survey(0, False, False, fault)
        return _Survey(height, has_bare_quote, cuts_prose)

    def _fault(self, line: int, cause: str, last_line: int = 0) -> _WrongReading:
        where, lines = f"{self.content.name}, line {line}", self.content.lines()
        if self.is_quoted and last_line and '\\"' in "".join(islice(lines, line - 1, last_line)):
            return _Backslashes(
                f'{where} has \\" for a quote inside a quoted cell: save it with "" instead (in '
                "Spark, escape='\"'), or pass --quotes literal if all that is part of the text"
            )
        return _WrongReading(f"{where} {cause}")


def _choose_reading(content: Content, files: Files) -> _Reading:
    """Decide whether quotes enclose cells or are text, where the file is a table either way."""
    is_in_doubt = not files.quotes and any('"' in block for block in content.blocks())
    quoted = _find_separator(content, files, is_in_doubt)
    literal, is_tsv = replace(quoted, is_quoted=False), quoted.separator == "\t"
    if not (is_in_doubt and quoted.is_quoted) or literal.survey.fault or quoted.survey.fault:
        return quoted
    rows, lines = quoted.survey.height, literal.survey.height
    # Two stray quotes would swallow the rows between them.
    if rows != lines and (is_tsv or (len(quoted.columns) > 1 and not literal.survey.cuts_prose)):
        raise InputError(
            f"{content.name} has {rows:,} rows if its quotes enclose cells (--quotes csv), "
            f"and {lines:,} if they are part of the text (--quotes literal): choose one"
        )
    # A program that quotes cells would have quoted one with a quote in it.
    return literal if is_tsv and literal.survey.has_bare_quote else quoted


def _find_separator(content: Content, files: Files, is_in_doubt: bool) -> _Reading:
    """The separator that sets the text's column apart; with no header, one that fits all rows."""

    def reading(separator: str) -> _Reading:
        quoted = _Reading(content, files, separator, files.quotes != "literal")
        if files.header and {name[:1] for name in quoted.columns[1:]} == {" "}:
            quoted = replace(quoted, is_spaced=True)
        # Spreadsheets quote the cells of a TSV, but in many corpora a quote is just a character.
        is_bare = separator == "\t" and is_in_doubt and type(quoted.survey.fault) is _WrongReading
        literal = replace(quoted, is_quoted=False)
        return literal if is_bare and not literal.survey.fault else quoted

    usual = {".csv": ",", ".tsv": "\t", ".tab": "\t"}.get(content.file.suffix, "")
    if files.header:
        found = (each for each in map(reading, dict.fromkeys(usual + SEPARATORS)) if each.columns)
        return next(found, None) or reading(usual or ",")
    # Prose holds commas and semicolons, but no tabs.
    separators = "\t" if usual == "\t" and files.column in (None, 1, "1") else "\t,;|"
    split = [each for each in map(reading, separators) if len(each.columns) > 1]
    fitting = [each for each in split if len(split) == 1 or not each.survey.fault]
    if len(fitting) > 1 and fitting[0].separator != "\t":
        first, second = (each.separator for each in fitting[:2])
        cause = f"{content.name} may be separated by {first!r} or by {second!r}"
        raise InputError(f"{cause}: add a header")
    return next(iter(fitting + split), None) or reading(usual or "\t")
