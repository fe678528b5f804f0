"""Good covers: from an LP's point by diving and annealing."""

import numpy as np

from ..._support.arrays import Bools, Floats
from ...kernels.model import PAID, Model, Point
from ...kernels.working_set import GROUPS, POINTERS
from ..local_search import LocalSearch
from . import priced_search
from .first_cover import most_promising
from .incumbent import SLACK_PRICE, Incumbent
from .node_lp import Lp

FRACTIONAL = 0.02  # a z at least this far from 0 and 1

# Annealing. A temperature is a share of what a string costs per token.
SWAPS = 0.6  # the share of additions that also try a drop
REACH = 1.5  # typical prices: the margin up to which a string is a candidate in a long search
LEAST_REACH, REACH_PER_SWEEP = 0.3, 0.1
BUDGET_REACH = 0.08  # the same, as a share of the budget's price
FIRST_PER_PLACE = 6  # further candidates in the first search
BUDGET_HEAT = 0.13  # the share of the budget's price that counts as a cost per token
HOTTEST, COOLEST = 0.3, 0.12
HEAT_PER_SWEEP = 0.05  # a short search cannot cool down from more
LONG_SWEEPS, LONG_HOTTEST = 16, (0.15, 0.3, 0.15, 0.7)  # long searches vary, for texts differ

# Diving.
DIVE_SWEEPS = 4  # a shorter search is over sooner than a dive
PRESSURES = 0.15, 2.0  # the first and the last, as shares of a string's cost
TIPPING = 0.2, 0.6  # a z is pushed up from a random point in this range, which breaks ties


def improve(incumbent: Incumbent, lp: Lp, point: Point, sweeps: int, onward: bool = False) -> None:
    """Anneal a rounding of the point or, going `onward`, the incumbent."""
    model, least = lp.model, lp.scaling.least
    price = max(float(point.dual[lp.tokens]), 0.1 * least) if model.has_budget else 0.0
    # A priced search soon comes near the optimum, but seldom finds the best use of the last places.
    is_for_last_places = sweeps > 1 and (onward or (sweeps >= LONG_SWEEPS and price > SLACK_PRICE))
    is_priced = not is_for_last_places and priced_search.is_needed(lp.presolved)
    if is_priced:
        chosen = point.z > 0.5
    elif onward and incumbent.chosen is not None:
        chosen = incumbent.chosen
    else:
        shares = _dive(incumbent, lp, point, sweeps) if sweeps >= DIVE_SWEEPS else None
        chosen = incumbent.round(point, shares)

    reach = min(max(sweeps * REACH_PER_SWEEP, LEAST_REACH), REACH)
    candidates = _unsure(point, max(reach * least, BUDGET_REACH * price), lp.tokens)
    candidates |= np.where(chosen, point.z < 1 - FRACTIONAL, point.z > FRACTIONAL)
    if sweeps == 1 and model.has_budget and not is_priced:  # the margins tell little as yet
        candidates |= chosen | most_promising(lp.presolved, FIRST_PER_PLACE)
    hottest = incumbent.random.choice(LONG_HOTTEST) if sweeps >= LONG_SWEEPS else HOTTEST
    temperatures = _cooling(sweeps, hottest) * (token_cost(model) + BUDGET_HEAT * price)
    near, seed = (point.dual, lp.scaling.typical, reach + 1), int(incumbent.random.integers(2**62))
    swaps = SWAPS if sweeps > 2 else 0.0

    if is_priced:
        priced = priced_search.PricedSearch(incumbent)
        search = priced.among(chosen, candidates, price, near, seed)
        with incumbent.run.ending_with(lambda: priced.offer(search, price)):
            search.anneal(temperatures, 0.0, swaps)
    else:
        search = LocalSearch(lp.presolved, chosen, candidates, near, seed)
        with incumbent.run.ending_with(lambda: incumbent.offer(search.finish())):
            search.anneal(temperatures, price, swaps)
    incumbent.work += search.work + len(model.form) // 4  # about what setting out took


def token_cost(model: Model) -> float:
    """About what a string costs per token: costs differ by that much between close dictionaries."""
    sample = slice(None, None, len(model.form) // 200 | 1)
    strings = model.string[sample]
    costs = np.sort((model.string_cost[strings] / model.lengths(sample))[strings != PAID])
    return float(costs[len(costs) // 2]) if len(costs) else 0.0


def _cooling(sweeps: int, hottest: float) -> Floats:
    """A temperature for each sweep. The last are cold, so as to end in a local optimum."""
    hottest = min(hottest, HEAT_PER_SWEEP * sweeps)
    temperatures = np.linspace(hottest, min(COOLEST, hottest / 2), sweeps)
    cold_sweeps = 2 if sweeps > 8 else 1
    temperatures[-cold_sweeps:] = 0
    return temperatures


def _unsure(point: Point, reach: float, tokens: int) -> Bools:
    """The strings whose margin, with the budget's price, is within `reach` of 0."""
    is_unsure: Bools = np.abs(point.margin + point.dual[tokens]) < reach
    return is_unsure


def _dive(incumbent: Incumbent, lp: Lp, point: Point, sweeps: int) -> Floats:
    """Push z towards 0 and 1 by making strings cheaper as z rises and dearer as it falls."""
    work, dual = lp.select(point), point.dual.copy()
    groups, group_of = work.sizes[GROUPS], work.group_of
    zs = slice(work.sizes[POINTERS], work.sizes[POINTERS] + groups)
    price, z = dual[lp.tokens], work.value[zs]
    cost = work.cost[zs] + price
    tipping = incumbent.random.uniform(*TIPPING, groups).astype(np.float32)
    effort = min(sweeps.bit_length() - 2, 6)
    for pressure in np.geomspace(*PRESSURES, 4 + 2 * effort).tolist():
        work.cost[zs] = cost * np.maximum(1 + pressure * (tipping - z), 0.05) - price
        lp.iterate(work, dual, steps=4 + 3 * effort)
    tipped = z + 0.5 - tipping
    del work, z, dual  # at corpus scale, the rest needs their memory
    return np.where(group_of > PAID, tipped[group_of], point.z)
