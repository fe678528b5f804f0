"""The bound that token prices prove."""

from collections.abc import Mapping, Sequence

import numpy as np

from .._support.arrays import Ints
from .strings import SAFE, Level, LevelCosts

# For each length, the strings that branches have forced in (True) or out (False), by number.
Forced = Sequence[Mapping[int, bool]]


def leaf_bound(
    levels: Sequence[Level], costs: Sequence[LevelCosts], prices: Ints, forced: Forced
) -> int:
    """With y ≥ 0 the prices and y(p) their sum under pointer p, no cover costs less than

        bound(y)   = Σ_j y_j + Σ_s min(0, c(s) − surplus(s))
        surplus(s) = Σ_{p in J(s)} max(0, y(p) − d_p)

    A string forced in contributes c(s) − surplus(s), and one forced out contributes 0.
    """
    before = np.concatenate((np.zeros(1, dtype=prices.dtype), np.cumsum(prices)))
    bound = int(before[-1])
    for (length, starts, first), (c, d), decided in zip(levels, costs, forced, strict=True):
        under = (before[length:] - before[:-length])[starts]
        surplus = np.add.reduceat(np.maximum(under - d, 0), first)
        margin = c - surplus
        bound += int(np.minimum(margin, 0).sum())
        for string, is_in in decided.items():
            bound += (int(margin[string]) if is_in else 0) - min(int(margin[string]), 0)
    return bound


def scaled_prices(prices: Ints, factor: int, longest: int) -> Ints:
    """prices × factor, in 64 bits only if `leaf_bound` cannot overflow there.

    A token lies under at most `longest` pointers of one length, so no sum in it exceeds
    longest · Σ y.
    """
    can_add = int(prices.max(initial=0)) * len(prices) < SAFE
    total = int(prices.sum(dtype=np.int64 if can_add else object))
    fits = longest * (total + 1) * factor < SAFE
    return np.asarray(prices.astype(np.int64 if fits else object) * factor)
