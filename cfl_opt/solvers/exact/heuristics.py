"""From an LP's point to a good cover: round or dive, and then anneal."""

import numpy as np

from ..._support.arrays import Bools, Floats
from ...kernels.model import PAID, Model, Point
from ...kernels.moves import near_pointers
from ...kernels.working_set import GROUPS, POINTERS
from ..local_search import LocalSearch, fees
from ..presolve import Encoding
from .fusion import fuse
from .incumbent import Incumbent
from .node_lp import Lp

SWAPS = 0.6  # the share of additions that also try a drop
REACH = 1.5  # typical prices: the reduced cost up to which a string is a candidate
BUDGET_REACH = 0.08  # the same, as a share of the budget's price
HOTTEST = (0.3, 0.45, 0.3, 0.8)  # in turn, as shares of the cost of a one-token string
COOLEST = 0.12
BUDGET_HEAT = 0.13  # the share of the budget's price that counts as such a cost
DIVE_SWEEPS = 8  # a shorter search is over sooner than a dive
FUSION_TOKENS = 1_000  # on a shorter text, two covers differ in one connected part
LARGE_POINTERS = 10**7
HEAVY_POINTERS = 600_000


def improve(
    incumbent: Incumbent, lp: Lp, point: Point, sweeps: int, onward: bool = False
) -> Encoding | None:
    """Set out from the point or, going `onward`, from the incumbent."""
    presolved, price = incumbent.presolved, float(point.dual[lp.tokens])
    if presolved.has_budget:
        price = max(price, 0.1 * lp.scaling.least)
    lp.price(point)
    reach = min(max(sweeps / 4, 0.5), REACH)
    candidates = _candidates(lp, point, max(reach * lp.scaling.least, BUDGET_REACH * price))
    if onward and incumbent.best is not None:
        chosen = incumbent.best.used
    else:
        shares = _dive(incumbent, lp, point, sweeps) if sweeps >= DIVE_SWEEPS else None
        chosen = incumbent.round(point, shares)
    if len(lp.model.cost) > LARGE_POINTERS:
        lp.space.release()

    hottest = HOTTEST[0] if onward or sweeps < 32 else incumbent.random.choice(HOTTEST)
    hottest = min(hottest, 0.05 * sweeps)
    temperatures = np.linspace(hottest, min(COOLEST, hottest / 2), sweeps)
    temperatures[-1 - (sweeps > 8) :] = 0
    temperatures *= token_cost(lp.model) + BUDGET_HEAT * price
    candidates |= chosen & (point.z < 0.98)
    model, seed = _near(lp, point, candidates | chosen, reach), incumbent.random.integers(2**62)
    search = LocalSearch(presolved, model, chosen, incumbent.run.checkpoint, int(seed))
    strings = np.flatnonzero(candidates).astype(np.uint32)
    search.anneal(strings, temperatures, price, SWAPS * (sweeps > 2))
    incumbent.work += search.work + len(lp.model.cost) // 4
    chosen = search.parse.best
    del search, model  # at corpus scale, encoding needs their memory
    return incumbent.offer(chosen)


def improve_and_fuse(incumbent: Incumbent, lp: Lp, point: Point, sweeps: int) -> None:
    """On a long text each search gets some parts right, and fusion keeps the best of them all."""
    old, new = incumbent.best, improve(incumbent, lp, point, sweeps)
    presolved = incumbent.presolved
    if old and new and lp.tokens >= FUSION_TOKENS and not presolved.has_budget:
        incumbent.offer(fuse(presolved.model, old, new))


def fill_for_heavy_documents(incumbent: Incumbent) -> None:
    """A quick first cover under a budget, whose price the LP takes long to find on a large text.

    A few documents of a weighted corpus hold most of its weight, so they alone choose the strings.
    """
    presolved, start = incumbent.presolved, incumbent.best
    model, text = presolved.model, presolved.text
    if start is None or len(model.cost) <= HEAVY_POINTERS:
        return
    pointers = np.diff(model.first[text.offsets])
    order = np.argsort(-text.weights, kind="stable")
    is_heavy = np.zeros(len(order), dtype=np.bool_)
    is_heavy[order] = np.cumsum(pointers[order]) <= HEAVY_POINTERS
    wanted = np.repeat(is_heavy, pointers)
    strings = np.setdiff1d(model.string[wanted], PAID).astype(np.uint32)
    kept = np.flatnonzero(wanted | start.used[model.string] | (model.string == PAID))
    first = np.searchsorted(kept, model.first).astype(model.first.dtype)
    heavy = Model(first, model.length[kept], model.string[kept], model.cost[kept], *model[4:])
    search = LocalSearch(presolved, heavy, start.used, incumbent.run.checkpoint)
    search.fill_budget(strings)
    incumbent.offer(search.parse.best)


def _dive(incumbent: Incumbent, lp: Lp, point: Point, sweeps: int) -> Floats:
    """Push z towards 0 and 1 by making strings cheaper as z rises and dearer as it falls."""
    lp.select(point)
    work = lp.space.work
    own = slice(work.sizes[POINTERS] + 1, work.sizes[POINTERS] + work.sizes[GROUPS])
    price, z = point.dual[lp.tokens], work.value[own]
    cost = work.cost[own] + price
    # A little noise in where each string tips over breaks the ties between optima.
    tipping = incumbent.random.uniform(0.2, 0.6, len(cost))
    doublings = min(sweeps.bit_length(), 6)
    if len(lp.model.cost) > LARGE_POINTERS:  # a step is dear, and a brief dive gets nearly as far
        doublings -= 2
    pushes = 4 + 2 * doublings
    for push in range(pushes):
        pressure = 0.15 * 13 ** (push / (pushes - 1))
        work.cost[own] = cost * np.maximum(1 + pressure * (tipping - z), 0.05) - price
        lp.space.iterate(4 + 3 * doublings, incumbent.run.checkpoint)
    shares = point.z.copy()
    shares[work.origin[own]] = z + 0.5 - tipping
    return shares


def _candidates(lp: Lp, point: Point, reach: float) -> Bools:
    """The strings whose z is fractional, or whose reduced cost is within `reach` of 0."""
    reduced, z = lp.space.reduced, point.z
    margin = (reduced.net_cost - reduced.surplus) / lp.scaling.scale + point.dual[lp.tokens]
    unsure: Bools = (np.abs(margin) < reach) | ((z > 0.02) & (z < 0.98))
    unsure[PAID] = False
    return unsure


def _near(lp: Lp, point: Point, wanted: Bools, reach: float) -> Model:
    """The model without the pointers that no good cover is likely to use."""
    model, typical = lp.model, lp.scaling.typical
    wanted[PAID] = False
    length, string, cost = (np.empty(len(part) + 1, dtype=part.dtype) for part in model[1:4])
    near = Model(np.empty_like(model.first), length, string, cost, *model[4:])
    kept = near_pointers(model, wanted, fees(lp.presolved), point.dual, typical, reach + 1, near)
    return near._replace(length=length[:kept], string=string[:kept], cost=cost[:kept])


def token_cost(model: Model) -> float:
    """About what a string costs per token: costs differ by that much between close dictionaries."""
    sample = slice(None, None, len(model.cost) // 200 | 1)
    strings, lengths = model.string[sample], model.length[sample]
    costs = np.sort((model.string_cost[strings] / lengths)[strings != PAID])
    return float(costs[len(costs) // 2]) if len(costs) else 0.0
