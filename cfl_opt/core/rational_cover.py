"""A solution of the LP in exact fractions, as a path holds it. `relax` gives one in floats."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from .._support.arrays import Ints
from ..errors import InputError
from .corpus import Corpus
from .cover import Cover, require_permitted
from .problem import Problem
from .tokenizer import String


@dataclass(frozen=True, eq=False)
class RationalCover:
    """A fractional cover whose every w is an exact fraction.

    Attributes
    ----------
    corpus : Corpus
        What is covered.
    positions, lengths : arrays
        Where each pointer starts in the corpus, and its number of tokens; 0 for an escape.
    weights : tuple of Fraction
        Each pointer's w, which is above 0.
    required : tuple of strings
        Those whose z is 1, whatever their pointers' w.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> path = cfl.lambda_path(cfl.Corpus.from_texts(["aaa"], unit="char"), k=1)
    >>> path.lp.segment(1).cover.strings
    {('a',): Fraction(1, 1)}
    """

    corpus: Corpus
    positions: Ints
    lengths: Ints
    weights: tuple[Fraction, ...]
    required: tuple[String, ...] = ()

    @classmethod
    def from_cover(cls, cover: Cover) -> RationalCover:
        """The same cover, with every w and z at 1."""
        one, spans = Fraction(1), cover.spans
        whole = cls(cover.corpus, *spans, (one,) * len(spans.positions))
        vars(whole)["strings"] = dict.fromkeys(cover.dictionary, one)  # known, and slow to find
        return whole

    @property
    def pointers(self) -> list[tuple[int, int, Fraction]]:
        """(position in the corpus, length, w) for each pointer."""
        return list(zip(self.positions.tolist(), self.lengths.tolist(), self.weights, strict=True))

    @cached_property
    def strings(self) -> dict[String, Fraction]:
        """z(s), the greatest w among the pointers of s."""
        z = dict.fromkeys(self.required, Fraction(1))
        for position, length, w in self.pointers:
            if string := self.corpus.string_at(position, length):
                z[string] = max(w, z.get(string, w))
        return z

    @property
    def is_feasible(self) -> bool:
        """Whether Xw ≥ 1."""
        return bool(np.all(self._coverage() >= 1))

    def cost_line(self, problem: Problem) -> tuple[Fraction, Fraction]:
        """The dictionary's cost and the pointers' cost. The objective is first + λ · second."""
        costs, zero = problem.effective_costs, Fraction(0)
        return (
            sum((costs.string_cost(string) * z for string, z in self.strings.items()), zero),
            sum((costs.pointer_cost(at, length) * w for at, length, w in self.pointers), zero),
        )

    def _coverage(self) -> Ints:
        steps = np.zeros(self.corpus.token_count + 1, dtype=object)
        for position, length, w in self.pointers:
            steps[position] += w
            steps[position + max(length, 1)] -= w
        return np.cumsum(steps[:-1])


def require_relaxed_rules(
    problem: Problem, cover: RationalCover, tolerance: Fraction = Fraction(0)
) -> None:
    """Refuse a fractional cover that breaks a constraint of the problem's LP."""
    rules, coverage = problem.rules, cover._coverage()
    if coverage.min(initial=1) < 1 - tolerance:
        raise InputError("the weights of an LP solution do not cover the corpus")
    if not rules.overlap and coverage.max(initial=1) > 1 + tolerance:
        raise InputError(
            "overlaps are not allowed, but an LP solution covers a token more than once"
        )
    if rules.escape is None and not cover.lengths.all():
        raise InputError("the problem has no escapes, but an LP solution has one")
    require_permitted(problem, cover.strings)
    size = sum(z for string, z in cover.strings.items() if rules.counts(string))
    if rules.max_strings is not None and size * (1 - tolerance) > rules.max_strings:
        raise InputError(f"an LP solution has Σ z = {size}, over the budget of {rules.max_strings}")


FractionalCover = RationalCover  # as saved pickles name it
