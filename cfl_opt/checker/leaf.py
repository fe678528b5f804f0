"""The bound that token prices prove, and the strings that they decide."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from .._support.arrays import Ints
from .strings import IN, OUT, SAFE, UNDECIDED, Costs, Level

# For each level: which strings it has, and their margins.
Margins = Iterable[tuple[slice, Ints]]


def margins(levels: Iterable[tuple[Level, Costs]], before: Ints) -> Iterator[tuple[slice, Ints]]:
    """`before[j]` is the sum of the prices before position j."""
    for level, costs in levels:
        yield slice(level.strings.start, level.strings.stop), _margin(level, costs, before)


def _margin(level: Level, costs: Costs, before: Ints) -> Ints:
    """With y(p) the sum of the prices under pointer p, each string has

    margin(s) = c(s) − Σ_{p in J(s)} max(0, y(p) − d_p)
    """
    width = max(level.length, 1)  # an escape covers one token
    gain = before[width:][level.starts] - before[level.starts] - costs.pointers
    gain = summable(np.maximum(gain, 0, out=gain))
    gain = np.add.reduceat(gain, level.first[:-1])
    return summable(costs.strings - gain)


class Leaf:
    """No cover that agrees with `status` costs less than `bound`, which is

        base + the margins of the strings that are IN
             + the most negative undecided margins, as many as the budget has `places` for

    where `base` is Σ y and what the cuts earn. It is None if the strings IN are over the budget.
    """

    def __init__(
        self, base: int, margins: Callable[[], Margins], status: Ints, places: int | None
    ) -> None:
        self.margins, self.status, self.places = margins, status, places
        self.wanted: Ints = np.zeros(0, dtype=np.int64)  # those that fill the places, and one more
        for strings, margin in margins():
            base += int(margin[status[strings] == IN].sum())
            negative = margin[(status[strings] == UNDECIDED) & (margin < 0)]
            if places is None:
                base += int(negative.sum())
            else:
                self.wanted = np.sort(np.append(self.wanted, negative))[: max(places + 1, 0)]
            del margin, negative  # before the next level is sorted
        is_over = places is not None and places < 0
        self.bound = None if is_over else base + sum(self.wanted[:places].tolist())

    def fixed(self, rise: int) -> Ints:
        """`status`, with each string decided whose other choice would add `rise` to the bound."""
        places, wanted, status = self.places, self.wanted, self.status.copy()
        if places is not None and places <= 0:
            status[status == UNDECIDED] = OUT
            return status
        # A string that comes in takes the last place, and one that goes out frees its own.
        last = int(wanted[places - 1]) if places and places <= len(wanted) else 0
        following = int(wanted[places]) if places and places < len(wanted) else 0
        for strings, margin in self.margins():
            is_open = self.status[strings] == UNDECIDED
            status[strings][is_open & (margin >= last + max(rise, 1))] = OUT
            status[strings][is_open & (margin <= following - max(rise, 1))] = IN
        return status


def running_sums(prices: Ints, factor: int) -> Ints:
    """The sums of the first 0, 1, 2, … prices × factor, in 64 bits only if all are below SAFE."""
    sums = np.insert(summable(prices, factor), 0, 0)
    sums *= factor
    return np.cumsum(sums, out=sums)


def summable(values: Ints, factor: int = 1) -> Ints:
    """As Python's own integers, unless Σ |value| · factor is well below SAFE."""
    if values.dtype == object:
        return values
    size = int(np.abs(values, dtype=np.float64).sum()) + 1  # off by far less than half
    return values.astype(np.int64 if size * factor < SAFE // 2 else object, copy=False)
