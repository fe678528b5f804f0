"""The bundles of arrays that kernels share: the program in integers, cuts, and an LP's point."""

from typing import NamedTuple

from .._support.arrays import Floats, Ints

PAID = 0  # the string of every pointer that needs no z: it is free, required or occurs only there
FREE, IN, OUT = 0, 1, -1  # what branching and fixing have decided about a string
UNUSABLE = 2**61  # a charge that no path pays; three of them still add up within 64 bits


class Model(NamedTuple):
    """The pointers that start at position j are first[j] up to first[j + 1], shortest first."""

    first: Ints  # uint32
    length: Ints  # uint16
    string: Ints  # uint32
    cost: Ints  # int64, with the weight and λ in it
    string_cost: Ints  # int64; entry PAID is 0
    overlap: bool
    budget: int  # of strings other than PAID; the number of strings where there is none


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


class Point(NamedTuple):
    """A node's decisions, and a primal and a dual point of its LP."""

    status: Ints  # FREE, IN or OUT; PAID is IN
    w: Floats
    z: Floats
    dual: Floats  # the token prices y, the budget's price μ, and then the cuts' prices
