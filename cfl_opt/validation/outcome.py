"""What `validate` returns."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from .._support.json_files import header
from .._support.rationals import plain_number
from ..core.problem import Problem
from ..core.result import Result
from ..core.tokenizer import String
from ..errors import InputError
from ..formats.score import Score, SolverStatus
from .advice import Advice, Move, Swap, advise


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """A solution beside the optimum, which lies between `lower_bound` and `best_known`.

    Every figure about the solution is None if it is not `feasible`.

    Attributes
    ----------
    reference : Result
        The optimum, or the best cover and bound that were found.
    solution : Result or None
        The cover that was handed in.
    encoded : Result or None
        The cheapest cover by the solution's strings.
    error : str or None
        How the solver failed, or which rule the solution breaks.
    unused : tuple of strings
        The listed strings that no pointer uses. As in the program, they cost nothing.
    seconds : float or None
        The solver's time, if one was run.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> cfl.validate(problem, ["ma", "na"]).dictionary_excess
    (Fraction(2, 1), Fraction(2, 1))
    """

    reference: Result
    solution: Result | None = None
    encoded: Result | None = None
    error: str | None = None
    unused: tuple[String, ...] = ()
    seconds: float | None = None

    def __post_init__(self) -> None:
        require_true_bound(self._score)

    @property
    def problem(self) -> Problem:
        """The problem that was solved."""
        return self.reference.problem

    @property
    def feasible(self) -> bool:
        """Whether there is a solution, and it covers the corpus and keeps every rule."""
        return self.solution is not None

    @property
    def objective(self) -> Fraction | None:
        """The solution's cost, recomputed from its cover."""
        return None if self.solution is None else self.solution.objective

    @property
    def best_known(self) -> Fraction:
        """The cost of the cheapest cover seen, be it the reference's or the solver's."""
        return min(self.reference.objective, (self.encoded or self.reference).objective)

    @property
    def lower_bound(self) -> Fraction:
        """No cover costs less."""
        return self.reference.lower_bound or Fraction(0)

    @property
    def status(self) -> Literal["optimal", "feasible"]:
        """The reference's: ``optimal`` if the optimum is known, whatever the solution costs."""
        return self._score.status

    @property
    def solver_status(self) -> SolverStatus:
        """The solution's: ``optimal``, ``suboptimal``, ``failed``, or ``unknown``.

        It is unknown where no cheaper cover was found, but the bound leaves room for one.
        """
        return self._score.solver_status

    @property
    def excess_low(self) -> float | None:
        """The least that (objective − optimum) / optimum can be."""
        return self._score.shares()["excess_low"]

    @property
    def excess_high(self) -> float | None:
        """The most that it can be: infinite if the optimum may be 0 and the objective is not."""
        return self._score.shares()["excess_high"]

    @property
    def parse_excess(self) -> Fraction | None:
        """The cost that better pointers into the same dictionary would save."""
        return self._score.costs()["parse_excess"]

    @property
    def dictionary_excess(self) -> tuple[Fraction, Fraction] | None:
        """The least and the most cost that only another dictionary could save."""
        if self.encoded is None:
            return None
        return self.encoded.objective - self.best_known, self.encoded.objective - self.lower_bound

    @property
    def moves(self) -> tuple[Move, ...]:
        """The best single adds and drops that keep the rules, as (action, string, saving).

        A saving comes on top of `parse_excess`.
        """
        return self._advice.moves

    @property
    def swaps(self) -> tuple[Swap, ...]:
        """Where the budget is full, the best exchanges of one string, as (add, drop, saving)."""
        return self._advice.swaps

    def summary(self) -> dict[str, Any]:
        """Give the figures alone, with no advice.

        Returns
        -------
        dict
            JSON values. ``exact`` repeats the costs as fractions in text.
        """
        return self._score.to_json() | {"error": self.error, "seconds": self.seconds}

    def to_json(self) -> dict[str, Any]:
        """Give what ``cfl-opt validate --json`` prints.

        Returns
        -------
        dict
            A ``cfl-opt/validation`` object: the summary, ``unused``, ``moves`` and ``swaps``.
        """
        moves = [
            {"action": action, "string": list(string), "saving": plain_number(saving)}
            for action, string, saving in self.moves
        ]
        swaps = [
            {"add": list(add), "drop": list(drop), "saving": plain_number(saving)}
            for add, drop, saving in self.swaps
        ]
        lists = {"unused": [list(s) for s in self.unused], "moves": moves, "swaps": swaps}
        return header("validation") | self.summary() | lists

    def __repr__(self) -> str:
        found = f"objective={self.objective}" if self.feasible else f"error={self.error!r}"
        return f"Validation({found}, best_known={self.best_known}, lower_bound={self.lower_bound})"

    @property
    def _score(self) -> Score:
        encoded = None if self.encoded is None else self.encoded.objective
        return Score(self.objective, encoded, self.best_known, self.lower_bound)

    @cached_property
    def _advice(self) -> Advice:
        if self.encoded is None or self.encoded.objective == self.lower_bound:
            return Advice()
        return advise(self.encoded)


def require_true_bound(score: Score) -> None:
    if score.best_known < score.lower_bound:
        raise InputError(f"the reference's lower bound is false: a cover costs {score.best_known}")
