"""The LP with no cut and no decision, the sizes of its prices, and a point to set out from."""

from typing import NamedTuple

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import FREE, IN, OUT, PAID, UNUSABLE, WHOLE, Point, Scaling
from ...kernels.opening import price_at_even_shares
from ...kernels.prices import MU
from ..presolve import Presolved
from .node_lp import Lp

# The weight of dual steps against primal ones, in mean prices. The prices of heavy documents need
# to move by far less than their size.
BALANCE, WEIGHTED_BALANCE = 1.1, 0.6
# Strings are used less often than they occur, so even shares are too low. The LP's optimum has
# about so many times their token prices, their bound under a budget, and their budget's price.
MARKUP, VALUE_MARKUP, PRICE_MARKUP = 1.25, 1.1, 2
PRICE_STEPS = (4, 2, 1.4, 1)  # factors by which the search for the budget's price moves, in turn


class Guess(NamedTuple):
    """At the LP's optimum under a budget."""

    value: float
    price: float


def open_lp(
    presolved: Presolved, chosen: Bools | None = None, guess: Guess | None = None
) -> tuple[Lp, Point]:
    """The point's w and z are a cover, if possible by the `chosen` strings.

    So the first working set holds one. Without that its prices would run away.
    """
    model, units, weights = presolved.model, presolved.units, presolved.text.position_weights()
    counts = presolved.census()[0]
    status = np.where(counts > 0, np.int8(FREE), np.int8(OUT))
    status[PAID] = IN
    w, sizes = np.zeros(len(model.form), np.uint16), (len(counts), model.tokens + 1, len(counts))
    point = Point(status, w, *(np.zeros(size, dtype=np.float32) for size in sizes))
    ceiling, merged = 4 * units.cap * units.scale, presolved.text.merged
    lp = Lp(presolved, Scaling(units.scale, ceiling, 0.0, weights, counts, merged))

    if model.has_budget:
        guess = guess or _search_price(lp, point)
    share = _open_at(lp, point, guess.price if guess else 0.0)
    y = point.dual[:-1]
    typical, total = _typical_price(presolved, y, weights), float(y.sum(dtype=float))
    y *= (guess.value + guess.price * model.budget) / total if guess and total else MARKUP

    cover = None if chosen is None else presolved.encode_with(chosen)
    cover = cover or presolved.encode(
        np.minimum(share, UNUSABLE // len(model.first)).astype(np.int64)
    )
    assert cover is not None  # every string was usable
    point.w[cover.pointers], point.z[cover.used] = WHOLE, 1

    weights *= typical
    scaling = lp.scaling._replace(least=float(weights.min()), mass=counts * np.float32(typical))
    return Lp(presolved, scaling), point


def _open_at(lp: Lp, point: Point, price: float) -> Floats:
    """Set the point's prices, given the budget's. Returns each string's share."""
    model, weights = lp.model, lp.scaling.typical
    share: Floats = (model.string_cost.astype(np.float32) + price) / np.maximum(lp.scaling.mass, 1)
    share[PAID], point.dual[-1] = 0, price

    def part(blocks: Ints) -> None:
        price_at_even_shares(model, weights, share, blocks, point.dual)

    lp.team.checkpoint()
    lp.team.over_blocks(model, part)
    return share


def _search_price(lp: Lp, point: Point) -> Guess:
    """The budget's price at which even shares prove most, marked up."""
    scale = lp.scaling.scale
    _open_at(lp, point, 0.0)
    bounds = {0.0: lp.price(point).bound}
    price = float(point.dual.sum(dtype=float)) / (lp.model.budget + 1)  # the right size, at least
    for factor in PRICE_STEPS:
        _open_at(lp, point, price)
        prices = lp.price(point)
        bounds[price] = prices.bound
        price *= factor if prices.totals[MU] > price * scale else 1 / factor
    best = max(bounds, key=bounds.__getitem__)
    return Guess(VALUE_MARKUP * max(0, bounds[best]) / scale, PRICE_MARKUP * best)


def _typical_price(presolved: Presolved, y: Floats, weights: Floats) -> float:
    """For a token of weight 1. Where pointers are nearly free, the strings' costs set the size."""
    mean = float(y.sum(dtype=float) / weights.sum(dtype=float))
    floor = 0.1 * float(presolved.model.string_cost[1:].min(initial=1)) / float(weights.mean())
    balance = WEIGHTED_BALANCE if presolved.problem.corpus.is_weighted else BALANCE
    return balance * max(mean, floor, 1e-3 / float(weights.max()))
