"""The files of FSST's program (Boncz, Neumann and Leis, PVLDB 2020), and the problem they pose.

A file is a row of blocks. Each has a header, a table of symbols and the codes. A code is one byte,
the number of a symbol; or it is `ESCAPE`, followed by a byte that stands for itself.

The decoder knows two symbols that take no byte of the table: a zero, in a block that is marked as
zero-terminated, and `FILLER`, for which every code beyond the table stands.
"""

import math
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.corpus import Corpus
from ..core.costs import Costs
from ..core.cover import Cover
from ..core.problem import Problem
from ..core.result import Result
from ..core.tokenizer import Tokenizer
from ..errors import InputError

MAX_SYMBOLS = ESCAPE = 255
MAX_SYMBOL_BYTES = 8
BLOCK_BYTES = 2**22 - 1034  # the text that FSST's encoder puts in a block
DECODER_BYTES = 2**22  # the most that its decoder has room for
VERSION = 20190218
ZERO, FILLER = b"\0", b"corrupt\0"
# Up to this size a problem has a table of costs, in which the zero is free. Beyond it, that would
# cost much time for one byte, so the zero is charged, and the bound is lowered by that byte.
MAX_TABULATED_BYTES = 2**13

# The block's length (big-endian), 1, three bytes that decoders skip, the version, a flag for
# zero-terminated strings, and the number of symbols of each length from 1 to 8.
_HEADER = struct.Struct("<3sB3xIB8s")
HEADER_BYTES = _HEADER.size
_LENGTHS_IN_TABLE = (2, 3, 4, 5, 6, 7, 8, 1)
_ESCAPED_BYTE = re.compile(rb"\xff(.)", re.DOTALL)


def block_problem(documents: Iterable[bytes]) -> Problem:
    """The smallest block for this text: a cover costs the bytes of its table and its codes."""
    rows = list(documents)
    text = b"".join(rows)
    has_free_zero = len(text) <= MAX_TABULATED_BYTES and ZERO in text
    return Problem(
        _corpus(text, rows),
        k=MAX_SYMBOL_BYTES,
        costs=Costs(per_string=0, per_token=1, per_pointer=1),
        string_cost=_stored_bytes if has_free_zero else None,
        escape=2,
        overlap=False,
        max_strings=MAX_SYMBOLS,
    )


def file_size(result: Result) -> int | None:
    """The size of a result's block, with its header. None if it is not of a `block_problem`."""
    problem, corpus = result.problem, result.problem.corpus
    rules: object = (problem.k, problem.escape, problem.overlap, problem.max_strings)
    is_of_bytes = corpus.unit == "byte" and not corpus.is_weighted
    if not is_of_bytes or rules != (MAX_SYMBOL_BYTES, 2, False, MAX_SYMBOLS):
        return None
    table = sum(map(_stored_bytes, result.dictionary))
    return HEADER_BYTES + table + result.pointer_count + 2 * result.escape_count


def least_size(result: Result, text: bytes) -> int:
    """No block that decodes to `text` is smaller, by the bound of a result for that text."""
    free = (symbol for symbol in (ZERO, FILLER) if symbol in text)
    overcharged = sum(result.problem.costs.string_cost(tuple(symbol)) for symbol in free)
    proved = math.ceil((result.lower_bound or 0) - overcharged)
    return HEADER_BYTES + max(proved, fewest_codes(len(text)))


def fewest_codes(text_bytes: int) -> int:
    """As if every code stood for a longest symbol."""
    return math.ceil(text_bytes / MAX_SYMBOL_BYTES)


def _stored_bytes(symbol: Sequence[object]) -> int:
    return 0 if tuple(symbol) == tuple(ZERO) else len(symbol)


def _corpus(text: bytes, rows: Sequence[bytes]) -> Corpus:
    """As `Corpus.from_texts` makes it, which takes seconds for a block of short rows."""
    values = np.frombuffer(text, np.uint8)
    is_present = np.bincount(values, minlength=256) > 0
    codes = (np.cumsum(is_present, dtype=np.int32) - 1)[values]
    offsets = np.append(0, np.cumsum(np.fromiter(map(len, rows), np.int64, len(rows))))
    codes.flags.writeable = offsets.flags.writeable = False
    ids, labels = tuple(range(len(rows))), (None,) * len(rows)
    vocabulary = tuple(np.flatnonzero(is_present).tolist())
    return Corpus(vocabulary, codes, offsets, ids, labels, Tokenizer.for_text("byte", False))


@dataclass(frozen=True)
class Block:
    """Code i stands for `symbols[i]`. If `zero_terminated`, symbol 0 is a zero and not stored."""

    symbols: tuple[bytes, ...]
    codes: bytes
    zero_terminated: bool = False

    @classmethod
    def from_cover(cls, cover: Cover) -> "Block":
        """Write out a cover of a `block_problem`."""
        strings = [bytes(map(int, string)) for string in cover.dictionary]
        symbols = sorted(strings, key=lambda s: (s != ZERO, _LENGTHS_IN_TABLE.index(len(s))))
        code_of = np.array([symbols.index(string) for string in strings], dtype=np.uint8)
        byte_of = np.array(cover.corpus.vocabulary, dtype=np.uint8)
        # Each position of the text has room for two bytes of code, and most use none.
        slots = np.full((cover.corpus.token_count, 2), -1, dtype=np.int16)
        slots[cover.positions, 0] = code_of[cover.strings]
        slots[cover.escapes, 0] = ESCAPE
        slots[cover.escapes, 1] = byte_of[cover.corpus.codes[cover.escapes]]
        return cls(tuple(symbols), slots[slots >= 0].astype(np.uint8).tobytes(), ZERO in symbols)

    @property
    def table(self) -> bytes:
        """The symbols as they are stored."""
        return b"".join(self.symbols[self.zero_terminated :])

    @property
    def size(self) -> int:
        return HEADER_BYTES + len(self.table) + len(self.codes)

    @cached_property
    def used_codes(self) -> set[int]:
        """The codes that occur, apart from whole escapes."""
        return set(_ESCAPED_BYTE.sub(b"", self.codes))

    def decode(self) -> bytes:
        # Splitting leaves runs of plain codes at the even places, and escaped bytes between them.
        parts, symbol = _ESCAPED_BYTE.split(self.codes), self.symbols.__getitem__
        parts[::2] = [b"".join(map(symbol, run)) for run in parts[::2]]
        return b"".join(parts)

    def to_bytes(self) -> bytes:
        lengths = [len(symbol) for symbol in self.symbols]
        counts = bytes(lengths.count(length) for length in range(1, MAX_SYMBOL_BYTES + 1))
        head = _HEADER.pack(self.size.to_bytes(3, "big"), 1, VERSION, self.zero_terminated, counts)
        return head + self.table + self.codes


def read_blocks(content: bytes, name: str) -> Iterator[tuple[Block, bytes]]:
    """Each block with its text. FSST has no checksum, so a wrong but valid code goes unseen."""
    if len(content) < HEADER_BYTES or _HEADER.unpack_from(content)[2] != VERSION:
        cause = f"it lacks the header of version {VERSION}" if content else "it is empty"
        raise InputError(f"{name} is not an FSST file: {cause}")
    start, number = 0, 1
    while start < len(content):
        try:
            block = _block_at(content, start)
            text = block.decode()
            if len(text) > DECODER_BYTES:
                raise InputError(f"holds more than the {DECODER_BYTES:,} bytes that FSST allows")
        except InputError as fault:
            where = f"block {number}, at byte {start:,},"
            raise InputError(f"{name} is damaged: {where} {fault}") from None
        yield block, text
        start, number = start + block.size, number + 1


def _block_at(content: bytes, start: int) -> Block:
    """An error's text is the end of a sentence about the block."""
    left = len(content) - start
    if left < HEADER_BYTES:
        raise InputError(f"is cut short: a header takes {HEADER_BYTES} bytes, and it has {left}")
    stated, _, version, flags, counts = _HEADER.unpack_from(content, start)
    size, zero_terminated = int.from_bytes(stated, "big"), bool(flags & 1)
    if version != VERSION:
        raise InputError("has no FSST header")
    if size > left:
        raise InputError(f"is cut short: it states {size:,} bytes, and has {left:,}")
    if sum(counts) > MAX_SYMBOLS:
        raise InputError(f"states {sum(counts)} symbols, and a table holds {MAX_SYMBOLS}")
    lengths = [length for length in _LENGTHS_IN_TABLE for _ in range(counts[length - 1])]
    if zero_terminated and (not lengths or lengths.pop() != 1):
        raise InputError("is marked as zero-terminated, but has no symbol for the zero")
    symbols, at = [ZERO] * zero_terminated, start + HEADER_BYTES
    for length in lengths:
        symbols.append(content[at : at + length])
        at += length
    if at >= start + size:
        raise InputError(f"states {size:,} bytes, which leave no room for codes after its table")
    block = Block(tuple(symbols), content[at : start + size], zero_terminated)
    highest = max(block.used_codes, default=-1)
    if highest == ESCAPE:
        raise InputError("ends in an escape that has no byte after it")
    if highest >= len(symbols):
        raise InputError(f"uses the code {highest}, which is not in its table of {len(symbols)}")
    return block
