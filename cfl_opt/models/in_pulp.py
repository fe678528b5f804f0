"""`pulp_model`: the ILP for a user to change."""

import hashlib
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from .._support.arrays import Bools, Floats
from .._support.clock import Clock
from .._support.rationals import to_seconds
from ..core.cover import feasible_cover
from ..core.problem import Problem, require_problem
from ..core.result import CHANGED_MODEL, Result
from ..core.spans import Spans
from ..errors import InfeasibleError, InputError, NoCoverFound
from ..formulations.pulp_ilp import readable_names, textbook_model
from ..relaxation.outcome import tidy
from ..solvers.ilp import default_solver
from ..solvers.pulp_solvers import Ending, limited, require_usable, run_solver
from ..solvers.solving import solve
from .model import UNBOUNDED, Model, drop_unneeded, refusal

SLACK = 1e-5  # by which a solution may miss a constraint
NO_BOUND = {None, float("inf"), float("-inf")}  # as PuLP 3 and PuLP 4 say it
CBC_UNBOUNDED = -2  # PuLP 3's status
SOLVERS_INFINITY = 1e19


def pulp_model(problem: Problem) -> "PulpModel":
    """Build a problem's ILP in PuLP, with its rules and weights, to add constraints to.

    Raises
    ------
    InputError
        If the corpus is empty, or too large for the textbook model.
    InfeasibleError
        If the rules plainly leave no cover.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, pulp_model
    >>> ilp = pulp_model(Problem(Corpus.from_texts(["manamana"], unit="char"), k=8))
    >>> ilp.model += ilp.z["mana"] <= ilp.z["ma"]
    >>> result = ilp.solve()
    >>> result.lower_bound, ilp.value, ilp.bound
    (None, 8.0, 8.0)
    """
    require_problem(problem, "pulp_model")
    return PulpModel(problem)


class PulpModel(Model):
    """What `pulp_model` returns.

    Attributes
    ----------
    problem : Problem
        What is modelled.
    model : pulp.LpProblem
        Add to it with ``+=``, as to any other. Printed, its names show their strings and places.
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
    bound, gap : float or None
        What no solution of the model beats, on the solver's word, and its relative distance.
        There may be a bound even where the time ran out with no solution.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> cfl.pulp_model(problem).solve().objective
    Fraction(6, 1)
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        names = readable_names(self._program, problem.corpus)
        self.model, self._w, self._z = textbook_model(self._program, names)
        self._index(self._w, self._z)
        self._as_built = model_digest(self.model)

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
            Its `objective` is the *problem's* cost of the cover; what was minimised is in `value`.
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
        self._forget()
        try:
            if model_digest(self.model) == self._as_built:
                result = self._solve_as_built(solver, time_limit)
            else:
                result = self._solve_changed(solver, Clock(to_seconds(time_limit)))
        except InfeasibleError:
            self.status = "infeasible"
            raise
        self.status = "optimal" if result.stop_reason == "converged" else result.status
        if self.status == "optimal":
            self.bound = self.value
        return result

    def relax(self, solver: Any = None, *, time_limit: float | None = 60) -> float:
        """Solve the LP of the model as it stands: every variable may be a fraction, yours too.

        Returns its optimum, in the model's own objective and on the solver's word. The variables
        keep the LP's point. The model is still the ILP, with its `value` and `bound`.

        The arguments and the errors are those of `solve`. Stopping short of the optimum is an
        `InputError` too.

        Examples
        --------
        >>> import cfl_opt as cfl
        >>> ilp = cfl.pulp_model(cfl.Problem(cfl.Corpus.from_texts(["aaa"], unit="char")))
        >>> ilp.relax(), ilp.z["aa"].value()
        (3.5, 0.5)
        """
        whole = [variable for variable in self.model.variables() if variable.cat == "Integer"]
        try:
            for variable in whole:
                variable.cat = "Continuous"
            reason = self._optimise(solver, Clock(to_seconds(time_limit))).reason
            if reason == "unbounded":
                raise InputError(UNBOUNDED)
            if reason not in ("converged", "gap") or not self.model.valid(SLACK):
                message = f"the solver stopped ({reason}) short of the LP's optimum"
                raise NoCoverFound(message, reason)
        finally:
            for variable in whole:
                variable.cat = "Integer"
        self._lower_spare_z()
        return tidy(self.model.objective.value())

    def _solve_as_built(self, solver: Any, time_limit: float | None) -> Result:
        """By the method `ilp`, whose cover then gives the variables their values."""
        result = solve(self.problem, "ilp", solver=solver, time_limit=time_limit, threads=1)
        self.value = float(result.objective)
        self.bound = None if result.lower_bound is None else float(result.lower_bound)
        program, chosen = self._program, set(zip(*result.cover.spans, strict=True))
        for w, start, length in zip(self._w, program.start, program.length, strict=True):
            w.varValue = float((start, length) in chosen)
        for z, value in zip(self._z, program.least_z(_values(self._w)).tolist(), strict=True):
            z.varValue = value
        return result

    def _solve_changed(self, solver: Any, clock: Clock) -> Result:
        reason, self.bound = self._optimise(solver, clock)
        if reason == "unbounded":
            self.status = "unbounded"
            raise InputError(UNBOUNDED)
        if not self._round_values():
            message = f"the solver stopped ({reason}) with no whole solution of the model"
            raise NoCoverFound(message, reason)
        problem, program = self.problem, self._program
        unused = compress(program.strings(problem.corpus), self._lower_spare_z())
        if needed := [string for string in unused if string]:
            problem = problem.replace(require=[*problem.require, *needed])
        chosen = _values(self._w) == 1
        cover = feasible_cover(problem, Spans(program.start[chosen], program.length[chosen]))
        self.value = float(self.model.objective.value())
        return Result(problem, cover, None, CHANGED_MODEL, reason, seconds=clock.seconds)

    def _optimise(self, solver: Any, clock: Clock) -> Ending:
        """Why the solver stopped, and its bound on the model's own objective."""
        require_usable(solver := default_solver() if solver is None else solver)
        if _has_sos(self.model):
            raise InputError(
                "HiGHS and others ignore SOS constraints in silence: state them as rows, "
                "such as lpSum(variables) <= 1"
            )
        # Solvers differ on constants and on maximising, and their tolerances are absolute.
        objective, constant = self.model.objective, self.model.objective.constant
        factor = self.model.sense / _usual_cost(objective)
        reason, bound = self._run(solver, clock.limit, (objective - constant) * factor)
        if reason == "infeasible" and any({x.lowBound, x.upBound} & NO_BOUND for x in objective):
            # Solvers say "infeasible or unbounded". With nothing to optimise, only one is left.
            nothing = objective - objective  # CBC fails unless each variable is still named
            reason, bound = self._run(solver, clock.left, nothing).reason, None
            if reason != "infeasible" and self.model.valid(SLACK):
                return Ending("unbounded")
        if reason == "infeasible":
            raise InfeasibleError("no cover satisfies the constraints of the changed model")
        if bound is None or not abs(bound) < SOLVERS_INFINITY:
            return Ending(reason)
        return Ending(reason, tidy(bound / factor + constant))

    def _run(self, solver: Any, seconds: float, objective: Any) -> Ending:
        """Minimise another objective in place of the model's, and give every variable a value."""
        import pulp

        model, solver = self.model, limited(solver, seconds)
        if isinstance(solver, pulp.HiGHS) and math.isfinite(seconds):  # it takes parts of a second
            solver.timeLimit = min(solver.timeLimit, max(seconds, 0))
        for variable in model.variables():  # the last solution must not pass for this one
            variable.varValue = variable.varValue if solver.optionsDict.get("warmStart") else None
        own = model.objective.copy(), model.sense
        model.objective, model.sense = objective, pulp.LpMinimize
        try:
            ending = run_solver(model, solver)
        except (pulp.PulpError, TypeError, ValueError) as error:
            raise refusal(error) from None
        finally:
            model.objective, model.sense = own
        for variable in model.variables():
            if variable.varValue is None:  # the solver never saw it, or has no solution
                variable.varValue = 0.0 if variable.lowBound in NO_BOUND else variable.lowBound
        # As for HiGHS and SCIP, "infeasible" stands for "infeasible or unbounded".
        return Ending("infeasible") if getattr(model, "status", 0) == CBC_UNBOUNDED else ending

    def _round_values(self) -> bool:
        """Make whole numbers exact, and say whether they satisfy the model, with w and z whole."""
        ours = _values([*self._w, *self._z])
        if not self.model.valid(SLACK) or np.any((ours > SLACK) & (ours < 1 - SLACK)):
            return False
        whole = (variable for variable in self.model.variables() if variable.cat == "Integer")
        for variable in (*whole, *self._w, *self._z):
            variable.varValue = float(round(variable.varValue or 0))
        return True

    def _lower_spare_z(self) -> Bools:
        """Lower each z to what its pointers need, where the model allows. Returns where not."""
        z, least, rows = self._z, self._program.least_z(_values(self._w)), defaultdict(list)
        found, cost = _values(z), {x.name: c for x, c in self.model.objective.items()}
        spare = np.flatnonzero(found > least + SLACK).tolist()
        for row in self.model.constraints() if spare else ():
            for variable, _ in row.items():
                rows[variable.name].append(row)

        def try_dropping(strings: Sequence[int]) -> bool:
            for s in strings:
                z[s].varValue = float(least[s])
            holds = all(
                least[s] >= (z[s].lowBound or 0)
                and self.model.sense * cost.get(z[s].name, 0) >= 0
                and all(row.valid(SLACK) for row in rows[z[s].name])
                for s in strings
            )
            for s in () if holds else strings:
                z[s].varValue = float(found[s])
            return holds

        drop_unneeded(spare, try_dropping)
        return _values(z) > least + SLACK


def model_digest(model: Any) -> str:
    """Changes with the objective, any constraint, and any variable's bounds or kind."""

    def terms(row: Any) -> object:
        return row.constant, [(variable.name, weight) for variable, weight in row.items()]

    variables = [(x.name, x.lowBound, x.upBound, x.cat) for x in model.variables()]
    rows = [(row.sense, terms(row)) for row in model.constraints()]
    parts = model.sense, terms(model.objective), rows, variables, _has_sos(model)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _has_sos(model: Any) -> bool:
    return bool(model.has_sos() if hasattr(model, "has_sos") else model.sos1 or model.sos2)


def _usual_cost(objective: Any) -> float:
    """What to divide the costs by, to give them a moderate size."""
    usual = statistics.median_low([abs(cost) for cost in objective.values() if cost] or [1])
    return 1.0 if 1e-3 <= usual <= 1e6 else float(usual)


def _values(variables: Sequence[Any]) -> Floats:
    return np.array([variable.varValue or 0.0 for variable in variables])
