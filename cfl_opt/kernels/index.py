"""Number the strings that occur more than once, one length at a time."""

from collections.abc import Callable

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import kernel, prefetch, signed
from .model import ALONE, ESCAPE, FORMS, PAID, Model, length_of

AHEAD = 16  # entries: how early a far load begins


def number_strings(
    codes: Ints, first: Ints, escapes: int, checkpoint: Callable[[], None]
) -> tuple[Ints, int]:
    """Each pointer's string, or PAID if that occurs once; and one more than the highest number.

    Position j has `escapes` pointers with no string, and then one of each length from 1 up.
    """
    string = np.zeros(first[-1], dtype=np.uint32)
    # A group holds the starts of one string. Split by the next token, it gives those one longer.
    starts, sizes, new_starts, new_sizes, following = (
        np.empty(len(codes) + 1, dtype=np.uint32) for _ in range(5)
    )
    starts[:], sizes[0] = np.arange(len(starts), dtype=np.uint32), len(codes)
    tallies = np.zeros((3, codes.max(initial=0) + 2), dtype=np.uint32)
    groups, count, length = 1, 1, 1
    while groups:
        checkpoint()
        text, old, new = (codes, first, string), (starts, sizes[:groups]), (new_starts, new_sizes)
        groups = _split_groups(text, old, new, following, tallies, length, escapes, count)
        starts, sizes, new_starts, new_sizes = new_starts, new_sizes, starts, sizes
        count, length = count + groups, length + 1
    return string, count


@kernel
def _split_groups(
    text: tuple[Ints, Ints, Ints],
    old: tuple[Ints, Ints],
    new: tuple[Ints, Ints],
    following: Ints,
    tallies: Ints,
    length: int,
    escapes: int,
    count: int,
) -> int:
    """Number the repeated strings of one length from `count` on, and return how many there are."""
    (codes, first, string), (starts, sizes), (new_starts, new_sizes) = text, old, new
    tally, part, cursor = tallies[0], tallies[1], tallies[2]
    past_the_end, offset = len(tally) - 1, escapes + length - 1
    entries = 0
    for size in sizes:
        entries += size
    for entry in range(entries):  # a loop of its own, so that these far reads overlap
        start, later = starts[entry], starts[min(entry + AHEAD, entries - 1)]
        prefetch(first, later)
        prefetch(codes, later + length)
        fits = first[start] + offset < first[start + 1]
        following[entry] = codes[start + length - 1] if fits else past_the_end
    parts = filled = low = 0
    for size in sizes:
        for entry in range(low, low + size):
            tally[following[entry]] += 1
            part[following[entry]] = PAID
        tally[past_the_end] = 0
        for entry in range(low, low + size):
            token = following[entry]
            if tally[token] > 1:
                part[token], cursor[token], new_sizes[parts] = count + parts, filled, tally[token]
                parts, filled = parts + 1, filled + tally[token]
            tally[token] = 0
            if part[token] != PAID:
                new_starts[cursor[token]] = starts[entry]
                cursor[token] += 1
        low += size
    low = 0
    for group in range(parts):
        for entry in range(low, low + new_sizes[group]):
            prefetch(first, new_starts[min(entry + 2 * AHEAD, filled - 1)])
            prefetch(string, first[new_starts[min(entry + AHEAD, filled - 1)]] + offset)
            string[first[new_starts[entry]] + offset] = count + group
        low += new_sizes[group]
    return parts


@kernel
def describe_pointers(model: Model, escapes: int, fold: bool, renumbered: Ints) -> None:
    """Fill in each pointer's form and each string's cost.

    Strings are numbered anew, by first occurrence, so that a pass over the text reads their data
    nearly in order. With `fold`, one that occurs once gets no number, and its pointer is ALONE.
    """
    first, form, string, cost = model.first, model.form, model.string, model.cost
    count = 0
    for start in range(len(first) - 1):
        low = signed(first[start]) + escapes
        if escapes:
            form[low - 1] = FORMS + ESCAPE
        for p in range(low, signed(first[start + 1])):
            plain, old = FORMS * (p - low + 1), string[p]
            form[p] = plain + ALONE * (fold and old == PAID)
            if (old == PAID and not fold) or (old != PAID and renumbered[old] == PAID):
                count = renumbered[old] = count + 1
                entry = model.tariff[start] + plain
                model.string_cost[count] = cost[entry + ALONE] - cost[entry]
            string[p] = renumbered[old]


@kernel
def add_over_occurrences(model: Model, by_position: Floats, total: Floats, length: Ints) -> None:
    """Add up `by_position` over the starts of each string, and note the string's length."""
    for start in range(len(model.first) - 1):
        for p in range(model.first[start], model.first[start + 1]):
            if model.string[p] != PAID:
                total[model.string[p]] += by_position[start]
                length[model.string[p]] = length_of(model.form[p])
