"""Prices and local search, in stages of doubling effort. Memory and time are linear in the text."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from ...core.result import Result
from ..presolve import presolve
from ..run import Run
from .bounding import Bounder
from .feasibility import cover_within_budget
from .heuristics import fill_for_heavy_documents, improve
from .incumbent import Incumbent, Rescale
from .node_lp import Bound, Lp, root_lp
from .proving import TreeNode, proof_of

FIRST_STEPS, MOST_STEPS = 15, 240  # in a round; they double from stage to stage
ROUNDS_PER_STAGE = 2
MOST_SWEEPS = 256
IDLE_STAGES = 2  # the search ends after this many in a row gain next to nothing:
NEGLIGIBLE_OF_GAP, NEGLIGIBLE_OF_COST = 0.02, 2e-5
FINEST_COST = 2**40  # units; of a dearer cover, floating point cannot tell the last one
FINE_GAP = Fraction(1, 2 * 10**7)


def search(run: Run) -> None:
    in_fitting_units(run, Root.work_until_idle)


def in_fitting_units(run: Run, work: Callable[["Root"], None]) -> None:
    """Start again whenever a much cheaper cover shows that costs can have finer units."""
    while True:
        with suppress(Rescale):
            return work(Root(run))


class Root:
    """The relaxation without branching or cuts, and the best cover that it leads to."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.presolved = presolve(run.problem, merge=True, known_cost=run.cost)
        self.lp, self.point = root_lp(self.presolved, run.options.threads, run.checkpoint)
        self.scale = self.lp.scaling.scale
        self.incumbent = Incumbent(run, self.presolved)
        self._find_first_cover()
        self._adopt(self.lp.keep(*self.lp.best_prices(self.point)))
        self.estimate, self.stage = 0.0, 0

    @property
    def gap(self) -> float:
        return self.incumbent.cost - self.bound.value / self.scale

    def bounder(self, lp: Lp) -> Bounder:
        cost, options = self.incumbent.cost, self.run.options
        is_too_fine = self.presolved.units.is_rounded or cost > FINEST_COST
        return Bounder(lp, cost, max(options.gap, FINE_GAP * is_too_fine), options.prove)

    def work_until_idle(self, or_gap: float = 0) -> None:
        """`or_gap` is a gap to stop at, in typical prices of a token."""
        idle = 0
        while idle < IDLE_STAGES and self.gap > or_gap * self.lp.scaling.least:
            gap = self.gap
            self.work_one_stage()
            negligible = max(NEGLIGIBLE_OF_GAP * gap, NEGLIGIBLE_OF_COST * self.incumbent.cost)
            idle = idle + 1 if gap - self.gap <= negligible else 0

    def work_one_stage(self) -> None:
        lp, point = self.lp, self.point
        lp.price(point)
        for done in range(ROUNDS_PER_STAGE):
            steps = FIRST_STEPS * 2 ** (self.stage + done / ROUNDS_PER_STAGE)
            self.estimate = lp.advance(point, int(min(steps, MOST_STEPS)))
            value, prices = lp.best_prices(point)
            if value > self.bound.value:
                self._adopt(lp.keep(value, prices))
        self.run.checkpoint()
        sweeps = min(2 ** (self.stage + 1), MOST_SWEEPS) if self.stage else 1
        onward = self.stage > 3 and self.stage % 2 == 0
        improve(self.incumbent, lp, point, sweeps, onward)
        self.stage += 1
        self.run.checkpoint()

    def _find_first_cover(self) -> None:
        run, presolved, incumbent = self.run, self.presolved, self.incumbent
        start = run.options.warm_start
        for known in (run.best_cover(), start.cover if isinstance(start, Result) else start):
            if known is not None:
                chosen = presolved.strings_of(known)
                # Under a budget, what a dictionary leaves uncovered takes single tokens.
                incumbent.offer(chosen) or incumbent.offer(chosen | presolved.single_tokens())
        incumbent.round(self.point)
        if incumbent.best is None:
            incumbent.offer(presolved.single_tokens())
        if incumbent.best is None:
            incumbent.offer(presolved.strings_of(cover_within_budget(run)))
        if presolved.has_budget and run.problem.corpus.is_weighted:
            fill_for_heavy_documents(incumbent)

    def _adopt(self, bound: Bound) -> None:
        self.bound, presolved = bound, self.presolved
        # The proof comes first: one that shows more than is claimed is still true.
        self.run.proof = lambda: proof_of(presolved, TreeNode(bound.value, bound))
        self.run.raise_bound(presolved.bound(bound.value))
