"""The data of the program, in full: every pointer, every string, X, c and d."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._support.arrays import Floats, Ints
from ..costs import AffineCosts
from ..problem import Problem
from .incidence import incidence

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_MODEL_POINTERS = 500_000
MAX_ENTRIES = 5_000_000

Convert = Callable[[Fraction], float]


class Size(NamedTuple):
    pointers: int
    entries: int  # the ones in X

    @classmethod
    def of(cls, problem: Problem) -> Size:
        n = problem.corpus.lengths.astype(np.int64)
        k = np.minimum(n, problem.longest)
        pointers = k * (n + 1) - k * (k + 1) // 2
        entries = k * (k + 1) * (3 * n + 2 - 2 * k) // 6
        return cls(int(pointers.sum()), int(entries.sum()))

    @property
    def fits(self) -> bool:
        return self.pointers <= MAX_MODEL_POINTERS and self.entries <= MAX_ENTRIES


class Level(NamedTuple):
    """The strings of one length, numbered in sorted order, and their pointers."""

    length: int
    start: Ints  # of each pointer
    string: Ints  # of each pointer
    example: Ints  # for each string, its first pointer

    def costs(self, problem: Problem, convert: Convert) -> tuple[NDArray[Any], NDArray[Any]]:
        """c for each string and d, with λ in it, for each pointer."""
        costs, string_at = problem.costs, problem.corpus.string_at
        asked = slice(1 if isinstance(costs, AffineCosts) else None)  # one may stand for all
        c = [costs.string_cost(string_at(j, self.length)) for j in self.start[self.example[asked]]]
        d = [problem.lam * costs.pointer_cost(j, self.length) for j in self.start[asked]]
        return (
            np.broadcast_to(list(map(convert, c)), len(self.example)),
            np.broadcast_to(list(map(convert, d)), len(self.start)),
        )


def levels(problem: Problem, reach: Ints | None = None) -> Iterator[Level]:
    """Each length's strings are the last one's, extended by a token.

    With `reach`, only the pointers of at most `reach[start]` tokens are listed.
    """
    corpus = problem.corpus
    start = np.arange(corpus.token_count)
    end = np.repeat(corpus.offsets[1:], corpus.lengths) if reach is None else start + reach
    string = np.zeros(corpus.token_count, dtype=np.int64)
    for length in range(1, problem.longest + 1):
        fits = start + length <= end
        start, end = start[fits], end[fits]
        keys = string[fits] * len(corpus.vocabulary) + corpus.codes[start + length - 1]
        distinct, string = np.unique(keys, return_inverse=True)
        example = np.full(len(distinct), len(keys))  # `return_index` would need a slower sort
        np.minimum.at(example, string, np.arange(len(keys)))
        yield Level(length, start, string, example)


@dataclass(frozen=True, eq=False)
class Program:
    """Pointer p covers `length[p]` tokens from `start[p]`, and is an occurrence of `string[p]`."""

    tokens: int
    longest: int
    start: Ints
    length: Ints
    string: Ints
    example: Ints  # for each string, its first pointer
    c: Floats
    d: Floats  # with λ in it

    @classmethod
    def of(cls, problem: Problem, convert: Convert = float) -> Program:
        parts = []
        strings = pointers = 0
        for level in levels(problem):
            length = np.full(len(level.start), level.length)
            numbering = strings + level.string, pointers + level.example
            parts.append((level.start, length, *numbering, *level.costs(problem, convert)))
            strings, pointers = strings + len(level.example), pointers + len(level.start)
        columns = map(np.concatenate, zip(*parts, strict=True))
        return cls(problem.corpus.token_count, problem.longest, *columns)

    @property
    def X(self) -> csr_array[np.int64]:
        """X[j, p] is 1 where pointer p covers position j."""
        return incidence(self.start, self.length, self.tokens)
