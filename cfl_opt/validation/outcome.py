"""`validate`, and what it returns: someone else's solution beside the optimum."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any

import msgspec

from .._support.json_files import header
from .._support.moved import PickledByFields
from .._support.rationals import plain_number, to_integer
from ..core.problem import Problem, require_problem
from ..core.result import Result
from ..core.tokenizer import String, Token
from ..errors import InputError
from ..formats.evidence import Attempt
from ..formats.suite import JSON_VERSION, Case, Row, figures_to_json
from ..relaxation.outcome import Relaxation, lp_figures
from .advice import Advice, Move, Swap, advise
from .contender import Command, Contender, Solver
from .judge import Judge
from .references import solve_lp, solve_reference
from .solution import read_answer


def _figure(name: str, meaning: str) -> Any:
    return property(lambda self: self._figures[name], doc=meaning)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(PickledByFields):
    """A solver's best answer beside the optimum, which lies between `lower_bound` and `best_known`.

    Every figure about the answer is None if it is not `feasible`.

    Attributes
    ----------
    reference : Result
        The optimum, or the best cover and bound that were found.
    record : dict
        The run, as the index of a suite's evidence has it.
    solution : Result or None
        The best cover that was handed in.
    encoded : Result or None
        The cheapest cover by the solution's strings.
    unused : tuple of strings
        The listed strings that no pointer uses. As in the program, they cost nothing.
    fractional : Relaxation or None
        The best fractional cover, as repaired. Without a `solution`, it is judged against the LP.
    relaxation : Relaxation or None
        The LP's own solution, where there is a `fractional` one to judge.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> cfl.validate(problem, ["ma", "na"]).dictionary_excess
    (Fraction(2, 1), Fraction(2, 1))
    >>> cfl.validate(problem, {"dictionary": ["mana"], "lower_bound": 7}).false_claims
    {'lower_bound': '7 is claimed; a cover costs 6'}
    """

    reference: Result
    record: dict[str, Any]
    solution: Result | None = None
    encoded: Result | None = None
    unused: tuple[String, ...] = ()
    fractional: Relaxation | None = None
    relaxation: Relaxation | None = None

    feasible = _figure("feasible", "Whether some answer covers the corpus and keeps every rule.")
    error = _figure("error", "How the solver failed, or which rule its answer breaks; or None.")
    objective = _figure("objective", "The best answer's cost, worked out again from its cover.")
    best_known = _figure("best_known", "The least cost seen, the reference's or the solver's.")
    lower_bound = _figure("lower_bound", "No cover costs less.")
    solver_status = _figure(
        "solver_status",
        "``optimal``, ``suboptimal``, ``failed``, or ``unknown`` if nothing beats the answer but "
        "the bound leaves room.",
    )
    reference_status = _figure(
        "reference_status", "``optimal`` if the optimum is known, whatever the answer costs."
    )
    excess_low = _figure("excess_low", "The least that (objective − optimum) / optimum can be.")
    excess_high = _figure("excess_high", "The most that it can be, which may be infinite.")
    parse_excess = _figure("parse_excess", "What better pointers into the same strings would save.")
    proved_bound = _figure("proved_bound", "What the solver's token prices prove, if it gave any.")
    seconds = _figure("seconds", "The solver's time, if one was run.")
    seconds_to_best = _figure("seconds_to_best", "When its best answer came.")
    primal_integral = _figure("primal_integral", "The mean primal gap over the timeout, if any.")
    trace = _figure("trace", "(seconds, cost, `excess_high`) at each improvement.")
    dictionary_size = _figure("dictionary_size", "The strings that the answer uses, or its Σ z.")
    best_dictionary_size = _figure("best_dictionary_size", "Those of the best known cover.")
    lp_objective = _figure("lp_objective", "The LP's value, where there is a `relaxation`.")

    @property
    def problem(self) -> Problem:
        """The problem that was solved."""
        return self.reference.problem

    @property
    def false_claims(self) -> dict[str, str]:
        """Which of ``objective``, ``lower_bound`` and ``prices`` are certainly false, and why."""
        return self._row.false_claims

    @property
    def dictionary_excess(self) -> tuple[Fraction, Fraction] | None:
        """The least and the most cost that only another dictionary could save."""
        low, high = (self._figures[f"dictionary_excess_{end}"] for end in ("low", "high"))
        return None if low is None else (low, high)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The best single adds and drops that keep the rules, as (action, string, saving).

        A saving comes on top of `parse_excess`.
        """
        return self._advice.moves

    @property
    def swaps(self) -> tuple[Swap, ...]:
        """The best exchanges of one string, as (add, drop, saving)."""
        return self._advice.swaps

    def summary(self) -> dict[str, Any]:
        """The figures as JSON values, with no advice. ``exact`` has the costs as fractions."""
        return figures_to_json(self._figures)

    def to_json(self) -> dict[str, Any]:
        """What ``validate --json`` prints: the summary, ``unused``, ``moves`` and ``swaps``."""
        moves = [
            {"action": action, "string": list(string), "saving": plain_number(saving)}
            for action, string, saving in self.moves
        ]
        swaps = [
            {"add": list(add), "drop": list(drop), "saving": plain_number(saving)}
            for add, drop, saving in self.swaps
        ]
        lists = {"unused": [list(s) for s in self.unused], "moves": moves, "swaps": swaps}
        return header("validation", JSON_VERSION) | self.summary() | lists

    def __repr__(self) -> str:
        found = f"objective={self.objective}" if self.feasible else f"error={self.error!r}"
        return f"Validation({found}, best_known={self.best_known}, lower_bound={self.lower_bound})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "record" not in state:  # from release 0.1.0
            state["record"] = {"seconds": state["seconds"], "error": state["error"]}
            if (covers := (state["solution"], state["encoded"]))[0] is not None:
                state["record"]["costs"] = [str(one.objective) for one in covers]
                state["record"]["sizes"] = [one.cover.size for one in covers]
        super().__setstate__(state)

    @cached_property
    def _row(self) -> Row:
        attempt, best = msgspec.convert(self.record, Attempt), self.reference
        lp = None if self.relaxation is None else lp_figures(self.relaxation)
        bound = best.lower_bound or Fraction(0)
        case = Case("", self.problem, best.objective, bound, best.cover.size, lp)
        return Row("", case.after([attempt]), attempt)

    @cached_property
    def _figures(self) -> dict[str, Any]:
        return self._row.figures()

    @cached_property
    def _advice(self) -> Advice:
        if self.encoded is None or self.encoded.objective == self.lower_bound:
            return Advice()
        return advise(self.encoded)


def beside(reference: Result, judge: Judge, time_limit: float | None = 60) -> Validation:
    """`time_limit` is for the LP, which only a fractional answer needs."""
    lp = judge.fractional and solve_lp(judge.problem, time_limit)
    record = msgspec.to_builtins(judge.record)
    covers = judge.solution, judge.encoded, judge.unused, judge.fractional
    validation = Validation(reference, record, *covers, lp)
    validation.summary()  # refuses now a reference whose bound is false
    return validation


def validate(
    problem: Problem,
    dictionary: Iterable[Sequence[Token]]
    | Mapping[str, Any]
    | Result
    | PathLike[str]
    | None = None,
    pointers: Iterable[Iterable[Sequence[int]]] | None = None,
    *,
    solver: Solver | None = None,
    command: Command | None = None,
    timeout: float | None = None,
    seed: int = 0,
    reference: Result | None = None,
    time_limit: float | None = 60,
) -> Validation:
    """Rescore a solution under the problem's rules, and compare it with the optimum.

    Give exactly one of `dictionary`, `solver` and `command`.

    Parameters
    ----------
    dictionary : iterable of strings, dict, Result or Path, optional
        Each string is a tuple of tokens, or text to be tokenised like the corpus. A dict has
        ``dictionary``, and perhaps ``pointers``, ``weights``, ``objective``, ``lower_bound`` and
        ``prices``. A file holds JSON, or one string a line.
    pointers : iterable, optional
        For each document, its (start, index into `dictionary`) pairs. Without them, the cheapest
        are found.
    solver : callable or str, optional
        A method's name, or a function from the problem to an answer: strings, such a dict or a
        `Result`. It gets the keywords ``seed``, ``seconds`` and ``report`` if it takes them, and
        may call ``report(answer)`` at each improvement.
    command : str or list of str, optional
        A program that reads an instance file, from the path that replaces ``{}`` or else from
        standard input, and prints answers as JSON. ``{seed}`` and ``{seconds}`` are replaced too.
    timeout : float, optional
        The seconds that a solver or a command has. Then its best answer so far counts.
    reference, time_limit
        The optimum, or a cover and a bound. By default ``exact`` finds it, within the time limit.

    Returns
    -------
    Validation
        It is not `feasible` if the solver fails or the solution breaks a rule; `error` says which.

    Raises
    ------
    InputError
        If an argument is malformed, or the reference is for another problem or has a false bound.
    InfeasibleError
        If the problem has no cover at all.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, validate
    >>> problem = Problem(Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> report = validate(problem, ["ma", "na"])
    >>> report
    Validation(objective=8, best_known=6, lower_bound=6)
    >>> report.moves[0]
    Move(action='add', string=('m', 'a', 'n', 'a'), saving=Fraction(2, 1))
    """
    require_problem(problem, "validate", ", …")
    if sum(given is not None for given in (dictionary, solver, command)) != 1:
        raise InputError("give one of: a dictionary, a solver or a command")
    if pointers is not None and (dictionary is None or isinstance(dictionary, Result | PathLike)):
        raise InputError("pointers go with a list of strings")
    if reference is not None and reference.problem != problem:
        raise InputError("the reference solves another problem")

    judge = Judge(problem)
    if dictionary is None:
        judge.run(Contender.of(solver, command, timeout), to_integer(seed, "the seed", least=0))
    elif isinstance(dictionary, PathLike):
        judge.take(read_answer(problem.corpus, dictionary))
    elif pointers is not None:
        judge.take({"dictionary": dictionary, "pointers": pointers})
    else:
        judge.take(dictionary)
    return beside(reference or solve_reference(problem, time_limit=time_limit), judge, time_limit)
