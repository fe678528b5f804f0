"""A suite's table: a row for each solver and problem."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ..core.problem import Problem
from .score import Score

# Programs read suite.csv by position too, so columns are only ever added at the end.
COLUMNS = (
    *("solver", "instance", "tokens", "k", "lam", "costs", "feasible", "status"),
    *("objective", "best_known", "lower_bound", "parse_excess"),
    *("dictionary_excess_low", "dictionary_excess_high", "excess_low", "excess_high"),
    *("seconds", "error", "solver_status", "rules"),
)


class Case(NamedTuple):
    """A problem of the suite, with its reference's cost and bound."""

    name: str
    problem: Problem
    best_known: Fraction
    lower_bound: Fraction


class Attempt(NamedTuple):
    """What one solver made of one case. The costs are those of a `Score`."""

    objective: Fraction | None
    encoded: Fraction | None
    seconds: float
    error: str | None


class SuiteRow(NamedTuple):
    solver: str
    case: Case
    attempt: Attempt
    score: Score

    def cells(self) -> dict[str, Any]:
        """The row by `COLUMNS`, with λ and the costs as fractions."""
        exact = {"lam": self.case.problem.lam, **self.score.costs(), **self.score.shares()}
        values = self.to_json() | exact
        return {column: values[column] for column in COLUMNS}

    def to_json(self) -> dict[str, Any]:
        problem, figures = self.case.problem, self.score.to_json()
        figures["exact"]["lam"] = str(problem.lam)
        return {
            "solver": self.solver,
            "instance": self.case.name,
            "tokens": problem.corpus.token_count,
            "k": problem.k,
            "lam": str(problem.lam),
            "costs": problem.costs.model,
            "rules": _rules_label(problem),
            "seconds": self.attempt.seconds,
            "error": self.attempt.error,
            **figures,
        }


def suite_rows(
    cases: Sequence[Case], attempts: Mapping[str, Sequence[Attempt]]
) -> Iterator[SuiteRow]:
    """Each solver's rows in turn. One that beats an open reference does so for all solvers."""
    best = [
        min([case.best_known, *(a.encoded for a in tried if a.encoded is not None)])
        for case, *tried in zip(cases, *attempts.values(), strict=True)
    ]
    for solver, own in attempts.items():
        for case, attempt, best_known in zip(cases, own, best, strict=True):
            score = Score(attempt.objective, attempt.encoded, best_known, case.lower_bound)
            yield SuiteRow(solver, case, attempt, score)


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
        "weights": problem.corpus.is_weighted,
    }
    return " ".join(label for label, applies in labels.items() if applies)
