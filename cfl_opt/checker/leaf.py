"""The bound that token prices prove, and the strings that they decide."""

from itertools import pairwise

import numpy as np

from .._support.arrays import Bools, Ints
from .strings import IN, OUT, SAFE, UNDECIDED, Costs, Strings

STRINGS_AT_A_TIME = 2**18


def margins(strings: Strings, costs: Costs, prices: Ints) -> Ints:
    """With y(p) the sum of the prices under pointer p, each string has

    margin(s) = c(s) − Σ_{p in J(s)} max(0, y(p) − d_p)
    """
    before = np.concatenate((np.zeros(1, dtype=prices.dtype), np.cumsum(prices)))
    surplus = [np.zeros(0, dtype=np.int64)]
    for low, high in pairwise([*range(0, len(strings), STRINGS_AT_A_TIME), len(strings)]):
        own = slice(strings.first[low], strings.first[high])
        under = before[strings.end[own]] - before[strings.start[own]]
        gain = summable(np.maximum(under - costs.pointers[own], 0))
        surplus.append(np.add.reduceat(gain, strings.first[low:high] - own.start))
    return summable(costs.strings - np.concatenate(surplus))


class Leaf:
    """No cover that agrees with `status` costs less than `bound`, which is

        base + the margins of the strings that are IN
             + the most negative undecided margins, as many as the budget has places for

    where `base` is Σ y and what the cuts earn. It is None if the strings IN are over the budget.
    """

    def __init__(
        self, base: int, margin: Ints, status: Ints, counted: Bools, budget: int | None
    ) -> None:
        self._margin, self._status = margin, status
        is_in, wanted = status == IN, margin[(status == UNDECIDED) & (margin < 0)]
        self._places = len(wanted) + 1
        if budget is not None:
            self._places = min(self._places, budget - int(np.count_nonzero(is_in & counted)))
            wanted = np.sort(wanted)
        self._wanted = wanted
        taken = int(margin[is_in].sum()) + int(wanted[: self._places].sum())
        self.bound = None if self._places < 0 else base + taken

    def fixed(self, rise: int) -> Ints:
        """`status`, with each string decided whose other choice would add `rise` to the bound."""
        margin, places, wanted = self._margin, self._places, self._wanted
        status, is_open = self._status.copy(), self._status == UNDECIDED
        if places <= 0:
            status[is_open] = OUT
            return status
        # A string that comes in takes the last place, and one that goes out frees its own.
        last, following = (int(wanted[i]) if i < len(wanted) else 0 for i in (places - 1, places))
        status[is_open & (margin >= last + max(rise, 1))] = OUT
        status[is_open & (margin <= following - max(rise, 1))] = IN
        return status


def scaled_prices(prices: Ints, factor: int) -> Ints:
    """prices × factor, in 64 bits only if every sum of them is below SAFE."""
    return np.asarray(summable(prices, factor) * factor)


def summable(values: Ints, factor: int = 1) -> Ints:
    """As Python's own integers, unless Σ |value| · factor is well below SAFE."""
    if values.dtype == object:
        return values
    size = int(np.abs(values.astype(np.float64)).sum()) + 1  # off by far less than half
    return values.astype(np.int64 if size * factor < SAFE // 2 else object, copy=False)
