"""Find the strings that occur more than once, one length at a time."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from .jit import kernel

ONCE = -1  # the pointer's string occurs nowhere else, or the pointer would leave its document
BLOCKED = 2**31 - 1  # the cost of a pointer that may not be used


class Index(NamedTuple):
    """The repeated strings, numbered by first occurrence, and the pointers J(s) of each.

    String s has `length[s]` tokens and starts at `starts[first[s]:first[s + 1]]`, in order.
    """

    string: Ints  # [start, length − 1]: the pointer's string, or ONCE
    length: Ints
    first: Ints
    starts: Ints


class Model(NamedTuple):
    """The program in integers, with the cost of a string that occurs once folded into its pointer.

    The first four fields are those of `Index`.
    """

    string: Ints
    length: Ints
    first: Ints
    starts: Ints
    string_cost: Ints
    pointer_cost: Ints  # [start, length − 1]: BLOCKED past the end of a document


def build_index(codes: Ints, room: Ints, longest: int) -> Index:
    """`room[j]` counts the tokens from j to the end of its document."""
    string = np.full((len(codes), longest), ONCE, dtype=np.int32)
    # Every position starts the empty string; each round extends the last round's by one token.
    starts: Ints = np.arange(len(codes), dtype=np.int32)
    sizes: Ints = np.array([len(codes)], dtype=np.int32)
    all_sizes, numbered = [], 0
    for length in range(1, longest + 1):
        starts, sizes = _extend(codes, room, starts, sizes, length, string, numbered)
        all_sizes.append(sizes.copy())
        numbered += len(sizes)
    sizes = np.concatenate(all_sizes)
    return _in_text_order(string, sizes, np.empty(sizes.sum(), dtype=np.int32))


@kernel
def _in_text_order(string: Ints, sizes: Ints, starts: Ints) -> Index:
    """Renumber, so that a pass over the text reads its strings' data nearly in order."""
    length = np.empty(len(sizes), dtype=np.int32)
    first = np.zeros(len(sizes) + 1, dtype=np.int32)
    cursor = np.empty(len(sizes), dtype=np.int32)
    renumbered = np.full(len(sizes), ONCE, dtype=np.int32)
    seen = 0
    for start in range(len(string)):
        for column in range(string.shape[1]):
            old = string[start, column]
            if old == ONCE:
                break
            if renumbered[old] == ONCE:
                renumbered[old], length[seen], cursor[seen] = seen, column + 1, first[seen]
                first[seen + 1] = first[seen] + sizes[old]
                seen += 1
            new = string[start, column] = renumbered[old]
            starts[cursor[new]] = start
            cursor[new] += 1
    return Index(string, length, first, starts)


@kernel
def _extend(
    codes: Ints, room: Ints, starts: Ints, sizes: Ints, length: int, string: Ints, numbered: int
) -> tuple[Ints, Ints]:
    """Split each group of starts by the token that follows, and keep the parts of two or more."""
    new_starts = np.empty(len(starts), dtype=np.int32)
    new_sizes = np.empty(len(starts) // 2, dtype=np.int32)
    following = np.empty(len(starts), dtype=np.int32)
    alphabet = 0
    for entry, start in enumerate(starts):
        following[entry] = codes[start + length - 1] if room[start] >= length else -1
        alphabet = max(alphabet, following[entry] + 1)

    tally = np.zeros(alphabet, dtype=np.int32)
    part = np.zeros(alphabet, dtype=np.int32)
    cursor = np.zeros(alphabet, dtype=np.int32)
    parts = filled = low = 0
    for size in sizes:
        for entry in range(low, low + size):
            if following[entry] >= 0:
                tally[following[entry]] += 1
                part[following[entry]] = ONCE
        for entry in range(low, low + size):
            token = following[entry]
            if token < 0:
                continue
            if tally[token] > 1:
                part[token], cursor[token] = numbered + parts, filled
                new_sizes[parts] = tally[token]
                parts += 1
                filled += tally[token]
            tally[token] = 0
            if part[token] != ONCE:
                string[starts[entry], length - 1] = part[token]
                new_starts[cursor[token]] = starts[entry]
                cursor[token] += 1
        low += size
    return new_starts[:filled], new_sizes[:parts]
