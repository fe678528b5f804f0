"""The program in integers, as the kernels take it."""

from typing import NamedTuple

from .._support.arrays import Ints

PAID = 0  # the string of every pointer that needs no z: it is free, required or occurs only there
UNUSABLE = 2**61  # a charge that no path pays; three of them still add up within 64 bits


class Model(NamedTuple):
    """The pointers that start at position j are first[j] up to first[j + 1], shortest first."""

    first: Ints  # uint32
    length: Ints  # uint16
    string: Ints  # uint32
    cost: Ints  # int64, with the weight and λ in it
    string_cost: Ints  # int64; entry PAID is 0
    overlap: bool
    budget: int  # of strings other than PAID
