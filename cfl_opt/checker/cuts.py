"""Rebuild a proof's cuts from the rows that they name, so that none has to be believed."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from ..certificate import Cut
from .strings import SAFE, LevelCosts, Strings
from .verdict import InvalidProof

MAX_ENTRIES = 100_000_000  # positions × k², over the cuts of one node


class Row(NamedTuple):
    """Σ coefficient · variable ≥ demand."""

    variables: Ints
    coefficients: Ints
    demand: int


class CutRows:
    """Variables are numbered level by level: first its strings' z, then its pointers' w."""

    def __init__(self, strings: Strings, cuts: Sequence[Cut]) -> None:
        self.tokens = strings.problem.corpus.token_count
        if sum(len(cut.positions) for cut in cuts) * len(strings.levels) ** 2 > MAX_ENTRIES:
            raise InvalidProof(f"its cuts have more than {MAX_ENTRIES:,} entries")
        # [length − 1, start]: the pointer's w and its string's z, or −1 where no pointer fits.
        self._w, self._z = np.full((2, len(strings.levels), self.tokens), -1)
        self._sections = [0]
        for length, starts, first in strings.levels:
            z, entries = self._sections[-1], np.arange(len(starts))
            w = z + len(first)
            self._z[length - 1, starts] = z + np.searchsorted(first, entries, side="right") - 1
            self._w[length - 1, starts] = w + entries
            self._sections += [w, w + len(starts)]
        self.rows = [self._row(cut) for cut in cuts]

    def _row(self, cut: Cut) -> Row:
        """Whole w, z ≥ 0 that obey some rows also obey half their sum, with all rounded up."""
        total: Counter[int] = Counter()
        for position in cut.positions:  # Σ_{p over position} w_p ≥ 1
            self._require_pointer(position, 1)
            for back, w in enumerate(self._w):
                total.update(w[max(0, position - back) : position + 1].tolist())
        del total[-1]
        for position, length in cut.links:  # z_s − w_p ≥ 0
            self._require_pointer(position, length)
            total[int(self._z[length - 1, position])] += 1
            total[int(self._w[length - 1, position])] -= 1
        for position, length in cut.caps:  # −z_s ≥ −1
            self._require_pointer(position, length)
            total[int(self._z[length - 1, position])] -= 1
        variables, sums = np.array([list(total), list(total.values())], dtype=np.int64)
        return Row(variables, (sums + 1) // 2, (len(cut.positions) - len(cut.caps) + 1) // 2)

    def _require_pointer(self, position: int, length: int) -> None:
        is_inside = 0 <= position < self.tokens and 1 <= length <= len(self._w)
        if not is_inside or self._w[length - 1, position] < 0:
            raise InvalidProof(f"a cut names {length} tokens at {position}, which is no pointer")

    def charge(
        self, costs: Sequence[LevelCosts], prices: Sequence[tuple[int, int]], factor: int
    ) -> tuple[int, list[LevelCosts]]:
        """With prices u ≥ 0 on the rows: Σ u · demand, and each cost less Σ u · coefficient."""
        if not all(0 <= index < len(self.rows) and price >= 0 for index, price in prices):
            raise InvalidProof("a cut's price is negative, or names no cut")
        priced = [(self.rows[index], price * factor) for index, price in prices]
        weight = sum(u * (1 + int(np.abs(row.coefficients).sum())) for row, u in priced)
        rebate = np.zeros(self._sections[-1], dtype=np.int64 if weight < SAFE // 4 else object)
        for row, u in priced:
            rebate[row.variables] += row.coefficients.astype(rebate.dtype) * u
        parts = iter(np.split(rebate, self._sections[1:-1]))
        reduced = [LevelCosts(c - next(parts), d - next(parts)) for c, d in costs]
        return sum(u * row.demand for row, u in priced), reduced
