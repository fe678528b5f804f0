"""`optima`: all the optimal dictionaries of a problem."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .._support.clock import Clock
from .._support.json_files import header
from .._support.rationals import plain_number, to_integer, to_seconds
from ..core.problem import Problem, require_problem
from ..core.result import Result
from ..core.tokenizer import String, token_order
from ..formats.instance import statement_to_json
from ..kernels import interrupts
from ..kernels.team import Team
from ..solvers.exact.enumeration import optimal_dictionaries
from ..solvers.presolve import presolve
from ..solvers.run import Stop
from ..solvers.solving import solve


@dataclass(frozen=True, eq=False, repr=False)
class Optima:
    """What `optima` returns.

    Attributes
    ----------
    result : Result
        One best cover. If it is not `optimal`, no dictionary is listed.
    dictionaries : tuple
        Distinct optimal dictionaries, each a sorted tuple of strings.
    stop_reason : str
        `proved` if these are all; else `limit`, `time_limit`, `interrupted`, `precision` or `size`.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, optima
    >>> optima(Problem(Corpus.from_texts(["aa"], unit="char")))
    Optima(2 dictionaries, objective=3, complete=True)
    """

    result: Result
    dictionaries: tuple[tuple[String, ...], ...]
    stop_reason: str

    @property
    def complete(self) -> bool:
        """Whether there is no other optimal dictionary."""
        return self.stop_reason == "proved"

    @property
    def objective(self) -> Fraction:
        """What each of them costs."""
        return self.result.objective

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/optima` object that ``cfl-opt optima --json`` prints."""
        return {
            **header("optima"),
            **statement_to_json(self.result.problem),
            "objective": plain_number(self.objective),
            "exact": {"objective": str(self.objective)},
            "status": self.result.status,
            "complete": self.complete,
            "stop_reason": self.stop_reason,
            "dictionaries": [[list(string) for string in each] for each in self.dictionaries],
        }

    def __repr__(self) -> str:
        count = len(self.dictionaries)
        return f"Optima({count} dictionaries, objective={self.objective}, complete={self.complete})"


def optima(
    problem: Problem, limit: int = 100, *, time_limit: float | None = 60, threads: int | None = None
) -> Optima:
    """List the distinct optimal dictionaries, and say whether that is all of them.

    A dictionary is the strings that an optimal cover uses, with the required ones. The problem
    may have any rules.

    Parameters
    ----------
    limit : int
        The most dictionaries to list.
    time_limit : float or None
        Seconds in all. At the limit, or on Ctrl-C, you get those found so far.
    threads : int, optional
        For finding the optimum; by default every core.

    Raises
    ------
    InfeasibleError
        If no cover keeps the rules.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, optima
    >>> found = optima(Problem(Corpus.from_texts(["thatthat"], unit="char"), lam=0))
    >>> [["".join(string) for string in each] for each in found.dictionaries], found.complete
    ([['a', 'h', 't'], ['ha', 't']], True)
    """
    require_problem(problem, "optima")
    limit, clock = to_integer(limit, "the limit", least=1), Clock(to_seconds(time_limit))
    best = solve(problem, time_limit=time_limit, threads=threads)
    if best.status != "optimal":
        return Optima(best, (), best.stop_reason)

    def checkpoint() -> None:
        if clock.left <= 0:
            raise Stop("time_limit")

    found, reason = {frozenset(best.dictionary)}, best.stop_reason
    try:
        if reason == "proved" and problem.corpus.token_count:
            plain = problem.with_lam(_equivalent_lam(problem))
            optimum = best.cover.cost(plain)
            presolved = presolve(plain, Team(1, checkpoint), fold=False, known_cost=optimum)
            if presolved.units.is_rounded:
                raise Stop("precision")
            with interrupts.guarded():
                for dictionary in optimal_dictionaries(presolved, optimum):
                    if dictionary not in found and len(found) == limit:
                        raise Stop("limit")
                    found.add(dictionary)
    except Stop as stop:
        reason = stop.reason
    except KeyboardInterrupt:
        reason = "interrupted"

    def order(string: String) -> list[Any]:
        return [*map(token_order, string)]

    listed = (tuple(sorted(dictionary, key=order)) for dictionary in found)
    return Optima(best, tuple(sorted(listed, key=lambda each: [*map(order, each)])), reason)


def _equivalent_lam(problem: Problem) -> Fraction:
    """A simple λ with the same optimal covers, since 0.1 + 0.2 or 1e-30 would overflow 64 bits.

    Counted in the steps of the two costs, optimal covers tie only at a λ of p/q, where p and q are
    at most the dearest dictionary and the dearest pointers. Continued fractions close in on λ. From
    the first whose p or q is greater, no such tie lies on the way to λ.
    """
    steps, dearest = problem.effective_costs.steps, problem.effective_costs.dearest
    if not (problem.lam and all(steps)):
        return Fraction(bool(problem.lam))
    most = [cost // step for cost, step in zip(dearest, steps, strict=True)]
    rest, older, newer = problem.lam * steps[1] / steps[0], (0, 1), (1, 0)
    while True:
        whole, part = divmod(rest, 1)
        past = min(
            (m - old) // new + 1 for m, old, new in zip(most, older, newer, strict=True) if new
        )
        p, q = (old + min(whole, past) * new for old, new in zip(older, newer, strict=True))
        if past <= whole or not part:
            return Fraction(p, q) * steps[0] / steps[1]
        rest, older, newer = 1 / part, newer, (p, q)
