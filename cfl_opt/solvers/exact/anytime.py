"""Prices and local search, in stages of doubling effort. Memory and time are linear in the text."""

from ..presolve import fold
from ..run import Run
from .incumbent import Incumbent
from .pricing import Bound, NodeRelaxation
from .proving import TreeNode, proof_of

FIRST_STEPS, MOST_STEPS = 15, 240  # in a round; they double from stage to stage
ROUNDS_PER_STAGE = 3
MOST_SWEEPS = 256
IDLE_STAGES = 2  # the search ends after this many in a row gain next to nothing:
NEGLIGIBLE_OF_GAP, NEGLIGIBLE_OF_COST = 0.02, 2e-5


def search(run: Run) -> None:
    Root(run).work_until_idle()


class Root:
    """The relaxation without branching or cuts, and the best cover that it leads to."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.folded = fold(run.problem, merge=True)
        self.relaxation = NodeRelaxation.at_root(self.folded, run.options.threads, run.checkpoint)
        self.scale = self.relaxation.setting.scale
        self.incumbent = Incumbent(run, self.folded, self.relaxation.point.z > 0.5)
        self._adopt(self.relaxation.bound())
        self._stage = 0

    @property
    def gap(self) -> float:
        return self.incumbent.cost - self.bound.value / self.scale

    def work_until_idle(self, or_gap: float = 0) -> None:
        """`or_gap` is a gap to stop at, in typical prices of a token."""
        idle = 0
        while idle < IDLE_STAGES and self.gap > or_gap * self.relaxation.setting.typical_price:
            gap = self.gap
            self.work_one_stage()
            negligible = max(NEGLIGIBLE_OF_GAP * gap, NEGLIGIBLE_OF_COST * self.incumbent.cost)
            idle = idle + 1 if gap - self.gap <= negligible else 0

    def work_one_stage(self) -> None:
        for done in range(ROUNDS_PER_STAGE):
            if self._stage == 0 and done < 2:
                # Early prices overshoot, and would draw half again as much into the working set.
                self.relaxation.set_prices(self.bound)
            steps = FIRST_STEPS * 2 ** (self._stage + done / ROUNDS_PER_STAGE)
            self.relaxation.advance(int(min(steps, MOST_STEPS)))
            if (bound := self.relaxation.bound()).value > self.bound.value:
                self._adopt(bound)
            del bound
        self.incumbent.improve(self.relaxation, sweeps=min(2**self._stage, MOST_SWEEPS))
        self._stage += 1
        self.run.checkpoint()

    def raise_bound(self, value: int) -> None:
        """Report a bound that is in steps of price."""
        self.run.raise_bound(value * self.folded.unit / self.scale)

    def _adopt(self, bound: Bound) -> None:
        self.bound = bound
        # The proof comes first: one that shows more than is claimed is still true.
        self.run.proof = lambda: proof_of(self.folded, self.scale, TreeNode(bound.value, bound))
        self.raise_bound(bound.value)
