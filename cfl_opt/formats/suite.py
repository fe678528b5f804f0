"""A row of a suite: all the figures that follow from one run and the optimum of its problem."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from .._support.rationals import plain_number
from ..core.problem import Problem
from ..errors import InputError
from .evidence import Attempt, Claim
from .sweep import LP_TOLERANCE, LpFigures, integrality_gap

JSON_VERSION = 2  # of what the commands print. Version 1 had `status` for `reference_status`
# Programs read suite.csv by position too, so columns are only ever added at the end.
COLUMNS = (
    *("solver", "instance", "tokens", "k", "lam", "costs", "feasible", "reference_status"),
    *("objective", "best_known", "lower_bound", "parse_excess"),
    *("dictionary_excess_low", "dictionary_excess_high", "excess_low", "excess_high"),
    *("seconds", "error", "solver_status", "rules"),
    *("seed", "timeout", "timed_out", "rejected_answers", "seconds_to_best", "primal_integral"),
    *("false_claims", "claimed_bound", "proved_bound", "judged_against", "fractional_objective"),
    *("dictionary_size", "best_dictionary_size", "lp_dictionary_size"),
    *("lp_objective", "lp_lower_bound", "lp_gap", "integrality_gap_low", "integrality_gap_high"),
)
EXACT = (*COLUMNS[8:14], "proved_bound")  # JSON repeats these as fractions
CLAIM_TOLERANCE = Fraction(1, 10**6)  # for the rounding errors in a solver's own sums


class Case(NamedTuple):
    """A problem, and what is known of its optimum and its LP."""

    name: str
    problem: Problem
    best_known: Fraction
    lower_bound: Fraction
    dictionary_size: int
    lp: LpFigures | None = None

    def after(self, attempts: Sequence[Attempt]) -> "Case":
        """A solver that beats an open reference, in cost or in bound, does so for all solvers."""
        covers = [(Fraction(a.costs[1]), a.sizes and a.sizes[1]) for a in attempts if a.costs]
        best, size = min([(self.best_known, self.dictionary_size), *covers], key=lambda x: x[0])
        bound = max([self.lower_bound, *(Fraction(a.proved_bound or 0) for a in attempts)])
        if best < bound:
            raise InputError(f"the reference's lower bound is false: a cover costs {best}")
        size = self.dictionary_size if size is None else size
        return self._replace(best_known=best, lower_bound=bound, dictionary_size=size)

    @property
    def lp_range(self) -> tuple[float, float]:
        best = self.best_known
        return (0.0, float(best)) if self.lp is None else self.lp.value_range(best)


class Row(NamedTuple):
    solver: str
    case: Case
    attempt: Attempt

    @property
    def is_fractional(self) -> bool:
        """A run that gave only fractional covers is judged against the LP."""
        return self.attempt.costs is None and bool(self.attempt.fractional_steps)

    @property
    def trace(self) -> list[tuple[float, Fraction]]:
        """When each improvement came, and its cost. It is empty for a run that failed."""
        run = self.attempt
        if run.costs is not None and not run.steps:  # as release 0.1.0 recorded it
            return [(run.seconds or 0.0, Fraction(run.costs[0]))]
        return [(step.seconds, Fraction(step.cost)) for step in run.steps or run.fractional_steps]

    def excess(self, cost: Fraction) -> tuple[Fraction | float, Fraction | float]:
        """The least and the most that (cost − optimum) / optimum can be, for one of its costs."""
        bound, best, noise = self.case.lower_bound, self.case.best_known, Fraction(0)
        if self.is_fractional:
            (bound, best), noise = map(Fraction, self.case.lp_range), LP_TOLERANCE

        def over(optimum: Fraction) -> Fraction | float:
            share = cost / optimum - 1 if optimum else math.inf if cost else noise
            return share if share > noise else Fraction(0)

        return over(best), over(bound)

    @property
    def false_claims(self) -> dict[str, str]:
        """Each claim that is certainly false, and why."""
        claim, best = self.attempt.claimed_bound, self.case.best_known
        if claim is None or meaning_of(claim)[0] <= best:
            return self.attempt.refuted
        return self.attempt.refuted | {"lower_bound": f"{claim} is claimed; a cover costs {best}"}

    def figures(self) -> dict[str, Any]:
        """The cells that say how the run went, with costs as fractions."""
        case, run, trace = self.case, self.attempt, self.trace
        objective = trace[-1][1] if trace else None
        excesses = [tuple(map(float, self.excess(cost))) for _, cost in trace]
        low, high = excesses[-1] if trace else (None, None)
        return {
            "feasible": objective is not None,
            "solver_status": _solver_status(low, high),
            "reference_status": "optimal" if case.best_known == case.lower_bound else "feasible",
            "judged_against": "lp" if self.is_fractional else "optimum",
            "objective": objective,
            "best_known": case.best_known,
            "lower_bound": case.lower_bound,
            "excess_low": low,
            "excess_high": high,
            **self._parts_of_the_excess(),
            **self._beside_the_lp(objective),
            **{name: getattr(run, name) for name in ("error", "seed", "timeout", "timed_out")},
            "rejected_answers": run.rejected,
            "seconds": run.seconds,
            "seconds_to_best": trace[-1][0] if trace and run.seconds is not None else None,
            "primal_integral": self._primal_integral([least for least, _ in excesses]),
            "trace": [(at, float(cost), excesses[n][1]) for n, (at, cost) in enumerate(trace)],
            "false_claims": list(self.false_claims),
            "claimed_bound": _number(run.claimed_bound),
            "proved_bound": run.proved_bound and Fraction(run.proved_bound),
        }

    def cells(self) -> dict[str, Any]:
        """The `COLUMNS`, and the `trace`."""
        values = self._names() | self.figures() | {"false_claims": " ".join(self.false_claims)}
        return {column: values[column] for column in (*COLUMNS, "trace")}

    def to_json(self) -> dict[str, Any]:
        figures, lam = figures_to_json(self.figures()), str(self.case.problem.lam)
        figures["exact"]["lam"] = lam
        return self._names() | {"lam": lam} | figures

    def _names(self) -> dict[str, Any]:
        problem = self.case.problem
        return {
            "solver": self.solver,
            "instance": self.case.name,
            "tokens": problem.corpus.token_count,
            "k": problem.k,
            "lam": problem.lam,
            "costs": problem.costs.model,
            "rules": _rules_label(problem),
        }

    def _parts_of_the_excess(self) -> dict[str, Fraction | None]:
        names = ("parse_excess", "dictionary_excess_low", "dictionary_excess_high")
        if self.attempt.costs is None:
            return dict.fromkeys(names)
        given, encoded = map(Fraction, self.attempt.costs)
        parts = given - encoded, encoded - self.case.best_known, encoded - self.case.lower_bound
        return dict(zip(names, parts, strict=True))

    def _beside_the_lp(self, objective: Fraction | None) -> dict[str, Any]:
        """What a sweep's row has. The gap to the LP is the solver's own integrality gap."""
        case, run, (bound, value) = self.case, self.attempt, self.case.lp_range
        of_the_lp = {
            "lp_objective": value,
            "lp_lower_bound": bound,
            "lp_dictionary_size": case.lp and case.lp.dictionary_size,
            "lp_gap": None if objective is None else integrality_gap(objective, bound),
            "integrality_gap_low": integrality_gap(case.lower_bound, value),
            "integrality_gap_high": integrality_gap(case.best_known, bound),
        }
        fractional = run.fractional_steps[-1].cost if run.fractional_steps else None
        return {
            "dictionary_size": run.sizes[0] if run.sizes else run.fractional_size,
            "best_dictionary_size": case.dictionary_size,
            "fractional_objective": _number(fractional),
            **(dict.fromkeys(of_the_lp) if case.lp is None else of_the_lp),
        }

    def _primal_integral(self, excesses: list[float]) -> float | None:
        """The mean of the primal gap over the timeout (Berthold, 2013)."""
        if not (timeout := self.attempt.timeout):
            return None
        gaps = [1.0, *map(primal_gap, excesses)]
        times = [0.0, *(min(at, timeout) for at, _ in self.trace), timeout]
        areas = (gap * (times[n + 1] - times[n]) for n, gap in enumerate(gaps))
        return math.fsum(areas) / timeout


def suite_rows(cases: Sequence[Case], attempts: Mapping[str, Sequence[Attempt]]) -> list[Row]:
    """Each solver's runs are given by case and then by seed, and so are its rows."""
    repeats = len(next(iter(attempts.values()))) // len(cases)
    settled = [
        case.after([run for own in attempts.values() for run in own[n * repeats :][:repeats]])
        for n, case in enumerate(cases)
    ]
    return [
        Row(solver, settled[n // repeats], run)
        for solver, own in attempts.items()
        for n, run in enumerate(own)
    ]


def primal_gap(excess: float | None) -> float:
    """(cost − best) / cost, and 1 where there is no solution."""
    return 1.0 if excess is None or excess == math.inf else excess / (1 + excess)


def meaning_of(claim: Claim) -> tuple[Fraction, Fraction]:
    """The least and the most that a claim can mean: a decimal may have been rounded."""
    value, slack = Fraction(claim), Fraction(0)
    if isinstance(claim, float):
        last_digit = Fraction(10) ** int(Decimal(repr(claim)).as_tuple().exponent)
        slack = max(CLAIM_TOLERANCE * abs(value), Fraction(0) if value % 1 == 0 else last_digit / 2)
    return value - slack, value + slack


def figures_to_json(figures: Mapping[str, Any]) -> dict[str, Any]:
    """An infinite excess is null. `exact` repeats the costs as fractions in text."""
    plain = {name: to_json_number(value) for name, value in figures.items()}
    trace = [[*map(to_json_number, step)] for step in figures["trace"]]
    exact = {name: None if figures[name] is None else str(figures[name]) for name in EXACT}
    return plain | {"trace": trace, "exact": exact}


def to_json_number(value: Any) -> Any:
    if isinstance(value, Fraction):
        return plain_number(value)
    return None if value == math.inf else value


def _number(value: Claim | None) -> float | None:
    return None if value is None else float(Fraction(value))


def _solver_status(low: float | None, high: float | None) -> str:
    if low is None:
        return "failed"
    return "optimal" if high == 0 else "suboptimal" if low > 0 else "unknown"


def _rules_label(problem: Problem) -> str:
    """`check` compares this with saved tables, so unlike a message it must not be reworded."""
    rules = problem.rules
    labels = {
        "no-overlap": not rules.overlap,
        f"max-strings={rules.max_strings}": rules.max_strings is not None,
        "free-tokens": rules.free_tokens,
        "require": bool(rules.require),
        "forbid": bool(rules.forbid),
        "allow": rules.allow is not None,
        f"escape={rules.escape}": rules.escape is not None,
        f"min-count={problem.min_count}": problem.min_count > 1,
        "weights": problem.corpus.is_weighted,
    }
    return " ".join(label for label, applies in labels.items() if applies)
