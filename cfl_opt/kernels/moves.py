"""Local search on the dictionary: add, drop or swap strings, and repair the shortest path.

With E[j] the least cost of the text from j on, by pointers of which the first starts at j, the
path is kept as its increments E[j] − E[j + 1]. Each depends only on those under the pointers
from j, so a repair runs leftwards and ends where no pointer spans a change.
"""

import math
from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .jit import helper, kernel, prefetch, signed, unsigned
from .model import ALWAYS_IN, UNUSABLE, WITH_STRING, Model, length_of
from .prices import add_up

COST, SIZE, LOGGED, WORK, RANDOM = range(5)  # the entries of `Parse.state`
LEFT_OUT = -1  # the number of a string that stays outside the dictionary
LEAST_SPAN = 16  # tokens: in the limit on a repair, no pointer counts as shorter
HOPELESS = 6  # temperatures: a move that misses by so many is taken one time in 400
AHEAD = 2  # occurrences
SECOND_CHANCE = 0.2  # how often a move that was hopeless last time is tried again


class Parse(NamedTuple):
    """A dictionary, and its cheapest cover."""

    chosen: Bools
    charge: Ints  # what a pointer pays for its string: 0 if that is chosen, or else the next
    unchosen_charge: Ints
    skip_cost: int  # of leaving a token uncovered, so that every dictionary has a cost
    longest_repair: int  # in pointers' lengths
    increment: Ints
    earliest: Ints  # for each position, where the first pointer over it starts
    first: Ints  # string s occurs at starts[first[s]:first[s + 1]], from right to left
    starts: Ints
    last_change: Floats  # in cost, when a flip of each string was last tried
    undo: Ints  # (position, old increment) pairs
    state: Ints


class Acceptance(NamedTuple):
    """A move is taken if its change in cost is at most tolerance + temperature · Exp(1).

    A place in the budget costs `price`, and 2 · `penalty` more for each string over the budget.
    """

    tolerance: float = 0.0
    temperature: float = 0.0
    price: float = 0.0
    penalty: float = 0.0
    swaps: float = 0.0  # the share of additions that also try to drop a neighbour
    patience: float = 0.0  # how far past the tolerance a drop is still weighed


@kernel
def narrow(
    model: Model,
    number: Ints,
    y: Floats,
    typical: Floats,
    reach: float,
    out: Model,
    potential: Floats,
) -> int:
    """Copy the model for a search among few strings, and return how many pointers are left.

    Each string has its new `number`, or stays in the dictionary as ALWAYS_IN, or is LEFT_OUT.
    Without a budget, a pointer can still pay for the last kind. Pointers that need no string of
    the dictionary are kept only if the prices y come within `reach` typical ones of their cost.
    """
    has_budget, kept = model.budget < len(number), 0
    for block in range(len(model.blocks) - 1):
        low, size = model.blocks[block], model.blocks[block + 1] - model.blocks[block]
        add_up(y, low, size, potential)
        for j in range(size):
            out.first[low + j], cost_offset = kept, model.cost_offset[low + j]
            for p in range(model.first[low + j], model.first[low + j + 1]):
                new, length = number[model.string[p]], length_of(model.length_kind[p])
                is_left_out = new == LEFT_OUT
                length_kind = model.length_kind[p] + WITH_STRING * is_left_out
                loss = model.cost[cost_offset + length_kind] + potential[j] - potential[j + length]
                is_near = (loss < reach * typical[low + j]) | (length == 1)
                is_listed = (model.string[p] != ALWAYS_IN) & (not is_left_out)
                # Written in any case and kept by counting, since a branch here is mispredicted.
                out.length_kind[kept], out.string[kept] = length_kind, max(new, ALWAYS_IN)
                kept += is_listed | (is_near & (not (is_left_out and has_budget)))
    out.first[len(model.first) - 1] = kept
    return kept


@kernel
def begin_parse(model: Model, parse: Parse) -> None:
    """Fill in all that follows from `chosen`. `first` must start as zeros."""
    tokens, cursor, cost, size = len(model.first) - 1, parse.first[1:], 0, -1
    for string in model.string:
        cursor[string + 1] += string != ALWAYS_IN
    for string in range(len(parse.chosen)):
        cursor[string + 1] += cursor[string]
        parse.charge[string] = 0 if parse.chosen[string] else parse.unchosen_charge[string]
        cost += parse.chosen[string] * model.string_cost[string]
        size += parse.chosen[string]
    for start in range(tokens - 1, -1, -1):
        longest = 1
        for p in range(model.first[start], model.first[start + 1]):
            string, longest = model.string[p], length_of(model.length_kind[p])
            if string != ALWAYS_IN:
                parse.starts[cursor[string]] = start
                cursor[string] += 1
        for j in range(start, start + longest):
            parse.earliest[j] = start
        parse.increment[start] = _increment_at(model, parse, start)
        cost += parse.increment[start]
    parse.state[COST], parse.state[SIZE] = cost, size


@kernel
def sweep(model: Model, parse: Parse, strings: Ints, rule: Acceptance, most_work: int) -> int:
    """Try to flip each of `strings` in turn. Returns how many, for it stops after `most_work`."""
    state, chosen, last_change, done = parse.state, parse.chosen, parse.last_change, 0
    state[WORK], far = 0, HOPELESS * rule.temperature
    while done < len(strings) and state[WORK] < most_work:
        string, excess = signed(strings[done]), state[SIZE] - model.budget
        done, growth = done + 1, -1 if chosen[string] else 1
        tolerance = rule.tolerance - rule.temperature * math.log(_random(state))
        allowed = tolerance - growth * max(0.0, rule.price + rule.penalty * (2 * excess + growth))
        is_swap = growth > 0 and _random(state) < rule.swaps
        was_hopeless = far > 0 and last_change[string] > allowed + far
        if was_hopeless and not is_swap and _random(state) > SECOND_CHANCE:
            continue
        state[LOGGED], dropped = 0, ALWAYS_IN
        change = last_change[string] = _flip(model, parse, string, allowed + far + rule.patience)
        if change > allowed and is_swap:
            dropped, growth, allowed = _neighbour(model, parse, string), 0, tolerance
            change += (
                UNUSABLE if dropped == ALWAYS_IN else _flip(model, parse, dropped, allowed - change)
            )
        if change <= allowed:
            state[COST], state[SIZE] = state[COST] + change, state[SIZE] + growth
            # To flip back undoes a plain move. After a swap, both strings are worth another try.
            last_change[string] = -change if dropped == ALWAYS_IN else 0
            last_change[dropped] = -np.inf
            continue
        for flipped in (string, dropped):
            chosen[flipped] ^= flipped != ALWAYS_IN
            parse.charge[flipped] = 0 if chosen[flipped] else parse.unchosen_charge[flipped]
        for entry in range(state[LOGGED] - 1, -1, -1):
            parse.increment[parse.undo[entry, 0]] = parse.undo[entry, 1]
    return done


@helper
def _flip(model: Model, parse: Parse, string: int, limit: float) -> int:
    """The change in cost. A drop only gets dearer as it goes, so it is abandoned past `limit`.

    So is a move whose repair runs on and on. Where the dictionary has every string of one length,
    a longer one shifts all the pointers before it, and each such move would pass over the text.
    """
    is_drop, increment, starts = parse.chosen[string], parse.increment, parse.starts
    parse.chosen[string] = not is_drop
    parse.charge[string] = parse.unchosen_charge[string] * is_drop
    change = -model.string_cost[string] if is_drop else model.string_cost[string]
    entry, last = signed(parse.first[string]), signed(parse.first[string + 1])
    position, horizon, furthest, logged, work = -1, 0, 0, parse.state[LOGGED], 0
    while entry < last or position >= horizon:
        if position < horizon:  # this repair is done: on to the next occurrence
            if is_drop and change > limit:
                break
            position = horizon = signed(starts[entry])
            _look_ahead(model, parse, entry)
        if entry < last and starts[entry] == position:
            span = max(LEAST_SPAN, position - signed(parse.earliest[position]))
            entry, furthest = entry + 1, position - parse.longest_repair * span
        elif position < furthest:
            change = UNUSABLE
            break
        new, work = _increment_at(model, parse, position), work + 1
        if new != increment[position]:
            parse.undo[logged, 0], parse.undo[logged, 1] = position, increment[position]
            change, logged = change + new - increment[position], logged + 1
            increment[position], horizon = new, min(horizon, signed(parse.earliest[position]))
        position -= 1
    parse.state[LOGGED] = logged
    parse.state[WORK] += work + 2
    return int(change)


@helper
def _look_ahead(model: Model, parse: Parse, entry: int) -> None:
    """Occurrences lie all over the text, so load what the next ones need while this is repaired."""
    if entry + 2 * AHEAD < parse.first[len(parse.chosen)]:
        far, near = parse.starts[entry + 2 * AHEAD], model.first[parse.starts[entry + AHEAD]]
        prefetch(model.first, far)
        prefetch(model.cost_offset, far)
        prefetch(parse.earliest, far)
        prefetch(parse.increment, far - 2)
        prefetch(parse.increment, far + 4)
        prefetch(model.length_kind, near)
        prefetch(model.string, near - 8)
        prefetch(model.string, near + 4)


@helper
def _increment_at(model: Model, parse: Parse, start: int) -> int:
    least, beyond, reached = parse.skip_cost, 0, unsigned(start + 1)
    cost_offset = model.cost_offset[unsigned(start)]
    onward = 0  # E where the next pointer starts, less E[start + 1]
    for p in range(unsigned(model.first[unsigned(start)]), unsigned(model.first[reached])):
        while reached < unsigned(start + length_of(model.length_kind[p])):
            beyond -= parse.increment[reached]
            onward = min(onward, beyond) if model.overlap else beyond
            reached += unsigned(1)
        own = model.cost[cost_offset + model.length_kind[p]] + parse.charge[model.string[p]]
        least = min(least, own + onward)
    return int(least)


@helper
def _neighbour(model: Model, parse: Parse, string: int) -> int:
    """A random chosen string that overlaps a random occurrence of this one, or else ALWAYS_IN."""
    low, high = parse.first[string], parse.first[string + 1]
    if low == high:
        return ALWAYS_IN
    at = end = signed(parse.starts[low + int(_random(parse.state) * (high - low))])
    for p in range(model.first[at], model.first[at + 1]):
        end += length_of(model.length_kind[p]) * (model.string[p] == string)
    other, total = ALWAYS_IN, 0.0
    for start in range(signed(parse.earliest[at]), end):
        for p in range(model.first[start], model.first[start + 1]):
            rival, length = signed(model.string[p]), length_of(model.length_kind[p])
            shared = min(end, start + length) - max(at, start)
            if shared > 0 and rival != string and rival != ALWAYS_IN and parse.chosen[rival]:
                weight = shared * shared / length  # a string that is much alike is likelier
                total += weight
                other = rival if _random(parse.state) * total < weight else other
    return other


@helper
def _random(state: Ints) -> float:
    """Uniform on (0, 1), by Knuth's 64-bit linear congruential generator."""
    state[RANDOM] = state[RANDOM] * 6364136223846793005 + 1442695040888963407
    return float(((state[RANDOM] >> 33 & 0x7FFFFFFF) + 0.5) / 2.0**31)
