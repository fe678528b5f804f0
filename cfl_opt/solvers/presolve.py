"""From a problem to the `Model` that kernels work on, and from their answers back.

Most rules end here. Forbidden strings lose their pointers. Required and free strings need no z,
since theirs is 1, and nor does an escape. Only overlaps and the budget are left for the search.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from .._support.arrays import Bools, Floats, Ints, ranges
from .._support.trie import Trie
from ..core.cover import feasible_cover
from ..core.parsing import cheapest_exactly
from ..core.problem import Problem
from ..core.spans import Spans, no_cover
from ..core.tokenizer import String
from ..kernels.index import (
    add_over_occurrences,
    count_disjoint_occurrences,
    describe_pointers,
    number_strings,
)
from ..kernels.model import ALWAYS_IN, ESCAPE, KINDS, UNUSABLE, WITH_STRING, Model, blocks_of
from ..kernels.paths import Encoding, cheapest_path
from ..kernels.team import ONE_THREAD, Team
from .arrangement import Arrangement
from .units import Units, cost_table


@dataclass(frozen=True, eq=False)
class Presolved:
    """A cover of the model that costs c costs the problem `offset` + c · `units.unit`.

    A dictionary is a mask over the model's strings.
    """

    problem: Problem
    model: Model
    text: Arrangement
    units: Units
    offset: Fraction  # what the required strings cost
    team: Team

    @cached_property
    def starts(self) -> Ints:
        """Where each pointer starts."""
        return self.model.starts()

    @cached_property
    def examples(self) -> Ints:
        """One pointer of each string."""
        examples = np.zeros(len(self.model.string_cost), dtype=np.int32)
        examples[self.model.string] = np.arange(len(self.model.string), dtype=np.int32)
        return examples

    @cached_property
    def rare_tokens(self) -> int:
        """How many occur just once."""
        return int(np.count_nonzero(np.bincount(self.problem.corpus.codes) == 1))

    @cached_property
    def tightness(self) -> float:
        """The share of the budget that the single tokens would take, where a cover needs them."""
        if self.problem.escape is not None or not self.model.has_budget:
            return 0.0
        return np.count_nonzero(self.single_tokens) / max(self.model.budget, 1)

    @property
    def is_tight(self) -> bool:
        """Whether the budget may have no place for some single tokens."""
        return self.tightness >= 0.5

    @cached_property
    def single_tokens(self) -> Bools:
        shortest = self.model.first[:-1] + np.uint32(self.problem.escape is not None)
        shortest = shortest[shortest < self.model.first[1:]]
        is_single = self.model.strings_in(shortest[self.model.lengths(shortest) == 1])
        is_single[ALWAYS_IN] = False
        return is_single

    @cached_property
    def cost_per_token(self) -> float:
        """Of a usual string. Costs differ by about that much between close dictionaries."""
        model, sample = self.model, slice(None, None, len(self.model.string) // 200 | 1)
        strings = model.string[sample]
        costs = np.sort((model.string_cost[strings] / model.lengths(sample))[strings != ALWAYS_IN])
        return float(costs[len(costs) // 2]) if len(costs) else 0.0

    @cached_property
    def usual_repeat(self) -> int:
        """The greatest length at which most of the text's strings could be used three times."""
        counts, lengths = self.occurrences()
        by_length = np.bincount(lengths, counts * (self.most_uses() >= 3))
        tokens = self.text.weights.astype(float) @ self.text.lengths
        return int(np.flatnonzero(2 * by_length > tokens).max(initial=0))

    def occurrences(self) -> tuple[Floats, Ints]:
        """Each string's count, by weight, and its length; 0 if it has no pointer."""
        strings = len(self.model.string_cost)
        counts, lengths = np.zeros(strings), np.zeros(strings, dtype=np.uint16)
        self.team.checkpoint()
        add_over_occurrences(self.model, self.text.position_weights(), counts, lengths)
        return counts.astype(np.float32), lengths

    def most_uses(self) -> Floats:
        """How many of each string's pointers fit into the text with no two overlapping."""
        tally = np.zeros((len(self.model.string_cost), 2), dtype=np.uint32)
        self.team.checkpoint()
        count_disjoint_occurrences(self.model, tally)
        return tally[:, 0].astype(np.float32)

    def exact_cost(self, cost: int) -> Fraction | None:
        """What a cover really costs, if its cost in the model tells."""
        is_exact = not self.units.is_rounded and cost < self.units.cap
        return self.offset + cost * self.units.unit if is_exact else None

    def bound(self, value: int) -> Fraction:
        """The problem's bound, from the model's in steps of price."""
        step = self.units.step
        own = Fraction(value * step.numerator, step.denominator)
        return self.offset + own if self.offset else own

    def encode(self, charge: Ints) -> Encoding | None:
        """The cheapest cover if each use of a string costs its `charge`; None if there is none."""
        path = cheapest_path(self.model, charge, self.team)
        return None if isinstance(path, int) else path

    def encode_at(self, charge: Floats | Ints) -> Encoding:
        """The same, where every string may be used. Charges are capped so that no sum overflows."""
        whole = np.minimum(charge, 2**60 // len(self.model.first)).astype(np.int64, copy=False)
        whole[ALWAYS_IN] = 0
        encoding = self.encode(whole)
        assert encoding is not None
        return encoding

    def encode_with(self, chosen: Bools) -> Encoding | None:
        """Without a budget, any string that is not chosen may still be paid for at each use."""
        charge = np.where(chosen, 0, UNUSABLE if self.model.has_budget else self.model.string_cost)
        charge[ALWAYS_IN] = 0
        return self.encode(charge)

    def spans_of(self, encoding: Encoding) -> Spans:
        return self.text.spread(Spans(encoding.starts, self.span_lengths(encoding.pointers)))

    def span_lengths(self, pointers: Ints | slice) -> Ints:
        """As in `Spans`, where that of an escape is 0."""
        length_kind = self.model.length_kind[pointers]
        lengths: Ints = length_kind // KINDS * (length_kind != KINDS + ESCAPE)
        return lengths

    def strings_at(self, spans: Spans) -> Bools:
        """The model's strings that lie at these places of the corpus."""
        first, starts = self.model.first, self.text.target(spans.positions)
        counts = first[starts + 1] - first[starts]
        pointers = ranges(first[starts], counts)
        return self.model.strings_in(
            pointers[self.span_lengths(pointers) == np.repeat(spans.lengths, counts)]
        )

    def spans_at(self, pointers: Ints | slice) -> Spans:
        """Where these pointers lie in the corpus, or in one copy of a merged document."""
        return Spans(self.text.source(self.starts[pointers]), self.span_lengths(pointers))

    def tokens_of(self, string: int) -> String:
        (position,), (length,) = self.spans_at(self.examples[[string]])
        return self.problem.corpus.string_at(position, int(length))

    def solve_in_fractions(self, chosen: Bools) -> tuple[Spans | None, Ints]:
        """The cheapest cover by the chosen strings in unrounded costs, and prices that prove it."""
        problem, model, text = self.problem, self.model, self.text
        usable = np.flatnonzero(chosen[model.string] | (model.string == ALWAYS_IN))
        starts, pays_string = self.starts[usable], model.length_kind[usable] % KINDS == WITH_STRING
        spans = text.spread(Spans(starts, self.span_lengths(usable)))
        # A string that occurs once in the solver's text is paid for by all copies of its document.
        copies = Spans(starts, np.repeat(text.copies, text.lengths)[starts] * pays_string)
        places = list(zip(*(part.tolist() for part in spans), strict=True))
        sharers = dict(zip(places, text.spread(copies).lengths.tolist(), strict=True))

        def cost(position: int, length: int) -> Fraction:
            self.team.checkpoint()
            costs, among = problem.effective_costs, int(sharers[position, length])
            own = problem.lam * costs.pointer_cost(position, length)
            if not among:
                return own
            return own + costs.string_cost(problem.corpus.string_at(position, length)) / among

        path, least = cheapest_exactly(problem, places, cost)
        unreached = max(least.values()) + self.units.top + 1
        potential = [least.get(j, unreached) for j in range(problem.corpus.token_count + 1)]
        return None if isinstance(path, int) else path, np.diff(np.array(potential, dtype=object))


def presolve(
    problem: Problem,
    team: Team = ONE_THREAD,
    *,
    merge: bool = False,
    fold: bool = True,
    known_cost: Fraction | None = None,
    text: Arrangement | None = None,
) -> Presolved:
    """With `merge`, equal documents are covered as one. With `fold`, a string that occurs once
    needs no z either, and its pointer pays for it; but under a budget it must be counted."""
    text, units = text or Arrangement.of(problem, merge), Units.of(problem, known_cost)
    model = _every_pointer(problem, text, units, fold, team)
    if problem.require or problem.free_tokens or problem.rules.bars_strings:
        model = _apply_lists(problem, text, model, team)
    if problem.rules.bars_strings:
        _require_path(model, text)
    offset = problem.effective_costs.dictionary_cost(problem.require)
    return Presolved(problem, model, text, units, offset, team)


def presolve_finely(problem: Problem, team: Team = ONE_THREAD, merge: bool = False) -> Presolved:
    """Where costs lie far apart, a quick cover shows which are prohibitive and can be capped."""
    presolved = presolve(problem, team, merge=merge)
    while presolved.units.is_coarse:
        cover = presolved.encode_with(presolved.single_tokens & presolved.model.has_budget)
        if cover is None or cover.size > presolved.model.budget:
            break
        cost = feasible_cover(problem, presolved.spans_of(cover)).cost(problem)
        if not presolved.units.could_be_finer(cost):
            break
        presolved = presolve(problem, team, merge=merge, known_cost=cost)
    return presolved


def _every_pointer(
    problem: Problem, text: Arrangement, units: Units, fold: bool, team: Team
) -> Model:
    """At each position: an escape, if there are any, and then a pointer of each length."""
    escapes, tokens = int(problem.escape is not None), int(text.offsets[-1])
    first = np.zeros(tokens + 1, dtype=np.uint32)
    np.cumsum(text.reach(problem) + escapes, out=first[1:])
    reach = np.diff(first) - escapes if problem.min_count > 1 else None
    string, count = number_strings(
        text.codes(), text.offsets, first, escapes, reach, team.checkpoint
    )
    renumbered = np.zeros(count, dtype=np.uint32)

    places = problem.rules.open_places
    if places is not None and places >= tokens:  # no cover needs more strings than tokens
        places = None
    if not (fold := fold and places is None):
        count += len(string) - int(np.count_nonzero(string)) - escapes * tokens
    cost_offset, cost = cost_table(problem, text, units)
    model = Model(
        first=first,
        length_kind=np.empty(len(string), dtype=np.uint16),
        string=string,
        cost_offset=cost_offset,
        cost=cost,
        string_cost=np.zeros(count, dtype=np.int64),
        blocks=blocks_of(text.offsets),
        overlap=problem.overlap,
        budget=count if places is None else min(places, count),
    )
    team.checkpoint()
    describe_pointers(model, escapes, fold, renumbered)
    return model


def _apply_lists(problem: Problem, text: Arrangement, model: Model, team: Team) -> Model:
    singles = model.first[:-1] + np.uint32(problem.escape is not None)

    def pointers_of(strings: Sequence[String]) -> Ints:
        found = [singles[:0]]
        for length, positions, _ in Trie(strings).occurrences(problem.corpus):
            team.checkpoint()
            if length <= problem.longest:
                starts = text.target(positions)
                pointers = singles[starts] + np.uint32(length - 1)
                found.append(pointers[pointers < model.first[starts + 1]])  # not too rare for one
        return np.concatenate(found)

    exempt = [pointers_of(problem.require), *[singles] * problem.free_tokens]
    for paid in exempt:
        model.string[paid], model.length_kind[paid] = ALWAYS_IN, model.lengths(paid) * KINDS
    repeats = problem.rules.repeats if problem.require else None
    if not problem.forbid and problem.allow is None and repeats is None:
        return model
    is_allowed = (model.length_kind == KINDS + ESCAPE) | (problem.allow is None)
    is_allowed[pointers_of(problem.allow or ())] = True
    if repeats is not None:
        is_allowed &= model.lengths() <= repeats.reach[text.source()][model.starts()]
    for pointers in exempt:
        is_allowed[pointers] = True
    is_allowed[pointers_of(problem.forbid)] = False
    return model.with_only(is_allowed)


def _require_path(model: Model, text: Arrangement) -> None:
    free = model._replace(cost=np.zeros_like(model.cost))
    stuck_at = cheapest_path(free, np.zeros_like(model.string_cost))
    if isinstance(stuck_at, int):
        usable = text.spread(Spans(model.starts(), model.lengths().astype(np.int64)))
        raise no_cover(text.corpus, usable, int(text.source(np.array([stuck_at]))[0]))
