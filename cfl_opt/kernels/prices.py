"""The Lagrangian bound of dual prices, in integers. Every bound of the solver comes from here."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import helper, kernel, signed, unsigned
from .model import ALWAYS_IN, IN, OUT, UNDECIDED, Cuts, Model, Scaling, length_of

HUGE = 2**59  # no sum of prices, and no sum of what cuts offer, may pass this
USELESS = -4 * HUGE  # the bound of prices that are too large to add up
MOST_SURPLUS = 8 * HUGE  # a string with this much makes any bound that counts it USELESS
EARNED, MU, BOUND, LARGEST = range(4)  # the entries of `Prices.totals`


class Prices(NamedTuple):
    """Integer prices, and what they offer to each pointer and each string, in steps of price."""

    y: Ints
    cut_prices: Ints
    bonus: Ints  # what the cuts offer each pointer, and then each string; empty without cuts
    surplus: Ints  # Σ_{p in J(s)} max(0, y(p) + bonus − d_p)
    ranking: Ints  # room to rank the margins; empty without a budget
    totals: Ints  # Σ cut price · demand; the budget's price μ; the bound; the largest |y|

    @classmethod
    def empty(cls, model: Model, cuts: int = 0) -> "Prices":
        strings = len(model.string_cost)
        offers = len(model.length_kind) + strings if cuts else 0
        sizes = model.tokens, cuts, offers, strings, strings * model.has_budget, 4
        return cls._make(np.zeros(size, dtype=np.int64) for size in sizes)

    @property
    def bound(self) -> int:
        return self.totals.item(BOUND)


@kernel
def round_prices(scaling: Scaling, cuts: Cuts, dual: Floats, out: Prices) -> None:
    """Round a dual point to integers, and clear the surpluses."""
    tokens, scale, total = len(out.y), float(scaling.scale), 0
    for j in range(tokens):
        price = dual[j] * scale
        whole = int(np.rint(price)) if abs(price) < HUGE else 0  # which also leaves out a NaN
        out.y[j] = min(max(total + whole, -HUGE), HUGE) - total
        total += out.y[j]
    share_among_copies(scaling.merged, out.y)
    for string in range(len(out.surplus)):
        out.surplus[string] = 0
    for variable in range(len(out.bonus)):
        out.bonus[variable] = 0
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
                out.bonus[cuts.variable[entry]] += whole * int(cuts.coefficient[entry])
    out.totals[EARNED], out.totals[MU] = earned, int(min(HUGE, max(0.0, dual[tokens] * scale)))


@kernel
def share_among_copies(merged: Ints, y: Ints) -> None:
    """Round a merged document's prices down to what its copies can share out in whole steps."""
    for document in range(len(merged)):
        for j in range(merged[document, 0], merged[document, 1]):
            y[j] -= y[j] % merged[document, 2]


@kernel
def add_surpluses(model: Model, scale: int, prices: Prices, blocks: Ints, potential: Ints) -> None:
    """Add what the pointers of some blocks gain. `potential` has room for the longest block."""
    first, length_kind, string, cost = model.first, model.length_kind, model.string, model.cost
    bonus, surplus = prices.bonus, prices.surplus
    for block in range(len(blocks) - 1):
        low, size = blocks[block], blocks[block + 1] - blocks[block]
        add_up(prices.y, low, size, potential)
        for j in range(size):
            cost_offset = model.cost_offset[low + j]
            for p in range(first[low + j], first[low + j + 1]):
                gain = potential[j + length_of(length_kind[p])] - potential[j]
                gain += (bonus[p] if len(bonus) else 0) - cost[cost_offset + length_kind[p]] * scale
                # Most gain nothing. They go to ALWAYS_IN, which is in the cache.
                own = string[p] * np.uint32(gain > 0)
                surplus[own] = min(surplus[own] + max(0, gain), MOST_SURPLUS)


@helper
def add_up(y: Ints | Floats, low: int, size: int, potential: Ints | Floats) -> None:
    """The sum of a block's prices before each position, so that y(p) is a difference of two."""
    potential[0] = 0
    total = potential[0]
    for j in range(unsigned(size)):
        total = potential[j + unsigned(1)] = total + y[unsigned(low) + j]


@helper
def net_cost(model: Model, scale: int, prices: Prices, string: int) -> int:
    """c(s), less what the cuts offer the string."""
    rebate = prices.bonus[len(model.length_kind) + string] if len(prices.bonus) else 0
    return int(model.string_cost[string] * scale - rebate)


@kernel
def evaluate(model: Model, scaling: Scaling, status: Ints, prices: Prices, margins: Floats) -> None:
    """With margin(s) = c(s) − surplus(s), no cover under these decisions costs less than

    Σ_j y_j + the margins of the strings that are IN
            + the most negative margins of the UNDECIDED ones, as many as the budget has places for.

    That goes into `totals`. A sum that is too large is cut short, which only lowers it. `margins`
    gets them in units of cost, unless it is empty.
    """
    totals, ranking, bound, largest = prices.totals, prices.ranking, 0, 0
    for price in prices.y:
        bound, largest = min(bound + price, HUGE), max(largest, abs(price))
    totals[LARGEST] = largest
    bound, places, wanted = bound + totals[EARNED], model.budget + 1, signed(0)
    for s in range(len(status)):
        margin = net_cost(model, scaling.scale, prices, s) - prices.surplus[s]
        if len(margins):
            margins[s] = margin / scaling.scale
        if status[s] == UNDECIDED and margin < 0 and len(ranking):
            ranking[wanted], wanted = margin, wanted + 1
        elif status[s] == IN or (status[s] == UNDECIDED and margin < 0):
            bound = max(USELESS, min(bound + margin, 4 * HUGE)) if bound > USELESS else USELESS
            places -= 1
    if places < 0:
        totals[BOUND] = scaling.ceiling
        return
    # Any μ between the last margin that gets a place and the first that does not is optimal.
    least = 0 if wanted <= places else -_partition(ranking, wanted, places)
    most = 0 if wanted < places else MOST_SURPLUS
    for entry in range(min(places, wanted)):
        bound, most = max(bound + ranking[entry], USELESS), min(most, -ranking[entry])
    totals[MU], totals[BOUND] = min(max(totals[MU], least), most), min(bound, scaling.ceiling)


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
def fix(model: Model, scale: int, status: Ints, prices: Prices, slack: int) -> int:
    """Decide each string whose other choice would raise the bound by more than `slack`."""
    fixed = 0
    for s in range(len(status)):
        margin = net_cost(model, scale, prices, s) - prices.surplus[s] + prices.totals[MU]
        if status[s] == UNDECIDED and abs(margin) > slack:
            status[s], fixed = OUT if margin > 0 else IN, fixed + 1
    return fixed


@kernel
def share_costs(model: Model, scaling: Scaling, status: Ints, prices: Prices, rate: Floats) -> None:
    """Share each string's cost among its pointers: by their gains, and any rest evenly.

    A pointer's share is rate[s, 0] × its gain + rate[s, 1] × its typical price.
    """
    for s in range(len(status)):
        own = net_cost(model, scaling.scale, prices, s) + prices.totals[MU]
        rate[s, 0] = rate[s, 1] = 0
        if status[s] == OUT:
            rate[s, 1] = np.inf
        elif status[s] == UNDECIDED and own > 0 and s != ALWAYS_IN:
            rate[s, 0] = own / max(own, prices.surplus[s])
            rate[s, 1] = max(0, own - prices.surplus[s]) / scaling.mass[s]


@kernel
def polish(
    model: Model, scaling: Scaling, prices: Prices, rate: Floats, blocks: Ints, scratch: Ints
) -> None:
    """Replace y by better prices, from the same ideas about who pays for what.

    Once the strings' costs are shared out, the problem is a shortest path. Its distances are the
    best potentials for those shares.
    """
    first, length_kind, string, cost = model.first, model.length_kind, model.string, model.cost
    potential, distance, bonus, scale = scratch[0], scratch[1], prices.bonus, scaling.scale
    for block in range(len(blocks) - 1):
        low, size = blocks[block], blocks[block + 1] - blocks[block]
        add_up(prices.y, low, size, potential)
        for j in range(size + 1):
            distance[j] = scaling.ceiling
        distance[0] = 0
        for j in range(size):
            cost_offset, typical = model.cost_offset[low + j], scaling.typical[low + j]
            for p in range(first[low + j], first[low + j + 1]):
                end = j + length_of(length_kind[p])
                net = cost[cost_offset + length_kind[p]] * scale - (bonus[p] if len(bonus) else 0)
                gain = max(0, potential[end] - potential[j] - net)
                share = rate[string[p], 0] * gain + rate[string[p], 1] * typical
                offer = distance[j] + max(0, net + int(min(share + 0.5, HUGE)))
                distance[end] = min(distance[end], offer)
            if model.overlap and first[low + j] < first[low + j + 1]:
                # What covers a stretch also covers its beginning.
                for end in range(j + length_of(length_kind[first[low + j + 1] - 1]) - 1, j, -1):
                    distance[end] = min(distance[end], distance[end + 1])
        for j in range(size):
            prices.y[low + j] = distance[j + 1] - distance[j]


@kernel
def price_at_even_shares(
    model: Model, weights: Floats, share: Floats, blocks: Ints, y: Floats
) -> None:
    """Each occurrence of a string pays its `share` of the string's cost, times its weight.

    A token's price is the least cost per token among the pointers that cover it.
    """
    first, length_kind, string = model.first, model.length_kind, model.string
    for j in range(blocks[0], blocks[-1]):
        y[j] = np.inf
    for start in range(blocks[0], blocks[-1]):
        least, low, cost_offset = np.float32(np.inf), signed(first[start]), model.cost_offset[start]
        for p in range(signed(first[start + 1]) - 1, low - 1, -1):
            length = length_of(length_kind[p])
            own = np.float32(model.cost[cost_offset + length_kind[p]])
            least = min(least, (own + share[string[p]] * weights[start]) / np.float32(length))
            shorter = length_of(length_kind[p - 1]) if p > low else 0
            if shorter + 1 == length:  # as nearly always; the loop below is several times slower
                y[start + shorter] = min(y[start + shorter], least)
                continue
            for j in range(start + shorter, start + length):
                y[j] = min(y[j], least)
