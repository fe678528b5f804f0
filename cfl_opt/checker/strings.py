"""Every string of a problem with its pointers J(s), one length at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from .._support.arrays import Bools, Ints
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.tokenizer import String

MAX_KEPT_POINTERS = 2**25  # with more, each pass over the strings sorts them anew
UNDECIDED, IN, OUT = 0, 1, -1

Item = TypeVar("Item")


class Level(NamedTuple):
    """The strings of one length, sorted. The i-th starts at `starts[first[i]:first[i + 1]]`."""

    length: int
    starts: Ints
    first: Ints
    strings: range  # their numbers
    pointers: range


class Strings:
    """Strings are numbered by length and then in sorted order, and pointers by string.

    Where there are escapes, they are the pointers of the empty string.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, corpus, lengths = problem, problem.corpus, problem.corpus.lengths
        self._is_small = lengths @ np.minimum(lengths, problem.longest) <= MAX_KEPT_POINTERS
        self.levels = self.kept(partial(_levels, problem))
        counts, self._rare = {}, []
        for level in self.levels():
            counts[level.length] = len(level.strings)
            if problem.min_count > 1:
                weights = np.repeat(corpus.weights, lengths)[level.starts]
                occurrences = np.add.reduceat(weights, level.first[:-1])
                self._rare.append((occurrences < problem.min_count) & (level.length > 1))
        self._count = sum(counts.values())
        # The first so many strings are free, and outside the budget.
        self.free = sum(n for length, n in counts.items() if length <= problem.free_tokens)
        self._code_of = {token: code for code, token in enumerate(corpus.vocabulary)}

    def __len__(self) -> int:
        return self._count

    def kept(self, make: Callable[[], Iterable[Item]]) -> Callable[[], Iterable[Item]]:
        """`make`, which gives an item for each level. A small problem makes them only once."""
        return partial(iter, list(make())) if self._is_small else make

    def find(self, strings: Iterable[String]) -> list[int]:
        """The numbers of those that are strings of the problem."""
        wanted, found = defaultdict(list), []
        for string in strings:
            wanted[len(string)].append([self._code_of.get(token, -1) for token in string])
        for level in self.levels() if wanted else ():
            codes_of = partial(_codes_of, self.problem.corpus, level)
            for codes in wanted[level.length]:
                i = bisect_left(range(len(level.strings)), codes, key=codes_of)
                if i < len(level.strings) and codes_of(i) == codes:
                    found.append(level.strings[i])
        return found

    @cached_property
    def under_rules(self) -> Ints:
        """What the rules decide about each string."""
        problem = self.problem
        status = np.full(len(self), UNDECIDED if problem.allow is None else OUT, dtype=np.int8)
        status[self.find(problem.allow or ())] = UNDECIDED
        if self._rare:
            status[np.concatenate(self._rare)] = OUT
        status[: self.free] = IN
        status[self.find(problem.forbid)] = OUT
        status[self.find(problem.require)] = IN
        return status

    def permitted_starts(self) -> Iterator[tuple[int, Bools]]:
        """For each length: the positions at which the rules let a pointer of that length start."""
        for level in self.levels():
            status = self.under_rules[level.strings.start : level.strings.stop]
            is_permitted = np.full(self.problem.corpus.token_count, False)
            is_permitted[level.starts] = np.repeat(status != OUT, np.diff(level.first))
            yield level.length, is_permitted

    def permitted_pointers(self, low: int, high: int) -> list[tuple[int, int]]:
        """Those that start in this range, as sorted (position, length) pairs."""
        return sorted(
            (low + start, length)
            for length, is_permitted in self.permitted_starts()
            for start in np.flatnonzero(is_permitted[low:high]).tolist()
        )


def _codes_of(corpus: Corpus, level: Level, string: int) -> list[int]:
    start = level.starts[level.first[string]]
    return list(corpus.codes[start : start + level.length].tolist())


def _levels(problem: Problem) -> Iterator[Level]:
    """A string is a shorter string and one more token, so each length takes one sort of pairs."""
    corpus, strings, pointers = problem.corpus, range(0), range(0)
    document_end = np.repeat(corpus.offsets[1:].astype(np.int32), corpus.lengths)
    starts: Ints = np.arange(corpus.token_count, dtype=np.int32)
    first: Ints = np.array([0, len(starts)], dtype=np.int32)
    for length in range(problem.longest + 1 if len(starts) else 0):
        if length:
            fits = document_end[starts] - starts >= length
            starts, first = _extended(corpus, starts, first, fits, length)
        elif problem.escape is None:
            continue
        strings = range(strings.stop, strings.stop + len(first) - 1)
        pointers = range(pointers.stop, pointers.stop + len(starts))
        yield Level(length, starts, first, strings, pointers)


def _extended(
    corpus: Corpus, starts: Ints, first: Ints, fits: Bools, length: int
) -> tuple[Ints, Ints]:
    """A level's `starts` and `first`, from those of the level before."""
    pairs = np.repeat(np.arange(len(first) - 1, dtype=np.int64), np.diff(first))[fits]
    starts = starts[fits]
    pairs *= len(corpus.vocabulary)
    pairs += corpus.codes[starts + (length - 1)]
    starts = starts[np.argsort(pairs)]
    pairs.sort()
    is_first = np.concatenate(([True], pairs[1:] != pairs[:-1], [True]))
    return starts, np.flatnonzero(is_first).astype(np.int32)
