"""The lower bound that prices give, in integers: a price counts 1/scale of a unit of cost."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._support.arrays import Floats, Ints
from .index import BLOCKED, ONCE, Model
from .jit import kernel

FREE, IN, OUT = 0, 1, -1  # what branching has decided about a string


class Cuts(NamedTuple):
    """Extra rows Σ coefficient · variable ≥ demand; row i has entries first[i] to first[i + 1].

    A pointer's variable is start · k + length − 1, and the strings' follow the last pointer's.
    """

    first: Ints
    variable: Ints
    coefficient: NDArray[Any]  # whole numbers, which the iteration holds as floats
    demand: Ints
    number: Ints  # names the row throughout a solve


class Terms(NamedTuple):
    """What a node of the search changes in the model."""

    forced: Ints
    cuts: Cuts


class Market(NamedTuple):
    """What some prices offer to each pointer and each string, and the bound that follows."""

    bound: int
    scale: int
    prices: Ints
    bonus: Ints  # [start, length − 1]: what the cuts offer a pointer; empty without cuts
    surplus: Ints  # Σ_{p in J(s)} max(0, y(p) + bonus − d_p)
    net_cost: Ints  # c(s), less what the cuts offer the string


@kernel
def evaluate(model: Model, terms: Terms, prices: Ints, cut_prices: Ints, scale: int) -> Market:
    """bound(y) = Σ_j y_j + Σ_s min(0, c(s) − surplus(s)), with branching and cuts allowed for."""
    tokens, longest = model.string.shape
    forced, cuts = terms.forced, terms.cuts
    net_cost = model.string_cost * scale
    bonus = np.zeros((tokens if len(cut_prices) else 0, longest), dtype=np.int64)
    by_pointer, bound = bonus.reshape(-1), prices.sum()
    for cut, price in enumerate(cut_prices):
        if price == 0:
            continue
        bound += price * cuts.demand[cut]
        for entry in range(cuts.first[cut], cuts.first[cut + 1]):
            variable, offer = cuts.variable[entry], price * cuts.coefficient[entry]
            if variable < len(by_pointer):
                by_pointer[variable] += offer
            else:
                net_cost[variable - len(by_pointer)] -= offer

    surplus = np.zeros(len(net_cost) + 1, dtype=np.int64)  # the last entry is for ONCE
    for start in range(tokens):
        covered = 0
        for column in range(min(longest, tokens - start)):
            covered += prices[start + column]
            if model.pointer_cost[start, column] == BLOCKED:
                break
            gain = covered - model.pointer_cost[start, column] * scale
            gain = max(0, gain + bonus[start, column] if len(bonus) else gain)
            surplus[model.string[start, column]] += gain
    bound -= surplus[ONCE]
    for string in range(len(net_cost)):
        slack = net_cost[string] - surplus[string]
        if forced[string] == IN or (forced[string] == FREE and slack < 0):
            bound += slack
    return Market(bound, scale, prices, bonus, surplus[:ONCE], net_cost)


@kernel
def polish(model: Model, forced: Ints, market: Market) -> Ints:
    """Better prices from the same ideas about who pays for what.

    Each string's cost is shared among its pointers in proportion to their gains. Under the shared
    costs the problem is a shortest path, whose increments are the best prices for those shares.
    """
    tokens, longest = model.string.shape
    scale, prices, bonus = market.scale, market.prices, market.bonus
    # A pointer's share is rate · gain + flat. The last entries are for ONCE.
    shares = np.zeros((len(forced) + 1, 2))
    rate, flat = shares[:, 0], shares[:, 1]
    for string in range(len(forced)):
        cost, surplus = market.net_cost[string], market.surplus[string]
        if forced[string] == OUT:
            # Dear enough to be idle, but not forbidden, so that a path always exists.
            rate[string], flat[string] = 2.0, 2.0 * abs(cost) + scale
        elif forced[string] == FREE and cost > surplus:
            rate[string] = 1.0
            flat[string] = (cost - surplus) / (model.first[string + 1] - model.first[string])
        elif forced[string] == FREE and cost > 0:
            rate[string] = cost / surplus

    unreached = np.iinfo(np.int64).max
    best = np.full(tokens + 1, unreached)
    best[0] = 0
    shared = np.empty(longest, dtype=np.int64)
    for start in range(tokens):
        covered = fitting = 0
        for column in range(longest):
            if model.pointer_cost[start, column] == BLOCKED:
                break
            covered += prices[start + column]
            cost = model.pointer_cost[start, column] * scale
            cost -= bonus[start, column] if len(bonus) else 0
            string = model.string[start, column]
            cost += int(rate[string] * max(0, covered - cost) + flat[string] + 0.5)
            shared[column] = max(0, cost)
            fitting += 1
        cheapest = unreached
        for column in range(fitting - 1, -1, -1):
            cheapest = min(cheapest, shared[column])
            best[start + column + 1] = min(best[start + column + 1], best[start] + cheapest)
    for position in range(tokens):
        best[position] = best[position + 1] - best[position]
    return best[:tokens]


@kernel
def opening_point(model: Model, w: Floats) -> tuple[Floats, Floats]:
    """Fill in w, which starts as zeros, and return the z and the prices y to set out from.

    Every string's cost is spread evenly over its occurrences, and a token's price is the least cost
    per token among the pointers that cover it. That pointer gets the token's share of w.
    """
    tokens, longest = model.string.shape
    prices = np.full(tokens, np.inf, dtype=np.float32)
    cheapest = np.zeros(tokens, dtype=np.int32)
    spread = model.string_cost / (model.first[1:] - model.first[:-1])
    for start in range(tokens):
        rate, pointer = np.inf, 0
        for column in range(longest - 1, -1, -1):
            cost, string = model.pointer_cost[start, column], model.string[start, column]
            if cost == BLOCKED:
                continue
            own_rate = (cost + (0.0 if string == ONCE else spread[string])) / (column + 1)
            if own_rate < rate:
                rate, pointer = own_rate, start * longest + column
            if rate < prices[start + column]:
                prices[start + column], cheapest[start + column] = rate, pointer
    z = np.zeros(len(spread), dtype=np.float32)
    for position in range(tokens):
        start, column = divmod(int(cheapest[position]), longest)
        w[start, column] += 1 / (column + 1)
        string = model.string[start, column]
        if string != ONCE:
            z[string] = max(z[string], w[start, column])
    return z, prices
