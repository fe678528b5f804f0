"""The single adds and drops that would help a dictionary most.

One pass estimates every move. The most promising are then encoded afresh, so each saving that is
reported is exact: it is what `validate` would find for the changed dictionary.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from ..checker.strings import Strings
from ..encoding import encode
from ..errors import InputError
from ..kernels.detours import cheapest_rivals, detours
from ..problem import Problem
from ..result import Result
from ..tokenizer import String

SHOWN = 5  # of each kind
MOST_TRIED = 100
TOKENS_TRIED = 200_000  # fewer moves are tried on a long text


class Move(NamedTuple):
    action: Literal["add", "drop"]
    string: String
    saving: Fraction


class Table(NamedTuple):
    """Every string of a problem, numbered. Arrays over pointers are [start, length − 1]."""

    string: Ints
    pointer_cost: Floats
    string_cost: Floats
    example: Ints  # for each string, where one of its pointers starts
    length: Ints


def best_moves(encoded: Result) -> tuple[Move, ...]:
    """`encoded` must be a cheapest cover for its own dictionary. The best move comes first."""
    problem, dictionary = encoded.problem, set(encoded.dictionary)
    if not dictionary:
        return ()
    moves = []
    for string in _shortlist(encoded):
        with suppress(InputError):  # a drop may leave a token uncovered
            saving = encoded.objective - encode(problem, dictionary ^ {string}).objective
            moves.append(Move("drop" if string in dictionary else "add", string, saving))
    moves = sorted((move for move in moves if move.saving > 0), key=lambda move: -move.saving)
    best = [[move for move in moves if move.action == kind][:SHOWN] for kind in ("drop", "add")]
    return tuple(sorted(best[0] + best[1], key=lambda move: -move.saving))


def _shortlist(encoded: Result) -> Iterator[String]:
    """The estimate takes a string's occurrences one at a time, as if they did not interact."""
    corpus, cover = encoded.problem.corpus, encoded.cover
    table = _tabulate(encoded.problem)
    strings = len(table.length)
    used = table.string[cover.positions, cover.lengths - 1]
    is_in = np.bincount(used, minlength=strings) > 0
    usable = is_in[table.string]
    extra = detours(np.where(usable, table.pointer_cost, np.inf), table.pointer_cost)

    gain = np.bincount(table.string.ravel(), np.maximum(-extra, 0).ravel(), strings)
    owner = np.repeat(used, np.diff(cover.positions, append=corpus.token_count))
    rival = cheapest_rivals(np.where(usable, extra, np.inf), table.string, owner)
    loss = np.bincount(used, np.maximum.reduceat(rival, cover.positions), strings)

    tried = min(MOST_TRIED, max(SHOWN, TOKENS_TRIED // corpus.token_count))
    for estimate in (
        np.where(is_in, -np.inf, gain - table.string_cost),
        np.where(is_in, table.string_cost - loss, -np.inf),
    ):
        for string in np.argsort(-estimate, kind="stable")[:tried]:
            if estimate[string] > -np.inf:
                yield corpus.string_at(table.example[string], table.length[string])


def _tabulate(problem: Problem) -> Table:
    strings = Strings(problem)
    scale, costs = strings.scaled_costs(problem.lam, 1)
    shape = problem.corpus.token_count, problem.longest
    string, pointer_cost = np.zeros(shape, dtype=np.int32), np.full(shape, np.inf)
    per_string, numbered = [], 0
    for (length, starts, first), (c, d) in zip(strings.levels, costs, strict=True):
        sizes = np.diff(first, append=len(starts))
        string[starts, length - 1] = numbered + np.repeat(np.arange(len(first)), sizes)
        pointer_cost[starts, length - 1] = d.astype(object) / scale
        string_cost = np.broadcast_to((c.astype(object) / scale).astype(float), len(first))
        per_string.append((string_cost, starts[first], np.full(len(first), length)))
        numbered += len(first)
    return Table(string, pointer_cost, *map(np.concatenate, zip(*per_string, strict=True)))
