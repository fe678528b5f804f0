"""The LP of a model under some cuts: moving a point towards its optimum, and a point's bound."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._support.arrays import Ints
from ...kernels.model import IN, OUT, PAID, Cuts, Point, Scaling
from ...kernels.node import Goal, converge
from ...kernels.prices import ReducedCosts, evaluate, open_at_even_shares, polish, take_prices
from ...kernels.working_set import select, store
from ..presolve import BLOCK, Presolved
from .workspace import Workspace, empty_cuts

BALANCE, WEIGHTED_BALANCE = 1.1, 0.6  # of dual steps against primal ones, in mean prices
OPENING_MARKUP = 1.25
WIDTH = 0.3  # reduced costs below this share of a typical price enter the working set


class Bound(NamedTuple):
    """Integer prices, and the bound that they prove, in steps of price."""

    value: int
    potential: Ints
    cuts: Ints  # the numbers of those with a price
    cut_prices: Ints


class Lp:
    """For one thread. `numbers` names each cut throughout a solve."""

    def __init__(
        self,
        presolved: Presolved,
        scaling: Scaling,
        checkpoint: Callable[[], None],
        threads: int = 1,
        cuts: Cuts | None = None,
        numbers: Ints | None = None,
    ) -> None:
        self.presolved, self.model, self.scaling = presolved, presolved.model, scaling
        self.checkpoint, self.tokens = checkpoint, len(presolved.model.first) - 1
        self.cuts = empty_cuts() if cuts is None else cuts
        self.numbers = np.zeros(0, dtype=np.int64) if numbers is None else numbers
        self.space = Workspace(self.model, self.cuts, threads)

    def twin(self) -> Lp:
        """The same LP, for another thread."""
        return Lp(self.presolved, self.scaling, self.checkpoint, 1, self.cuts, self.numbers)

    def price(self, point: Point) -> int:
        """Work out the point's reduced costs, which `advance` needs, and return its bound."""
        take_prices(self.model, self.scaling, self.cuts, point.dual, self.space.reduced)
        return evaluate(self.model, self.scaling, point.status, self.space.reduced)

    def best_prices(self, point: Point) -> tuple[int, ReducedCosts]:
        """The better bound of the point's prices and their polished form. `price`s the point."""
        space, value = self.space, self.price(point)
        space.polished.totals[:] = space.reduced.totals
        distance = space.polished.potential
        polish(self.model, self.scaling, point.status, space.reduced, distance, space.rates)
        polished = evaluate(self.model, self.scaling, point.status, space.polished)
        return (polished, space.polished) if polished >= value else (value, space.reduced)

    def pointers_alone(self, status: Ints) -> tuple[int, ReducedCosts]:
        """The prices of the cheapest cover if every string that is not OUT cost nothing."""
        space, model, scaling = self.space, self.model, self.scaling
        take_prices(
            model,
            scaling,
            self.cuts,
            np.zeros(self.tokens + 1 + len(self.numbers), np.float32),
            space.reduced,
        )
        all_paid = np.where(status == OUT, OUT, IN).astype(np.int8)
        polish(model, scaling, all_paid, space.reduced, space.polished.potential, space.rates)
        space.polished.totals[:] = 0
        return evaluate(model, scaling, status, space.polished), space.polished

    def keep(self, value: int, reduced: ReducedCosts) -> Bound:
        """A copy of prices that the next round would overwrite."""
        priced = np.flatnonzero(reduced.cut_prices)
        return Bound(
            value, reduced.potential.copy(), self.numbers[priced], reduced.cut_prices[priced]
        )

    def select(self, point: Point) -> None:
        """Choose the working set of a point that has just been priced."""
        space = self.space
        select(self.model, self.scaling, self.cuts, point, space.reduced, WIDTH, space.work)

    def converge(self, point: Point, goal: Goal, estimate: float) -> tuple[int, float]:
        """Rounds on one thread, up to the goal: the bound of `space.reduced`, and the estimate."""
        self.checkpoint()
        space, out = self.space, np.array((estimate, 0.0))
        value = converge(
            self.model, self.scaling, self.cuts, point, space.reduced, space.work, goal, out
        )
        estimate, work = out.tolist()
        space.steps_taken += int(work)
        return value, estimate

    def advance(self, point: Point, steps: int) -> float:
        """One round, from a point that has just been priced. Estimates the LP's value."""
        self.select(point)
        self.space.iterate(steps, self.checkpoint)
        return store(self.model, self.space.work, point)


def root_lp(presolved: Presolved, threads: int, checkpoint: Callable[[], None]) -> tuple[Lp, Point]:
    """The LP with no cut and no decision, and a point to set out from."""
    model, text, units = presolved.model, presolved.text, presolved.units
    weights = np.repeat(text.weights.astype(np.float32), text.lengths)
    mass = np.zeros(len(model.string_cost), dtype=np.float32)
    by_position = range(0, len(weights), max(1, BLOCK * len(weights) // len(model.cost)))
    for low in by_position:
        first = model.first[low : low + by_position.step + 1]
        by_pointer = np.repeat(weights[low : low + by_position.step], np.diff(first))
        np.add.at(mass, model.string[first[0] : first[-1]], by_pointer)
    status = np.where(mass > 0, 0, OUT).astype(np.int8)
    status[PAID], mass[PAID] = IN, np.inf
    scaling = Scaling(units.scale, 4 * units.cap * units.scale, 0.0, weights, mass, text.merged)
    lp = Lp(presolved, scaling, checkpoint, threads)

    def opened(budget_price: float) -> Point:
        sizes = len(model.cost), len(mass), len(weights) + 1
        point = Point(status, *(np.zeros(size, dtype=np.float32) for size in sizes))
        open_at_even_shares(model, scaling, budget_price, point, np.empty(len(weights), np.uint32))
        return point

    point = opened(0.0)
    if presolved.has_budget:  # search for the budget's price on a logarithmic scale
        best, price, factor = lp.price(point), float(units.cap) ** 0.5, float(units.cap) ** 0.5
        while factor > 1.3:
            value, factor = lp.price(trial := opened(price)), factor**0.5
            best, point = (value, trial) if value > best else (best, point)
            price *= factor if lp.space.reduced.totals[1] > price * units.scale else 1 / factor
    least = 0.1 * float(model.string_cost[1:].min(initial=1)) / float(weights.mean())
    typical = max(float(point.dual[:-1].sum(dtype=float) / weights.sum(dtype=float)), least, 1e-3)
    # Heavy documents' prices need to move by far less than their size.
    typical *= WEIGHTED_BALANCE if presolved.problem.corpus.is_weighted else BALANCE
    # Strings are used less often than they occur, so even shares are too low.
    point.dual[:-1] *= 1 if presolved.has_budget else OPENING_MARKUP
    weights *= typical
    mass *= typical
    lp.scaling = scaling._replace(least=float(weights.min()))
    return lp, point


def copy_of(point: Point) -> Point:
    return Point(point.status.copy(), point.w.copy(), point.z.copy(), point.dual.copy())
