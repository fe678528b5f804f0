"""From a problem to the `Model` that kernels work on, and from their answers back.

Most rules end here. Forbidden strings lose their pointers. Required and free strings need no z,
since theirs is 1. Only overlaps and the budget are left for the search to keep.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
import psutil

from .._support.arrays import Bools, Ints, ranges
from .._support.trie import Trie, tokens_to_end
from ..core.costs import AffineCosts
from ..core.cover import Cover, Spans, feasible_cover, no_cover
from ..core.problem import Problem
from ..core.tokenizer import String
from ..errors import InputError
from ..kernels.index import number_strings
from ..kernels.model import PAID, UNUSABLE, Model
from ..kernels.paths import cheapest_path
from .arrangement import Arrangement
from .units import Units

BYTES_PER_POINTER = 32
BYTES_PER_TOKEN = 100
BLOCK = 2**20  # pointers to work on at a time, so that temporary arrays stay small


class Encoding(NamedTuple):
    """A cover of the model: its cost, the strings that it uses, and its pointers with starts."""

    cost: int
    used: Bools
    pointers: Ints
    starts: Ints

    @property
    def size(self) -> int:
        """The places that it takes in the budget."""
        return int(np.count_nonzero(self.used[1:]))


@dataclass(frozen=True, eq=False)
class Presolved:
    """A cover of the model that costs c costs the problem `offset` + c · `units.unit`."""

    problem: Problem
    model: Model
    text: Arrangement
    units: Units
    offset: Fraction  # what the required strings cost

    @property
    def has_budget(self) -> bool:
        return self.model.budget < len(self.model.string_cost)

    @cached_property
    def starts(self) -> Ints:
        """Where each pointer starts."""
        return pointer_starts(self.model.first)

    @cached_property
    def examples(self) -> Ints:
        """One pointer of each string."""
        examples = np.zeros(len(self.model.string_cost), dtype=np.int32)
        examples[self.model.string] = np.arange(len(self.model.string), dtype=np.int32)
        return examples

    def exact_cost(self, cost: int) -> Fraction | None:
        """What a cover really costs, if its cost in the model tells."""
        is_exact = not self.units.is_rounded and cost < self.units.cap
        return self.offset + cost * self.units.unit if is_exact else None

    def bound(self, value: int) -> Fraction:
        """The problem's bound, from the model's in steps of price."""
        return self.offset + value * self.units.step

    def encode(self, charge: Ints) -> Encoding | None:
        """The cheapest cover if each use of a string costs its `charge`; None if there is none."""
        path = cheapest_path(self.model, charge)
        return None if isinstance(path, int) else self.scored(*path)

    def encode_with(self, chosen: Bools) -> Encoding | None:
        """Without a budget, any string that is not chosen may still be paid for at each use."""
        charge = np.where(chosen, 0, UNUSABLE if self.has_budget else self.model.string_cost)
        charge[PAID] = 0
        return self.encode(charge)

    def single_tokens(self) -> Bools:
        chosen = np.zeros(len(self.model.string_cost), dtype=np.bool_)
        chosen[self.model.string[self.model.length == 1]] = True
        return chosen

    def scored(self, pointers: Ints, starts: Ints) -> Encoding:
        model, used = self.model, np.zeros(len(self.model.string_cost), dtype=np.bool_)
        used[model.string[pointers]] = used[PAID] = True
        costs = np.concatenate((model.cost[pointers], model.string_cost[used]))
        cost = costs.sum(dtype=object if len(costs) * self.units.cap >= 2**62 else np.int64)
        return Encoding(int(cost), used, pointers, starts)

    def spans_of(self, encoding: Encoding) -> Spans:
        return self.text.spread(Spans(encoding.starts, self.model.length[encoding.pointers]))

    def strings_of(self, known: Cover | Sequence[String]) -> Bools:
        """Which of the model's strings a cover of the corpus uses, or a dictionary lists."""
        used, model = np.zeros(len(self.model.string_cost), dtype=np.bool_), self.model
        if isinstance(known, Cover):
            positions, lengths = known.positions, known.lengths
        else:
            positions, lengths = np.zeros((2, len(known)), dtype=np.int64)
            for length, places, strings in Trie(known).occurrences(self.problem.corpus):
                positions[strings], lengths[strings] = places, length
        starts = self.text.target(positions)
        counts = model.first[starts + 1] - model.first[starts]
        pointers = ranges(model.first[starts], counts)
        is_used = model.length[pointers] == np.repeat(lengths, counts)
        used[model.string[pointers[is_used]]] = used[PAID] = True
        return used

    def tokens_of(self, string: int) -> String:
        pointer = self.examples[string]
        (position,) = self.text.source(self.starts[[pointer]])
        return self.problem.corpus.string_at(position, int(self.model.length[pointer]))

    def with_only(self, pointers: Bools) -> Presolved:
        return replace(self, model=_with_only(self.model, pointers))


def presolve(
    problem: Problem, *, merge: bool = False, fold: bool = True, known_cost: Fraction | None = None
) -> Presolved:
    """With `merge`, equal documents are covered as one. With `fold`, a string that occurs once
    needs no z either, and its pointer pays for it; but under a budget it must be counted."""
    require_memory(problem)
    places, corpus = problem.rules.open_places, problem.corpus
    text = Arrangement.of(problem, merge)
    units = Units.of(problem, known_cost)
    reach = np.minimum(tokens_to_end(text.lengths), problem.longest)
    first = np.append(0, np.cumsum(reach)).astype(np.uint32)
    string, count = number_strings(corpus.codes[text.source()], first)
    length = np.ones(len(string), dtype=np.uint16)
    length[first[1:-1]] = (1 - reach[:-1]).astype(np.uint16)  # wraps around, and back in the sum
    np.cumsum(length, out=length, dtype=np.uint16)

    def pointers_of(strings: Sequence[String]) -> Bools:
        found = np.zeros(len(string), dtype=np.bool_)
        for size, positions, _ in Trie(strings).occurrences(corpus):
            if size <= problem.longest:
                found[first[text.target(positions)] + (size - 1)] = True
        return found

    is_paid = pointers_of(problem.require)
    if problem.free_tokens:
        is_paid[first[:-1]] = True
    if places is not None and places >= len(reach):  # no cover needs more strings than tokens
        places = None
    if places is not None or not fold:
        once = np.flatnonzero(string == PAID)
        string[once], count = count + np.arange(len(once)), count + len(once)
    cost, string_cost = _costs(problem, text, units, first, length, string, count, is_paid)
    string[is_paid] = PAID
    budget = count if places is None else min(places, count)
    model = Model(first, length, string, cost, string_cost, problem.overlap, budget)
    if problem.forbid or problem.allow is not None:
        is_allowed = problem.allow is None or is_paid | pointers_of(problem.allow)
        model = _with_only(model, is_allowed & ~pointers_of(problem.forbid))
        _require_path(model, text)
    offset = problem.effective_costs.dictionary_cost(problem.require)
    return Presolved(problem, model, text, units, offset)


def presolve_finely(problem: Problem, merge: bool = False) -> Presolved:
    """Where costs lie far apart, a quick cover shows which are prohibitive and can be capped."""
    presolved = presolve(problem, merge=merge)
    while presolved.units.is_coarse:
        cover = presolved.encode_with(presolved.single_tokens() & presolved.has_budget)
        if cover is None or cover.size > presolved.model.budget:
            break
        cost = feasible_cover(problem, presolved.spans_of(cover)).cost(problem)
        if not 0 < 16 * cost < presolved.units.top:
            break
        presolved = presolve(problem, merge=merge, known_cost=cost)
    return presolved


def require_memory(problem: Problem) -> None:
    lengths = problem.corpus.lengths
    needed = lengths @ (BYTES_PER_TOKEN + BYTES_PER_POINTER * np.minimum(lengths, problem.longest))
    if needed > 1e8 and needed > (available := psutil.virtual_memory().available):
        raise InputError(
            f"{lengths.sum():,} tokens at k = {problem.k} need about {needed / 1e9:.1f} GB of "
            f"memory, and {available / 1e9:.1f} GB is free: lower k or use less text"
        )


def pointer_starts(first: Ints) -> Ints:
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), np.diff(first))


def _costs(
    problem: Problem,
    text: Arrangement,
    units: Units,
    first: Ints,
    length: Ints,
    string: Ints,
    count: int,
    is_paid: Bools,
) -> tuple[Ints, Ints]:
    """Each pointer's cost, with that of its string if that has no z; and each string's."""
    costs, sizes = problem.costs, np.diff(first[text.offsets])
    weights, by_weight = np.unique(text.weights, return_inverse=True)
    if isinstance(costs, AffineCosts):
        own = units.count(costs.string_cost((0,) * n) for n in range(problem.longest + 1))
        own_index = length
        per_weight = units.count(map(Fraction, weights.tolist()), problem.lam * costs.per_pointer)
        cost = np.repeat(per_weight[by_weight], sizes)
    else:
        reach = np.minimum(tokens_to_end(problem.corpus.lengths), problem.longest)
        entries = ranges((np.cumsum(reach) - reach)[text.source()], np.diff(first))
        values, index = costs.coded_strings(problem.corpus)
        own, own_index = units.count(values), index[entries]
        values, index = costs.coded_pointers
        pairs = np.repeat(by_weight, sizes) * len(values) + index[entries]
        pairs, by_pair = np.unique(pairs, return_inverse=True)
        which = zip(
            weights[pairs // len(values)].tolist(), (pairs % len(values)).tolist(), strict=True
        )
        weighted = (values[i] * weight if weight > 1 else values[i] for weight, i in which)
        cost = units.count(weighted, problem.lam)[by_pair]
    string_cost = np.zeros(count, dtype=np.int64)
    for low in range(0, len(cost), BLOCK):
        part = slice(low, low + BLOCK)
        own_cost = own[own_index[part]]
        string_cost[string[part]] = own_cost
        own_cost *= (string[part] == PAID) & ~is_paid[part]
        cost[part] += own_cost
    string_cost[PAID] = 0
    return cost, string_cost


def _with_only(model: Model, kept: Bools) -> Model:
    first = np.append(0, np.cumsum(kept, dtype=np.uint32))[model.first].astype(np.uint32)
    return Model(first, model.length[kept], model.string[kept], model.cost[kept], *model[4:])


def _require_path(model: Model, text: Arrangement) -> None:
    free = model._replace(cost=np.zeros_like(model.cost))
    stuck_at = cheapest_path(free, np.zeros_like(model.string_cost))
    if isinstance(stuck_at, int):
        usable = text.spread(Spans(pointer_starts(model.first), model.length.astype(np.int64)))
        raise no_cover(text.corpus, usable, int(text.source(np.array([stuck_at]))[0]))
