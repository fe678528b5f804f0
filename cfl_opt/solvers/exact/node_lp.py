"""The LP of a model under some cuts: moving a point towards its optimum, and a point's bound."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from threading import get_ident
from typing import NamedTuple

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ..._support.memory import give_back_free_memory
from ...kernels import iteration, node, prices, working_set
from ...kernels.iteration import COVER_ROWS, PRIMAL, SETTING_OUT, SIDE_ROWS, WHOLE_STEP
from ...kernels.model import IN, OUT, Cuts, Point, Scaling
from ...kernels.node import Goal
from ...kernels.prices import Prices
from ...kernels.working_set import GROUPS, POINTERS, ROWS, Scratch, WorkingSet
from ..duality import complete
from ..presolve import Presolved

CALL_WORK = 10_000_000  # variables × steps between two looks at the clock
PART_SIZE = 100_000  # variables: with fewer, handing a thread its part takes longer than the work


class Bound(NamedTuple):
    """Integer prices, and the bound that they prove, in steps of price."""

    value: int
    y: Ints
    cuts: Ints  # the numbers of those with a price
    cut_prices: Ints


class Lp:
    """Every method leaves a point's margins in step with its prices. Threads can share an LP.

    `numbers` names each cut throughout a solve.
    """

    def __init__(
        self,
        presolved: Presolved,
        scaling: Scaling,
        cuts: Cuts | None = None,
        numbers: Ints | None = None,
    ) -> None:
        self.presolved, self.scaling, self.team = presolved, scaling, presolved.team
        self.model, self.tokens = presolved.model, presolved.model.tokens
        self.cuts = Cuts.empty() if cuts is None else cuts
        self.numbers = np.zeros(0, dtype=np.int64) if numbers is None else numbers
        self._longest_block = int(np.diff(self.model.blocks).max())
        # Nodes of the tree are many and small, so each thread keeps its arrays for them.
        self._rooms: dict[int, tuple[Prices, WorkingSet, Scratch]] = {}
        self._work: defaultdict[int, int] = defaultdict(int)

    @property
    def work(self) -> int:
        """Steps so far, times the size of each: a measure that, unlike time, repeats."""
        return sum(self._work.values())

    def price(self, point: Point) -> Prices:
        """The point's prices in integers, with their bound."""
        rounded = Prices.empty(self.model, len(self.numbers))
        prices.round_prices(self.scaling, self.cuts, point.dual, rounded)
        complete(self.presolved, self.scaling, point.status, rounded, point.margin)
        return rounded

    def best_prices(self, point: Point) -> Prices:
        """The better of the point's prices and their polished form."""
        own = self.price(point)
        return max(self.polished(own, point.status), own, key=lambda each: each.bound)

    def polished(self, old: Prices, status: Ints, paid: Ints | None = None) -> Prices:
        """Prices of shortest paths, with strings' costs shared out as `paid` decides."""
        model, scaling = self.model, self.scaling
        new = old._replace(
            y=old.y.copy(), surplus=np.zeros_like(old.surplus), totals=old.totals.copy()
        )
        rates = np.empty((len(status), 2), dtype=np.float32)
        prices.share_costs(model, scaling, status if paid is None else paid, old, rates)

        def polish(blocks: Ints) -> None:
            scratch = np.empty((2, self._longest_block + 1), dtype=np.int64)
            prices.polish(model, scaling, new, rates, blocks, scratch)

        self.team.over_blocks(model, polish)
        prices.share_among_copies(scaling.merged, new.y)
        complete(self.presolved, scaling, status, new)
        return new

    def pointers_alone(self, status: Ints, usable: Bools) -> Prices:
        """The prices of the cheapest cover if every `usable` string cost nothing.

        Where those are just the strings that are IN, this is the node's exact value.
        """
        paid = np.where(usable, np.int8(IN), np.int8(OUT))
        return self.polished(Prices.empty(self.model, len(self.numbers)), status, paid)

    def keep(self, found: Prices) -> Bound:
        """A copy of what a proof needs, in as few bytes as hold it."""
        priced = np.flatnonzero(found.cut_prices)
        is_small = found.y.min() >= -(2**31) and found.y.max() < 2**31
        y = found.y.astype(np.int32) if is_small else found.y.copy()
        return Bound(found.bound, y, self.numbers[priced], found.cut_prices[priced])

    def converge(self, point: Point, goal: Goal, estimate: float) -> tuple[Prices, float]:
        """Rounds on one thread, up to the goal. The next call overwrites the prices returned."""
        self.team.checkpoint()
        model, thread = self.model, get_ident()
        if thread not in self._rooms:
            empty = Prices.empty(model, len(self.numbers))
            self._rooms[thread] = empty, WorkingSet.empty(model, self.cuts), Scratch.empty(model)
        room = self._rooms[thread]
        estimate, work = node.converge(model, self.scaling, self.cuts, point, *room, goal, estimate)
        self._work[thread] += work
        return room[0], estimate

    def advance(self, point: Point, steps: int) -> tuple[Prices, float]:
        """One round by the whole team. Returns the best prices, and the LP's estimated value."""
        work = self.select(point)
        self.iterate(work, point.dual, steps)
        estimate = working_set.store(self.model, work, point)
        del work  # at corpus scale, pricing needs its memory
        return self.best_prices(point), estimate

    def select(self, point: Point) -> WorkingSet:
        model, scaling = self.model, self.scaling
        bonus = self.price(point).bonus if len(self.numbers) else np.zeros(0, dtype=np.int64)
        give_back_free_memory(len(model.form))
        work, scratch = WorkingSet.empty(model, self.cuts), Scratch.empty(model)
        working_set.choose_strings(model, scaling, point, work, scratch.allowance)

        def choose(blocks: Ints) -> None:
            allowance, potential = scratch.allowance, np.empty(self._longest_block + 1)
            working_set.choose_pointers(model, scaling, point, bonus, allowance, blocks, potential)

        self.team.over_blocks(model, choose)
        self.team.checkpoint()
        working_set.lay_out(model, scaling, self.cuts, point, work, scratch)
        return work

    def iterate(self, work: WorkingSet, dual: Floats, steps: int) -> None:
        """One round on a working set, which moves `dual` too."""
        pointers, groups, rows = work.sizes[[POINTERS, GROUPS, ROWS]].tolist()
        size = pointers + groups + int(work.rows.first[rows])
        self._work[get_ident()] += size * steps
        scratch: defaultdict[int, Scratch] = defaultdict(partial(Scratch.empty, self.model))

        def run(low: int, high: int, phases: int, parts: int, part: int) -> None:
            span, own = (low, high, steps), scratch[get_ident()]
            iteration.iterate(self.model, work, dual, span, (phases, part, parts), own)

        # A cut's row spans the parts.
        parts = 1 if rows else min(size // PART_SIZE, 4 * self.team.threads)
        if parts <= 1 or self.team.threads == 1:
            at_a_time = CALL_WORK // size + 1
            for low in range(SETTING_OUT, steps, at_a_time):
                self.team.checkpoint()
                run(low, min(low + at_a_time, steps), WHOLE_STEP, 1, 0)
            return
        for step in range(SETTING_OUT, steps):
            self.team.checkpoint()
            for phase, count in ((PRIMAL, parts), (SIDE_ROWS, 1), (COVER_ROWS, parts)):
                self.team.each(partial(run, step, step + 1, phase, count), count)
