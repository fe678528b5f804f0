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
from ..local_search import LocalSearch, Nearness
from ..presolve import Presolved
from .incumbent import Incumbent, encode_at

RARE_SHARE = 0.2  # of the budget: from so many rare tokens on, this search pays
STEEPNESS = 4  # for 1% fewer strings, the price must rise by about so many per cent
RAISINGS = 6  # the most prices to try, to come within the budget


def is_needed(presolved: Presolved) -> bool:
    model, problem = presolved.model, presolved.problem
    if not model.has_budget or problem.free_tokens or problem.escape is not None:
        return False
    return presolved.rare_tokens > RARE_SHARE * model.budget > 0


class PricedSearch:
    """Its moves are on the repeated strings, which occur twice or in a heavy document."""

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent, self._presolved = incumbent, incumbent.presolved
        counts, lengths = self._presolved.census()
        self._promise = counts * lengths
        self._is_repeated = counts >= 2 * self._presolved.text.weights.min()
        self._is_single = self._presolved.single_tokens()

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

    def offer(self, search: LocalSearch, price: float) -> None:
        """Its dictionary and the strings used once, brought to the size of the budget."""
        presolved, incumbent = self._presolved, self._incumbent
        for _ in range(RAISINGS):
            chosen = search.best
            charge = np.where(chosen, 0, presolved.model.string_cost + round(price))
            cover = encode_at(presolved, charge)
            candidates = cover.used.copy()
            candidates[search.originals[search.strings_within(price / 2)]] = True
            fitting = LocalSearch(presolved, cover.used, candidates)
            fitting.settle(price)
            if incumbent.offer(fitting.best) or incumbent.run.seconds_left <= 0:
                return
            # Phrases around rare words cannot be dropped one at a time.
            crowding = min(cover.size / presolved.model.budget, 2)
            price = max(round(price) + 1, price * crowding**STEEPNESS)
            search = self.among(chosen, chosen | self._is_single, price)
            best_first = np.argsort(-self._promise[search.originals[1:]], kind="stable")
            search.sweep(search.strings[best_first], Acceptance())
