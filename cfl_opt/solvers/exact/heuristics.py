"""The heuristics that improve the incumbent, and the scheduler that picks one and says when."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._support.arrays import Bools, Floats
from ...kernels.model import ALWAYS_IN, FRACTIONAL, KINDS, WITH_STRING, Point
from ...kernels.moves import Acceptance
from ...kernels.working_set import GROUPS, POINTERS
from ..local_search import LocalSearch
from ..presolve import Presolved
from .incumbent import SLACK_PRICE, Incumbent
from .relaxation import Relaxation
from .slope_scaling import most_promising, scale_slopes

# The scheduler. A heuristic's length is in sweeps, each of which tries every candidate once.
LONG_SWEEPS, MOST_SWEEPS = 16, 256
SHARE = 0.05  # positions that local search repairs for each step of one of the LP's variables
FRUITLESS = 4  # searches in a row that halve that

# Annealing. A temperature is a share of what a string costs per token.
SWAPS = 0.6  # the share of additions that also try a drop
REACH = 0.3, 1.5  # typical prices: a candidate's greatest margin, in a short and a long search
BUDGET_REACH = 0.08  # the same, as a share of the budget's price
FIRST_PER_PLACE = 6  # further candidates in the first search
BUDGET_HEAT = 0.13  # the share of the budget's price that counts as a cost per token
HOTTEST, COOLEST = 0.3, 0.12
LONG_HOTTEST = 0.15, 0.3, 0.15, 0.7  # long searches vary, for texts differ
HEAT_PER_SWEEP = 0.05  # a short search cannot cool down from more

# Diving.
PRESSURES = 0.15, 2.0  # the first and the last, as shares of a string's cost
TIPPING = 0.2, 0.6  # a z is pushed up from a random point in this range, which breaks ties

# Restarts of slope scaling.
MOST_RESTARTS, FAVOURED_SHARES = 4, (0.03, 0.1, 0.3)

# The priced search.
RARE_SHARE = 0.2  # of the budget: from so many rare tokens on, it pays
STEEPNESS = 4  # for 1% fewer strings, the price must rise by about so many per cent
RAISINGS = 6  # the most prices to try, to come within the budget


class Call(NamedTuple):
    """What a heuristic gets: where to offer covers, a point of the LP, and how long to search.

    Under a very tight budget, the incumbent may have no cover yet.
    """

    incumbent: Incumbent
    lp: Relaxation
    point: Point
    sweeps: int
    random: np.random.Generator

    @property
    def price(self) -> float:
        """Of a place in the budget."""
        price = max(float(self.point.dual[self.lp.tokens]), 0.1 * self.lp.scaling.least)
        return price * self.lp.model.has_budget


class Heuristic(NamedTuple):
    applies: Callable[[Call], bool]
    run: Callable[[Call], int]  # returns its work, in positions repaired


class Scheduler:
    """Each heuristic that applies gets turns in proportion to one more than its successes.

    Of two with equal claims, the earlier goes first.
    """

    def __init__(self, incumbent: Incumbent, heuristics: tuple[Heuristic, ...]) -> None:
        self._incumbent, self.random = incumbent, np.random.default_rng(incumbent.run.options.seed)
        self._turns, self._successes = dict.fromkeys(heuristics, 0), dict.fromkeys(heuristics, 0)
        self._work = self._long_searches = self._fruitless = 0

    def run_one(self, lp: Relaxation, point: Point, sweeps: int) -> int:
        """Returns its work."""
        call, cost = Call(self._incumbent, lp, point, sweeps, self.random), self._incumbent.cost
        if not call.lp.parts.local_search:
            return 0
        able = [heuristic for heuristic in self._turns if heuristic.applies(call)]
        turn = min(able, key=lambda each: self._turns[each] / (1 + self._successes[each]))
        work = turn.run(call) + len(point.w) // 4  # and about that to set out
        self._turns[turn] += 1
        self._successes[turn] += self._incumbent.cost < cost
        self._fruitless = 0 if self._incumbent.cost < cost else self._fruitless + 1
        return work

    def is_due(self, lp: Relaxation, eagerness: int = 1) -> bool:
        """Whether long searches have had less than their share of the work."""
        share = eagerness * SHARE if eagerness > 1 else SHARE / (1 + self._fruitless / FRUITLESS)
        return self._work <= share * lp.work

    def run_long(self, lp: Relaxation, point: Point, eagerness: int = 1) -> None:
        """Lengths go 1, 2, 1, 4, 1, 2, …, so that short and long searches get equal time."""
        self._long_searches += 1
        lowest_bit = self._long_searches & -self._long_searches
        sweeps = eagerness * min(LONG_SWEEPS * lowest_bit, MOST_SWEEPS)
        self._work += self.run_one(lp, point, sweeps)


def _can_go_on(call: Call) -> bool:
    """Where the priced search suits, single moves gain nothing, and would only delay it."""
    return call.incumbent.chosen is not None and not _suits_priced_search(call)


def _anneal_incumbent(call: Call) -> int:
    assert call.incumbent.chosen is not None
    return _anneal(call, call.incumbent.chosen)


def _anneal_rounding(call: Call) -> int:
    is_worth_a_dive = call.sweeps > 2 and call.lp.parts.dives
    return _anneal(call, call.incumbent.round(call.point, _dive(call) if is_worth_a_dive else None))


def _anneal(call: Call, chosen: Bools) -> int:
    presolved, candidates = call.lp.presolved, _candidates(call, chosen)
    if call.sweeps == 1 and presolved.model.has_budget:  # the margins tell little as yet
        candidates |= chosen | most_promising(presolved, FIRST_PER_PLACE)
    search = _local_search(call, presolved, chosen, candidates)
    with call.incumbent.run.ending_with(lambda: call.incumbent.offer(search.finish())):
        _cool_down(call, search, call.price)
    return search.work


def _reach(call: Call) -> float:
    return min(max(call.sweeps / 10, REACH[0]), REACH[1])


def _candidates(call: Call, chosen: Bools) -> Bools:
    """The strings whose margin is near 0, and those on which the LP and the dictionary differ."""
    point, reach = call.point, max(_reach(call) * call.lp.scaling.least, BUDGET_REACH * call.price)
    is_unsure: Bools = np.abs(point.margin + point.dual[call.lp.tokens]) < reach
    return is_unsure | np.where(chosen, point.z < 1 - FRACTIONAL, point.z > FRACTIONAL)


def _local_search(call: Call, presolved: Presolved, chosen: Bools, among: Bools) -> LocalSearch:
    near = call.point.dual, call.lp.scaling.typical, _reach(call) + 1
    return LocalSearch(presolved, chosen, among, near, seed=int(call.random.integers(2**62)))


def _cool_down(call: Call, search: LocalSearch, price: float) -> None:
    """One temperature for each sweep. The last are cold, so as to end in a local optimum."""
    sweeps, hottest = call.sweeps, min(HOTTEST, HEAT_PER_SWEEP * call.sweeps)
    if sweeps >= LONG_SWEEPS:
        hottest = LONG_HOTTEST[call.random.integers(len(LONG_HOTTEST))]
    temperatures = np.linspace(hottest, min(COOLEST, hottest / 2), sweeps)
    temperatures[-2 if sweeps > 8 else -1 :] = 0
    temperatures *= call.lp.presolved.cost_per_token + BUDGET_HEAT * call.price
    search.anneal(temperatures, price, swaps=SWAPS * (sweeps > 2 and call.lp.parts.swaps))


def _dive(call: Call) -> Floats:
    """Push z towards 0 and 1 by making strings cheaper as z rises and dearer as it falls."""
    lp, point = call.lp, call.point
    work, dual = lp.select(point), point.dual.copy()
    groups, group_of = work.sizes[GROUPS], work.group_of
    zs = slice(work.sizes[POINTERS], work.sizes[POINTERS] + groups)
    price, z = dual[lp.tokens], work.value[zs]
    cost = work.cost[zs] + price
    tipping = call.random.uniform(*TIPPING, groups).astype(np.float32)
    effort = min(call.sweeps.bit_length() - 2, 6)
    for power in range(rounds := 4 + 2 * effort):
        pressure = PRESSURES[0] * (PRESSURES[1] / PRESSURES[0]) ** (power / (rounds - 1))
        work.cost[zs] = cost * np.maximum(1 + pressure * (tipping - z), 0.05) - price
        lp.iterate(work, dual, steps=4 + 3 * effort)
    tipped = z + 0.5 - tipping
    del work, z, dual  # at corpus scale, the rest needs their memory
    return np.where(group_of > ALWAYS_IN, tipped[group_of], point.z)


def _has_long_repeats(call: Call) -> bool:
    presolved, long = call.lp.presolved, call.incumbent.run.options.settings.limits.first_k
    is_possible = presolved.problem.longest >= long and not presolved.model.has_budget
    return is_possible and call.lp.parts.restarts and presolved.usual_repeat >= long


def _restart_slope_scaling(call: Call) -> int:
    """On a repeated line, every shift of a string looks as good, and a path takes them all.

    With only a random few counted on for more than one use, it settles on some that fit together.
    """
    uses = call.lp.presolved.most_uses()
    for _ in range(min(2 * call.sweeps, MOST_RESTARTS)):
        is_favoured = call.random.random(len(uses)) < call.random.choice(FAVOURED_SHARES)
        scale_slopes(call.incumbent, np.where(is_favoured, uses, np.float32(1)))
    return _anneal_incumbent(call)


def _suits_priced_search(call: Call) -> bool:
    """It soon comes near the optimum, but seldom finds the best use of the last places."""
    presolved, problem = call.lp.presolved, call.lp.presolved.problem
    if not presolved.model.has_budget or problem.free_tokens or problem.escape is not None:
        return False
    is_early = call.sweeps < LONG_SWEEPS or call.price <= SLACK_PRICE
    has_rare_tokens = presolved.rare_tokens > RARE_SHARE * presolved.model.budget > 0
    return call.lp.parts.priced_search and is_early and has_rare_tokens


def _anneal_at_a_price(call: Call) -> int:
    """For a budget that rare tokens take much of, as a text's words do.

    A rare word needs a place anyway, so a phrase around it may as well have that. To drop the word
    and add such phrases takes several moves at once. So the budget is lifted, and each string pays
    the price of a place instead. The shortest path then chooses the strings that are used once.
    """
    presolved, chosen = call.lp.presolved, call.point.z > 0.5
    is_repeated = presolved.occurrences()[0] >= 2 * presolved.text.weights.min()
    start, candidates = chosen & is_repeated, _candidates(call, chosen) & is_repeated
    search = _local_search(call, _priced(presolved, call.price), start, candidates)
    with call.incumbent.run.ending_with(lambda: _fit_budget(call, search, is_repeated)):
        _cool_down(call, search, price=0.0)
    return search.work


def _priced(presolved: Presolved, price: float) -> Presolved:
    """With no budget, and each string dearer by the price."""
    model, extra = presolved.model, min(round(price), presolved.units.cap)
    cost, string_cost = model.cost.copy(), model.string_cost + extra
    cost[WITH_STRING::KINDS] += extra
    string_cost[ALWAYS_IN] = 0
    model = model._replace(cost=cost, string_cost=string_cost, budget=len(string_cost))
    return replace(presolved, model=model)


def _fit_budget(call: Call, search: LocalSearch, is_repeated: Bools) -> None:
    """Offer a priced search's dictionary and the strings used once, at the budget's size."""
    incumbent, presolved, price = call.incumbent, call.lp.presolved, call.price
    for _ in range(RAISINGS):
        chosen = search.best
        cover = presolved.encode_at(np.where(chosen, 0, presolved.model.string_cost + round(price)))
        candidates = cover.used.copy()
        candidates[search.originals[search.strings_within(price / 2)]] = True
        fitting = LocalSearch(presolved, cover.used, candidates)
        fitting.settle(price)
        if incumbent.offer(fitting.best) or incumbent.run.seconds_left <= 0:
            return
        # Phrases around rare words cannot be dropped one at a time.
        crowding = min(cover.size / presolved.model.budget, 2)
        price = max(round(price) + 1, price * crowding**STEEPNESS)
        candidates = (chosen | presolved.single_tokens) & is_repeated
        search = LocalSearch(_priced(presolved, price), chosen & is_repeated, candidates)
        promise = np.multiply(*presolved.occurrences())[search.originals[1:]]
        search.sweep(search.strings[np.argsort(-promise, kind="stable")], Acceptance())


# A new heuristic is one more entry.
HEURISTICS = (
    Heuristic(_has_long_repeats, _restart_slope_scaling),
    Heuristic(_suits_priced_search, _anneal_at_a_price),
    Heuristic(_can_go_on, _anneal_incumbent),
    Heuristic(lambda call: not _suits_priced_search(call), _anneal_rounding),
)
