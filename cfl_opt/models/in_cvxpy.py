"""`cvxpy_model`: the LP for a user to change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._support.clock import Clock
from .._support.highs import own_threads
from ..core.problem import Problem, require_problem
from ..errors import InfeasibleError, InputError
from ..formulations.cvxpy_lp import Proposal, relaxed_model
from ..relaxation.outcome import Relaxation
from ..relaxation.relax import first_fractional_cover, with_prices
from ..relaxation.repair import made_covering, repaired, scored
from .model import UNBOUNDED, Model, drop_unneeded, refusal

SLACK = 1e-3  # by which a first-order solver's answer may miss a constraint
WIDE_GAP = 0.05  # past this, a solver's own prices show that it was wrong to say "optimal"
INFEASIBLE = "no fractional cover satisfies the constraints of the changed model"


def cvxpy_model(problem: Problem) -> "CvxpyModel":
    """Build a problem's LP relaxation in CVXPY, with its rules and weights, to add constraints to.

    It refuses the same problems as `pulp_model`.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, cvxpy_model
    >>> lp = cvxpy_model(Problem(Corpus.from_texts(["manamana"], unit="char"), k=8))
    >>> lp.add(lp.z["mana"] <= 0.5)
    >>> relaxed = lp.solve()
    >>> round(relaxed.objective, 3), relaxed.lower_bound
    (7.0, None)
    """
    require_problem(problem, "cvxpy_model")
    return CvxpyModel(problem)


class CvxpyModel(Model):
    """What `cvxpy_model` returns.

    Attributes
    ----------
    model : cvxpy.Problem
        CVXPY's problems never change, so use `add`, or assign another that is built from this.
    problem, z, w, status, value, bound, gap
        As for a `PulpModel`. A changed model has a bound only where the solver calls it optimal.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> round(cfl.cvxpy_model(problem).solve().objective, 6)
    6.0
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.model, self._w, self._z = relaxed_model(self._program)
        self._index(self._w, self._z)
        self._as_built = self.model

    def add(self, *constraints: Any) -> None:
        """Replace `model` with one that also has these CVXPY constraints.

        An example is ``lp.z["to be"] >= 0.5``. Anything that is no constraint is an `InputError`.
        """
        import cvxpy as cp

        for constraint in constraints:
            if not isinstance(constraint, cp.Constraint):
                raise InputError(f"add takes CVXPY constraints, not {constraint!r:.60}")
        self.model = cp.Problem(self.model.objective, [*self.model.constraints, *constraints])

    def solve(self, solver: str = "HIGHS", **options: Any) -> Relaxation:
        """Solve the model as it stands, repair the solver's w, and compute its cost afresh.

        Parameters
        ----------
        solver : str
            Any of ``cvxpy.installed_solvers()``.
        **options
            For ``cvxpy.Problem.solve``, such as ``time_limit`` for HiGHS.

        Returns
        -------
        Relaxation
            Its bound comes from the token prices. If the model was changed it has none, and its
            `stop_reason` is `converged` where the solver calls it optimal.

        Raises
        ------
        InfeasibleError
            If the solver finds that nothing satisfies the constraints.
        InputError
            If the solver or an option cannot be used, the model is not convex or is unbounded, or
            the solver stops with no solution.
        """
        import cvxpy as cp

        clock, is_changed = Clock(), self.model is not self._as_built
        self._forget()
        status, lp = _run(self.model, solver, options), None
        if status == cp.settings.INFEASIBLE_OR_UNBOUNDED:  # with nothing to optimise, one is left
            status = _run(cp.Problem(cp.Minimize(0), self.model.constraints), solver, options)
            status = cp.UNBOUNDED if status == cp.OPTIMAL else status
        if status == cp.UNBOUNDED and is_changed:
            self.status = "unbounded"
            raise InputError(UNBOUNDED)
        if status == cp.INFEASIBLE:
            self.status = "infeasible"
            first_fractional_cover(self.problem)  # names a budget that is too small
            if is_changed:
                raise InfeasibleError(INFEASIBLE)
        elif self._w.value is not None:
            proposal = Proposal.of(self._program, self._as_built, self._w)
            lp = self._changed_answer(proposal) if is_changed else self._answer(proposal)
        if lp is None:
            raise InputError(f"the solver stopped ({status}) with no solution of the model")
        self.status = "optimal" if status == cp.OPTIMAL else "feasible"
        self.value = float(self.model.objective.value) if is_changed else lp.objective
        self.bound = self.value if is_changed and status == cp.OPTIMAL else lp.lower_bound
        reason = "converged" if status == cp.OPTIMAL else "solver_limit"
        if reason == "converged" and (self.gap or 0) > WIDE_GAP:
            self.status, reason = "feasible", "solver_failed"
        return replace(
            lp, stop_reason="proved" if lp.status == "optimal" else reason, seconds=clock.seconds
        )

    def _answer(self, proposal: Proposal) -> Relaxation | None:
        problem, w = self.problem, proposal.w
        lp = repaired(problem, w) or repaired(problem, w, first_fractional_cover(problem))
        return lp and with_prices(lp, proposal.prices)

    def _changed_answer(self, proposal: Proposal) -> Relaxation | None:
        """Keeps as much z as the user's constraints need, beyond that of the pointers."""
        program, own = self._program, {row.id for row in self._as_built.constraints}
        if (w := made_covering(self.problem, proposal.w)) is None:
            return None
        self._w.value = w[program.start, program.length - 1]
        least = program.least_z(self._w.value)
        self._z.value = np.clip(self._z.value, least, 1) * program.permitted
        if _violation(self.model.constraints) > SLACK:
            return None
        added = [row for row in self.model.constraints if row.id not in own]
        missed, cost = _violation(added), self._cost()

        def try_dropping(strings: Sequence[int]) -> bool:
            before, lowered = self._z.value, self._z.value.copy()
            lowered[strings] = least[strings]
            self._z.value = lowered
            if not (holds := _violation(added) <= missed + 1e-9 and self._cost() <= cost):
                self._z.value = before
            return holds

        drop_unneeded(np.flatnonzero(self._z.value > least).tolist(), try_dropping)
        strings = program.strings(self.problem.corpus)
        lp = scored(self.problem, w, dict(zip(strings, self._z.value.tolist(), strict=True)))
        return replace(lp, prices=proposal.prices)

    def _cost(self) -> float:
        objective = self.model.objective
        return float(objective.value if objective.NAME == "minimize" else -objective.value)


def _run(model: Any, solver: str, options: dict[str, Any]) -> str:
    import cvxpy as cp

    try:
        with own_threads():
            model.solve(solver=solver, **options)
    except cp.DCPError:
        raise InputError(
            "the changed model is not convex by CVXPY's rules: see which of your constraints "
            "fails is_dcp(), or use pulp_model"
        ) from None
    except Exception as error:  # CVXPY's errors share no base, and each solver adds its own
        raise refusal(error) from error
    return str(model.status)


def _violation(constraints: Sequence[Any]) -> float:
    return max((float(np.max(row.violation())) for row in constraints), default=0.0)
