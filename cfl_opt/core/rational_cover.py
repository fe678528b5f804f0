"""A solution of the LP in exact fractions, as a path holds it. `relax` gives one in floats."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .._support.arrays import Ints
from .._support.moved import PickledByFields
from ..errors import InputError
from .corpus import Corpus
from .cover import Cover, require_permitted
from .problem import Problem
from .repeats import number_strings
from .spans import Spans, spans_of
from .tokenizer import String


@dataclass(frozen=True, eq=False)
class RationalCover(PickledByFields):
    """A fractional cover whose every w is an exact fraction.

    Attributes
    ----------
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
        unused = tuple(map(cover.string, np.flatnonzero(cover.uses == 0).tolist()))
        return cls(cover.corpus, *cover.spans, (Fraction(1),) * len(cover.spans.lengths), unused)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle may name its required strings only among its `strings`."""
        super().__setstate__(state)
        if "strings" in state and (unused := state["strings"].keys() - self.strings.keys()):
            del vars(self)["strings"]
            vars(self)["required"] = (*self.required, *unused)

    @property
    def pointers(self) -> list[tuple[int, int, Fraction]]:
        """(position in the corpus, length, w) for each pointer."""
        return list(zip(self.positions.tolist(), self.lengths.tolist(), self.weights, strict=True))

    @cached_property
    def strings(self) -> dict[String, Fraction]:
        """z(s), the greatest w among the pointers of s."""
        entries, z = self._z()
        strings = map(self.corpus.string_at, *(column.tolist() for column in entries))
        return {s: Fraction(n, self.denominator) for s, n in zip(strings, z.tolist(), strict=True)}

    @property
    def size(self) -> Fraction:
        """Σ z"""
        return Fraction(int(self._z()[1].sum()), self.denominator)

    @cached_property
    def denominator(self) -> int:
        """The common one of the weights. It is 1 for a whole cover."""
        return math.lcm(*{w.denominator for w in self.weights})

    @property
    def is_feasible(self) -> bool:
        """Whether Xw ≥ 1."""
        return self._coverage()[0] >= 1

    def cost_line(self, problem: Problem) -> tuple[Fraction, Fraction]:
        """The dictionary's cost and the pointers' cost. The objective is first + λ · second."""
        costs = problem.effective_costs

        def of_pointers(positions: Ints, lengths: Ints) -> Fraction:
            real = lengths > 0
            escapes = costs.total_escape_cost(positions[~real])
            return costs.total_pointer_cost(positions[real], lengths[real]) + escapes

        return (
            _weighted(costs.total_string_cost, *self._z()) / self.denominator,
            _weighted(of_pointers, self._spans, self._w) / self.denominator,
        )

    @property
    def _spans(self) -> Spans:
        return Spans(self.positions, self.lengths)

    @cached_property
    def _w(self) -> Ints:
        """In multiples of 1 / `denominator`, since sums of fractions are slow."""
        common = self.denominator
        w = [share.numerator * (common // share.denominator) for share in self.weights]
        fits = sum(w) + common * (1 + len(self.required)) < 2**63
        return np.array(w, dtype=np.int64 if fits else object)

    def _z(self) -> tuple[Spans, Ints]:
        """One occurrence of each string, and its z in the same unit."""
        real = self.lengths > 0
        spans, w = Spans(self.positions[real], self.lengths[real]), self._w[real]
        if count := len(self.required):
            spans = Spans(*map(np.append, spans, spans_of(self.corpus, self.required)))
            w = np.append(w, np.full(count, self.denominator, dtype=w.dtype))
        entries, strings = number_strings(self.corpus, spans)
        z = np.zeros(len(entries.lengths), dtype=w.dtype)
        np.maximum.at(z, strings, w)
        return entries, z

    def _coverage(self) -> tuple[Fraction, Fraction]:
        """The least and the greatest entry of Xw."""
        steps = np.zeros(self.corpus.token_count + 1, dtype=self._w.dtype)
        np.add.at(steps, self.positions, self._w)
        np.subtract.at(steps, self._spans.ends, self._w)
        sums, one = np.cumsum(steps[:-1]), self.denominator
        return Fraction(int(sums.min(initial=one)), one), Fraction(int(sums.max(initial=one)), one)


def _weighted(total: Callable[[Ints, Ints], Fraction], spans: Spans, shares: Ints) -> Fraction:
    """Σ share × cost, where `total` adds up the costs of those with the same share."""
    order = np.argsort(shares)
    distinct, first = np.unique(shares[order], return_index=True)
    groups = zip(distinct.tolist(), np.split(order, first[1:]), strict=False)
    return sum((n * total(spans.positions[i], spans.lengths[i]) for n, i in groups), Fraction(0))


def require_relaxed_rules(
    problem: Problem, cover: RationalCover, tolerance: Fraction = Fraction(0)
) -> None:
    """Refuse a fractional cover that breaks a constraint of the problem's LP."""
    rules, (least, most) = problem.rules, cover._coverage()
    if least < 1 - tolerance:
        raise InputError("the weights of an LP solution do not cover the corpus")
    if not rules.overlap and most > 1 + tolerance:
        raise InputError(
            "overlaps are not allowed, but an LP solution covers a token more than once"
        )
    if rules.escape is None and not cover.lengths.all():
        raise InputError("the problem has no escapes, but an LP solution has one")
    if rules.bars_strings:
        require_permitted(problem, cover.strings)
    if rules.max_strings is None:
        return
    entries, z = cover._z()
    size = Fraction(int(z[entries.lengths > rules.free_tokens].sum()), cover.denominator)
    if size * (1 - tolerance) > rules.max_strings:
        raise InputError(f"an LP solution has Σ z = {size}, over the budget of {rules.max_strings}")


FractionalCover = RationalCover  # as saved pickles name it
