"""What the published solvers and the baselines share. None of them searches locally."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..._support.arrays import Bools, Floats
from ...cover import Spans
from ...kernels.encode import score
from ...kernels.index import BLOCKED, Index
from ..duality import price_bound
from ..presolve import fold
from ..run import Run


class Attempts:
    """Scores covers of the folded model, and hands each new best to the run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.folded = fold(run.problem)
        self.model = model = self.folded.model
        self.index = Index(model.string, model.length, model.first, model.starts)
        self._least = math.inf

    def offer(self, spans: Spans) -> int:
        """Returns the cover's cost in the model's unit."""
        cost, _ = score(self.model, *spans)
        if cost < self._least:
            self._least = cost
            # One length at a time, because rounding may keep two pointers with one start.
            parts = [
                self.folded.unfold(Spans(*(part[spans.lengths == length] for part in spans)))
                for length in np.flatnonzero(np.bincount(spans.lengths))
            ]
            exact = self.folded.exact_cost(cost)
            self.run.propose(Spans(*map(np.concatenate, zip(*parts, strict=True))), exact)
        return cost

    def encode(self, chosen: Bools) -> None:
        """Offer the cheapest cover by the `chosen` strings, with others paid for at each use."""
        self.offer(self.folded.encode(chosen).spans)

    def real_costs(self) -> tuple[Floats, Floats]:
        """c and d, in a unit that makes the mean string of one token cost 1, as in the papers.

        d is infinite past the end of a document. It includes c for a string that occurs once,
        which changes no iterate: the largest w of such a string is its only one.
        """
        factor = float(self.folded.unit / self._real_unit)
        pointer_cost = self.model.pointer_cost
        d = np.where(pointer_cost == BLOCKED, np.inf, pointer_cost * factor)
        return self.model.string_cost * factor, d

    def offer_prices(self, prices: Floats) -> None:
        """Report the bound that a solver's multipliers prove, in the unit of `real_costs`."""
        prices = np.maximum(prices, 0)[self.folded.target] * float(self._real_unit)
        self.run.raise_bound(price_bound(self.run.problem, prices))

    @cached_property
    def _real_unit(self) -> Fraction:
        problem = self.run.problem
        singles = [(token,) for token in problem.corpus.vocabulary]
        return problem.costs.dictionary_cost(singles) / len(singles) or Fraction(1)
