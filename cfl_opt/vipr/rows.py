"""VIPR's numbered rows: first the textbook ILP's, and then those that are derived from them.

The variables are every w and then every z, with the names and the rows of the `.lp` export.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TextIO

import numpy as np

from .._support.arrays import Ints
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

    def lines(self, objective: str) -> Iterator[str]:
        program, z = self.program, self.z.tolist()
        names = [*(f"w{p}" for p in range(len(self.w))), *(f"z{s}" for s in range(len(z)))]
        yield from (f"VAR {len(names)}", " ".join(names))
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
