"""Rebuild a proof's cuts from the rows that they name, so that none has to be believed."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from ..core.certificate import AnyCut, Cut, StringCut
from .costs import SAFE, LevelCosts
from .strings import Strings
from .verdict import InvalidProof

MAX_ENTRIES = 100_000_000  # positions × k(k + 1)/2, over the cuts of one node


class Row(NamedTuple):
    """Σ coefficient · variable ≥ demand."""

    variables: Ints
    coefficients: Ints
    demand: int


class CutRows:
    """The variables are the strings' z, and then the pointers' w."""

    def __init__(self, strings: Strings, cuts: Sequence[AnyCut]) -> None:
        self.strings, self._longest = strings, strings.problem.longest
        covered, named = list[int](), list[tuple[int, int]]()
        for cut in cuts:
            covered += cut.positions if isinstance(cut, Cut) else [cut.position]
            named += [*cut.links, *cut.caps] if isinstance(cut, Cut) else cut.strings
        if len(covered) * self._longest * (self._longest + 1) // 2 > MAX_ENTRIES:
            raise InvalidProof(f"its cuts have more than {MAX_ENTRIES:,} entries")
        near = {j - back for j in set(covered) for back in range(self._longest)}
        self._look_up(near | {at for at, _ in named})
        self.rows = [
            self._half(cut) if isinstance(cut, Cut) else self._by_string(cut) for cut in cuts
        ]

    def _look_up(self, positions: set[int]) -> None:
        """The pointer of some length from position j has the variables
        `_z[length, _column[j]]` and `_w[length, _column[j]]`, which are −1 if there is none."""
        tokens = self.strings.problem.corpus.token_count
        inside = sorted(j for j in positions if 0 <= j < tokens)
        self._column = {j: column for column, j in enumerate(inside)}
        self._z, self._w = np.full((2, self._longest + 1, len(inside)), -1, dtype=np.int64)
        for level in self.strings.levels():
            found = np.flatnonzero(np.isin(level.starts, inside))
            at = level.length, np.searchsorted(inside, level.starts[found])
            self._z[at] = level.strings.start + np.searchsorted(level.first, found, "right") - 1
            self._w[at] = len(self.strings) + level.pointers.start + found

    def _half(self, cut: Cut) -> Row:
        """Whole w, z ≥ 0 that obey some rows also obey half their sum, with all rounded up."""
        (link_z, link_w), (cap_z, _) = self._pointers(cut.links), self._pointers(cut.caps)
        # The rows are Σ_{p over j} w_p ≥ 1, then z_s − w_p ≥ 0, then −z_s ≥ −1.
        added, taken = [*(self._over(j)[1] for j in cut.positions), link_z], [link_w, cap_z]
        variables, entries = np.unique(np.concatenate(added + taken), return_inverse=True)
        plus, minus = np.split(entries, [sum(map(len, added))])
        sums = np.bincount(plus, None, len(variables)) - np.bincount(minus, None, len(variables))
        return Row(variables, (sums + 1) // 2, (len(cut.positions) - len(cut.caps) + 1) // 2)

    def _by_string(self, cut: StringCut) -> Row:
        """Some pointer covers the position, and if its string is listed, that has z = 1."""
        listed, (z, w) = np.unique(self._pointers(cut.strings)[0]), self._over(cut.position)
        variables = np.append(listed, w[~np.isin(z, listed)])
        return Row(variables, np.ones_like(variables), 1)

    def _over(self, position: int) -> tuple[Ints, Ints]:
        """The z and the w of each pointer over a position."""
        self._pointers([(position, 1)])
        back = np.arange(min(self._longest, position + 1))
        z, w = (table[:, self._column[position] - back] for table in (self._z, self._w))
        width = np.maximum(np.arange(self._longest + 1), 1)  # an escape covers one token
        is_over = (width[:, None] > back) & (w >= 0)
        return z[is_over], w[is_over]

    def _pointers(self, spans: Sequence[tuple[int, int]]) -> tuple[Ints, Ints]:
        """The z and the w of each."""
        for at, length in spans:
            is_listed = at in self._column and 0 <= length <= self._longest
            if not is_listed or self._w[length, self._column[at]] < 0:
                raise InvalidProof(f"a cut names {length} tokens at {at}, which is no pointer")
        places = [length for _, length in spans], [self._column[at] for at, _ in spans]
        return self._z[places], self._w[places]

    def charge(
        self, prices: Iterable[tuple[int, int]], factor: int
    ) -> tuple[int, Callable[[LevelCosts], LevelCosts]]:
        """With prices u ≥ 0 on the rows: Σ u · demand, and each cost less Σ u · coefficient."""
        if not all(0 <= index < len(self.rows) and price >= 0 for index, price in prices):
            raise InvalidProof("a cut's price is negative, or names no cut")
        rows, units = [self.rows[index] for index, _ in prices], [u * factor for _, u in prices]
        variables, coefficients = (np.concatenate([row[part] for row in rows]) for part in (0, 1))
        most = sum(units) * (1 + int(np.abs(coefficients).max(initial=0)))
        kind = np.int64 if most < SAFE else object
        offers = np.repeat(np.array(units, dtype=kind), [len(row.variables) for row in rows])
        offers *= coefficients

        def rebate(low: int, count: int) -> Ints:
            total, own = np.zeros(count, dtype=kind), (low <= variables) & (variables < low + count)
            np.add.at(total, variables[own] - low, offers[own])
            return total

        def lowered(costs: LevelCosts) -> LevelCosts:
            level, c, d = costs
            on_strings = rebate(level.strings.start, len(level.strings))
            on_pointers = rebate(len(self.strings) + level.pointers.start, len(level.pointers))
            return LevelCosts(level, c - on_strings, d - on_pointers)

        return sum(u * row.demand for row, u in zip(rows, units, strict=True)), lowered
