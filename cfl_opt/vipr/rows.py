"""VIPR's numbered rows: the textbook ILP's, and those that cuts and prices derive from them.

The variables are every w and then every z, with the names and the rows of the `.lp` export.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TextIO

import numpy as np

from .._support.arrays import Ints
from ..checker.strings import IN, UNDECIDED
from ..core.certificate import AnyCut, Cut
from ..formulations.program import Program

Exact = int | Fraction
Terms = Iterable[tuple[int, Exact]]  # variables with coefficients, or rows with multipliers


def terms(indices: Ints, values: Ints) -> Terms:
    """Those whose value is not 0."""
    kept = np.flatnonzero(values)
    return zip(indices[kept].tolist(), values[kept].tolist(), strict=True)


def written(pairs: Terms) -> str:
    words = [f"{index} {value}" for index, value in pairs if value]
    return " ".join([str(len(words)), *words])


class Model:
    """`w` and `z` hold the variables' numbers, and the other arrays those of rows."""

    def __init__(self, program: Program) -> None:
        self.program, pointers = program, len(program.d)
        variables = pointers + len(program.c)
        self.w, self.z = np.split(np.arange(variables), [pointers])
        self.required = np.flatnonzero(program.required)
        self.forbidden = np.flatnonzero(~program.permitted)
        self.counted = np.flatnonzero(program.counted & (program.max_strings is not None))
        sizes = [variables, variables, program.tokens, pointers]
        sizes += [len(self.required), len(self.forbidden), min(len(self.counted), 1)]
        self.row_count = sum(sizes)
        self.lower, self.upper, self.cover, self.link, self.require, self.forbid, self.budget = (
            np.split(np.arange(self.row_count), np.cumsum(sizes)[:-1])
        )
        self._X, self._keys = program.X, program.length * program.tokens + program.start

    def over(self, position: int) -> Ints:
        """The pointers that cover a position."""
        return np.asarray(self._X.indices[self._X.indptr[position] : self._X.indptr[position + 1]])

    def pointers_at(self, spans: Iterable[tuple[int, int]]) -> Ints:
        """Pointers are in the order of their lengths, and then of their positions."""
        keys = [length * self.program.tokens + position for position, length in spans]
        return np.searchsorted(self._keys, np.array(keys, dtype=np.int64))

    def shortest_path_prices(self, d: Ints) -> Ints:
        """Prices by which no permitted pointer gains, and whose sum is the shortest path."""
        program = self.program
        distance = [0] + [int(d.sum())] * program.tokens  # no path costs more
        usable = np.flatnonzero(program.permitted[program.string])
        arcs = (column[usable].tolist() for column in (program.start, program.width, d))
        for start, width, cost in sorted(zip(*arcs, strict=True)):
            for end in range(start + (1 if program.overlap else width), start + width + 1):
                distance[end] = min(distance[end], distance[start] + cost)
        return np.diff(np.array(distance, dtype=object))

    def lines(self, objective: str) -> Iterator[str]:
        program, z = self.program, self.z.tolist()
        names = [*(f"w{p}" for p in range(len(self.w))), *(f"z{s}" for s in range(len(z)))]
        yield from ("VER 1.0", f"VAR {len(names)}", " ".join(names))
        yield from (f"INT {len(names)}", " ".join(map(str, range(len(names)))))
        yield from ("OBJ min", objective, f"CON {self.row_count} {2 * len(names)}")
        yield from (f"lower_{name} G 0 1 {x} 1" for x, name in enumerate(names))
        yield from (f"upper_{name} L 1 1 {x} 1" for x, name in enumerate(names))
        sense = "G" if program.overlap else "E"
        for j in range(program.tokens):
            yield f"cover{j} {sense} 1 {written((p, 1) for p in self.over(j).tolist())}"
        yield from (f"link{p} L 0 2 {p} 1 {z[s]} -1" for p, s in enumerate(program.string.tolist()))
        yield from (f"require{s} E 1 1 {z[s]} 1" for s in self.required)
        yield from (f"forbid{s} E 0 1 {z[s]} 1" for s in self.forbidden)
        if len(self.budget):
            yield f"budget L {program.max_strings} {written((z[s], 1) for s in self.counted)}"


class Derived:
    """Writes each derived row with its reason, and returns its number.

    A row is text: G for ≥ or L for ≤, its right side, and its left side as `written`.
    """

    ABSURD = "G 1 0"  # 0 ≥ 1, from which anything follows

    def __init__(self, model: Model, file: TextIO) -> None:
        self.count, self._first, self._file = 0, model.row_count, file

    def assume(self, name: str, row: str) -> int:
        return self._add(name, row, "asm")

    def combine(self, name: str, row: str, multipliers: Terms) -> int:
        return self._add(name, row, f"lin {written(multipliers)}")

    def round(self, name: str, row: str, multipliers: Terms) -> int:
        """A combination with whole coefficients, whose right side may thus be rounded."""
        return self._add(name, row, f"rnd {written(multipliers)}")

    def join(self, name: str, row: str, *cases: tuple[int, int]) -> int:
        """Each of two cases is a row, and the assumption that it rests on. One of those holds."""
        return self._add(name, row, "uns " + " ".join(str(n) for case in cases for n in case))

    def _add(self, name: str, row: str, reason: str) -> int:
        self._file.write(f"{name}_{self.count} {row} {{ {reason} }} -1\n")
        self.count += 1
        return self._first + self.count - 1


class CutRow(NamedTuple):
    """Σ coefficient · variable ≥ demand."""

    row: int
    variables: Ints
    coefficients: Ints
    demand: int


def derive_cut(model: Model, derived: Derived, cut: AnyCut) -> CutRow:
    """As a Chvátal–Gomory cut: a sum of rows, divided by a number and rounded up."""
    string = model.program.string
    if isinstance(cut, Cut):
        links, caps = model.pointers_at(cut.links), string[model.pointers_at(cut.caps)]
        positions, divisor = cut.positions, 2
    else:  # links turn the listed strings' w into z, and the divisor leaves each a coefficient of 1
        positions, over = (cut.position,), model.over(cut.position)
        links, caps = over[np.isin(string[over], string[model.pointers_at(cut.strings)])], over[:0]
        divisor = max(Counter(string[links].tolist()).values(), default=1)
    rows, left = Counter[int](), Counter[int]()
    for j in positions:  # Σ_{p over j} w_p ≥ 1
        rows[model.cover[j]] += 1
        left.update(model.over(j).tolist())
    for p in links:  # z_s − w_p ≥ 0
        rows[model.link[p]] -= 1
        left.update({model.z[string[p]]: 1, p: -1})
    for s in caps:  # −z_s ≥ −1
        rows[model.upper[model.z[s]]] -= 1
        left[model.z[s]] -= 1
    for variable, coefficient in left.items():  # x ≥ 0 raises it to a multiple of the divisor
        rows[model.lower[variable]] = -coefficient % divisor
    whole = {variable: -(-coefficient // divisor) for variable, coefficient in left.items()}
    demand = -((len(caps) - len(positions)) // divisor)
    multipliers = ((row, Fraction(count, divisor)) for row, count in rows.items())
    row = derived.round("cut", f"G {demand} {written(whole.items())}", multipliers)
    return CutRow(row, np.array([*whole], int), np.array([*whole.values()], object), demand)


class Decision(NamedTuple):
    """`row` says that these strings are all IN, Σ z ≥ their number, or all OUT, −Σ z ≥ 0."""

    row: int
    strings: Ints
    choice: int


class Case:
    """The decisions that hold at a node."""

    def __init__(self, model: Model, decisions: Sequence[Decision]) -> None:
        self.model, self.decisions = model, decisions
        self.status = np.zeros(len(model.z), dtype=np.int8)
        for decision in decisions:
            self.status[decision.strings] = decision.choice
        taken = int(np.count_nonzero(self.status[model.counted] == IN))
        self.places = (model.program.max_strings or 0) - taken

    def after(self, *decisions: Decision) -> "Case":
        return Case(self.model, [*self.decisions, *decisions])


class Duals:
    """A solution of the LP's dual, in integers: its rows combine to Σ cost · variable ≥ `bound`.

    Prices go to the cover rows and the cuts. What a pointer gains by them goes to its link, and so
    to its string. The budget, the decisions and 0 ≤ x ≤ 1 then make up each string's margin.
    """

    def __init__(
        self,
        case: Case,
        cost: Ints,
        prices: Ints,
        cuts: Sequence[tuple[CutRow, int]] = (),
        budget_price: int | None = None,
    ) -> None:
        model, program = case.model, case.model.program
        self.multipliers: list[tuple[int, Exact]] = [*terms(model.cover, prices)]
        self.bound, left = int(prices.sum()), cost.copy()  # what is left to make up
        for cut, price in cuts:
            self.multipliers.append((cut.row, price))
            self.bound += price * cut.demand
            left[cut.variables] -= price * cut.coefficients

        before = np.cumsum(np.append(0, prices))
        left[model.w] -= before[program.start + program.width] - before[program.start]
        gain = np.maximum(-left[model.w], 0)
        self.multipliers += terms(model.link, -gain)
        left[model.w] += gain
        np.subtract.at(left, model.z[program.string], gain)

        # Any price of a place between these two is best. Each is a string's −margin, or 0.
        self.margin = left[model.z]
        wanted = np.sort(self.margin[model.counted[case.status[model.counted] == UNDECIDED]])
        self.last_in, self.first_out = (
            max(-wanted[max(place, 0)], 0) if max(place, 0) < len(wanted) else 0
            for place in (case.places - 1, case.places)
        )
        price = self.first_out if budget_price is None else budget_price
        self.multipliers += ((int(row), -price) for row in model.budget)
        self.bound -= price * (program.max_strings or 0)
        left[model.z[model.counted]] += price

        for row, strings, choice in case.decisions:
            most = max((choice * left[model.z[strings]]).max(), 0)
            self.multipliers.append((row, most))
            self.bound += most * len(strings) * (choice == IN)
            left[model.z[strings]] -= choice * most
        self.multipliers += terms(model.lower, np.maximum(left, 0))
        self.multipliers += terms(model.upper, np.minimum(left, 0))
        self.bound += np.minimum(left, 0).sum()
