"""`pulp_model`: the ILP for a user to change."""

import statistics
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from .._support.clock import Clock
from .._support.rationals import to_seconds
from ..core.cover import Spans, feasible_cover
from ..core.problem import Problem, require_problem
from ..core.result import Result
from ..errors import InfeasibleError, InputError
from ..formulations.program import checked_program
from ..formulations.pulp_ilp import textbook_model
from ..solvers.ilp import default_solver
from ..solvers.pulp_solvers import limited, require_usable, run_solver
from ..solvers.solving import solve
from .outcomes import UNBOUNDED, Status, refusal
from .variables import by_pointer, by_string, drop_unneeded

SLACK = 1e-5  # by which a solution may miss a constraint
NO_BOUND = {None, float("inf"), float("-inf")}  # as PuLP 3 and PuLP 4 say it
CBC_UNBOUNDED = -2  # PuLP 3's status


def pulp_model(problem: Problem) -> "PulpModel":
    """Build a problem's ILP in PuLP, with its rules and weights, to add constraints to.

    Parameters
    ----------
    problem : Problem
        What to model.

    Returns
    -------
    PulpModel
        With ``model``, ``z[string]``, ``w[document, start, length]`` and ``solve()``.

    Raises
    ------
    InputError
        If the corpus is empty, or too large for the textbook model.
    InfeasibleError
        If the rules plainly leave no cover.

    Examples
    --------
    >>> from cfl_opt import Corpus
    >>> ilp = pulp_model(Problem(Corpus.from_texts(["manamana"], unit="char"), k=8))
    >>> ilp.model += ilp.z["mana"] <= ilp.z["ma"]
    >>> result = ilp.solve()
    >>> result.objective, result.lower_bound
    (Fraction(8, 1), None)
    """
    require_problem(problem, "pulp_model")
    return PulpModel(problem)


class PulpModel:
    """What `pulp_model` returns.

    Attributes
    ----------
    problem : Problem
        What is modelled.
    model : pulp.LpProblem
        Add to it with ``+=``, as to any other.
    z : mapping
        The variable of each string, given as text or as a tuple of tokens.
    w : mapping
        The variable of each pointer, by the index of its document, its start there and its length.
        An escape has length 0.
    status : str
        What the last `solve` found of the model as it stood: `optimal` on the solver's word,
        `feasible`, `infeasible`, `unbounded` or `unknown`.
    value : float or None
        The model's own objective at that solution.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> cfl.pulp_model(problem).solve().objective
    Fraction(6, 1)
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self._program = problem, checked_program(problem, "lower k or use less text")
        self.model, self._w, self._z = textbook_model(self._program)
        self.z = by_string(problem.corpus, self._program, self._z)
        self.w = by_pointer(problem.corpus, self._program, self._w)
        self._own_rows = {constraint.name for constraint in self.model.constraints()}
        self._as_built = _digest(self.model)
        self.status: Status = "unknown"
        self.value: float | None = None

    def solve(self, solver: Any = None, *, time_limit: float | None = 60) -> Result:
        """Solve the model as it stands, check the cover, and compute its cost afresh.

        The variables keep the solution's values, and the model can be changed and solved again.

        Parameters
        ----------
        solver : pulp.LpSolver, optional
            Any that is installed. By default, HiGHS.
        time_limit : float or None
            In seconds. On a changed model the solver itself keeps to it, and may overrun.

        Returns
        -------
        Result
            If the model was changed it has no bound, and its `stop_reason` is `converged` where the
            solver calls it optimal. A string that no pointer uses but your constraints need is in
            the dictionary and paid for, and the result's problem requires it.

        Raises
        ------
        InfeasibleError
            If the solver finds that nothing satisfies the constraints.
        InputError
            If the solver cannot be used or stops with no solution, or the model is unbounded.
        """
        self.status, self.value = "unknown", None
        try:
            if _digest(self.model) == self._as_built:
                result = solve(self.problem, "ilp", solver=solver, time_limit=time_limit, threads=1)
                self._show(result)
            else:
                result = self._solve_changed(solver, Clock(to_seconds(time_limit)))
        except InfeasibleError:
            self.status = "infeasible"
            raise
        self.status = "optimal" if result.stop_reason == "converged" else result.status
        self.value = float(self.model.objective.value())
        return result

    def _solve_changed(self, solver: Any, clock: Clock) -> Result:
        require_usable(solver := default_solver() if solver is None else solver)
        objective = self.model.objective
        reason = self._run(limited(solver, clock.limit), _moderate(objective))
        if reason == "infeasible" and any({x.lowBound, x.upBound} & NO_BOUND for x in objective):
            # Solvers say "infeasible or unbounded". With nothing to optimise, only one is left.
            nothing = objective - objective  # CBC fails unless each variable is still named
            reason = self._run(limited(solver, clock.limit - clock.seconds), nothing)
            if reason != "infeasible" and self._round_values():
                self.status = "unbounded"
                raise InputError(UNBOUNDED)
        if reason == "infeasible":
            raise InfeasibleError("no cover satisfies the constraints of the changed model")
        if not self._round_values():
            raise InputError(f"the solver stopped ({reason}) with no whole solution of the model")
        problem, program = self._with_needed_strings(), self._program
        chosen = _are_one(self._w)
        cover = feasible_cover(problem, Spans(program.start[chosen], program.length[chosen]))
        return Result(problem, cover, None, "ilp", reason, seconds=clock.seconds)

    def _show(self, result: Result) -> None:
        """Give the variables the values of a result."""
        program, held = self._program, {(), *result.dictionary}  # escapes have the empty string
        chosen = set(zip(*result.cover.spans, strict=True))
        for z, string in zip(self._z, program.strings(self.problem.corpus), strict=True):
            z.varValue = float(string in held)
        for w, start, length in zip(self._w, program.start, program.length, strict=True):
            w.varValue = float((start, length) in chosen)

    def _run(self, solver: Any, objective: Any) -> str:
        """Solve with another objective in place of the model's, and say why the solver stopped."""
        import pulp

        for variable in self.model.variables():  # the last solution must not pass for this one
            variable.varValue = variable.varValue if solver.optionsDict.get("warmStart") else None
        own, self.model.objective = self.model.objective.copy(), objective
        try:
            reason = run_solver(self.model, solver).reason
            # As for HiGHS and SCIP, "infeasible" stands for "infeasible or unbounded".
            return "infeasible" if getattr(self.model, "status", 0) == CBC_UNBOUNDED else reason
        except (pulp.PulpError, TypeError, ValueError) as error:
            raise refusal(error) from None
        finally:
            self.model.objective = own

    def _round_values(self) -> bool:
        """Make w and z whole, and say whether they then satisfy the model."""
        for variable in self.model.variables():
            if variable.varValue is None:  # the solver never saw it, or has no solution
                variable.varValue = variable.lowBound or 0.0
        ours = [*self._w, *self._z]
        if not self.model.valid(SLACK) or any(SLACK < (x.varValue or 0) < 1 - SLACK for x in ours):
            return False
        for variable in ours:
            variable.varValue = float(round(variable.varValue or 0))
        return True

    def _with_needed_strings(self) -> Problem:
        """The problem, also requiring each unused string that the changed model cannot lose."""
        z, program, objective = self._z, self._program, dict(self.model.objective.items())
        added = [row for row in self.model.constraints() if row.name not in self._own_rows]
        is_unused = _are_one(z) & ~program.required
        is_unused[program.string[_are_one(self._w)]] = False

        def try_dropping(strings: Sequence[int]) -> bool:
            for s in strings:
                z[s].varValue = 0.0
            holds = all(row.valid(SLACK) for row in added) and not any(
                z[s].lowBound or self.model.sense * objective.get(z[s], 0) < 0 for s in strings
            )
            for s in strings:
                z[s].varValue = float(not holds)
            return holds

        drop_unneeded(np.flatnonzero(is_unused).tolist(), try_dropping)
        problem = self.problem
        needed = [
            s for s in compress(program.strings(problem.corpus), is_unused & _are_one(z)) if s
        ]
        return problem.replace(require=[*problem.require, *needed]) if needed else problem


def _moderate(objective: Any) -> Any:
    """The objective with costs of a usual size, since solvers' tolerances are absolute."""
    usual = statistics.median_low([abs(cost) for cost in objective.values() if cost] or [1])
    return objective * (1 if 1e-3 <= usual <= 1e6 else 1 / usual)


def _are_one(variables: Sequence[Any]) -> Any:
    return np.array([variable.varValue == 1 for variable in variables])


def _digest(model: Any) -> int:
    """Changes with the objective, any constraint, and any variable's bounds or kind."""
    has_sos = model.has_sos() if hasattr(model, "has_sos") else bool(model.sos1 or model.sos2)
    return hash((repr(model), has_sos))
