"""The bound that token prices prove, and the strings that they decide."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from .._support.arrays import Ints
from .strings import IN, OUT, SAFE, UNDECIDED, Costs, Level

# For each level: which strings it has, and their margins.
Margins = Iterable[tuple[slice, Ints]]


def margins(levels: Iterable[tuple[Level, Costs]], prices: Ints) -> Iterator[tuple[slice, Ints]]:
    """With y(p) the sum of the prices under pointer p, each string has

    margin(s) = c(s) − Σ_{p in J(s)} max(0, y(p) − d_p)
    """
    before = np.concatenate((np.zeros(1, dtype=prices.dtype), np.cumsum(prices)))
    for level, costs in levels:
        width = max(level.length, 1)  # an escape covers one token
        under = (before[width:] - before[:-width])[level.starts]
        gain = summable(np.maximum(under - costs.pointers, 0))
        margin = summable(costs.strings - np.add.reduceat(gain, level.first[:-1]))
        yield slice(level.strings.start, level.strings.stop), margin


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


def scaled_prices(prices: Ints, factor: int) -> Ints:
    """prices × factor, in 64 bits only if every sum of them is below SAFE."""
    return np.asarray(summable(prices, factor) * factor)


def summable(values: Ints, factor: int = 1) -> Ints:
    """As Python's own integers, unless Σ |value| · factor is well below SAFE."""
    if values.dtype == object:
        return values
    size = int(np.abs(values, dtype=np.float64).sum()) + 1  # off by far less than half
    return values.astype(np.int64 if size * factor < SAFE // 2 else object, copy=False)
