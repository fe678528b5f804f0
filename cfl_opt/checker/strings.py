"""Every string of a problem with its pointers J(s), found by sorting, and their costs."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import psutil

from .._support.arrays import Ints
from ..costs import AffineCosts
from ..errors import InputError
from ..problem import Problem
from ..tokenizer import String

# Two numbers below this can be added or subtracted in 64 bits. Larger ones stay Python integers.
SAFE = 2**62
BYTES_PER_POINTER = 8


class Level(NamedTuple):
    """The strings of one length, sorted. String s starts at `starts[first[s]:first[s + 1]]`."""

    length: int
    starts: Ints
    first: Ints


class LevelCosts(NamedTuple):
    """c for each of a level's strings and d for each of its pointers; one entry if all agree."""

    strings: Ints
    pointers: Ints


class Strings:
    def __init__(self, problem: Problem) -> None:
        pointers = problem.corpus.token_count * problem.longest
        if BYTES_PER_POINTER * pointers > psutil.virtual_memory().available:
            raise InputError(f"there is not enough memory to check {pointers:,} pointers")
        self.problem = problem
        self.levels = list(_levels(problem))
        self._code_of = {token: code for code, token in enumerate(problem.corpus.vocabulary)}

    def find(self, string: String) -> int | None:
        """A string's number among those of its length; None if it is no string of the problem."""
        if not 1 <= len(string) <= len(self.levels):
            return None
        length, starts, first = self.levels[len(string) - 1]
        wanted = [self._code_of.get(token, -1) for token in string]

        def codes_of(number: int) -> list[int]:
            start = starts[first[number]]
            return list(self.problem.corpus.codes[start : start + length].tolist())

        number = bisect_left(range(len(first)), wanted, key=codes_of)
        return number if number < len(first) and codes_of(number) == wanted else None

    def scaled_costs(self, lam: Fraction, denominator: int) -> tuple[int, list[LevelCosts]]:
        """A multiple of `denominator` that makes each cost at `lam` an integer; those integers."""
        exact = [self._costs(level, lam) for level in self.levels]
        parts = {cost.denominator for pair in exact for costs in pair for cost in costs}
        scale = math.lcm(denominator, *parts)
        return scale, [LevelCosts(_times(c, scale), _times(d, scale)) for c, d in exact]

    def _costs(self, level: Level, lam: Fraction) -> tuple[list[Fraction], list[Fraction]]:
        corpus, costs = self.problem.corpus, self.problem.costs
        length, starts, first = level
        if isinstance(costs, AffineCosts):
            starts, first = starts[:1], first[:1]
        return (
            [costs.string_cost(corpus.string_at(at, length)) for at in starts[first].tolist()],
            [lam * costs.pointer_cost(at, length) for at in starts.tolist()],
        )


def _times(costs: Sequence[Fraction], scale: int) -> Ints:
    values = [cost.numerator * (scale // cost.denominator) for cost in costs]
    return np.array(values, dtype=np.int64 if max(values) < SAFE else object)


def _levels(problem: Problem) -> Iterator[Level]:
    """A string is a shorter string and one more token, so each length takes one sort of pairs."""
    corpus = problem.corpus
    document_end = np.repeat(corpus.offsets[1:].astype(np.int32), corpus.lengths)
    starts = np.arange(corpus.token_count, dtype=np.int32)
    shorter = np.zeros(corpus.token_count, dtype=np.int64)
    for length in range(1, min(problem.longest, corpus.token_count) + 1):
        fits = document_end[starts] - starts >= length
        starts = starts[fits]
        pairs = shorter[fits] * len(corpus.vocabulary) + corpus.codes[starts + (length - 1)]
        order = np.argsort(pairs)
        starts, pairs = starts[order], pairs[order]
        is_new = np.append(True, pairs[1:] != pairs[:-1])
        shorter = np.cumsum(is_new, dtype=np.int64)
        yield Level(length, starts, np.flatnonzero(is_new).astype(np.int32))
