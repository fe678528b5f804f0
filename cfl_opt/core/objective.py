"""The costs that a cover really pays: a cost model, with free tokens and weights applied."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import mul

import numpy as np

from .._support.arrays import Ints
from .._support.rationals import common_divisor
from ..errors import InputError
from .corpus import Corpus
from .costs import MAX_DENOMINATOR_DIGITS, AffineCosts, CostModel
from .tokenizer import String


@dataclass(frozen=True, eq=False)
class EffectiveCosts:
    """Has the methods of a cost model. A pointer's cost is before λ multiplies it."""

    stated: CostModel
    corpus: Corpus
    longest: int
    free_tokens: bool

    def string_cost(self, string: String) -> Fraction:
        is_free = self.free_tokens and len(string) == 1
        return Fraction(0) if is_free else self.stated.string_cost(string)

    def pointer_cost(self, position: int, length: int) -> Fraction:
        cost = self.stated.pointer_cost(position, length)
        return cost * int(self.position_weights[position]) if self.corpus.is_weighted else cost

    def dictionary_cost(self, dictionary: Sequence[String]) -> Fraction:
        paid = [s for s in dictionary if len(s) > 1] if self.free_tokens else dictionary
        return self.stated.dictionary_cost(paid)

    def total_pointer_cost(self, positions: Ints, lengths: Ints) -> Fraction:
        if not self.corpus.is_weighted:
            return self.stated.total_pointer_cost(positions, lengths)
        weights = self.position_weights[positions].tolist()
        if isinstance(self.stated, AffineCosts):
            return Fraction(self.stated.per_pointer * sum(weights))
        costs = map(self.stated.pointer_cost, positions.tolist(), lengths.tolist())
        return sum(map(mul, costs, weights), Fraction(0))

    def distinct_costs(self, longest: int) -> tuple[set[Fraction], set[Fraction]]:
        """Sets that hold every string's cost and every pointer's."""
        strings, pointers = self.stated.distinct_costs(longest)
        if self.corpus.is_weighted:
            weights = np.unique(self.corpus.weights).tolist()
            pointers = {cost * weight for cost in pointers for weight in weights}
        return strings | {Fraction(0)} if self.free_tokens else strings, pointers

    @cached_property
    def position_weights(self) -> Ints:
        """For each position, the weight of its document."""
        return np.repeat(self.corpus.weights, self.corpus.lengths)

    @cached_property
    def steps(self) -> tuple[Fraction, Fraction]:
        """Every string's cost is a multiple of the first, and every pointer's of the second."""
        costs = self.stated
        if isinstance(costs, AffineCosts):
            lengths = range(1 + self.free_tokens, self.longest + 1)[:2]
            strings = math.gcd(*(costs.per_string + costs.per_token * n for n in lengths))
            steps = Fraction(strings), Fraction(costs.per_pointer)
        else:
            steps = costs.steps
        weights = self.corpus.weights[self.corpus.lengths > 0]
        return steps[0], steps[1] * max(1, int(np.gcd.reduce(weights)))

    def grid(self, lam: Fraction) -> Fraction:
        """Every cover's cost at `lam` is a multiple of this."""
        grid = common_divisor([self.steps[0], lam * self.steps[1]])
        if grid.denominator.bit_length() > 3.5 * MAX_DENOMINATOR_DIGITS:
            raise InputError("the costs' common denominator is too long: round them")
        return grid

    @cached_property
    def least_pointer_cost(self) -> Fraction:
        """No cover's pointers cost less: it needs ⌈length / k⌉ of them for each document."""
        cheapest = min(self.stated.distinct_costs(self.longest)[1], default=Fraction(0))
        return cheapest * int(self.corpus.weights @ -(-self.corpus.lengths // self.longest))

    @cached_property
    def dearest(self) -> tuple[Fraction, Fraction]:
        """The most that the strings in use, and the pointers, of some optimal cover can cost.

        Without the pointers that it could spare, a cover has at most one for each token.
        """
        strings, pointers = (
            max(x, default=Fraction(0)) for x in self.stated.distinct_costs(self.longest)
        )
        corpus = self.corpus
        return corpus.token_count * strings, int(corpus.weights @ corpus.lengths) * pointers
