"""The bundles of arrays that kernels share: the program in integers, cuts, and an LP's point."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .jit import helper, signed

PAID = 0  # the string of every pointer that needs no z: it is free, required or occurs only there
FREE, IN, OUT = 0, 1, -1  # what branching and fixing have decided about a string
UNUSABLE = 2**61  # a charge that no path pays; three of them still add up within 64 bits

# A pointer's form is FORMS × its length + its kind. One that is ALONE pays for its own string.
PLAIN, ALONE, ESCAPE, FORMS = 0, 1, 2, 4

WHOLE = 2**16 - 1  # a point keeps each w in two bytes, as so many parts of 1
BLOCK_TOKENS = 8192  # whose prices and sums stay in the cache


class Model(NamedTuple):
    """The pointers that start at position j are first[j] up to first[j + 1], shortest first.

    A pointer takes six bytes: its form and its string. Its cost is `cost[tariff[j] + form]`, where
    a *tariff* lists a cost for each form. Under named costs, documents of one weight share theirs.
    """

    first: Ints  # uint32
    form: Ints  # uint16
    string: Ints  # uint32
    tariff: Ints  # uint32
    cost: Ints  # int64, with the weight and λ in it
    string_cost: Ints  # int64; entry PAID is 0
    blocks: Ints  # the positions that cut the text into blocks of whole documents, with both ends
    overlap: bool
    budget: int  # of strings other than PAID; the number of strings where there is none

    @property
    def tokens(self) -> int:
        return len(self.first) - 1

    @property
    def has_budget(self) -> bool:
        return self.budget < len(self.string_cost)

    def lengths(self, pointers: Ints | slice = slice(None)) -> Ints:
        return self.form[pointers] // FORMS

    def strings_in(self, pointers: Ints | Bools) -> Bools:
        """A mask of these pointers' strings."""
        mask = np.zeros(len(self.string_cost), dtype=np.bool_)
        mask[self.string[pointers]] = True
        return mask

    def with_only(self, kept: Bools) -> "Model":
        first = np.append(0, np.cumsum(kept, dtype=np.uint32))[self.first].astype(np.uint32)
        return self._replace(first=first, form=self.form[kept], string=self.string[kept])

    def starts(self) -> Ints:
        """Where each pointer starts."""
        return np.repeat(np.arange(self.tokens, dtype=np.int32), np.diff(self.first))

    def costs(self) -> Ints:
        """What each pointer costs."""
        costs: Ints = self.cost[np.repeat(self.tariff, np.diff(self.first)) + self.form]
        return costs


def blocks_of(offsets: Ints) -> Ints:
    """`Model.blocks`, for documents that begin at these positions and end at the last."""
    wanted = np.append(np.arange(0, offsets[-1], BLOCK_TOKENS), offsets[-1])
    return np.unique(offsets[np.searchsorted(offsets, wanted)]).astype(np.int64)


@helper
def length_of(form: int) -> int:
    length: int = signed(form) // FORMS
    return length


class Scaling(NamedTuple):
    """The sizes that prices are measured in."""

    scale: int  # integer prices count 1/scale of a unit of cost
    ceiling: int  # in those steps: far more than any cover that matters costs
    least: float  # of `typical`
    typical: Floats  # a typical price at each position, which grows with its document's weight
    mass: Floats  # for each string, `typical` summed over its occurrences
    merged: Ints  # (start, end, copies) of each document that stands for several equal ones


class Cuts(NamedTuple):
    """Rows Σ coefficient · variable ≥ demand; row i has entries first[i] up to first[i + 1].

    The variables are the pointers' w, and then the strings' z.
    """

    first: Ints  # uint32
    variable: Ints  # uint32
    coefficient: Floats  # whole numbers, as is the demand
    demand: Floats
    typical: Floats  # price

    @classmethod
    def empty(cls, rows: int = 0, entries: int = 0) -> "Cuts":
        first, variable = (np.zeros(size, dtype=np.uint32) for size in (rows + 1, entries))
        coefficient, demand, typical = (np.zeros(n, np.float32) for n in (entries, rows, rows))
        return cls(first, variable, coefficient, demand, typical)


class Point(NamedTuple):
    """A node's decisions, and a primal and a dual point of its LP."""

    status: Ints  # FREE, IN or OUT; PAID is IN
    w: Ints  # uint16, in parts of WHOLE
    z: Floats
    dual: Floats  # the token prices y, the budget's price μ, and then the cuts' prices
    margin: Floats  # of each string, when the point was last priced

    def shares(self, pointers: Ints | slice = slice(None)) -> Floats:
        """The w of these pointers, from 0 to 1."""
        return self.w[pointers] / np.float32(WHOLE)

    def copy(self) -> "Point":
        return Point._make(part.copy() for part in self)
