"""Parquet, a few rows at a time, and only the columns that are needed."""

from collections.abc import Iterator
from typing import Any

from .._support import files
from ..errors import InputError
from .content import BLOCK_BYTES, Content
from .fields import Fields
from .layout import Layout, Record

ROWS_AT_ONCE = 256


def parquet_records(content: Content, layout: Layout) -> Iterator[Record]:
    """A record for each row."""
    fields = Fields(content.file, layout, counted_in="row")
    for number, row in enumerate(_rows(content, fields), start=1):
        yield fields.record(number, row)


def _rows(content: Content, fields: Fields) -> Iterator[dict[str, Any]]:
    try:
        import pyarrow.parquet
    except ImportError:
        advice = "pip install 'cfl-opt[parquet]'"
        raise InputError(f"{content.name} is Parquet, which needs pyarrow: {advice}") from None
    stream = content.seekable()
    try:
        # With a buffer, a group of rows is read in pieces. One group may be the whole file.
        table = pyarrow.parquet.ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        if not content.any_size and sum(g.total_byte_size for g in groups) > files.MAX_BYTES:
            raise ValueError(f"unpacked, it is past the limit of {files.MAX_BYTES:,} bytes a file")
        columns = fields.wanted(table.schema_arrow.names)
        for batch in table.iter_batches(ROWS_AT_ONCE, columns=columns, use_threads=False):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"cannot read {content.name} as Parquet: {error!s:.200}") from None
