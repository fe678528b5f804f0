"""Local search on the dictionary: add, drop or swap strings, and repair the shortest path.

With E[j] the least cost of the text from j on, by pointers of which the first starts at j, the
path is kept as its increments E[j] − E[j + 1]. Each depends only on those under the pointers
from j, so a repair runs leftwards and ends where no pointer spans a change.
"""

import math
from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .jit import helper, kernel, signed, unsigned
from .model import PAID, Model

COST, SIZE, BEST, LOGGED, WORK, RANDOM = range(6)  # the entries of `Parse.state`


class Parse(NamedTuple):
    """A dictionary, and its cheapest cover. A token may be skipped for `penalty`."""

    chosen: Bools
    best: Bools  # the cheapest dictionary within the budget at the end of a sweep
    charge: Ints  # what a pointer pays for its string: 0 if that is chosen, else `fee`
    fee: Ints
    penalty: int
    increment: Ints
    earliest: Ints  # for each position, where the first pointer over it starts
    first: Ints  # string s occurs at starts[first[s]:first[s + 1]], from right to left
    starts: Ints
    seen: Floats  # the change in cost when each string was last tried
    undo: Ints  # (position, old increment) pairs
    state: Ints


class Climate(NamedTuple):
    """A move is taken if its change in cost is at most tolerance + temperature · Exp(1).

    A place in the budget costs `price`, and 2 · `stiffness` more for each string over the budget.
    """

    tolerance: float
    temperature: float
    price: float
    stiffness: float
    swaps: float  # the share of moves that also try to drop a neighbour


@kernel
def near_pointers(
    model: Model, wanted: Bools, fee: Ints, y: Floats, typical: Floats, reach: float, out: Model
) -> int:
    """Copy the pointers of the `wanted` strings, and any that would nearly pay its own fee."""
    kept = 0
    for start in range(len(model.first) - 1):
        out.first[start], under, covered = kept, 0.0, 0
        for p in range(model.first[start], model.first[start + 1]):
            string = out.string[kept] = model.string[p]
            out.length[kept], out.cost[kept] = model.length[p], model.cost[p]
            while covered < model.length[p]:
                under, covered = under + y[start + covered], covered + 1
            is_near = model.cost[p] + fee[string] - under < reach * typical[start]
            kept += wanted[string] | is_near | (covered == 1)
    out.first[len(model.first) - 1] = kept
    return kept


@kernel
def begin_parse(model: Model, parse: Parse) -> None:
    """Fill in all that follows from `chosen` and `fee`. `first` must start as zeros."""
    tokens, cursor, cost, size = len(model.first) - 1, parse.first[1:], 0, -1
    for string in model.string:
        cursor[string + 1] += string != PAID
    for string in range(len(parse.chosen)):
        cursor[string + 1] += cursor[string]
        parse.charge[string] = 0 if parse.chosen[string] else parse.fee[string]
        cost, size = (
            cost + parse.chosen[string] * model.string_cost[string],
            size + parse.chosen[string],
        )
    for start in range(tokens - 1, -1, -1):
        longest = 1
        for p in range(model.first[start], model.first[start + 1]):
            string, longest = model.string[p], model.length[p]
            if string != PAID:
                parse.starts[cursor[string]] = start
                cursor[string] += 1
        for j in range(start, start + longest):
            parse.earliest[j] = start
        parse.increment[start] = _increment_at(model, parse, start)
        cost += parse.increment[start]
    parse.state[COST], parse.state[SIZE] = cost, size


@kernel
def sweep(model: Model, parse: Parse, strings: Ints, climate: Climate, most_work: int) -> int:
    """Try to flip each of `strings` in turn. Returns how many, for it stops after `most_work`."""
    state, chosen, done = parse.state, parse.chosen, 0
    state[WORK] = 0
    while done < len(strings) and state[WORK] < most_work:
        string, excess = signed(strings[done]), state[SIZE] - model.budget
        done, step = done + 1, -1 if chosen[string] else 1
        tolerance = climate.tolerance - climate.temperature * math.log(_random(state))
        allowed = tolerance - step * max(
            0.0, climate.price + climate.stiffness * (2 * excess + step)
        )
        is_swap = step > 0 and _random(state) < climate.swaps
        # A move that was hopeless last time mostly still is.
        is_hopeless = parse.seen[string] - allowed > 6 * climate.temperature > 0
        if is_hopeless and not is_swap and _random(state) > 0.2:
            continue
        state[LOGGED] = 0
        change = parse.seen[string] = _flip(model, parse, string, allowed + 6 * climate.temperature)
        other = PAID
        if change > allowed and is_swap:
            other, step, allowed = _neighbour(model, parse, string), 0, tolerance
            change += _flip(model, parse, other, allowed - change) if other != PAID else 2**61
        if change <= allowed:
            state[COST], state[SIZE] = state[COST] + change, state[SIZE] + step
            parse.seen[string], parse.seen[other] = -parse.seen[string] * abs(step), -np.inf
            continue
        for flipped in (string, other):
            chosen[flipped] ^= flipped != PAID
            parse.charge[flipped] = 0 if chosen[flipped] else parse.fee[flipped]
        for entry in range(state[LOGGED] - 1, -1, -1):
            parse.increment[parse.undo[entry, 0]] = parse.undo[entry, 1]
    if state[COST] < state[BEST] and state[SIZE] <= model.budget:
        state[BEST] = state[COST]
        for string in range(len(chosen)):
            parse.best[string] = chosen[string]
    return done


@helper
def _flip(model: Model, parse: Parse, string: int, limit: float) -> int:
    """The change in cost. A drop only gets dearer as it goes, so it is abandoned past `limit`."""
    is_drop, increment, starts = parse.chosen[string], parse.increment, parse.starts
    parse.chosen[string], parse.charge[string] = not is_drop, parse.fee[string] * is_drop
    change = -model.string_cost[string] if is_drop else model.string_cost[string]
    entry, last = signed(parse.first[string]), signed(parse.first[string + 1])
    position, horizon, logged, work = -1, 0, parse.state[LOGGED], 0
    while entry < last or position >= horizon:
        if position < horizon:
            if is_drop and change > limit:
                break
            position = horizon = signed(starts[entry])
        entry += entry < last and starts[entry] == position
        new, work = _increment_at(model, parse, position), work + 1
        if new != increment[position]:
            parse.undo[logged, 0], parse.undo[logged, 1] = position, increment[position]
            change, increment[position], logged = (
                change + new - increment[position],
                new,
                logged + 1,
            )
            horizon = min(horizon, signed(parse.earliest[position]))
        position -= 1
    parse.state[LOGGED] = logged
    parse.state[WORK] += work + 2
    return int(change)


@helper
def _increment_at(model: Model, parse: Parse, start: int) -> int:
    least, beyond, reached = parse.penalty, 0, unsigned(start + 1)
    onward = 0  # E where the next pointer starts, less E[start + 1]
    for p in range(unsigned(model.first[unsigned(start)]), unsigned(model.first[reached])):
        while reached < unsigned(start + model.length[p]):
            beyond -= parse.increment[reached]
            onward, reached = (
                min(onward, beyond) if model.overlap else beyond,
                reached + unsigned(1),
            )
        least = min(least, model.cost[p] + parse.charge[model.string[p]] + onward)
    return int(least)


@helper
def _neighbour(model: Model, parse: Parse, string: int) -> int:
    """A random chosen string that overlaps a random occurrence of this one; PAID if none does."""
    low, high = parse.first[string], parse.first[string + 1]
    if low == high:
        return PAID
    at = end = signed(parse.starts[low + int(_random(parse.state) * (high - low))])
    for p in range(model.first[at], model.first[at + 1]):
        end += model.length[p] * (model.string[p] == string)
    other, total = PAID, 0.0
    for start in range(signed(parse.earliest[at]), end):
        for p in range(model.first[start], model.first[start + 1]):
            shared = min(end, start + model.length[p]) - max(at, start)
            rival = signed(model.string[p])
            if shared > 0 and rival != string and rival != PAID and parse.chosen[rival]:
                weight = shared * shared / model.length[p]
                total += weight
                other = rival if _random(parse.state) * total < weight else other
    return other


@helper
def _random(state: Ints) -> float:
    """Uniform on (0, 1), by Knuth's 64-bit linear congruential generator."""
    state[RANDOM] = state[RANDOM] * 6364136223846793005 + 1442695040888963407
    return float(((state[RANDOM] >> 33 & 0x7FFFFFFF) + 0.5) / 2.0**31)
