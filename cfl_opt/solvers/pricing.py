"""The relaxation, solved a round at a time by the compiled primal-dual iteration."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import iteration
from ..kernels.index import BLOCKED, Model
from ..kernels.prices import FREE, Cuts, Market, Terms, evaluate, opening_point, polish
from ..kernels.working_set import Point, WorkingSet, group_strings, restrict_cuts, select, store
from .folding import Folded

MARGIN = 0.3  # reduced costs below this share of a typical price enter the working set
BLOCK_TOKENS = 8192
LARGE_ROUND = 30_000_000  # variables × steps past which a round is split, for threads and Ctrl-C

CUT_ROOM = 64  # all cuts together may weigh this many times the cover rows
NO_CUTS = Cuts(*(np.zeros(size, dtype=np.int64) for size in (1, 0, 0, 0)))


class Bound(NamedTuple):
    """Integer prices, and the bound that they prove, in 1/scale of the model's unit."""

    value: int
    prices: Ints
    cut_prices: Ints


@dataclass(frozen=True)
class Setting:
    """What all relaxations of one solve share."""

    model: Model
    copies: Ints | None  # None where no documents are merged
    blocks: Ints
    scale: int
    price_ceiling: int
    typical_price: float
    threads: int
    checkpoint: Callable[[], None]


@dataclass
class Relaxation:
    """A point on its way to the optimum of the LP under some forced strings and cuts."""

    setting: Setting
    terms: Terms
    point: Point
    estimate: float = 0.0  # of the LP's value; not a bound
    _market: Market | None = field(default=None, init=False)

    @classmethod
    def at_root(cls, folded: Folded, threads: int, checkpoint: Callable[[], None]) -> Relaxation:
        model = folded.model
        w, z, y = opening_point(model)
        scale, ceiling = _price_range(folded)
        setting = Setting(
            model=model,
            copies=folded.copies if folded.copies.max() > 1 else None,
            blocks=_blocks(model),
            scale=scale,
            price_ceiling=ceiling,
            typical_price=max(float(y.mean()), 0.1 * float(model.string_cost.min(initial=1)), 1e-3),
            threads=threads,
            checkpoint=checkpoint,
        )
        forced = np.full(len(z), FREE, dtype=np.int8)
        terms = Terms(forced, model.string_cost.astype(np.int64) * scale, NO_CUTS)
        return cls(setting, terms, Point(w, z, y, np.zeros(0)))

    def copy(self) -> Relaxation:
        point = Point(*(part.copy() for part in self.point))
        return replace(self, point=point)

    def force(self, string: int, decision: int) -> None:
        forced = self.terms.forced.copy()
        forced[string] = decision
        self.terms, self._market = self.terms._replace(forced=forced), None

    def set_cuts(self, cuts: Cuts, cut_prices: Floats) -> None:
        self.point = self.point._replace(cut_prices=cut_prices)
        self.terms, self._market = self.terms._replace(cuts=cuts), None

    def reprice(self, string_cost: Floats) -> None:
        """Go on under other costs of strings. Bounds then say nothing about the real problem."""
        scaled = (string_cost * self.setting.scale).astype(np.int64)
        self.terms, self._market = self.terms._replace(string_cost=scaled), None

    @property
    def market(self) -> Market:
        if self._market is None:
            self._market = self._evaluate(self._scaled(self.point.y))
        return self._market

    def bound(self) -> Bound:
        """The better bound of the present prices and their polished form."""
        polished = self._evaluate(polish(self.setting.model, self.terms.forced, self.market))
        best = polished if polished.bound >= self.market.bound else self.market
        return Bound(best.bound, best.prices, self._scaled(self.point.cut_prices))

    def bound_of(self, y: Floats) -> Bound:
        """The bound of prices that were found elsewhere, without cuts."""
        point = self.point._replace(y=np.maximum(y, 0), cut_prices=np.zeros(0))
        return Relaxation(self.setting, self.terms._replace(cuts=NO_CUTS), point).bound()

    def advance(self, steps: int) -> None:
        """Choose a working set at the present prices, and take `steps` steps on it."""
        setting, point, market = self.setting, self.point, self.market
        setting.checkpoint()
        margin = int(MARGIN * setting.typical_price * setting.scale) + 1
        group_of = group_strings(setting.model, self.terms.forced, point.z, market, margin)
        working = select(setting.model, self.terms, group_of, point, market, margin)
        cuts = restrict_cuts(self.terms.cuts, working, group_of, point)
        self._market = None
        del market, group_of  # at corpus scale, the peak in memory comes next
        dual = np.concatenate((point.y, point.cut_prices))
        state = iteration.begin(working, cuts, dual, setting.blocks, setting.typical_price)
        if len(working.value) * steps <= LARGE_ROUND:
            iteration.iterate(working, cuts, state, steps)
        else:
            self._iterate_on_threads(working, cuts, state, steps)
        self.estimate = iteration.lagrangian(working, cuts, state)
        store(working, point)
        point.y[:], point.cut_prices[:] = dual[: len(point.y)], dual[len(point.y) :]

    def _iterate_on_threads(
        self, working: WorkingSet, cuts: Cuts, state: iteration.Round, steps: int
    ) -> None:
        """`iteration.iterate`, with the blocks and the groups dealt out."""
        threads = self.setting.threads
        blocks = _deal(state.block_pointer, 0, threads)
        groups = _deal(working.first, 1, threads)
        with ThreadPoolExecutor(threads) as pool:

            def in_parallel(task: Callable[..., None], parts: list[tuple[int, int]], *more: object) -> None:
                list(pool.map(lambda part: task(working, state, *part, *more), parts))

            for step in range(steps):
                self.setting.checkpoint()
                blend = iteration.blend_at(step, steps)
                in_parallel(iteration.pull, blocks)
                iteration.pull_by_cuts(cuts, state)
                in_parallel(iteration.project_groups, groups, blend)
                in_parallel(iteration.move, blocks, blend)
                iteration.move_cut_prices(cuts, state, blend)

    def _scaled(self, prices: Floats) -> Ints:
        # The ceiling keeps every sum within 64 bits, whatever the iteration does.
        scaled = np.fmin(prices * self.setting.scale + 0.5, self.setting.price_ceiling)
        return scaled.astype(np.int64)

    def _evaluate(self, prices: Ints) -> Market:
        setting = self.setting
        np.minimum(prices, setting.price_ceiling, out=prices)
        if setting.copies is not None:
            prices -= prices % setting.copies  # so that equal documents can share them out
        cut_prices = self._scaled(self.point.cut_prices)
        return evaluate(setting.model, self.terms, prices, cut_prices, setting.scale)


def _price_range(folded: Folded) -> tuple[int, int]:
    """The steps of price in a unit of cost, and the highest price whose sums cannot overflow.

    Rounding a price loses under one step for each token, which must add up to well under a unit.
    """
    model = folded.model
    tokens, longest = model.string.shape
    ceiling = 2**61 // ((1 + CUT_ROOM) * tokens * longest**2)
    dearest = int(model.pointer_cost[:, 0].max()) + int(model.string_cost.max(initial=0)) + 1
    wanted = min(max(4 * len(folded.target), 2**10), 2**22)
    return 1 << max(0, min(wanted, ceiling // dearest).bit_length() - 1), ceiling


def _blocks(model: Model) -> Ints:
    """Where blocks of whole documents begin, and the last ends."""
    tokens, longest = model.string.shape
    is_end = model.pointer_cost[:, 1] == BLOCKED if longest > 1 else np.ones(tokens, np.bool_)
    ends = np.flatnonzero(is_end) + 1
    cuts = ends[np.searchsorted(ends, np.arange(BLOCK_TOKENS, tokens, BLOCK_TOKENS))]
    return np.unique(np.concatenate(([0], cuts, [tokens])))


def _deal(cumulative_work: Ints, first: int, hands: int) -> list[tuple[int, int]]:
    """Ranges of items from `first` on, with about equal work."""
    last = len(cumulative_work) - 1
    inner = np.searchsorted(cumulative_work, np.arange(1, hands) * int(cumulative_work[-1]) // hands)
    return list(pairwise(sorted({first, last, *np.clip(inner, first, last).tolist()})))
