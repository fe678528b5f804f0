"""The LP of a model under some cuts: moving a point towards its optimum, and a point's bound."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from threading import get_ident
from typing import NamedTuple

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ..._support.memory import give_back_free_memory
from ...kernels import iteration, prices, working_set
from ...kernels.iteration import ANCHOR_STEP, COVER_ROWS, PRIMAL, SIDE_ROWS, WHOLE_STEP
from ...kernels.model import ALWAYS_IN, IN, OUT, UNDECIDED, WHOLE, Cuts, Point, Scaling
from ...kernels.prices import LARGEST, MU, USELESS, Prices
from ...kernels.working_set import GROUPS, POINTERS, ROWS, Scratch, WorkingSet
from ..duality import complete
from ..presolve import Presolved
from ..settings import Settings
from .proving import Bound, TreeNode

LEAST_STEPS, MOST_STEPS, GROWTH = 15, 240, 2**0.5  # of a round's length
ONE_CALL_POINTERS = 200_000  # with more, a round is cut into calls, for threads and the clock
CALL_WORK = 10_000_000  # variables × steps between two looks at the clock
PART_SIZE = 100_000  # variables: with fewer, handing a thread its part takes longer than the work

# The weight of dual steps against primal ones, in mean prices. The prices of heavy documents need
# to move by far less than their size.
BALANCE, WEIGHTED_BALANCE = 1.1, 0.6
# Strings are used less often than they occur, so even shares are too low. The LP's optimum has
# about so many times their token prices, their bound under a budget, and their budget's price.
MARKUP, VALUE_MARKUP, PRICE_MARKUP = 1.25, 1.1, 2


@dataclass(slots=True)
class Node:
    """Some decisions on strings, a point of their LP, and the best bound that it has given."""

    proof: TreeNode
    point: Point
    estimate: float  # of the LP's value; not a bound
    residual: float = math.inf  # how far the last round's bound fell short of the estimate
    round_steps: float = LEAST_STEPS  # for the next round

    @property
    def value(self) -> int:
        return self.proof.value

    def child(self, string: int, decision: int) -> Node:
        """The parent's prices prove as much under one more decision, until better are found."""
        point = self.point.copy()
        point.status[string] = decision
        return Node(self.proof.as_leaf(), point, self.estimate)


class Effort(NamedTuple):
    """How long `Relaxation.advance` goes on with a node that does not close."""

    first_steps: float  # in its first round
    steps: int  # in all rounds
    caution: float | None = None  # it gives up if the estimate + so many residuals would not close
    polishes: bool = False  # after every round, and not only as a last try to close the node
    adapts: bool = False  # whether rounds may shrink too
    tolerance: float = 0  # a residual that is small enough
    fixes: bool = True


class Relaxation:
    """Every method leaves a point's margins in step with its prices. Threads can share it.

    Values are in steps of price. No cover that is still wanted costs more than the
    `objective_limit`, and a bound above `cutoff` closes a node.
    `numbers` names each cut throughout a solve.
    """

    def __init__(self, presolved: Presolved, scaling: Scaling, settings: Settings) -> None:
        self.presolved, self.model, self.team = presolved, presolved.model, presolved.team
        self.scaling, self.scale, self.tokens = scaling, scaling.scale, presolved.model.tokens
        self.cuts = Cuts.empty()
        self.numbers: Ints = np.zeros(0, dtype=np.int64)
        self.objective_limit = self.cutoff = scaling.ceiling
        self.keeps_prices, self._fixes = True, False
        self.parts, self.limits = settings.parts, settings.limits
        self.resolution = settings.limits.resolution * scaling.least
        # Nodes are many and small, so each thread keeps its arrays for them.
        self._rooms: dict[int, tuple[Prices, WorkingSet, Scratch]] = {}
        self._work: defaultdict[int, int] = defaultdict(int)

    def with_cuts(self, cuts: Cuts, numbers: Ints) -> Relaxation:
        new = copy(self)
        new.cuts, new.numbers, new._rooms = cuts, numbers, {}
        return new

    @property
    def work(self) -> int:
        """Steps so far, times the size of each: a measure that, unlike time, repeats."""
        return sum(self._work.values())

    def aim_below(self, cost: Fraction, gap: Fraction = Fraction(0)) -> None:
        """From now on, want only covers that beat this cost by more than the `gap`."""
        offset, step = self.presolved.offset, self.presolved.units.step
        self.objective_limit = int((cost - self.presolved.problem.grid - offset) // step)
        self.cutoff = min(self.objective_limit, -int((offset - cost * (1 - gap)) // step) - 1)
        self._fixes = self.parts.fixing

    def distance(self, node: Node) -> float:
        """How far the LP's value must rise for the node to close, in units of cost."""
        return max(self.cutoff / self.scale - node.estimate, 0.05)

    def may_close(self, estimate: float) -> bool:
        """Whether an LP of this value closes its node by a margin that prices can show."""
        return estimate >= self.cutoff / self.scale + min(2 * self.resolution, 0.1)

    def advance(self, node: Node, effort: Effort, report: Callable[[], None] | None = None) -> None:
        """Rounds of the iteration, each followed by the bound of its prices, and a `report`.

        Rounds grow. Early in a solve they shrink when the bound falls further behind the estimate:
        strings outside the working set have then become worth having while nobody looked.
        """
        node.round_steps, steps_left, caution = effort.first_steps, effort.steps, effort.caution
        while steps_left > 0:
            steps_left -= (steps := int(node.round_steps))
            found, estimate = self._round(node.point, steps)
            node.estimate = estimate = min(self.scaling.ceiling / self.scale, estimate)  # or NaN
            is_last_try = steps_left <= 0 and self.may_close(estimate)
            if found.bound <= self.cutoff and (effort.polishes or is_last_try):
                found = self._with_polish(found, node.point.status)
            self.take(node, found, effort.fixes)
            if report is not None:
                report()
            before, node.residual = node.residual, estimate - found.bound / self.scale
            node.round_steps *= GROWTH if node.residual <= before or not effort.adapts else 0.5
            if effort.adapts:
                node.round_steps = min(max(node.round_steps, LEAST_STEPS), MOST_STEPS)
            if node.value > self.cutoff or 0 <= node.residual < effort.tolerance:
                return
            if caution and not self.may_close(estimate + caution * abs(node.residual)):
                return

    def take(self, node: Node, found: Prices, fixes: bool = True) -> None:
        """Raise the node's bound to that of these prices, and fix the strings that they decide."""
        value, status, proof = found.bound, node.point.status, node.proof
        may_fix = fixes and self._fixes and USELESS < value <= self.objective_limit
        fixed = may_fix and prices.fix(
            self.model, self.scale, status, found, self.objective_limit - value
        )
        kept = None
        if self.keeps_prices and (fixed or value > proof.value):
            kept = self._kept(found)
            proof.fixings += ((kept, self.objective_limit + 1),) * bool(fixed)
        if value > proof.value:
            proof.value, proof.bound = value, kept

    def price(self, point: Point) -> Prices:
        """The point's prices in integers, with their bound."""
        rounded = Prices.empty(self.model, len(self.numbers))
        prices.round_prices(self.scaling, self.cuts, point.dual, rounded)
        complete(self.presolved, self.scaling, point.status, rounded, point.margin)
        return rounded

    def best_prices(self, point: Point) -> Prices:
        return self._with_polish(self.price(point), point.status)

    def pointers_alone(self, status: Ints, usable: Bools) -> Prices:
        """The prices of the cheapest cover if every `usable` string cost nothing.

        Where those are just the strings that are IN, this is the node's exact value.
        """
        paid = np.where(usable, np.int8(IN), np.int8(OUT))
        return self._polished(Prices.empty(self.model, len(self.numbers)), status, paid)

    def _with_polish(self, own: Prices, status: Ints) -> Prices:
        if not self.parts.polishing:
            return own
        polished = self._polished(own, status, paid=status)
        return polished if polished.bound >= own.bound else own

    def _polished(self, old: Prices, status: Ints, paid: Ints) -> Prices:
        """Prices of shortest paths, with strings' costs shared out as `paid` decides."""
        model, scaling, surplus = self.model, self.scaling, np.zeros(len(status), dtype=np.int64)
        new = Prices(
            old.y.copy(), old.cut_prices, old.bonus, surplus, old.ranking, old.totals.copy()
        )
        rates = np.empty((len(status), 2), dtype=np.float32)
        prices.share_costs(model, scaling, paid, old, rates)

        def polish(blocks: Ints) -> None:
            scratch = np.empty((2, model.longest_block + 1), dtype=np.int64)
            prices.polish(model, scaling, new, rates, blocks, scratch)

        self.team.over_blocks(model, polish)
        if len(scaling.merged):
            prices.share_among_copies(scaling.merged, new.y)
        complete(self.presolved, scaling, status, new)
        return new

    def _kept(self, found: Prices) -> Bound:
        """A copy of what a proof needs, in as few bytes as hold it."""
        y = found.y.astype(np.int32) if found.totals[LARGEST] < 2**31 else found.y.copy()
        priced = found.cut_prices.nonzero()[0]
        return Bound(y, self.numbers[priced], found.cut_prices[priced])

    def _round(self, point: Point, steps: int) -> tuple[Prices, float]:
        """Returns the point's prices, which the next round may overwrite, and the LP's estimate."""
        model, thread = self.model, get_ident()
        if len(point.w) > ONE_CALL_POINTERS:
            work = self.select(point)
            self.iterate(work, point.dual, steps)
            estimate = working_set.store(model, work, point)
            del work  # at corpus scale, pricing needs its memory
            return self.price(point), estimate
        self.team.checkpoint()
        if thread not in self._rooms:
            empty = Prices.empty(model, len(self.numbers))
            self._rooms[thread] = empty, WorkingSet.empty(model, self.cuts), Scratch.empty(model)
        room = self._rooms[thread]
        estimate, size = iteration.whole_round(model, self.scaling, self.cuts, point, *room, steps)
        self._work[thread] += size * steps
        return room[0], estimate

    def select(self, point: Point) -> WorkingSet:
        model, scaling = self.model, self.scaling
        bonus = self.price(point).bonus if len(self.numbers) else np.zeros(0, dtype=np.int64)
        give_back_free_memory(len(point.w))
        work, scratch = WorkingSet.empty(model, self.cuts), Scratch.empty(model)
        working_set.choose_strings(model, scaling, point, work, scratch.allowance)

        def choose(blocks: Ints) -> None:
            allowance, potential = scratch.allowance, np.empty(model.longest_block + 1)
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

        parts = 1 if rows else min(size // PART_SIZE, 4 * self.team.threads)  # a cut spans parts
        if parts <= 1 or self.team.threads == 1:
            at_a_time = CALL_WORK // size + 1
            for low in range(ANCHOR_STEP, steps, at_a_time):
                self.team.checkpoint()
                run(low, min(low + at_a_time, steps), WHOLE_STEP, 1, 0)
            return
        for step in range(ANCHOR_STEP, steps):
            self.team.checkpoint()
            for phase, count in ((PRIMAL, parts), (SIDE_ROWS, 1), (COVER_ROWS, parts)):
                self.team.each(partial(run, step, step + 1, phase, count), count)


class Guess(NamedTuple):
    """At the LP's optimum under a budget."""

    value: float
    price: float


def open_lp(
    presolved: Presolved,
    chosen: Bools | None = None,
    guess: Guess | None = None,
    settings: Settings | None = None,
) -> tuple[Relaxation, Node]:
    """The LP with no cut, and the node with no decision.

    Its w and z are a cover, if possible by the `chosen` strings. So the first working set holds
    one. Without that its prices would run away.
    """
    model, units, weights = presolved.model, presolved.units, presolved.text.position_weights()
    counts, settings = presolved.occurrences()[0], settings or Settings()
    status = np.where(counts > 0, np.int8(UNDECIDED), np.int8(OUT))
    status[ALWAYS_IN] = IN
    w, sizes = np.zeros(len(model.string), np.uint16), (len(counts), model.tokens + 1, len(counts))
    point = Point(status, w, *(np.zeros(size, dtype=np.float32) for size in sizes))
    ceiling = 4 * units.cap * units.scale
    scaling = Scaling(units.scale, ceiling, 0.0, weights, counts, presolved.text.merged)

    if model.has_budget and guess is None:
        guess = _search_price(Relaxation(presolved, scaling, settings), point)
    share = _price_evenly(presolved, scaling, point, guess.price if guess else 0.0)
    y = point.dual[:-1]
    total = float(y.sum(dtype=float))
    y *= (guess.value + guess.price * model.budget) / total if guess and total else MARKUP

    cover = None if chosen is None else presolved.encode_with(chosen)
    cover = cover or presolved.encode_at(share)
    point.w[cover.pointers], point.z[cover.used] = WHOLE, 1

    typical = _typical_price(presolved, total, weights)
    weights *= typical
    scaling = scaling._replace(least=float(weights.min()), mass=counts * np.float32(typical))
    lp, estimate = Relaxation(presolved, scaling, settings), float(y.sum(dtype=float))
    node = Node(TreeNode(USELESS - 1), point, estimate - float(point.dual[-1]) * model.budget)
    lp.take(node, lp.best_prices(point))
    return lp, node


def _price_evenly(presolved: Presolved, scaling: Scaling, point: Point, price: float) -> Floats:
    """Set the point's prices, given the budget's. Returns each string's share."""
    model = presolved.model
    share: Floats = (model.string_cost.astype(np.float32) + price) / np.maximum(scaling.mass, 1)
    share[ALWAYS_IN], point.dual[-1] = 0, price

    def part(blocks: Ints) -> None:
        prices.price_at_even_shares(model, scaling.typical, share, blocks, point.dual)

    presolved.team.checkpoint()
    presolved.team.over_blocks(model, part)
    return share


def _search_price(lp: Relaxation, point: Point) -> Guess:
    """The budget's price at which even shares prove most, marked up."""
    _price_evenly(lp.presolved, lp.scaling, point, 0.0)
    bounds = {0.0: lp.price(point).bound}
    price = float(point.dual.sum(dtype=float)) / (lp.model.budget + 1)  # the right size, at least
    for factor in (4, 2, 1.4, 1):
        _price_evenly(lp.presolved, lp.scaling, point, price)
        found = lp.price(point)
        bounds[price] = found.bound
        price *= factor if found.totals[MU] > price * lp.scale else 1 / factor
    best = max(bounds, key=bounds.__getitem__)
    return Guess(VALUE_MARKUP * max(0, bounds[best]) / lp.scale, PRICE_MARKUP * best)


def _typical_price(presolved: Presolved, total: float, weights: Floats) -> float:
    """For a token of weight 1. Where pointers are nearly free, the strings' costs set the size."""
    weight = float(weights.sum(dtype=float))
    floor = 0.1 * float(presolved.model.string_cost[1:].min(initial=1)) * len(weights) / weight
    balance = WEIGHTED_BALANCE if presolved.problem.corpus.is_weighted else BALANCE
    return balance * max(total / weight, floor, 1e-3 / float(weights.max()))
