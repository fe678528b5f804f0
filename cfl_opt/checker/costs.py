"""What a proof may take for granted about the costs, worked out from the problem's own numbers.

The solvers have their own version of all this, so a slip on one side cannot pass on both.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from ..core.costs import AffineCosts
from ..core.problem import Problem
from ..core.tokenizer import String
from .strings import Level, Strings

ZERO = Fraction(0)
# Seven numbers below this can be added or subtracted in 64 bits. Larger ones stay Python integers.
SAFE = 2**60


class LevelCosts(NamedTuple):
    """As integers: c for each of a level's strings, and d for each pointer. One may do for all."""

    level: Level
    c: Ints
    d: Ints


class StatedCosts:
    """A pointer's cost is before λ multiplies it. An escape is the pointer of length 0."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self._model = problem, problem.costs

    def of_string(self, string: String) -> Fraction:
        is_free = not string or (self.problem.free_tokens and len(string) == 1)
        return ZERO if is_free else self._model.string_cost(string)

    def of_pointer(self, position: int, length: int) -> Fraction:
        cost = self._model.pointer_cost(position, length) if length else self.problem.escape or ZERO
        return cost * int(self.weights[position]) if self.problem.corpus.is_weighted else cost

    @cached_property
    def weights(self) -> Ints:
        """For each position, the weight of its document."""
        return np.repeat(self.problem.corpus.weights, self.problem.corpus.lengths)

    def scaled(
        self, strings: Strings, lam: Fraction, denominator: int
    ) -> tuple[int, Callable[[], Iterable[LevelCosts]]]:
        """A multiple of `denominator` that makes each cost at `lam` whole, and those products."""
        steps = self.string_step, lam * self.pointer_step
        scale = math.lcm(denominator, *(step.denominator for step in steps))
        return scale, strings.kept(lambda: (self._scaled(x, lam, scale) for x in strings.levels()))

    def _scaled(self, level: Level, lam: Fraction, scale: int) -> LevelCosts:
        corpus = self.problem.corpus
        examples, starts, kinds = level.starts[level.first[:-1]], level.starts, None
        if isinstance(self._model, AffineCosts):
            # One string stands for all of its length, and one pointer for all of its weight.
            examples, starts = examples[:1], starts[:1]
            if corpus.is_weighted:
                weights = self.weights[level.starts]
                _, first, kinds = np.unique(weights, return_index=True, return_inverse=True)
                starts = level.starts[first]
        c = (self.of_string(corpus.string_at(j, level.length)) for j in examples.tolist())
        d = _times((self.of_pointer(j, level.length) for j in starts.tolist()), lam * scale)
        return LevelCosts(level, _times(c, scale), d if kinds is None else d[kinds])

    def grid(self, lam: Fraction) -> Fraction:
        """Every cover's cost at `lam` is a multiple of this."""
        return _divisor([self.string_step, lam * self.pointer_step]) or Fraction(1)

    @cached_property
    def string_step(self) -> Fraction:
        """Every string's cost is a multiple of this."""
        skips_tokens = self.problem.free_tokens and isinstance(self._model, AffineCosts)
        return _divisor(self._string_costs[skips_tokens:])

    @cached_property
    def pointer_step(self) -> Fraction:
        """Every pointer's cost is a multiple of this."""
        corpus = self.problem.corpus
        common_weight = math.gcd(*set(corpus.weights[corpus.lengths > 0].tolist())) or 1
        return _divisor([*self._pointer_costs, self.problem.escape or ZERO]) * common_weight

    @cached_property
    def least_pointer_cost(self) -> Fraction:
        """No cover's pointers cost less, since none covers more than k tokens."""
        corpus, k, escape = self.problem.corpus, self.problem.longest, self.problem.escape
        pointer, total, weights = min(self._pointer_costs, default=ZERO), ZERO, Counter[int]()
        for length, weight in zip(corpus.lengths.tolist(), corpus.weights.tolist(), strict=True):
            weights[length] += weight
        for length, weight in weights.items():
            least = pointer * -(-length // k)
            if escape is not None:  # for the tokens that are left over, or for all
                least = min(least, pointer * (length // k) + escape * (length % k), escape * length)
            total += weight * least
        return total

    def most(self, lam: Fraction) -> Fraction:
        """No optimum costs more: a cover needs at most one pointer for each token."""
        corpus = self.problem.corpus
        dearest = max([*self._pointer_costs, self.problem.escape or ZERO])
        return self._dearest_dictionary + lam * dearest * int(corpus.weights @ corpus.lengths)

    def least_slope(self, lam: Fraction, bound: Fraction) -> Fraction:
        """The least that the optimum rises per unit of λ above `lam`, where it is at least `bound`.

        What the dictionary cannot account for of that bound, the pointers must.
        """
        if not (lam and self.pointer_step):
            return self.least_pointer_cost
        steps = math.ceil((bound - self._dearest_dictionary) / (lam * self.pointer_step))
        return max(self.least_pointer_cost, steps * self.pointer_step)

    @cached_property
    def _dearest_dictionary(self) -> Fraction:
        """The required strings, and another for each token."""
        others = self.problem.corpus.token_count * max(self._string_costs, default=ZERO)
        return sum(map(self.of_string, self.problem.require), others)

    @cached_property
    def _string_costs(self) -> list[Fraction]:
        """Those of a table, or else one for each length from 1."""
        if not isinstance(model := self._model, AffineCosts):
            return list(set(model.strings.values()))
        lengths = range(1, self.problem.longest + 1)
        return [Fraction(model.per_string + model.per_token * length) for length in lengths]

    @cached_property
    def _pointer_costs(self) -> set[Fraction]:
        if isinstance(self._model, AffineCosts):
            return {Fraction(self._model.per_pointer)}
        return {cost for row in self._model.pointers for cost in row}


def _divisor(costs: Iterable[Fraction]) -> Fraction:
    """The greatest fraction of which each cost is a multiple; 0 if all are 0."""
    ratios = [cost.as_integer_ratio() for cost in costs]
    return Fraction(math.gcd(*(n for n, _ in ratios)), math.lcm(*(d for _, d in ratios)))


def _times(costs: Iterable[Fraction], factor: Fraction | int) -> Ints:
    above, below = factor.as_integer_ratio()
    values = [cost.numerator * above // (cost.denominator * below) for cost in costs]
    return np.array(values, dtype=np.int64 if max(values) < SAFE else object)


def least_pointer_cost(problem: Problem, allow: Collection[String] | None) -> Fraction:
    """The shortest path, with no budget, by these strings or else by all that the rules permit."""
    costs, tokens = StatedCosts(problem), problem.corpus.token_count
    if allow is not None:  # k may be far above any of them, and listing every length is slow
        longest = max(map(len, [*allow, *problem.require]), default=1)
        problem = problem.replace(allow=allow, k=min(problem.k, longest))
    least = {0: ZERO}  # of covering so many of the first tokens
    for start, length in Strings(problem).permitted_pointers(0, tokens):
        if start in least:
            offer, end = least[start] + costs.of_pointer(start, length), start + max(length, 1)
            for covered in range(start + 1 if problem.overlap else end, end + 1):
                least[covered] = min(least.get(covered, offer), offer)
    return least[tokens]
