"""Simulated annealing over dictionaries."""

from __future__ import annotations

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .._support.memory import give_back_free_memory
from ..kernels.model import ALWAYS_IN, Model
from ..kernels.moves import (
    COST,
    LEFT_OUT,
    RANDOM,
    SIZE,
    WORK,
    Acceptance,
    Parse,
    begin_parse,
    narrow,
    sweep,
)
from .presolve import Presolved

CHUNK_WORK = 10_000_000  # pointers looked at between checkpoints
LONGEST_REPAIR = 16  # pointers' lengths: a move that shifts more of the cover is given up

Nearness = tuple[Floats, Floats, float]  # prices, typical prices, and the `reach` of `narrow`


class LocalSearch:
    """Changes a dictionary in its `candidates` alone, which get new numbers from 1."""

    def __init__(
        self,
        presolved: Presolved,
        chosen: Bools,
        candidates: Bools,
        near: Nearness | None = None,
        seed: int = 0,
        longest_repair: int = LONGEST_REPAIR,
    ) -> None:
        whole, self._start, self._checkpoint = presolved.model, chosen, presolved.team.checkpoint
        give_back_free_memory(len(whole.length_kind))
        self.originals = np.append(ALWAYS_IN, 1 + np.flatnonzero(candidates[1:]))
        self.model = model = narrowed(presolved, chosen, self.originals, near)
        self.strings = np.arange(1, len(self.originals), dtype=np.uint32)
        tokens, strings = model.tokens, len(self.originals)
        # More than a cover costs, unless one such charge for each token would overflow.
        prohibitive = min(presolved.units.cap, 2**60 // len(model.first))
        unchosen = np.full(strings, prohibitive) if whole.has_budget else model.string_cost.copy()
        self.parse = Parse(
            chosen=chosen[self.originals],
            charge=np.empty(strings, dtype=np.int64),
            unchosen_charge=unchosen,
            skip_cost=prohibitive,
            longest_repair=longest_repair,
            increment=np.empty(tokens, dtype=np.int64),
            earliest=np.empty(tokens, dtype=np.uint32),
            first=np.zeros(strings + 2, dtype=np.uint32),
            starts=np.empty(len(model.length_kind), dtype=np.uint32),
            last_change=np.full(strings, -np.inf),
            undo=np.empty((2 * tokens, 2), dtype=np.int64),
            state=np.zeros(5, dtype=np.int64),
        )
        self.parse.chosen[ALWAYS_IN], unchosen[ALWAYS_IN], self.parse.state[RANDOM] = True, 0, seed
        self._checkpoint()
        begin_parse(model, self.parse)
        self.work = 0  # positions repaired
        self._chunk = CHUNK_WORK * tokens // (len(model.length_kind) + tokens)
        self._best = self.parse.chosen.copy()
        self._least = self.cost if self.excess <= 0 else np.inf

    @property
    def cost(self) -> int:
        """Without that of the chosen strings that are no candidates."""
        return int(self.parse.state[COST])

    @property
    def excess(self) -> int:
        """How many strings the dictionary has over the budget."""
        return int(self.parse.state[SIZE]) - self.model.budget

    @property
    def best(self) -> Bools:
        """The cheapest dictionary within the budget at the end of a sweep, in the whole model."""
        chosen = self._start.copy()
        chosen[self.originals] = self._best
        return chosen

    def finish(self) -> Bools:
        """`best`, and an end to the search: at corpus scale, encoding needs its memory."""
        del self.parse, self.model
        return self.best

    def sweep(self, strings: Ints, rule: Acceptance) -> None:
        done, rule = 0, Acceptance._make(map(float, rule))  # any other type would be compiled anew
        while done < len(strings):
            self._checkpoint()
            done += sweep(self.model, self.parse, strings[done:], rule, self._chunk)
            self.work += int(self.parse.state[WORK])
            if self.cost < self._least and self.excess <= 0:
                self._best, self._least = self.parse.chosen.copy(), self.cost

    def anneal(self, temperatures: Floats, price: float, swaps: float) -> None:
        """One sweep at each temperature. The budget's `price` follows the dictionary's size."""
        # The size then strays from the budget by about the square root of it.
        penalty = price / (4 + 2 * max(self.model.budget, 0) ** 0.5)
        for temperature in temperatures.tolist():
            self.sweep(self.strings, Acceptance(0.0, temperature, price, penalty, swaps))
            price = max(0.0, price + 0.5 * penalty * self.excess)
        if penalty:
            self.fit_budget()

    def settle(self, price: float) -> None:
        """Take each move that pays at this price of a place, and then fit the budget."""
        self.sweep(self.strings, Acceptance(price=price))
        self.fit_budget()

    def strings_within(self, change: float) -> Ints:
        """Those that are chosen, or that last would have raised the cost by less than this."""
        return self.strings[self.parse.chosen[1:] | (self.parse.last_change[1:] < change)]

    def fit_budget(self) -> None:
        """Drop the strings that are missed least, or add those that save most, until it is full."""
        parse, is_over = self.parse, self.excess > 0
        strings = self.strings[parse.chosen[1:] == is_over]
        while self.excess and len(strings):
            changes = parse.last_change[strings]  # a move that has got worse is put back
            best = np.argsort(changes, kind="stable")[: (abs(self.excess) + 1) // 2]
            least = changes[best[-1]]
            if least >= (parse.skip_cost / 2 if is_over else 0):
                return
            # A drop that is given up at once looks barely worse, and would come up again and again.
            patience = max(0.0, float(least))
            self.sweep(strings[best], Acceptance(tolerance=float(least), patience=patience))
            strings = strings[parse.chosen[strings] == is_over]


def narrowed(
    presolved: Presolved, chosen: Bools, originals: Ints, near: Nearness | None = None
) -> Model:
    """The model whose strings are the `originals`. Other `chosen` ones need no z."""
    whole = presolved.model
    number = np.where(chosen, np.int32(ALWAYS_IN), np.int32(LEFT_OUT))
    number[originals] = np.arange(len(originals))
    staying = int(np.count_nonzero(number[1:] == ALWAYS_IN))
    model = whole._replace(
        first=np.empty_like(whole.first),
        length_kind=np.empty(len(whole.length_kind) + 1, dtype=whole.length_kind.dtype),
        string=np.empty(len(whole.length_kind) + 1, dtype=whole.string.dtype),
        string_cost=whole.string_cost[originals],
        budget=whole.budget - staying if whole.has_budget else len(originals),
    )
    if near is None:
        ones = np.ones(whole.tokens, dtype=np.float32)
        near = ones, ones, np.inf
    (y, typical, reach), potential = near, np.empty(whole.longest_block + 1)
    kept = narrow(whole, number, y, typical, reach, model, potential)
    return model._replace(length_kind=model.length_kind[:kept], string=model.string[:kept])
