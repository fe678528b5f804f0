"""The incumbent, which is the best cover so far, and the heuristics that look for a better one."""

import numpy as np

from ..._support.arrays import Bools, Floats
from ...kernels.model import FREE, PAID, Model, Point
from ...kernels.moves import near_pointers
from ...kernels.working_set import GROUPS, POINTERS
from ..local_search import LocalSearch, fees
from ..presolve import Encoding, Presolved
from ..run import Run
from .fusion import fuse
from .node_lp import Lp

FUSION_TOKENS = 2_000  # on a shorter text, two covers differ in one connected part


class Rescale(Exception):
    """The incumbent is so much cheaper than was foreseen that costs can have finer units."""


class Incumbent:
    """Costs are in the model's units. A dictionary is a mask over the model's strings."""

    def __init__(self, run: Run, presolved: Presolved) -> None:
        self.run, self.presolved = run, presolved
        self.random = np.random.default_rng(run.options.seed)
        self.best: Encoding | None = None
        self.cost = presolved.units.cap
        self.work = 0

    def offer(self, chosen: Bools) -> Encoding | None:
        return self.consider(self.presolved.encode_with(chosen))

    def consider(self, encoding: Encoding | None) -> Encoding | None:
        """Keep the cover if it is within the budget and no worse."""
        presolved, run = self.presolved, self.run
        if encoding is None or encoding.size > presolved.model.budget:
            return encoding
        is_cheaper = self.best is None or encoding.cost < self.cost
        if is_cheaper or encoding.cost == self.cost:
            self.best, self.cost = encoding, min(encoding.cost, presolved.units.cap)
        if is_cheaper:
            run.propose(presolved.spans_of(encoding), presolved.exact_cost(encoding.cost))
            if presolved.units.is_coarse and 16 * (run.cost or 0) < presolved.units.top:
                raise Rescale
        return encoding

    def round(self, point: Point, shares: Floats | None = None) -> Bools:
        """Returns the strings of a cover, which may be over the budget."""
        self.consider(encoding := rounded(self.presolved, point, shares))
        return encoding.used

    def improve(self, lp: Lp, point: Point, sweeps: int, from_best: bool = False) -> None:
        """Dive, anneal, and take over whatever the result does better. One sweep skips the dive."""
        presolved, old = self.presolved, self.best
        lp.price(point)
        reach = float(np.clip(sweeps / 4, 0.5, 3))
        candidates = _candidates(lp, point, reach)
        if from_best and old is not None:
            chosen = old.used
        else:
            chosen = self.round(point, self._dive(lp, point, sweeps) if sweeps > 1 else None)
        candidates |= chosen & (point.z < 0.98)
        lp.space.release() if len(lp.model.cost) > 10**6 else None
        model = _near(lp, point, candidates | chosen, reach)
        seed = int(self.random.integers(2**62))
        search = LocalSearch(presolved, model, chosen, self.run.checkpoint, seed)
        price = float(point.dual[lp.tokens])
        if presolved.has_budget:
            price = max(price, 0.1 * float(lp.scaling.typical.min()))
        strings = np.flatnonzero(candidates).astype(np.uint32)
        search.anneal(
            strings, _temperatures(lp, price, sweeps), price, SWAPS if sweeps > 2 else 0.0
        )
        self.work += search.work
        chosen = search.parse.best
        del search, model
        old, new = self.best, self.offer(chosen)
        self.run.checkpoint()
        if old and new and lp.tokens >= FUSION_TOKENS and not presolved.has_budget:
            self.offer(fuse(presolved.model, old, new))

    def _dive(self, lp: Lp, point: Point, sweeps: int) -> Floats:
        """Push z towards 0 and 1 by making strings cheaper as z rises and dearer as it falls."""
        lp.select(point)
        work = lp.space.work
        own = slice(work.count[POINTERS] + 1, work.count[POINTERS] + work.count[GROUPS])
        cost, price, z = work.cost[own].copy(), point.dual[lp.tokens], work.value[own]
        # A little noise in where each string tips over breaks the ties between optima.
        tipping = self.random.uniform(0.2, 0.6, len(cost))
        doublings = min(sweeps.bit_length(), 6)
        for pressure in np.geomspace(0.15, 2, 4 + 2 * doublings):
            work.cost[own] = (cost + price) * np.maximum(1 + pressure * (tipping - z), 0.05) - price
            lp.space.iterate(4 + 3 * doublings, self.run.checkpoint)
        shares = point.z.copy()
        shares[work.origin[own]] = z + 0.5 - tipping
        return shares


SWAPS = 0.2


def rounded(presolved: Presolved, point: Point, shares: Floats | None = None) -> Encoding:
    """A cover by the strings with z > ½, and by others where they repay their cost at each use."""
    model, z = presolved.model, point.z if shares is None else shares
    charge = model.string_cost
    if presolved.has_budget:
        price = charge + (point.dual[len(model.first) - 1] + 1)
        charge = np.minimum(4 * price * (1 - z), 2**60 // len(model.first)).astype(np.int64)
    charge = np.where(z > 0.5, 0, charge)
    charge[PAID] = 0
    encoding = presolved.encode(charge)
    assert encoding is not None  # every string was usable
    return encoding


def _candidates(lp: Lp, point: Point, reach: float) -> Bools:
    """The strings whose z is fractional, or whose reduced cost is within so many typical prices."""
    reduced, price, z = lp.space.reduced, point.dual[lp.tokens], point.z
    margin = (reduced.net_cost - reduced.surplus) / lp.scaling.scale + price
    near = np.abs(margin) < reach * max(float(lp.scaling.typical.min()), 0.25 * price)
    return np.asarray((near | ((z > 0.02) & (z < 0.98))) & (point.status == FREE))


def _near(lp: Lp, point: Point, wanted: Bools, reach: float) -> Model:
    """The model without the pointers that no good cover is likely to use."""
    model = lp.model
    wanted[PAID] = False
    columns = [np.empty(len(column) + 1, dtype=column.dtype) for column in model[1:4]]
    near = Model(np.empty_like(model.first), *columns, *model[4:])
    kept = near_pointers(
        model, wanted, fees(lp.presolved), point.dual, lp.scaling.typical, reach + 1, near
    )
    return Model(near.first, *(column[:kept] for column in columns), *model[4:])


def _temperatures(lp: Lp, price: float, sweeps: int) -> Floats:
    """From at most half the cost of a one-token string, as the sweeps allow, down to nothing."""
    model = lp.model
    strings = model.string[model.first[:-1][:: lp.tokens // 1000 + 1].clip(max=len(model.cost) - 1)]
    costs = model.string_cost[strings[strings != PAID]]
    token_cost = (
        np.median(costs)
        if len(costs)
        else model.string_cost[1:].min(initial=2**62) / 2 * (len(model.string_cost) > 1)
    )
    hottest = min(0.5, 0.05 + 0.1 * np.log2(sweeps)) * (token_cost + 0.3 * price)
    coolest = 0.4 * min(hottest, max(float(lp.scaling.typical.min()), 0.1 * price))
    temperatures = np.linspace(hottest, coolest, sweeps)
    temperatures[-1 - sweeps // 8 :] = 0
    return temperatures
