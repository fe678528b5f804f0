"""Work at the top of the tree: fix strings, drop their pointers, and add cuts while they pay."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...core.certificate import AnyCut
from ...kernels.model import OUT
from .anytime import Root
from .bounding import FRACTIONAL, Bounder, Node, fractionality
from .heuristics import improve_and_fuse
from .node_lp import Lp
from .proving import TreeNode

if TYPE_CHECKING:
    from .cut_pool import CutPool

ROUNDS = (80, 120, 200, 300)  # steps, at most, between two rounds of cuts
LAG = 0.25  # of the distance to the cutoff
SEARCH_ROUNDS = (2, 4, 8, 16, 32)  # after which a local search sets out from the tighter LP
CUT_SWEEPS = 16
WINDOW = 3  # so many rounds must gain a share of the distance to the cutoff, or of a typical price:
OF_DISTANCE, OF_PRICE = 0.05, 0.3
FEW_STRINGS = 8  # with no more fractional strings than this, branching beats cutting
MAX_CUT_ENTRIES = 10_000_000  # in X


class Cutter:
    def __init__(self, root: Root) -> None:
        self.root, self.lp = root, root.lp
        self.top = Node(TreeNode(root.bound.value, root.bound), root.point, root.estimate)
        self._pool: CutPool | None = None

    def cut(self, number: int) -> AnyCut:
        assert self._pool is not None
        return self._pool.cut(number)

    def tighten(self) -> None:
        """Deeper in the tree, cuts do not pay."""
        top, incumbent = self.top, self.root.incumbent
        self._fix_by_pointers_alone()
        bounder = self._converge()
        self._drop_pointers()
        estimates = [top.estimate]
        while top.value <= bounder.cutoff and top.estimate < bounder.hopeful and self._add_cuts():
            bounder = self._converge()
            estimates.append(top.estimate)
            if len(estimates) in SEARCH_ROUNDS and top.value <= bounder.cutoff:
                improve_and_fuse(incumbent, self.lp, top.point, CUT_SWEEPS)
                bounder.aim_below(incumbent.cost)
            wanted = min(
                OF_DISTANCE * max(bounder.distance(top), 0.5), OF_PRICE * self.lp.scaling.least
            )
            if len(estimates) > WINDOW and estimates[-1] - estimates[-1 - WINDOW] < wanted:
                break

    def _converge(self) -> Bounder:
        """Until the bound has nearly caught up: cuts and children both need a settled point."""
        bounder, top, lp = self.root.bounder(self.lp), self.top, self.lp
        lp.price(top.point)
        for steps in ROUNDS:
            top.estimate = lp.advance(top.point, steps)
            value, prices = lp.best_prices(top.point)
            bounder.take(top, value, prices)
            self._report()
            lag = abs(top.estimate - value / bounder.scale)
            if top.estimate < bounder.hopeful and lag < LAG * bounder.distance(top):
                break
        return bounder

    def _report(self) -> None:
        root = self.root
        root.run.raise_bound(
            root.presolved.bound(min(self.top.value, root.incumbent.cost * root.scale))
        )
        root.run.checkpoint()

    def _fix_by_pointers_alone(self) -> None:
        """Leave out each string that costs too much beside the cheapest pointers of all.

        The LP's prices miss this on runs, where a sliver of one long string covers everything.
        """
        lp, status, bounder = self.lp, self.top.point.status, self.root.bounder(self.lp)
        while self.top.value <= bounder.cutoff:
            left_out = np.count_nonzero(status == OUT)
            bounder.take(self.top, *lp.pointers_alone(status))
            self._report()
            if np.count_nonzero(status == OUT) == left_out:
                break

    def _drop_pointers(self) -> None:
        lp, point = self.lp, self.top.point
        kept = point.status[lp.model.string] != OUT
        if kept.mean() < 0.9:
            self.lp = Lp(lp.presolved.with_only(kept), lp.scaling, lp.checkpoint)
            self.top.point = point._replace(w=point.w[kept])

    def _add_cuts(self) -> bool:
        point, model = self.top.point, self.lp.model
        if np.count_nonzero(fractionality(point) > FRACTIONAL) <= FEW_STRINGS:
            return False
        if self._pool is None:
            if model.length.sum(dtype=np.int64) > MAX_CUT_ENTRIES:
                return False
            from .cut_pool import CutPool

            self._pool = CutPool(self.lp.presolved, self.root.incumbent.random)
        if (tighter := self._pool.tighten(self.lp, point)) is not None:
            self.lp, self.top.point = tighter
        return tighter is not None
