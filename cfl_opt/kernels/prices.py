"""The Lagrangian bound of dual prices, in integers. Every bound of the solver comes from here."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import helper, kernel, signed
from .model import FREE, IN, OUT, Cuts, Model, Point, Scaling

HUGE = 2**59  # no potential, and no sum of what cuts offer, may pass this
USELESS = -4 * HUGE  # the bound of prices that are too large to add up


class ReducedCosts(NamedTuple):
    """What some prices offer to each pointer and each string, in steps of price."""

    potential: Ints  # the sum of y before each position, so y(p) is a difference of two
    cut_prices: Ints
    bonus: Ints  # what the cuts offer each pointer; empty without cuts
    net_cost: Ints  # c(s), less what the cuts offer the string
    surplus: Ints  # Σ_{p in J(s)} max(0, y(p) + bonus − d_p)
    scratch: Ints  # for ranking the margins; of one entry without a budget
    totals: Ints  # Σ cut price · demand, and the budget's price μ


@kernel
def take_prices(
    model: Model, scaling: Scaling, cuts: Cuts, dual: Floats, out: ReducedCosts
) -> None:
    """Round a dual point to integers."""
    tokens, pointers, scale = len(model.first) - 1, len(model.cost), float(scaling.scale)
    potential, bonus, net_cost = out.potential, out.bonus, out.net_cost
    total = potential[0] = 0
    for j in range(tokens):
        price = dual[j] * scale
        total += int(np.rint(price)) if abs(price) < HUGE else 0  # which also leaves out a NaN
        total = potential[j + 1] = min(max(total, -HUGE), HUGE)
    for string in range(len(net_cost)):
        net_cost[string] = model.string_cost[string] * scaling.scale
    for p in range(len(bonus)):
        bonus[p] = 0
    earned, offered = 0, 0.0
    for cut in range(len(cuts.demand)):
        price, low, high = dual[tokens + 1 + cut] * scale, cuts.first[cut], cuts.first[cut + 1]
        out.cut_prices[cut] = 0
        # No coefficient and no demand is above the number of positions.
        most = price * (1.0 + high - low) * tokens
        if price >= 1 and offered + most < HUGE:
            offered += most
            whole = out.cut_prices[cut] = int(price)
            earned += whole * int(cuts.demand[cut])
            for entry in range(low, high):
                variable, offer = cuts.variable[entry], whole * int(cuts.coefficient[entry])
                if variable < pointers:
                    bonus[variable] += offer
                else:
                    net_cost[variable - pointers] -= offer
    out.totals[0], out.totals[1] = earned, int(min(HUGE, max(0.0, dual[tokens] * scale)))


@kernel
def evaluate(model: Model, scaling: Scaling, status: Ints, out: ReducedCosts) -> int:
    """With margin(s) = c(s) − surplus(s), no cover under these decisions costs less than

    Σ_j y_j + the margins of the strings that are IN
            + the most negative margins of the FREE ones, as many as the budget has places for.
    """
    first, length, string, cost = model.first, model.length, model.string, model.cost
    potential, bonus, surplus, scale = out.potential, out.bonus, out.surplus, scaling.scale
    if len(scaling.merged):
        _share_among_copies(scaling.merged, potential)
    for s in range(len(surplus)):
        surplus[s] = 0
    for start in range(len(first) - 1):
        for p in range(first[start], first[start + 1]):
            gain = potential[start + length[p]] - potential[start] - cost[p] * scale
            gain = max(0, gain + bonus[p] if len(bonus) else gain)
            surplus[string[p]] = min(surplus[string[p]] + gain, 8 * HUGE)

    bound, places = potential[len(first) - 1] + out.totals[0], model.budget + 1
    has_budget, wanted = len(out.scratch) > 1, signed(0)
    for s in range(len(surplus)):
        margin = out.net_cost[s] - surplus[s]
        if status[s] == FREE and margin < 0 and has_budget:
            out.scratch[wanted], wanted = margin, wanted + 1
        elif status[s] == IN or (status[s] == FREE and margin < 0):
            bound, places = min(bound + margin, 4 * HUGE), places - 1
            if bound <= USELESS:
                return USELESS
    if places < 0:
        return scaling.ceiling
    # Any μ between the last margin that gets a place and the first that does not is optimal.
    least = 0 if wanted <= places else -_partition(out.scratch, wanted, places)
    most = 0 if wanted < places else 8 * HUGE
    for entry in range(min(places, wanted)):
        bound, most = max(bound + out.scratch[entry], USELESS), min(most, -out.scratch[entry])
    out.totals[1] = min(max(out.totals[1], least), most)
    return int(min(bound, scaling.ceiling))


@helper
def _share_among_copies(merged: Ints, potential: Ints) -> None:
    """Round a merged document's prices down to what its copies can share out in whole steps."""
    lost = position = 0
    for document in range(len(merged) + 1):
        is_last = document == len(merged)
        start = len(potential) - 1 if is_last else merged[document, 0]
        while position < start:
            position += 1
            potential[position] -= lost
        while not is_last and position < merged[document, 1]:
            position += 1
            lost += (potential[position] - lost - potential[position - 1]) % merged[document, 2]
            potential[position] -= lost


@helper
def _partition(values: Ints, count: int, rank: int) -> int:
    """Hoare's selection: puts the `rank` least values first, and returns the next."""
    low, high = 0, count - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high
    return int(values[rank])


@kernel
def fix(status: Ints, reduced: ReducedCosts, slack: int) -> int:
    """Decide each string whose other choice would raise the bound by more than `slack`."""
    fixed = 0
    for s in range(len(status)):
        margin = reduced.net_cost[s] - reduced.surplus[s] + reduced.totals[1]
        if status[s] == FREE and abs(margin) > slack:
            status[s], fixed = OUT if margin > 0 else IN, fixed + 1
    return fixed


@kernel
def polish(
    model: Model,
    scaling: Scaling,
    status: Ints,
    reduced: ReducedCosts,
    distance: Ints,
    rate: Floats,
) -> None:
    """Better potentials, from the same ideas about who pays for what.

    Each string's cost is shared among its pointers in proportion to their gains. Under the shared
    costs the problem is a shortest path, whose distances are the best potentials for those shares.
    """
    first, length, string, cost = model.first, model.length, model.string, model.cost
    potential, bonus, scale = reduced.potential, reduced.bonus, scaling.scale
    # A pointer's share is rate[s, 0] · its gain + rate[s, 1] · its typical price.
    for s in range(len(status)):
        own, surplus = reduced.net_cost[s] + reduced.totals[1], reduced.surplus[s]
        rate[s, 0] = rate[s, 1] = 0
        if status[s] == OUT:
            rate[s, 1] = np.inf
        elif status[s] == FREE and own > 0:
            rate[s, 0] = own / max(own, surplus)
            rate[s, 1] = max(0, own - surplus) / scaling.mass[s]
    for j in range(len(distance)):
        distance[j] = scaling.ceiling
    distance[0] = 0
    for start in range(len(first) - 1):
        for p in range(first[start], first[start + 1]):
            end, net = start + length[p], cost[p] * scale - (bonus[p] if len(bonus) else 0)
            gain = max(0, potential[end] - potential[start] - net)
            share = rate[string[p], 0] * gain + rate[string[p], 1] * scaling.typical[start]
            offer = distance[start] + max(0, net + int(min(share + 0.5, HUGE)))
            # With overlaps distances never fall, so an offer ends where it is first beaten.
            while offer < distance[end]:
                distance[end], end = offer, end - model.overlap


@kernel
def open_at_even_shares(
    model: Model, scaling: Scaling, budget_price: float, point: Point, owner: Ints
) -> None:
    """A point to set out from. Each string's cost is spread evenly over its occurrences.

    A token's price is the least cost per token among the pointers that cover it. That pointer,
    its `owner`, gets the token's share of w, which must start as zeros.
    """
    first, length, string, y = model.first, model.length, model.string, point.dual
    tokens = len(first) - 1
    for j in range(tokens):
        y[j] = np.inf
    for start in range(tokens):
        least, cheapest, low = np.inf, 0, signed(first[start])
        for p in range(signed(first[start + 1]) - 1, low - 1, -1):
            share = (model.string_cost[string[p]] + budget_price) / scaling.mass[string[p]]
            rate = (model.cost[p] + share * scaling.typical[start]) / length[p]
            if rate < least:
                least, cheapest = rate, p
            for j in range(start + (length[p - 1] if p > low else 0), start + length[p]):
                if least < y[j]:
                    y[j], owner[j] = least, cheapest
    for j in range(tokens):
        point.w[owner[j]] += 1 / length[owner[j]]
        point.z[string[owner[j]]] = max(point.z[string[owner[j]]], point.w[owner[j]])
    y[tokens] = budget_price
