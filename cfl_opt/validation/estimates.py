"""Estimate, in one pass, what adding or dropping each string would save.

The estimate takes a string's occurrences one at a time, as if they did not interact. Arrays have
one entry for each pointer, so short documents cost little even where k is large.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .._support.trie import Trie, tokens_to_end
from ..core.problem import Problem
from ..core.result import Result
from ..core.tokenizer import String
from ..formulations.program import levels
from ..kernels.detours import cheapest_rivals, detours

Ranking = Iterator[tuple[float, String]]


class Table(NamedTuple):
    """Every pointer, in order of start and then length, and every string."""

    first: Ints  # for each position, its pointer of one token
    start: Ints
    length: Ints
    string: Ints
    d: Floats
    example: Ints  # for each string, one of its pointers
    c: Floats


def ranked_changes(encoded: Result) -> tuple[Ranking, Ranking]:
    """The strings outside the dictionary and those in it, each by falling estimated saving."""
    problem, cover, corpus = encoded.problem, encoded.cover, encoded.problem.corpus
    first, start, length, string, d, example, c = _tabulate(problem)
    free = filter(problem.rules.permits, zip(corpus.vocabulary)) if problem.free_tokens else ()
    usable = np.zeros(len(start), dtype=np.bool_)
    for size, positions, _ in Trie([*encoded.dictionary, *free]).occurrences(corpus):
        usable[first[positions] + size - 1] = True
    extra = detours(corpus.token_count, start, length, d, usable, problem.overlap)
    gain = np.bincount(string, np.maximum(-extra, 0), len(c))

    used = string[first[cover.positions] + cover.lengths - 1]
    owner = np.repeat(used, np.diff(cover.positions, append=corpus.token_count))
    rival = cheapest_rivals(start[usable], length[usable], string[usable], extra[usable], owner)
    loss = np.bincount(used, np.maximum.reduceat(rival, cover.positions), len(c))

    def ranked(strings: Ints, saving: Floats) -> Ranking:
        for s in strings[np.argsort(-saving[strings], kind="stable")]:
            yield saving[s], corpus.string_at(int(start[example[s]]), int(length[example[s]]))

    return ranked(np.flatnonzero(~usable[example]), gain - c), ranked(np.unique(used), c - loss)


def _tabulate(problem: Problem) -> Table:
    counts = np.minimum(tokens_to_end(problem.corpus.lengths), problem.longest)
    first = np.cumsum(counts) - counts
    start = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    length, string, d = np.empty_like(start), np.empty_like(start), np.empty(len(start))
    examples, costs, numbered = [], [], 0
    for level in levels(problem):
        pointers = first[level.start] + level.length - 1
        length[pointers], string[pointers] = level.length, numbered + level.string
        c, d[pointers] = level.costs(problem, float)
        examples.append(pointers[level.example])
        costs.append(c)
        numbered += len(c)
    return Table(first, start, length, string, d, np.concatenate(examples), np.concatenate(costs))
