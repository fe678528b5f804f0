"""The relaxation, solved a round at a time by the compiled primal-dual iteration."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..._support.arrays import Floats, Ints
from ...kernels.index import BLOCKED, Model
from ...kernels.prices import FREE, Cuts, Market, Terms, evaluate, opening_point, polish
from ...kernels.working_set import Point, group_strings, restrict_cuts, select, store
from ..presolve import Folded
from .restriction import Restriction, Setting

MARGIN = 0.3  # reduced costs below this share of a typical price enter the working set
BLOCK_TOKENS = 8192
CUT_ROOM = 3  # all cuts together may weigh this many times the cover rows
NO_CUTS = Cuts(*(np.zeros(size, dtype=np.int64) for size in (1, 0, 0, 0, 0)))


class Bound(NamedTuple):
    """Integer prices, and the bound that they prove, in 1/scale of the model's unit."""

    value: int
    prices: Ints
    cuts: Ints  # the numbers of those with a price
    cut_prices: Ints


@dataclass
class NodeRelaxation:
    """A point on its way to the optimum of the LP under some forced strings and cuts."""

    setting: Setting
    terms: Terms
    point: Point
    estimate: float = 0.0  # of the LP's value; not a bound
    _market: Market | None = field(default=None, init=False)

    @classmethod
    def at_root(
        cls, folded: Folded, threads: int, checkpoint: Callable[[], None]
    ) -> NodeRelaxation:
        model = folded.model
        w = np.zeros(model.string.shape, dtype=np.float32)
        z, y = opening_point(model, w)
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
        terms = Terms(np.full(len(z), FREE, dtype=np.int8), NO_CUTS)
        return cls(setting, terms, Point(w, z, y, np.zeros(0, dtype=np.float32)))

    def forcing(self, string: int, decision: int) -> NodeRelaxation:
        """A copy with one more string forced in or out."""
        forced = self.terms.forced.copy()
        forced[string] = decision
        point = Point(*(part.copy() for part in self.point))
        return NodeRelaxation(
            self.setting, self.terms._replace(forced=forced), point, self.estimate
        )

    def set_cuts(self, cuts: Cuts, cut_prices: Floats) -> None:
        self.point = self.point._replace(cut_prices=cut_prices)
        self.terms, self._market = self.terms._replace(cuts=cuts), None

    def set_prices(self, bound: Bound) -> None:
        self.point.y[:], self._market = bound.prices / self.setting.scale, None

    def shed_cache(self) -> None:
        self._market = None

    @property
    def market(self) -> Market:
        if self._market is None:
            self._market = self._evaluate(self._scaled(self.point.y))
        return self._market

    def bound(self) -> Bound:
        """The better bound of the present prices and their polished form."""
        polished = self._evaluate(polish(self.setting.model, self.terms.forced, self.market))
        best = polished if polished.bound >= self.market.bound else self.market
        cut_prices = self._scaled(self.point.cut_prices)
        priced = cut_prices > 0
        return Bound(best.bound, best.prices, self.terms.cuts.number[priced], cut_prices[priced])

    def move_to(self, point: Point) -> Bound:
        """Take over an optimum that was found elsewhere, and get its bound at full precision."""
        bound = NodeRelaxation(self.setting, self.terms, point).bound()
        self.point, self._market = Point(*(part.astype(np.float32) for part in point)), None
        self.estimate = bound.value / self.setting.scale
        return bound

    def restricted(self) -> Restriction:
        """The LP on the variables whose reduced cost is small at the present prices."""
        setting, point, market = self.setting, self.point, self.market
        setting.checkpoint()
        allowance = int(MARGIN * setting.typical_price * setting.scale) + 1
        group_of = group_strings(self.terms.forced, point.z, market, allowance)
        working = select(setting.model, group_of, point, market, allowance)
        cuts = restrict_cuts(self.terms.cuts, working, group_of, point)
        self.shed_cache()  # at corpus scale, the peak in memory comes next
        return Restriction(setting, working, cuts, np.concatenate((point.y, point.cut_prices)))

    def advance(self, steps: int) -> None:
        """Choose a working set at the present prices, and take `steps` steps on it."""
        restriction, point = self.restricted(), self.point
        self.estimate = restriction.iterate(steps)
        store(restriction.working, point)
        point.y[:], point.cut_prices[:] = np.split(restriction.dual, [len(point.y)])

    def _scaled(self, prices: Floats) -> Ints:
        # The ceiling keeps every sum within 64 bits, whatever the iteration does.
        scaled = prices * np.float64(self.setting.scale)
        return np.rint(np.fmin(scaled, self.setting.price_ceiling, out=scaled), out=scaled).astype(
            np.int64
        )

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
