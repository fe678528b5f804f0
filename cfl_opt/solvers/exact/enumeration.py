"""Every dictionary of a cover that costs the optimum.

The tree of `exact` runs with its cutoff just above the optimum, until each string is decided.
Here IN means that a string is used: one that costs nothing could otherwise join any dictionary.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

import numpy as np

from ..._support.arrays import Bools
from ...core.tokenizer import String
from ...kernels.detours import detours
from ...kernels.model import ALWAYS_IN, IN, OUT, UNDECIDED, UNUSABLE
from ..presolve import Presolved
from .branching import Brancher
from .relaxation import Effort, open_lp

AT_THE_ROOT = Effort(first_steps=200, steps=7_000, caution=0.3)
ESCAPED: String = ()  # the string of an escape, which tells no two dictionaries apart


def optimal_dictionaries(presolved: Presolved, optimum: Fraction) -> Iterator[frozenset[String]]:
    """For a model in exact units, in which only free and required strings have no z."""
    cost = int((optimum - presolved.offset) / presolved.units.unit)
    lp, root = open_lp(presolved)
    lp.aim_below(optimum + presolved.problem.grid)
    lp.keeps_prices, brancher, pending = False, Brancher(lp, fixes=True), [root]
    lp.advance(root, AT_THE_ROOT)
    while pending:
        presolved.team.checkpoint()
        node = pending.pop()
        status = node.point.status
        if node.value > lp.cutoff:
            continue
        usable = _usable(presolved, status == IN, status != OUT, cost)
        if not usable[status == IN].all():
            continue
        status[~usable] = OUT
        if UNDECIDED in status:
            brancher.learn(splits := brancher.split(lp, node))
            pending += reversed(splits[0].children)
        else:
            yield from _in_use(presolved, status == IN, cost)


def _usable(presolved: Presolved, paid: Bools, available: Bools, cost: int) -> Bools:
    """The strings that a cover of this cost could use, even if no more had to be paid for."""
    model, usable = presolved.model, np.zeros_like(paid)
    cheapest = presolved.encode(np.where(available, 0, UNUSABLE))
    if cheapest is not None and np.count_nonzero(paid) <= model.budget + 1:
        costs = model.costs()
        spare = cost - model.string_cost[paid].sum() - costs[cheapest.pointers].sum()
        if spare >= 0:
            places = presolved.starts.astype(np.int64), model.lengths().astype(np.int64)
            allowed = available[model.string]
            extra = detours(model.tokens, *places, costs.astype(float), allowed, model.overlap)
            usable = model.strings_in(allowed & (extra <= spare + 1e-9 * cost))
            usable[ALWAYS_IN] = True
    return usable


def _in_use(presolved: Presolved, chosen: Bools, cost: int) -> Iterator[frozenset[String]]:
    """The dictionaries of the optimal covers that use every chosen string and no other.

    They differ only in their free tokens.
    """
    model, problem = presolved.model, presolved.problem
    strings = frozenset(map(presolved.tokens_of, np.flatnonzero(chosen)[1:].tolist()))
    listed = np.flatnonzero(chosen[model.string])
    starts, tokens = presolved.starts[listed], len(model.first) - 1
    # An arc leads from a prefix that is covered to a longer one, by a pointer with its string.
    arcs: defaultdict[int, list[tuple[int, int, String]]] = defaultdict(list)
    costless = set[String]()  # strings with a pointer that any cover can take on as well
    columns = starts, *presolved.spans_at(listed), model.costs()[listed]
    for start, position, length, own_cost in zip(*(c.tolist() for c in columns), strict=True):
        string, end = problem.corpus.string_at(position, length), start + max(length, 1)
        for j in range(start, end if model.overlap else start + 1):
            arcs[j].append((end, own_cost, string))
        if model.overlap and own_cost == 0:
            costless.add(string)
    left = {tokens: 0}
    for j in sorted(arcs, reverse=True):
        if offers := [own_cost + left[end] for end, own_cost, _ in arcs[j] if end in left]:
            left[j] = min(offers)
    if left.get(0) != cost - model.string_cost[chosen].sum():
        return

    # Keep the arcs of cheapest covers. A string that all of them need tells none apart.
    tight: dict[int, list[tuple[int, String]]] = {0: []}
    over: defaultdict[int, set[String]] = defaultdict(set)
    for j in range(tokens):
        if j in tight:
            tight[j] = [(end, s) for end, own, s in arcs[j] if left.get(end) == left[j] - own]
            for end, string in tight[j]:
                tight.setdefault(end, [])
                for position in range(j, end):
                    over[position].add(string)
    needed = {string for rivals in over.values() if len(rivals) == 1 for string in rivals}
    needed |= {s for s in strings if s in costless or problem.effective_costs.string_cost(s)}
    pending = [(0, frozenset({*needed, *problem.require, ESCAPED}))]
    seen = set(pending)
    while pending:
        presolved.team.checkpoint()
        j, used = pending.pop()
        if j == tokens and strings <= used:
            extras = sorted(costless - used, key=repr)
            for count in range(len(extras) + 1):
                yield from map((used - {ESCAPED}).union, combinations(extras, count))
        for end, string in tight[j]:
            if (state := (end, used if string in used else used | {string})) not in seen:
                seen.add(state)
                pending.append(state)
