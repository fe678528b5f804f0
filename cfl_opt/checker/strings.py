"""Every string of a problem with its pointers J(s), found by sorting, and their costs."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import add
from typing import NamedTuple

import numpy as np
import psutil

from .._support.arrays import Bools, Ints
from ..core.costs import AffineCosts
from ..core.problem import Problem
from ..core.tokenizer import String
from ..errors import InputError

# Seven numbers below this can be added or subtracted in 64 bits. Larger ones stay Python integers.
SAFE = 2**60
BYTES_PER_POINTER = 24
UNDECIDED, IN, OUT = 0, 1, -1


class Level(NamedTuple):
    """The strings of one length, sorted. String s starts at `starts[first[s]:first[s + 1]]`."""

    starts: Ints
    first: Ints


class Costs(NamedTuple):
    """c for each string and d for each pointer, as integers."""

    strings: Ints
    pointers: Ints


class Strings:
    """Strings are numbered by length and then in sorted order, and pointers by string.

    Pointer p covers start[p] up to end[p], and J(s) is first[s] up to first[s + 1].
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, lengths = problem, problem.corpus.lengths
        pointers = int(lengths @ np.minimum(lengths, problem.longest))
        if BYTES_PER_POINTER * pointers > psutil.virtual_memory().available:
            raise InputError(f"there is not enough memory to check {pointers:,} pointers")
        levels, none = list(_levels(problem)), np.zeros(0, dtype=np.int32)
        before = np.cumsum([0, *(len(level.starts) for level in levels)], dtype=np.int32)
        self.start = np.concatenate([none, *(level.starts for level in levels)])
        self.end = np.concatenate([none, *(x.starts + n for n, x in enumerate(levels, start=1))])
        self.first = np.concatenate([*map(add, (x.first for x in levels), before), before[-1:]])
        self._by_length = np.cumsum([0, *(len(level.first) for level in levels)]).tolist()
        self._code_of = {token: code for code, token in enumerate(problem.corpus.vocabulary)}

    def __len__(self) -> int:
        return len(self.first) - 1

    def find(self, string: String) -> int | None:
        """A string's number; None if it is no string of the problem."""
        if not 1 <= len(string) < len(self._by_length):
            return None
        low, high = self._by_length[len(string) - 1 : len(string) + 1]
        wanted = [self._code_of.get(token, -1) for token in string]

        def codes_of(number: int) -> list[int]:
            start = self.start[self.first[number]]
            return list(self.problem.corpus.codes[start : start + len(string)].tolist())

        number = bisect_left(range(high), wanted, lo=low, key=codes_of)
        return number if number < high and codes_of(number) == wanted else None

    def under_rules(self) -> tuple[Ints, Bools]:
        """What the rules decide about each string, and which strings count towards the budget."""
        problem, counted = self.problem, np.ones(len(self), dtype=np.bool_)
        if problem.free_tokens and len(self):
            counted[: self._by_length[1]] = False

        def numbers(strings: Sequence[String]) -> list[int]:
            return [number for number in map(self.find, strings) if number is not None]

        status = np.full(len(self), UNDECIDED, dtype=np.int8)
        if problem.allow is not None:
            status[counted] = OUT
            status[numbers(problem.allow)] = UNDECIDED
        status[~counted] = IN
        status[numbers(problem.forbid)] = OUT
        status[numbers(problem.require)] = IN
        return status, counted

    def scaled_costs(self, lam: Fraction, denominator: int) -> tuple[int, Costs]:
        """A multiple of `denominator` that makes each cost at `lam` an integer; those integers."""
        corpus, costs = self.problem.corpus, self.problem.effective_costs
        is_uniform = isinstance(costs.stated, AffineCosts)
        # Under a named cost model, one string stands for its length and one pointer for its weight.
        examples = self.first[self._by_length[:-1] if is_uniform else slice(-1)]
        spans = zip(
            self.start[examples].tolist(),
            (self.end[examples] - self.start[examples]).tolist(),
            strict=True,
        )
        c = [costs.string_cost(corpus.string_at(*span)) for span in spans]
        if is_uniform:
            _, documents, by_weight = np.unique(
                corpus.weights, return_index=True, return_inverse=True
            )
            d = [
                lam * costs.stated.pointer_cost(0, 1) * w
                for w in corpus.weights[documents].tolist()
            ]
        else:
            places = self.start.tolist(), (self.end - self.start).tolist()
            d = [lam * cost for cost in map(costs.pointer_cost, *places)]
        scale = math.lcm(denominator, *{cost.denominator for cost in (*c, *d)})
        strings, pointers = _times(c, scale), _times(d, scale)
        if is_uniform:
            strings = np.repeat(strings, np.diff(self._by_length))
            if len(d) == 1:
                return scale, Costs(strings, np.broadcast_to(pointers, len(self.start)))
            pointers = np.repeat(pointers[by_weight], corpus.lengths)[self.start]
        return scale, Costs(strings, pointers)


def _times(costs: Sequence[Fraction], scale: int) -> Ints:
    values = [cost.numerator * (scale // cost.denominator) for cost in costs]
    return np.array(values, dtype=np.int64 if max(values, default=0) < SAFE else object)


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
        yield Level(starts, np.flatnonzero(is_new).astype(np.int32))
