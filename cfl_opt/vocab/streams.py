"""The documents in files of any size, read a block at a time."""

import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TextIO

from .._support.files import _SIGNATURES, at_home
from ..errors import InputError
from ..reading.finding import File, find_files
from ..reading.layout import Layout, Record
from ..reading.records import _JSON_SUFFIXES, BOM, _is_our_json, is_table, read_records

PathName = str | os.PathLike[str]

BLOCK = 2**20
LONGEST_RECORD = 2**27


class Document(NamedTuple):
    """A text in chunks, which counts `weight` times. `where` names it in messages."""

    where: str
    chunks: Iterable[str]
    weight: int = 1


@dataclass(frozen=True)
class Files:
    """Text to be read from files of any size, and where in them the documents are.

    A byte-order mark is dropped. Everything else is text, carriage returns too.

    Parameters
    ----------
    paths : path or list of paths
        Text, JSON Lines, CSV or TSV files, any of them compressed, or folders of them. ``-`` is
        standard input.
    lines : bool
        Each line of a text file is a document, without its line break.
    column : str, optional
        The column or field with the text, if it is not ``text``.
    weight_column : str, optional
        The column or field that says how often each document counts.
    header, quotes, encoding
        As in `cfl_opt.read_corpus`.

    Examples
    --------
    >>> counted = Files("words.csv", column="word", weight_column="count")
    """

    paths: PathName | Sequence[PathName]
    _: KW_ONLY
    lines: bool = False
    column: str | None = None
    weight_column: str | None = None
    header: bool = True
    quotes: str | None = None
    encoding: str = "utf-8"


def files_of(source: Files) -> list[File]:
    """The files that `source` names. A missing one is an error now, not after hours of reading."""
    paths = [source.paths] if isinstance(source.paths, str | os.PathLike) else source.paths
    files = find_files([os.fspath(path) for path in paths])
    for file in files:
        if file.is_binary:
            raise InputError(f"{file} is not a text file: unpack it, or save it as text or CSV")
        if file.path != "-" and not os.path.exists(at_home(file.path)):  # noqa: PTH110
            raise InputError(f"cannot read {file}: there is no such file")
    return files


def has_columns(file: File) -> bool:
    """Whether the file's name is that of a table or of JSON."""
    return file.suffix in _JSON_SUFFIXES or is_table(file, Layout())


def documents(files: Iterable[File], source: Files) -> Iterator[Document]:
    """The documents of `files`, laid out as `source` says. Use each up before the next."""
    layout = Layout(
        column=source.column,
        weight_column=source.weight_column,
        header=source.header,
        quotes=source.quotes,
    )
    for file in files:
        blocks = _blocks(file, source.encoding)
        first = next(blocks, "").removeprefix(BOM)
        text = chain([first], blocks)
        if has_columns(file) or is_table(file, layout) or _starts_json(file, first, layout):
            records = _records(file, _whole_lines(text), layout)
            yield from (_document(record) for record in records if record.content is not None)
        elif source.weight_column is not None:
            raise InputError(f"{file} is plain text, which has no column of weights")
        elif source.lines:
            lines = (line for block in _whole_lines(text) for line in re.split("[\r\n]", block))
            yield from (Document(str(file), [line]) for line in lines)
        else:
            yield Document(str(file), text)


@contextmanager
def _opened(file: File, encoding: str) -> Iterator[TextIO]:
    with ExitStack() as stack:
        if file.path == "-":
            raw: Any = sys.stdin.buffer if sys.stdin else io.BytesIO()
        else:
            raw = stack.enter_context(at_home(file.path).open("rb"))
        stream: Any = io.BufferedReader(raw)
        stack.callback(stream.detach)  # standard input stays open
        for packer, signature in _SIGNATURES.items():
            if re.match(signature, stream.peek(16)):
                stream = stack.enter_context(packer.open(stream))
        text = io.TextIOWrapper(stream, encoding, newline="")
        stack.callback(text.detach)
        yield text


def _blocks(file: File, encoding: str) -> Iterator[str]:
    try:
        with _opened(file, encoding) as stream:
            yield from iter(partial(stream.read, BLOCK), "")
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a known text encoding") from None
    except UnicodeError:
        advice = "name its encoding with --encoding, such as cp1252, latin-1 or utf-16"
        raise InputError(f"{file} is not {encoding} text: {advice}") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot read {file}: {getattr(error, 'strerror', 0) or error}") from None


def _whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    text = ""
    for block in blocks:
        # A carriage return at the very end may be half of a line break.
        if end := (text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1):
            yield text[:end]
        text = text[end:] + block
    yield text


def _records(file: File, blocks: Iterator[str], layout: Layout) -> Iterator[Record]:
    """Give each block of lines to the ordinary reader, below the table's header."""
    head, skipped = "", 0
    for block in blocks:
        text, records = _complete(file, head + block, blocks, layout, skipped)
        yield from (record._replace(line=(record.line or 0) + skipped) for record in records)
        lines = io.StringIO(text, newline="").readlines()
        if is_table(file, layout) and not _starts_json(file, text, layout):
            head = "".join(lines[: (records[0].line or 1) - 1]) if records else text
            if layout.quotes is None and '"' in text and len(text) > BLOCK // 2:
                layout = layout._replace(quotes=_quotes_of(file, text, layout, records))
        skipped += len(lines) - len(io.StringIO(head, newline="").readlines())


def _complete(
    file: File, text: str, blocks: Iterator[str], layout: Layout, skipped: int
) -> tuple[str, list[Record]]:
    """Text that ends inside a record is an error to the reader, so it is read again with more."""
    while True:
        try:
            return text, _read(file, text, layout)
        except InputError as error:
            more = "".join(islice(blocks, 1 + len(text) // BLOCK))
            if not more or len(text) > LONGEST_RECORD:
                cause = re.sub(r"(?<=, line )\d+", lambda n: f"{int(n[0]) + skipped}", str(error))
                limit = f" (a record is limited to {LONGEST_RECORD:,} characters)"
                raise InputError(cause + limit * bool(more)) from None
            text += more


def _starts_json(file: File, text: str, layout: Layout) -> bool:
    return not file.suffix and _is_our_json(text.encode(errors="replace"), layout)


def _read(file: File, text: str, layout: Layout) -> list[Record]:
    return list(read_records(file, text.encode(errors="surrogatepass"), "char", layout))


def _quotes_of(file: File, text: str, layout: Layout, records: list[Record]) -> str:
    """The reading of quotes that gave `records`, so that later blocks get the same."""
    with suppress(InputError):
        if _read(file, text, layout._replace(quotes="literal")) == records:
            return "literal"
    return "csv"


def _document(record: Record) -> Document:
    if not isinstance(record.content, str):
        raise InputError(f"{record.where} holds tokens, and a vocabulary needs text")
    return Document(record.where, [record.content], record.weight)
