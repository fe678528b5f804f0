"""The arrays that one thread needs to work on LPs, and the rounds of the iteration on them."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..._support.arrays import Floats, Ints
from ...kernels.iteration import BEGIN, DUAL, PRIMAL, Share, iterate
from ...kernels.model import Cuts, Model
from ...kernels.prices import ReducedCosts
from ...kernels.working_set import GROUPS, POINTERS, ROWS, WorkingSet

LARGE_ROUND = 30_000_000  # variables × steps past which a round is split, for threads and Ctrl-C
POINTERS_PER_THREAD = 200_000  # with fewer, handing out the work takes longer than doing it
MOST_THREADS = 8  # each has a row as long as the text


def empty_cuts(rows: int = 0, entries: int = 0) -> Cuts:
    return Cuts(_indices(rows + 1), _indices(entries), _reals(entries), _reals(rows), _reals(rows))


def reduced_costs(model: Model, cuts: int) -> ReducedCosts:
    strings = len(model.string_cost)
    ranked = strings if model.budget < strings else 1
    sizes = len(model.first), cuts, len(model.cost) if cuts else 0, strings, strings, ranked, 2
    return ReducedCosts(*(np.zeros(size, dtype=np.int64) for size in sizes))


class Workspace:
    def __init__(self, model: Model, cuts: Cuts, threads: int) -> None:
        self.model, self.cuts = model, cuts
        self.steps_taken = 0  # times the size of each: a measure of work that, unlike time, repeats
        self.threads = min(threads, MOST_THREADS, 1 + len(model.cost) // POINTERS_PER_THREAD)
        if len(cuts.demand):  # their rows span the shares of all threads
            self.threads = 1
        self.reduced = reduced_costs(model, len(cuts.demand))
        self.polished = self.reduced._replace(
            potential=np.zeros_like(self.reduced.potential),
            surplus=np.zeros_like(self.reduced.surplus),
            totals=np.zeros_like(self.reduced.totals),
        )
        # At corpus scale memory is short, so arrays that are never needed together share it.
        self.rates = self.polished.surplus.view(np.float32).reshape(-1, 2)

    @cached_property
    def work(self) -> WorkingSet:
        model, cuts = self.model, self.cuts
        tokens, strings, rows = len(model.first) - 1, len(model.string_cost), len(cuts.demand)
        variables = len(model.cost) + strings + 1
        return WorkingSet(
            sizes=np.zeros(4, dtype=np.int64),
            first=_indices(strings + 2),
            start=_indices(variables),
            end=_indices(variables),
            origin=_indices(variables),
            cost=_reals(variables),
            value=_reals(variables),
            stiffness=_reals(variables),
            trial=_reals(variables),
            anchor=_reals(variables),
            dual=_reals(tokens + 1 + rows),
            dual_step=_reals(tokens + 1 + rows),
            dual_anchor=_reals(tokens + 1 + rows),
            potential=self.polished.potential.view(np.float64),
            flow=np.zeros((self.threads, tokens + 2), dtype=np.int64),
            rows=empty_cuts(rows, len(cuts.variable) + 1),
            row_origin=_indices(rows),
            group_of=np.zeros(strings, dtype=np.int32),
            allowance=_reals(strings + 1),
            variable_of=np.zeros(len(model.cost) if rows else 0, dtype=np.int32),
        )

    def release(self) -> None:
        """Give the working set's memory back, until it is next needed."""
        vars(self).pop("work", None)

    def iterate(self, steps: int, checkpoint: Callable[[], None]) -> None:
        """One round on the working set that has been selected."""
        work, overlap = self.work, self.model.overlap
        pointers, groups, rows = work.sizes[[POINTERS, GROUPS, ROWS]].tolist()
        whole, size = (0, 0, pointers, 1, groups), pointers + groups + int(work.rows.first[rows])
        at_a_time, self.steps_taken = LARGE_ROUND // size + 1, self.steps_taken + size * steps
        if at_a_time > steps or self.threads == 1:
            for low in range(0, steps, at_a_time):
                checkpoint()
                phases = PRIMAL | DUAL | (BEGIN if low == 0 else 0)
                iterate(work, overlap, phases, whole, low, min(low + at_a_time, steps), steps)
            return
        shares = self._shares(pointers, groups)
        iterate(work, overlap, BEGIN, whole, 0, 0, steps)
        with ThreadPoolExecutor(len(shares) - 1) as pool:
            for step in range(steps):
                checkpoint()
                span = step, step + 1, steps
                others = [pool.submit(iterate, work, overlap, PRIMAL, s, *span) for s in shares[1:]]
                iterate(work, overlap, PRIMAL, shares[0], *span)
                for other in others:
                    other.result()
                iterate(work, overlap, DUAL, whole, *span)

    def _shares(self, pointers: int, groups: int) -> list[Share]:
        """Ranges of about equal work. A pointer in a group takes thrice that of a paid one."""
        first = self.work.first[: groups + 1].astype(np.int64)
        paid = int(first[1])
        effort = paid + 3 * (first[1:] - paid) + 6 * np.arange(groups)
        bounds = [(0, 1)]
        for target in (np.arange(1, self.threads) * effort[-1] // self.threads).tolist():
            group = 1 + int(np.searchsorted(effort, target))
            bounds.append((target, 1) if target < paid else (int(first[group]), group))
        pairs = pairwise([*bounds, (pointers, groups)])
        return [(row, low[0], high[0], low[1], high[1]) for row, (low, high) in enumerate(pairs)]


def _indices(size: int) -> Ints:
    return np.zeros(size, dtype=np.uint32)


def _reals(size: int) -> Floats:
    return np.zeros(size, dtype=np.float32)
