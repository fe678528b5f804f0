"""Byte-pair merges. A pair is known by the string that it spells, so it has at most k tokens."""

from .._support.arrays import Ints
from .index import ONCE, Index
from .jit import inlined, kernel


@inlined
def _tally(string: Ints, piece: Ints, count: Ints, start: int, sign: int) -> None:
    """Count the pair that begins with the piece at `start` in or out."""
    middle = start + piece[start]
    if middle < len(piece):
        length = piece[start] + piece[middle]
        if length <= string.shape[1] and string[start, length - 1] != ONCE:
            count[string[start, length - 1]] += sign


@kernel
def merge_pairs(index: Index, piece: Ints, count: Ints, candidates: Ints, least: int) -> None:
    """Merge each candidate in turn, left to right, if `least` pairs still spell it.

    `piece[j]` is the length of the piece that starts at j, or 0 inside one. `count[s]` is the
    number of adjacent pieces that spell s.
    """
    string, lengths, first, starts = index
    for merged in candidates:
        if count[merged] < least:
            continue
        for start in starts[first[merged] : first[merged + 1]]:
            left, middle = piece[start], start + piece[start]
            if not 0 < left < lengths[merged] or left + piece[middle] != lengths[merged]:
                continue
            before = int(start) - 1
            while before > 0 and piece[before] == 0:
                before -= 1
            if before >= 0:
                _tally(string, piece, count, before, -1)
            _tally(string, piece, count, start, -1)
            _tally(string, piece, count, middle, -1)
            piece[start], piece[middle] = lengths[merged], 0
            if before >= 0:
                _tally(string, piece, count, before, 1)
            _tally(string, piece, count, start, 1)
