"""Prices and local search, in stages of doubling effort. Memory and time are linear in the text."""

from itertools import count

from .folding import fold
from .incumbent import Incumbent
from .pricing import Bound, Relaxation
from .proving import proof_of
from .run import Run
from .tree import Node
from .tuning import P

NEGLIGIBLE_GAIN = 1e-5  # of the cost


def search(run: Run) -> None:
    root = Root(run)
    idle = 0
    while idle < 2:
        gap = root.gap
        root.work_one_stage()
        gain = gap - root.gap
        idle = idle + 1 if gain <= max(0.02 * gap, NEGLIGIBLE_GAIN * root.incumbent.cost) else 0


class Root:
    """The relaxation without branching or cuts, and the best cover that it leads to."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.folded = fold(run.problem, merge=True)
        self.relaxation = Relaxation.at_root(self.folded, run.options.threads, run.checkpoint)
        self.incumbent = Incumbent(run, self.folded, self.relaxation.point.z > 0.5)
        self.bound = self.relaxation.bound()
        self._report(self.bound)
        self._stages = count()
        self._steps = 15.0

    @property
    def gap(self) -> float:
        return self.incumbent.cost - self.bound.value / self.relaxation.setting.scale

    def work_one_stage(self) -> None:
        stage = next(self._stages)
        self.raise_prices(rounds=3)
        self.improve_cover(stage)

    def raise_prices(self, rounds: int) -> None:
        for _ in range(rounds):
            self.relaxation.advance(int(self._steps))
            self._steps *= 1.26
            if (bound := self.relaxation.bound()).value > self.bound.value:
                self._report(bound)

    def improve_cover(self, stage: int) -> None:
        incumbent, relaxation = self.incumbent, self.relaxation
        effort = 2 ** min(stage, 6)
        candidates = incumbent.candidates(relaxation)
        heat = P.get('heat',0.2) * relaxation.setting.typical_price
        if stage == 0:
            chosen = incumbent.round(relaxation)
        else:
            chosen = incumbent.dive(relaxation, stages=6 + 2 * min(stage, 6), steps=5 + 5 * stage)
        incumbent.merge(incumbent.anneal(chosen, candidates, P.get('sweeps',1) * effort, heat))
        self.run.checkpoint()

    def _report(self, bound: Bound) -> None:
        self.bound, scale = bound, self.relaxation.setting.scale
        # The proof comes first: one that shows more than is claimed is still true.
        self.run.proof = lambda: proof_of(self.folded, scale, Node(bound.value, bound))
        self.run.raise_bound(bound.value * self.folded.unit / scale)
