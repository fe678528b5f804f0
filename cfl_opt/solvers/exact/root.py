"""Prices and local search, in stages of doubling effort. Memory and time are linear in the text."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ...core.result import Result
from ...core.spans import Spans, spans_of
from ...kernels.team import Team
from ..arrangement import Arrangement
from ..presolve import presolve
from ..run import Run
from .heuristics import HEURISTICS, MOST_SWEEPS, Scheduler
from .incumbent import Incumbent
from .proving import proof_of
from .relaxation import LEAST_STEPS, MOST_STEPS, Effort, Guess, open_lp
from .slope_scaling import scale_slopes

SMALL_POINTERS = 200_000  # with fewer, a round of the LP takes milliseconds
BOUND_SHARE = 0.3  # of the gap asked for: a bound so near the LP's value leaves the rest to covers
IDLE_STAGES = 2  # the search ends after this many in a row gain next to nothing:
NEGLIGIBLE_OF_GAP, NEGLIGIBLE_OF_COST = 0.02, 2e-5
WIDE_GAP = 100  # typical prices: a gap that wide shrinks faster here than by branching


class Hint(NamedTuple):
    """What a sample has found: the places of its strings, and its LP in the problem's costs."""

    spans: Spans
    guess: Guess


class Root:
    """The relaxation without branching or cuts, and the best cover that it leads to.

    Only a very tight budget leaves it with no cover at first.
    """

    def __init__(
        self, run: Run, text: Arrangement, hint: Hint | None = None, may_rescale: bool = False
    ) -> None:
        self.run, team = run, Team(run.options.threads, run.checkpoint)
        self.presolved = presolved = presolve(run.problem, team, known_cost=run.cost, text=text)
        self.pointers, self._unit = len(presolved.model.string), float(presolved.units.unit)
        self.incumbent = Incumbent(run, presolved, may_rescale)
        self.heuristics = Scheduler(self.incumbent, HEURISTICS)
        self.stage, self._idle_stages, self._is_open = 0, 0, False
        self._guess, self._has_hint = self._find_first_cover(hint), hint is not None

    def open(self) -> None:
        """Set the LP up, and report its first bound. Not every easier problem gets this far."""
        if self._is_open:
            return
        chosen, settings = self.incumbent.chosen, self.run.options.settings
        self.lp, self.node = open_lp(self.presolved, chosen, self._guess, settings)
        self.report()
        if self._has_hint and self.presolved.is_tight:  # a sample keeps every single token
            scale_slopes(self.incumbent)
        if self.incumbent.chosen is None:
            self.incumbent.round(self.node.point)
        self._is_open, self._before = True, (self.gap, self.node.estimate)

    @property
    def gap(self) -> float:
        return self.incumbent.cost - self.node.value / self.lp.scale

    @property
    def effort(self) -> int:
        """Of the next stage: a measure that, unlike time, repeats."""
        return self.pointers << self.stage

    @property
    def is_idle(self) -> bool:
        return self._idle_stages >= IDLE_STAGES or self.gap <= 0

    @property
    def is_ready_for_cuts(self) -> bool:
        return self.stage >= 2 and self.gap <= WIDE_GAP * self.lp.scaling.least

    @property
    def guess(self) -> Guess:
        """In the problem's own costs."""
        value = max(min(self.node.estimate, self.incumbent.cost), 0)
        return Guess(value * self._unit, float(self.node.point.dual[-1]) * self._unit)

    def work_one_stage(self, with_heuristics: bool = True) -> None:
        self.open()
        run, node, is_first = self.run, self.node, self.stage == 0
        # On a long text, a first good cover cannot wait for a second round.
        rounds = 1 if is_first and self.pointers >= SMALL_POINTERS else 2
        steps = rounds * min(LEAST_STEPS << self.stage, MOST_STEPS)
        enough = 0 if is_first else BOUND_SHARE * float(run.options.gap) * self.incumbent.cost
        effort = Effort(node.round_steps, steps, polishes=True, adapts=True, tolerance=enough)
        self.lp.advance(node, effort, self.report)
        if is_first:
            self.incumbent.round(node.point)
            run.checkpoint()
        if with_heuristics:
            sweeps = 1 if is_first else min(2 << self.stage, MOST_SWEEPS)
            self.heuristics.run_one(self.lp, node.point, sweeps)
        run.checkpoint()

        (gap, estimate), self._before = self._before, (self.gap, node.estimate)
        gain = max(gap - self.gap, node.estimate - estimate)  # the bound follows the estimate
        negligible = max(NEGLIGIBLE_OF_GAP * gap, NEGLIGIBLE_OF_COST * self.incumbent.cost)
        self._idle_stages = self._idle_stages + 1 if with_heuristics and gain <= negligible else 0
        self.stage += 1

    def report(self) -> None:
        proof = partial(proof_of, self.presolved, self.node.proof.as_leaf())
        self.run.raise_bound(self.presolved.bound(self.node.value), proof)

    def _find_first_cover(self, hint: Hint | None) -> Guess | None:
        """Returns a guess to open the LP with, since it takes long to find a budget's price."""
        incumbent, start = self.incumbent, self.run.options.warm_start
        known = self.run.best_spans, start.cover.spans if isinstance(start, Result) else None
        for spans in (*known, hint and hint.spans):
            if spans is not None:
                incumbent.offer_spans(spans)
        if isinstance(start, tuple):
            positions, lengths = spans_of(self.run.problem.corpus, start)
            incumbent.offer_spans(Spans(positions[positions >= 0], lengths[positions >= 0]))
        if hint is not None:
            return Guess(hint.guess.value / self._unit, hint.guess.price / self._unit)
        has_long_strings = self.run.problem.longest >= self.run.options.settings.limits.first_k
        if self.presolved.model.has_budget or self.pointers >= SMALL_POINTERS or has_long_strings:
            return scale_slopes(incumbent)
        return None
