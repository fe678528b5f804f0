"""Number the strings that occur more than once, one length at a time."""

import numpy as np

from .._support.arrays import Ints
from .jit import kernel
from .model import PAID


def number_strings(codes: Ints, first: Ints) -> tuple[Ints, int]:
    """Each pointer's string, or PAID if that occurs once; and one more than the highest number.

    The pointers from position j have lengths 1 to first[j + 1] − first[j]. Strings are numbered
    by first occurrence, so that a pass over the text reads their data nearly in order.
    """
    string = np.zeros(first[-1], dtype=np.uint32)
    starts, sizes = np.empty((2, 2, len(codes) + 1), dtype=np.uint32)
    starts[0], sizes[0, 0] = np.arange(len(codes) + 1), len(codes)
    tallies = np.zeros((3, codes.max(initial=0) + 1), dtype=np.uint32)
    count = _split_groups(codes.astype(np.uint32), first, starts, sizes, tallies, string)
    _renumber(string, np.zeros(count, dtype=np.uint32))
    return string, count


@kernel
def _split_groups(
    codes: Ints, first: Ints, starts: Ints, sizes: Ints, tallies: Ints, string: Ints
) -> int:
    """A group holds the starts of one string. Split by the next token, it gives those one longer.

    `starts` and `sizes` have a row for this length's groups and a row for the next.
    """
    tally, part, cursor = tallies[0], tallies[1], tallies[2]
    groups, numbered, offset = 1, 1, 0
    while groups:
        old, new = offset & 1, 1 - (offset & 1)
        parts = filled = low = 0
        for group in range(groups):
            high = low + sizes[old, group]
            for entry in range(low, high):
                start = starts[old, entry]
                if first[start] + offset < first[start + 1]:
                    tally[codes[start + offset]] += 1
                    part[codes[start + offset]] = PAID
            for entry in range(low, high):
                start = starts[old, entry]
                if first[start] + offset >= first[start + 1]:
                    continue
                token = codes[start + offset]
                if tally[token] > 1:
                    part[token], cursor[token] = numbered + parts, filled
                    sizes[new, parts] = tally[token]
                    parts, filled = parts + 1, filled + tally[token]
                tally[token] = 0
                if part[token] != PAID:
                    string[first[start] + offset] = part[token]
                    starts[new, cursor[token]] = start
                    cursor[token] += 1
            low = high
        groups, numbered, offset = parts, numbered + parts, offset + 1
    return numbered


@kernel
def _renumber(string: Ints, renumbered: Ints) -> None:
    seen = 0
    for p in range(len(string)):
        if string[p] != PAID and renumbered[string[p]] == PAID:
            seen += 1
            renumbered[string[p]] = seen
        string[p] = renumbered[string[p]]
