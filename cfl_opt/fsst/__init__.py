"""FSST, the string compressor of databases, as a problem: write a file, or audit one.

Each block of a file is one problem, and one call of `solve`.
"""

from __future__ import annotations

import builtins
import io
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._support.clock import Clock
from .._support.files import PathName, file_name, read_bytes, replacing
from .._support.json_files import header
from .._support.rationals import to_seconds
from .._support.tables import show_percent
from ..core.problem import Problem
from ..core.result import Progress, Result
from ..core.tokenizer import Token
from ..errors import InputError
from ..formats import fsst
from ..formats.fsst import BLOCK_BYTES, HEADER_BYTES, Block
from ..reading import Files, Reader, Record
from ..solvers.encoding import encode
from ..solvers.solving import solve

__all__ = ["Audit", "Compressed", "audit", "train"]

Source = bytes | PathName
Status = Callable[[str], None]
Table = Sequence[Sequence[Token]]

LIMITS = ("time_limit", "gap", "seed", "threads")
MAX_TEXT_BYTES = 2**26  # every block's cover and proof stay in memory
# With less than a second for so many bytes, the solver would barely have set a block up. Its table
# then comes from a sample: so many pieces of so many bytes, from all over the block.
BYTES_PER_SECOND = 700_000
FIRST_TABLE_SECONDS = 1  # at least: a new process spends a part of that on loading the solver
SAMPLE_PIECES, PIECE_BYTES = 64, 2**10


class _Sizes:
    """What `Compressed` and `Audit` share."""

    text_bytes: int
    lower_bound: int
    results: tuple[Result, ...]

    @property
    def lower_bound_any_blocks(self) -> int:
        """No file is smaller, even one that cuts the text into other blocks. It is much weaker."""
        # Other blocks may have other tables, so only their headers and their codes can be counted.
        headers = 2 if len(self.results) == 1 else 1
        return min(self.lower_bound, headers * HEADER_BYTES + fsst.fewest_codes(self.text_bytes))

    def _json(self, kind: str, *names: str) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("text_bytes", "bytes", *names)}
        return header(kind) | figures | {"blocks": len(self.results)}


@dataclass(frozen=True)
class Compressed(_Sizes):
    """What `train` returns. Sizes are those of whole files, headers included.

    Attributes
    ----------
    text_bytes : int
        The size of the input.
    lower_bound : int
        No file with the same blocks is smaller, whatever its tables and codes.
    lines : bool
        Whether the file and the bound keep each symbol within a row.
    stop_reason : str
        As in `Result`. It is `proved` only if the size equals the bound.
    content : bytes
        The file.
    tables : tuple
        For each block, its symbols in the order of their codes.
    results : tuple of Result
        For each block, its cover with the proof of its bound, for `cfl_opt.check`.

    Examples
    --------
    >>> from cfl_opt.fsst import train
    >>> train(b"manamana" * 10).tables
    ((b'manamana',),)
    """

    text_bytes: int
    lower_bound: int
    lines: bool
    stop_reason: str
    content: builtins.bytes = field(repr=False)
    tables: tuple[tuple[builtins.bytes, ...], ...] = field(repr=False)
    results: tuple[Result, ...] = field(repr=False, compare=False)

    @property
    def bytes(self) -> int:
        """The size of the file."""
        return len(self.content)

    def __repr__(self) -> str:
        sizes = f"text_bytes={self.text_bytes}, bytes={self.bytes}, lower_bound={self.lower_bound}"
        return f"Compressed({sizes})"

    def save(self, path: PathName) -> None:
        """Write the file, which ``fsst -d`` restores."""
        with replacing(path) as scratch:
            scratch.write_bytes(self.content)

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/fsst-train` that ``cfl-opt fsst train --json`` prints."""
        bounds = ("lower_bound", "lower_bound_any_blocks")
        return self._json("fsst-train", *bounds, "lines", "stop_reason")


@dataclass(frozen=True)
class Audit(_Sizes):
    """What `audit` returns: sizes of whole files, bytes ≥ best_parse ≥ best_known ≥ lower_bound.

    Attributes
    ----------
    text_bytes, bytes : int
        The size of the decoded text, and of the file.
    best_parse : int
        The smallest file that has the same tables.
    best_known, lower_bound : int
        The smallest file that has the same blocks, with any tables, lies between these.
    lines, stop_reason, results
        As in `Compressed`, for the best known file. `lines` holds for the last three sizes.

    Examples
    --------
    >>> from cfl_opt.fsst import audit, train
    >>> report = audit(train(b"manamana" * 10).content)
    >>> report.bytes - report.best_parse  # what a better parse would save
    0
    """

    text_bytes: int
    bytes: int
    best_parse: int
    best_known: int
    lower_bound: int
    lines: bool
    stop_reason: str
    results: tuple[Result, ...] = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/fsst-audit` that ``cfl-opt fsst audit --json`` prints."""
        sizes = ("best_parse", "best_known", "lower_bound")
        return self._json("fsst-audit", *sizes, "lines", "stop_reason", "lower_bound_any_blocks")


def train(
    source: Source | Files, *, lines: bool = False, status: Status | None = None, **limits: Any
) -> Compressed:
    """Compress a text for FSST's decoder, with a bound on what any tables and codes can reach.

    Each block of a little under 4 MiB is one problem: choose at most 255 symbols of 1 to 8 bytes,
    to minimise (the bytes of the symbols) + (the codes) + 2 × (the escaped bytes). Ctrl-C ends the
    search, and still gives a whole file.

    Parameters
    ----------
    source : bytes, path or `cfl_opt.vocab.Files`
        The text or its file, of at most 64 MiB. A `str` is a path. Of a table, JSON, Parquet or
        sequences, the text is the documents, each with a line feed. ``Files(path, format="text")``
        takes any file's own bytes.
    lines : bool
        Let no symbol cross from one row into the next, so that each row decodes alone. A row ends
        with its line feed.
    status : callable, optional
        Called with a line of text as the work goes on.
    **limits
        `time_limit`, `gap`, `seed` and `threads`, as in `solve`. The blocks share the time.

    Raises
    ------
    InputError
        If the text is empty or too large, or with `lines` if a row does not fit in a block.

    Examples
    --------
    >>> from cfl_opt.fsst import train
    >>> train(b"manamana" * 10)
    Compressed(text_bytes=80, bytes=38, lower_bound=38)
    """
    files = Files(source) if isinstance(source, str | os.PathLike) else source
    lines = lines or (isinstance(files, Files) and files.lines)
    text, name = _text_of(files) if isinstance(files, Files) else _content_of(files)
    if not text:
        raise InputError(f"{name} is empty, and FSST's decoder takes no empty file")
    _require_within_limit(len(text), name)
    pieces = list(_cut(text, lines, name))
    search = _Search([len(piece) for piece in pieces], lines, limits, status)
    for piece in pieces:
        search.solve_next(piece, search.results[-1].dictionary if search.results else None)
    blocks = [Block.from_cover(result.cover) for result in search.results]
    content = b"".join(block.to_bytes() for block in blocks)
    return Compressed(content=content, tables=tuple(b.symbols for b in blocks), **search.outcome())


def audit(
    source: Source, *, lines: bool = False, status: Status | None = None, **limits: Any
) -> Audit:
    """Say what a better parse, and what better tables, would save on an FSST file.

    Parameters
    ----------
    source : bytes or path
        A file in the format of FSST's program, from any encoder. Its text is at most 64 MiB.
    lines : bool
        Compare only with files in which no symbol crosses rows. This file must be one.
    status, **limits
        As in `train`.

    Raises
    ------
    InputError
        If the file is not FSST's, or is damaged. The message says where.

    Examples
    --------
    >>> from cfl_opt.fsst import audit, train
    >>> by_rows = train(b"ab\\n" * 20, lines=True).content
    >>> audit(by_rows, lines=True).best_known, audit(by_rows).best_known
    (43, 36)
    """
    content, name = _content_of(source)
    blocks, sizes = [], []
    for block, text in fsst.read_blocks(content, name):
        blocks.append((block, text))
        sizes.append(len(text))
        _require_within_limit(sum(sizes), name)
        if lines and any(b"\n" in block.symbols[code][:-1] for code in block.used_codes):
            advice = "audit it without --lines (in Python, lines=False)"
            raise InputError(f"{name} has symbols that cross from one row into the next: {advice}")
    search = _Search(sizes, lines, limits, status)
    best_parse = best_known = 0
    for block, text in blocks:
        parse = search.solve_next(text, block.symbols)
        assert parse is not None
        reparsed = HEADER_BYTES + len(block.table) + int(parse.pointer_cost)
        best_parse += reparsed
        best_known += min(fsst.file_size(search.results[-1]) or reparsed, reparsed)
    outcome = search.outcome()
    return Audit(bytes=len(content), best_parse=best_parse, best_known=best_known, **outcome)


def _content_of(source: Source, limit: int | None = None) -> tuple[bytes, str]:
    """The bytes, and what messages call them."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source), "the input"
    if isinstance(source, str | os.PathLike):
        return read_bytes(source, limit, any_bytes=True), file_name(source)
    hint = r": join rows with b'\n', and pass lines=True" * isinstance(source, list | tuple)
    raise InputError(f"expected bytes or a file's path, not {type(source).__name__}{hint}")


def _require_within_limit(text_bytes: int, name: str) -> None:
    if text_bytes > MAX_TEXT_BYTES:
        raise InputError(f"{name} holds over {MAX_TEXT_BYTES >> 20} MiB of text: take it in parts")


def _text_of(files: Files) -> tuple[bytes, str]:
    """The bytes of a plain file, or other files' documents as rows; and what messages call them."""
    reader = Reader(replace(files, unit="byte"), any_size=True)
    if files.texts or files.weight_column is not None:
        raise InputError("an FSST file holds one text with no weights: give its file, or its bytes")
    if reader.is_plain:
        if len(reader.found) != 1 or files.encoding != "utf-8":
            raise InputError("plain text is compressed as it is: give one file, and no encoding")
        text, name = _content_of(reader.found[0].path, MAX_TEXT_BYTES)
        if files.format is None and text.startswith(b"PAR1") and text.endswith(b"PAR1"):
            raise InputError(f"{name} is Parquet: say --format parquet, or text for its own bytes")
        return text, name
    rows, name = bytearray(), ", ".join(map(file_name, files.names))
    try:
        for record in reader.records():
            if record.line is None and not record.is_sequence:
                raise InputError(f"{record.where} has no rows")
            rows += _bytes_of(record) + b"\n"
            if len(rows) > MAX_TEXT_BYTES:
                break
    except InputError as error:
        raise InputError(f"{error}. To compress a file's own bytes, pass --format text") from None
    reader.note_blank_lines()
    return bytes(rows), name


def _bytes_of(record: Record) -> bytes:
    content = record.content or b""
    if isinstance(content, Iterator):  # a long sequence
        content = "".join(map(str, content))
    if not isinstance(content, str | bytes):
        raise InputError(f"{record.where} holds tokens, and not text")
    return content if isinstance(content, bytes) else content.encode(errors="surrogatepass")


def _cut(text: bytes, lines: bool, name: str) -> Iterator[bytes]:
    """The text of each block: as FSST's encoder cuts it, or back to the end of a row."""
    start = 0
    while start < len(text):
        end = start + BLOCK_BYTES
        if lines and end < len(text):
            end = text.rfind(b"\n", start, end) + 1
            if not end:
                row = text.count(b"\n", 0, start) + 1
                raise InputError(f"row {row:,} of {name} is over a block's {BLOCK_BYTES:,} bytes")
        yield text[start:end]
        start = end


class _Search:
    """Solves blocks of these sizes in turn. Each gets its share of the time that is left."""

    def __init__(
        self, sizes: Sequence[int], lines: bool, limits: Mapping[str, Any], status: Status | None
    ) -> None:
        for name in limits.keys() - {*LIMITS}:
            raise InputError(f"there is no option {name!r}; the solver's are {', '.join(LIMITS)}")
        self.results: list[Result] = []
        self._smallest = self._bound = 0  # of the file, so far
        self._sizes, self._lines, self._limits, self._status = sizes, lines, limits, status
        self._clock = Clock(to_seconds(limits.get("time_limit", 60)))
        self._is_interrupted = False
        self._parse_pace = 0.0  # in seconds for each byte

    def outcome(self) -> dict[str, Any]:
        """The fields of any answer. The first block left unproved gives the reason to stop."""
        reasons = (result.stop_reason for result in self.results if result.stop_reason != "proved")
        # The bound allows for symbols that the problem charges for, and may then stay out of reach.
        finished = "proved" if self._smallest == self._bound else "converged"
        return {
            "text_bytes": sum(self._sizes),
            "lower_bound": self._bound,
            "lines": bool(self._lines),
            "stop_reason": "interrupted" if self._is_interrupted else next(reasons, finished),
            "results": tuple(self.results),
        }

    def solve_next(self, text: bytes, table: Table | None) -> Result | None:
        """Set out from the best parse with `table`, and return that parse.

        After Ctrl-C, the blocks that are left only get that parse. A second Ctrl-C gives up.
        """
        try:
            start, result = self._solve(text, table)
        except KeyboardInterrupt:  # between two solves, so that `solve` could not take it
            if self._is_interrupted or not self.results:
                raise
            self._is_interrupted = True
            start, result = self._solve(text, table)
        self._is_interrupted |= result.stop_reason == "interrupted"
        self.results.append(result)
        self._smallest += fsst.file_size(result) or 0
        self._bound += fsst.least_size(result, text)
        return start

    def _solve(self, text: bytes, table: Table | None) -> tuple[Result | None, Result]:
        self._say("finishing the file" if self._is_interrupted else "starting")
        problem = self._problem(text)
        start = None if table is None else self._parse(problem, table)
        if start is not None and self._is_interrupted:
            return start, start
        seconds = self._share()
        if len(text) <= max(BYTES_PER_SECOND * seconds, 4 * SAMPLE_PIECES * PIECE_BYTES):
            limits = {**self._limits, "time_limit": seconds}
            return start, solve(
                problem, prove=True, warm_start=start, progress=self._show, **limits
            )
        if start is not None and seconds < self._parse_pace * len(text):
            return start, replace(start, stop_reason="time_limit")
        found = self._from_sample(text, problem, table, seconds / 2)
        if start is not None and start.objective < found.objective:
            return start, replace(start, stop_reason=found.stop_reason)
        return start, found

    def _share(self) -> float:
        """The next block's seconds, beyond those that the later ones need for their parses."""
        size, *later = self._sizes[len(self.results) :]
        left = self._clock.left - self._parse_pace * sum(later)
        return max(left, 0) * size / (size + sum(later))

    def _problem(self, text: bytes) -> Problem:
        # A row keeps its line feed, so that the file still decodes to the text.
        return fsst.block_problem(io.BytesIO(text) if self._lines else [text])

    def _parse(self, problem: Problem, table: Table) -> Result:
        started = time.perf_counter()
        parse = encode(problem, table)
        self._parse_pace = (time.perf_counter() - started) / problem.corpus.token_count
        return parse

    def _from_sample(
        self, text: bytes, whole: Problem, table: Table | None, seconds: float
    ) -> Result:
        """The best parse of the `whole` with a table for a sample of its text. It has no bound."""
        starts = range(0, len(text), len(text) // SAMPLE_PIECES)
        sample = self._problem(b"".join(text[start : start + PIECE_BYTES] for start in starts))
        first = None if table is None else encode(sample, table)
        if table is None:  # later blocks may have no time, and must then make do with this one
            seconds = max(seconds, FIRST_TABLE_SECONDS)
        limits = {**self._limits, "time_limit": seconds}
        found = solve(sample, prove=False, warm_start=first, **limits)
        reason = "interrupted" if found.stop_reason == "interrupted" else "time_limit"
        return replace(self._parse(whole, found.dictionary), stop_reason=reason)

    def _show(self, point: Progress) -> None:
        size, bound = HEADER_BYTES + point.objective, HEADER_BYTES + (point.lower_bound or 0)
        self._say(f"{size:,.0f} bytes, bound {bound:,.0f}, gap {show_percent(1 - bound / size)}")

    def _say(self, text: str) -> None:
        block = f"block {len(self.results) + 1} of {len(self._sizes)}: "
        if self._status is not None:
            self._status(block + text if len(self._sizes) > 1 else text)
