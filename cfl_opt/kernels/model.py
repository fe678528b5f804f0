"""The bundles of arrays that kernels share: the program in integers, cuts, and an LP's point."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Floats, Ints, ranges
from .jit import helper, signed

ALWAYS_IN = 0  # stands for every string that needs no z: it is free, required or occurs just once
UNDECIDED, IN, OUT = 0, 1, -1  # a string's status after branching and fixing
UNUSABLE = 2**61  # a charge that no path pays; three of them still add up within 64 bits

# The kinds of pointer. One WITH_STRING pays for its string too, which no other pointer has.
PLAIN, WITH_STRING, ESCAPE, KINDS = 0, 1, 2, 4

WHOLE = 2**16 - 1  # a point keeps each w in two bytes, as so many parts of 1
FRACTIONAL = 0.02  # a value is, if it is at least this far from 0 and 1
BLOCK_TOKENS = 8192  # whose prices and sums stay in the cache


class Model(NamedTuple):
    """The pointers that start at position j are first[j] up to first[j + 1], shortest first.

    A pointer takes six bytes: its `length_kind`, which is KINDS × its length + its kind, and its
    string. It costs `cost[cost_offset[j] + length_kind]`. Under named costs, all documents of one
    weight have the same offset.
    """

    first: Ints  # uint32
    length_kind: Ints  # uint16
    string: Ints  # uint32
    cost_offset: Ints  # uint32
    cost: Ints  # int64, with the weight and λ in it
    string_cost: Ints  # int64; entry ALWAYS_IN is 0
    blocks: Ints  # the positions that cut the text into blocks of whole documents, with both ends
    overlap: bool
    budget: int  # of strings other than ALWAYS_IN; the number of strings where there is none

    @property
    def tokens(self) -> int:
        return len(self.first) - 1

    @property
    def has_budget(self) -> bool:
        return self.budget < len(self.string_cost)

    @property
    def longest_block(self) -> int:
        blocks = self.blocks
        return self.tokens if len(blocks) == 2 else int((blocks[1:] - blocks[:-1]).max())

    def lengths(self, pointers: Ints | slice = slice(None)) -> Ints:
        return self.length_kind[pointers] // KINDS

    def strings_in(self, pointers: Ints | Bools) -> Bools:
        """A mask of these pointers' strings."""
        mask = np.zeros(len(self.string_cost), dtype=np.bool_)
        mask[self.string[pointers]] = True
        return mask

    def with_only(self, kept: Bools) -> "Model":
        first = np.append(0, np.cumsum(kept, dtype=np.uint32))[self.first].astype(np.uint32)
        return self._replace(
            first=first, length_kind=self.length_kind[kept], string=self.string[kept]
        )

    def starts(self) -> Ints:
        """Where each pointer starts."""
        return np.repeat(np.arange(self.tokens, dtype=np.int32), np.diff(self.first))

    def costs(self) -> Ints:
        """What each pointer costs."""
        costs: Ints = self.cost[np.repeat(self.cost_offset, np.diff(self.first)) + self.length_kind]
        return costs


def blocks_of(offsets: Ints) -> Ints:
    """`Model.blocks`, for documents that begin at these positions and end at the last."""
    wanted = [*range(0, offsets[-1], BLOCK_TOKENS), offsets[-1]]
    return np.array(sorted(set(offsets[offsets.searchsorted(wanted)].tolist())), dtype=np.int64)


@helper
def length_of(length_kind: int) -> int:
    length: int = signed(length_kind) // KINDS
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

    @classmethod
    def stacked(cls, parts: "list[Cuts]") -> "Cuts":
        sizes = np.concatenate([[0], *(part.sizes for part in parts)])
        columns = zip(*(part[1:] for part in parts), strict=True)
        return cls(sizes.cumsum(dtype=np.uint32), *map(np.concatenate, columns))

    @property
    def sizes(self) -> Ints:
        """The number of entries in each row."""
        return (self.first[1:] - self.first[:-1]).astype(np.int64)

    def take(self, rows: Ints) -> "Cuts":
        sizes = self.sizes[rows]
        entries = ranges(self.first[rows], sizes)
        first = np.append(0, sizes).cumsum(dtype=np.uint32)
        by_entry = self.variable[entries], self.coefficient[entries]
        return Cuts(first, *by_entry, self.demand[rows], self.typical[rows])


class Point(NamedTuple):
    """A node's decisions, and a primal and a dual point of its LP."""

    status: Ints  # UNDECIDED, IN or OUT; ALWAYS_IN is IN
    w: Ints  # uint16, in parts of WHOLE
    z: Floats
    dual: Floats  # the token prices y, the budget's price μ, and then the cuts' prices
    margin: Floats  # of each string, when the point was last priced

    def shares(self, pointers: Ints | slice = slice(None)) -> Floats:
        """The w of these pointers, from 0 to 1."""
        return self.w[pointers] / np.float32(WHOLE)

    @property
    def fractional_strings(self) -> int:
        return int(np.count_nonzero(self.z - self.z * self.z > FRACTIONAL * (1 - FRACTIONAL)))

    @property
    def fractionality(self) -> float:
        return float((self.z - self.z * self.z).sum())

    def copy(self) -> "Point":
        return Point._make(map(np.ndarray.copy, self))
