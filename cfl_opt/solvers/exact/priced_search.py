"""Local search under a budget that rare tokens take much of, as a text's words do.

A rare word needs a place anyway, so a phrase around it may as well have that. To drop the word
and add such phrases takes several moves at once. So the budget is lifted, and each string pays
the price of a place instead. The shortest path then chooses the strings that are used once.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._support.arrays import Bools
from ...kernels.model import ALONE, FORMS, PAID
from ...kernels.moves import Acceptance
from ...kernels.paths import Encoding
from ..local_search import LocalSearch, Nearness
from .incumbent import Incumbent, encode_at

RARE_SHARE = 0.2  # of the budget: from so many rare tokens on, this search pays
FIRST_PRICE = 0.6  # of what the single tokens' cover costs for each place
STEEPNESS = 4  # for 1% fewer strings, the price must rise by about so many per cent
RAISINGS, FILLINGS = 6, 3  # the most prices to try, to come within the budget and then to fill it


class PricedSearch:
    """Its moves are on the repeated strings, which occur twice or in a heavy document."""

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent, self._presolved = incumbent, incumbent.presolved
        counts, lengths = self._presolved.census()
        self._promise = counts * lengths
        self._is_repeated = counts >= 2 * self._presolved.text.weights.min()
        self._is_single = self._presolved.single_tokens()

    @classmethod
    def if_needed(cls, incumbent: Incumbent) -> PricedSearch | None:
        model, problem = incumbent.presolved.model, incumbent.presolved.problem
        if not model.has_budget or problem.free_tokens or problem.escape is not None:
            return None
        rare_tokens = np.count_nonzero(np.bincount(problem.corpus.codes) == 1)
        return cls(incumbent) if rare_tokens > RARE_SHARE * model.budget > 0 else None

    def start(self) -> float:
        """Offer the result of one greedy sweep. Returns a guess at the budget's price."""
        budget = self._presolved.model.budget
        price = FIRST_PRICE * self._incumbent.cost / budget
        chosen = self._swept(self._is_single, self._is_repeated, price)
        _, cover, price = self._within_budget(chosen, price)
        self._incumbent.offer(cover.used)
        return price * (cover.size / budget) ** STEEPNESS

    def among(
        self,
        chosen: Bools,
        candidates: Bools,
        price: float,
        near: Nearness | None = None,
        seed: int = 0,
    ) -> LocalSearch:
        """A search in the model with no budget, in which each string costs the `price` more."""
        model, extra = self._presolved.model, min(round(price), self._presolved.units.cap)
        cost, string_cost = model.cost.copy(), model.string_cost + extra
        cost[ALONE::FORMS] += extra
        string_cost[PAID] = 0
        model = model._replace(cost=cost, string_cost=string_cost, budget=len(string_cost))
        lifted, repeated = replace(self._presolved, model=model), self._is_repeated
        return LocalSearch(lifted, chosen & repeated, candidates & repeated, near, seed)

    def offer(self, chosen: Bools, price: float) -> None:
        """With as many other strings as fit the budget, each used once."""
        chosen, cover, price = self._within_budget(chosen, round(price))
        too_low = price / 2
        for _ in range(FILLINGS if price else 0):
            trial = self._cover(chosen, middle := (too_low + price) / 2)
            if trial.size > self._presolved.model.budget:
                too_low = middle
            else:
                cover, price = trial, middle
        self._incumbent.offer(cover.used)

    def _within_budget(self, chosen: Bools, price: float) -> tuple[Bools, Encoding, float]:
        """Raise the price until the cover fits."""
        budget, cover = self._presolved.model.budget, self._cover(chosen, price)
        for _ in range(RAISINGS):
            if cover.size <= budget:
                break
            price = max(round(price) + 1, price * min(cover.size / budget, 2) ** STEEPNESS)
            chosen = self._swept(chosen, chosen | self._is_single, price)
            cover = self._cover(chosen, price)
        return chosen, cover, price

    def _swept(self, chosen: Bools, candidates: Bools, price: float) -> Bools:
        search = self.among(chosen, candidates, price)
        best_first = np.argsort(-self._promise[search.originals[1:]], kind="stable")
        search.sweep(search.strings[best_first], Acceptance())
        return search.best

    def _cover(self, chosen: Bools, price: float) -> Encoding:
        # Charges are whole, and tie a lot. Rounded at random, they follow the price smoothly.
        rounding = self._incumbent.random.random(len(chosen), dtype=np.float32)
        charge = self._presolved.model.string_cost + price + rounding
        return encode_at(self._presolved, np.where(chosen, 0, charge))
