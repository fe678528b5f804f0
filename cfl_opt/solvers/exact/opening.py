"""The LP with no cut and no decision, the sizes of its prices, and a point to set out from."""

import numpy as np

from ..._support.arrays import Floats, Ints
from ...kernels.model import FREE, IN, OUT, PAID, Point, Scaling
from ...kernels.opening import price_at_even_shares, take_owners
from ...kernels.prices import MU
from ..presolve import Presolved
from .node_lp import Lp

# The weight of dual steps against primal ones, in mean prices. The prices of heavy documents need
# to move by far less than their size.
BALANCE, WEIGHTED_BALANCE = 1.1, 0.6
MARKUP = 1.25  # strings are used less often than they occur, so even shares are too low
PRICE_STEPS = (4, 2, 1.4, 1)  # factors by which the search for the budget's price moves, in turn


def open_lp(presolved: Presolved) -> tuple[Lp, Point]:
    model, units, weights = presolved.model, presolved.units, presolved.text.position_weights()
    counts = presolved.census[0]
    status = np.where(counts > 0, np.int8(FREE), np.int8(OUT))
    status[PAID] = IN
    sizes = len(model.form), len(counts), model.tokens + 1, len(counts)
    point = Point(status, *(np.zeros(size, dtype=np.float32) for size in sizes))
    ceiling, merged = 4 * units.cap * units.scale, presolved.text.merged
    lp = Lp(presolved, Scaling(units.scale, ceiling, 0.0, weights, counts, merged))
    owner = np.empty(model.tokens, dtype=np.uint32)

    def open_at(price: float) -> None:
        share = (model.string_cost + price) / np.maximum(counts, 1)
        share[PAID], point.dual[-1] = 0, price

        def part(blocks: Ints) -> None:
            price_at_even_shares(model, weights, share, blocks, point.dual, owner)

        presolved.team.checkpoint()
        presolved.team.over_blocks(model, part)

    open_at(0.0)
    if model.has_budget:
        # A place is worth about its share of what the pointers would cost if strings were free.
        price = float(point.dual.sum(dtype=float)) / (model.budget + 1)
        bounds = {0.0: lp.price(point).bound}
        for factor in PRICE_STEPS:
            open_at(price)
            prices = lp.price(point)
            bounds[price] = prices.bound
            price *= factor if prices.totals[MU] > price * units.scale else 1 / factor
        open_at(max(bounds, key=bounds.__getitem__))
    take_owners(model, owner, point)

    typical = _typical_price(presolved, point.dual[:-1], weights)
    point.dual[:-1] *= 1 if model.has_budget else MARKUP
    weights *= typical
    scaling = lp.scaling._replace(least=float(weights.min()), mass=counts * np.float32(typical))
    return Lp(presolved, scaling), point


def _typical_price(presolved: Presolved, y: Floats, weights: Floats) -> float:
    """For a token of weight 1. Where pointers are nearly free, the strings' costs set the size."""
    mean = float(y.sum(dtype=float) / weights.sum(dtype=float))
    floor = 0.1 * float(presolved.model.string_cost[1:].min(initial=1)) / float(weights.mean())
    balance = WEIGHTED_BALANCE if presolved.problem.corpus.is_weighted else BALANCE
    return balance * max(mean, floor, 1e-3 / float(weights.max()))
