"""Simulated annealing over dictionaries."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from ..kernels.model import PAID, Model
from ..kernels.moves import BEST, COST, RANDOM, SIZE, WORK, Climate, Parse, begin_parse, sweep
from .presolve import Presolved

CHUNK_WORK = 5_000_000  # positions repaired between checkpoints
PRICE_FALL = 0.7


def fees(presolved: Presolved) -> Ints:
    """What each use of a string outside the dictionary costs. Under a budget, it is prohibitive."""
    model = presolved.model
    fee = (
        np.full_like(model.string_cost, penalty(presolved))
        if presolved.has_budget
        else model.string_cost.copy()
    )
    fee[PAID] = 0
    return fee


def penalty(presolved: Presolved) -> int:
    """More than a cover costs, unless one such charge for each token would overflow."""
    return min(presolved.units.cap, 2**60 // len(presolved.model.first))


class LocalSearch:
    """A dictionary over `model`, which may have fewer pointers than the presolved one."""

    def __init__(
        self,
        presolved: Presolved,
        model: Model,
        chosen: Bools,
        checkpoint: Callable[[], None],
        seed: int = 0,
    ) -> None:
        self.model, self.checkpoint, self.work = model, checkpoint, 0
        tokens, strings = len(model.first) - 1, len(chosen)
        self.parse = Parse(
            chosen=chosen.copy(),
            best=chosen.copy(),
            charge=np.empty(strings, dtype=np.int64),
            fee=fees(presolved),
            penalty=penalty(presolved),
            increment=np.empty(tokens, dtype=np.int64),
            earliest=np.empty(tokens, dtype=np.uint32),
            first=np.zeros(strings + 2, dtype=np.uint32),
            starts=np.empty(len(model.cost), dtype=np.uint32),
            seen=np.full(strings, -np.inf),
            undo=np.empty((2 * tokens, 2), dtype=np.int64),
            state=np.zeros(6, dtype=np.int64),
        )
        self.parse.chosen[PAID] = True
        self.parse.state[[BEST, RANDOM]] = 2**62, seed
        begin_parse(model, self.parse)
        self._chunk = CHUNK_WORK * 5 * tokens // max(len(model.cost), 5 * tokens)

    @property
    def cost(self) -> int:
        return int(self.parse.state[COST])

    @property
    def excess(self) -> int:
        """How many strings the dictionary has over the budget."""
        return int(self.parse.state[SIZE]) - self.model.budget

    def sweep(self, strings: Ints, climate: Climate) -> None:
        done = 0
        while True:
            done += sweep(self.model, self.parse, strings[done:], climate, self._chunk)
            self.work += int(self.parse.state[WORK])
            if done == len(strings):
                return
            self.checkpoint()

    def anneal(self, strings: Ints, temperatures: Floats, price: float, swaps: float) -> None:
        """One sweep at each temperature. The budget's `price` follows the dictionary's size."""
        stiffness = price / (4 + 2 * self.model.budget**0.5)
        for temperature in temperatures.tolist():
            self.checkpoint()
            self.sweep(strings, Climate(0.0, temperature, price, stiffness, swaps))
            price = max(0.0, price + 0.5 * stiffness * self.excess)
        if stiffness:
            self.fit_budget(strings)

    def fill_budget(self, strings: Ints) -> None:
        """Add strings at a falling price, trying only those that last saved as much."""
        parse = self.parse
        self.sweep(strings, Climate(0.0, 0.0, float(parse.penalty), 0.0, 0.0))
        price = -float(parse.seen[strings].min(initial=0))
        while self.excess < 0 and price >= 1:
            self.checkpoint()
            price *= PRICE_FALL
            hopeful = strings[parse.chosen[strings] | (parse.seen[strings] <= -price)]
            best_first = hopeful[np.argsort(parse.seen[hopeful], kind="stable")]
            self.sweep(best_first, Climate(0.0, 0.0, price, 0.0, 0.0))
        self.fit_budget(strings)

    def fit_budget(self, strings: Ints) -> None:
        """Drop the strings that are missed least, or add those that save most, until it is full."""
        parse, is_over = self.parse, self.excess > 0
        strings = strings[parse.chosen[strings] == is_over]
        while self.excess and len(strings):
            self.checkpoint()
            changes = parse.seen[strings]  # a move that has got worse is put back, as it now is
            best = np.argsort(changes, kind="stable")[: (abs(self.excess) + 1) // 2]
            least = changes[best[-1]]
            if least >= (parse.penalty / 2 if is_over else 0):
                return
            self.sweep(strings[best], Climate(float(least), 0.0, 0.0, 0.0, 0.0))
            strings = strings[parse.chosen[strings] == is_over]
