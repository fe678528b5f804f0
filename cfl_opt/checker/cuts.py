"""Rebuild a proof's cuts from the rows that they name, so that none has to be believed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from ..core.certificate import AnyCut, Cut, StringCut
from .strings import SAFE, Costs, Strings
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
        self.strings, longest = strings, strings.problem.longest
        positions = sum(len(cut.positions) if isinstance(cut, Cut) else 1 for cut in cuts)
        if positions * longest * (longest + 1) // 2 > MAX_ENTRIES:
            raise InvalidProof(f"its cuts have more than {MAX_ENTRIES:,} entries")
        # The pointer of some length from position j is _by_place[_first[j] + length − 1].
        self._by_place = np.lexsort((strings.end, strings.start))
        tokens = np.arange(strings.problem.corpus.token_count + 1)
        self._first = np.searchsorted(strings.start[self._by_place], tokens)
        self._string = np.repeat(np.arange(len(strings)), np.diff(strings.first))
        self.rows = [
            self._half(cut) if isinstance(cut, Cut) else self._by_string(cut) for cut in cuts
        ]

    def _half(self, cut: Cut) -> Row:
        """Whole w, z ≥ 0 that obey some rows also obey half their sum, with all rounded up."""
        links, caps, w = self._pointers(cut.links), self._pointers(cut.caps), len(self.strings)
        added = [
            *(w + self._over(position) for position in cut.positions),  # Σ_{p over j} w_p ≥ 1
            self._string[links],  # z_s − w_p ≥ 0
        ]
        taken = [w + links, self._string[caps]]  # −z_s ≥ −1
        variables, entries = np.unique(np.concatenate(added + taken), return_inverse=True)
        plus, minus = np.split(entries, [sum(map(len, added))])
        sums = np.bincount(plus, None, len(variables)) - np.bincount(minus, None, len(variables))
        return Row(variables, (sums + 1) // 2, (len(cut.positions) - len(cut.caps) + 1) // 2)

    def _by_string(self, cut: StringCut) -> Row:
        """Some pointer covers the position, and if its string is listed, that has z = 1."""
        listed, over = (
            np.unique(self._string[self._pointers(cut.strings)]),
            self._over(cut.position),
        )
        others = over[~np.isin(self._string[over], listed)]
        variables = np.append(listed, len(self.strings) + others)
        return Row(variables, np.ones_like(variables), 1)

    def _over(self, position: int) -> Ints:
        self._pointers([(position, 1)])
        low = max(0, position + 1 - self.strings.problem.longest)
        near = self._by_place[self._first[low] : self._first[position + 1]]
        return near[self.strings.end[near] > position]

    def _pointers(self, spans: Sequence[tuple[int, int]]) -> Ints:
        first = self._first
        for at, length in spans:
            if not (0 <= at < len(first) - 1 and 1 <= length <= first[at + 1] - first[at]):
                raise InvalidProof(f"a cut names {length} tokens at {at}, which is no pointer")
        return self._by_place[[first[at] + length - 1 for at, length in spans]]

    def charge(
        self, costs: Costs, prices: Sequence[tuple[int, int]], factor: int
    ) -> tuple[int, Costs]:
        """With prices u ≥ 0 on the rows: Σ u · demand, and each cost less Σ u · coefficient."""
        if not all(0 <= index < len(self.rows) and price >= 0 for index, price in prices):
            raise InvalidProof("a cut's price is negative, or names no cut")
        rows, units = [self.rows[index] for index, _ in prices], [u * factor for _, u in prices]
        variables, coefficients = (np.concatenate([row[part] for row in rows]) for part in (0, 1))
        most = sum(units) * (1 + int(np.abs(coefficients).max(initial=0)))
        kind = np.int64 if most < SAFE else object
        offers = np.repeat(np.array(units, dtype=kind), [len(row.variables) for row in rows])
        rebate = np.zeros(len(costs.strings) + len(costs.pointers), dtype=kind)
        np.add.at(rebate, variables, offers * coefficients)
        on_strings, on_pointers = np.split(rebate, [len(costs.strings)])
        earned = sum(u * row.demand for row, u in zip(rows, units, strict=True))
        return earned, Costs(costs.strings - on_strings, costs.pointers - on_pointers)
