"""`validate`: someone else's solution against the optimum."""

from collections.abc import Iterable, Sequence
from os import PathLike

from ..core.problem import Problem, require_problem
from ..core.result import Result
from ..core.tokenizer import Token
from ..errors import InputError
from .contender import Command, Contender, Solver
from .judge import judge, judge_solver
from .outcome import Validation
from .references import solve_reference
from .solution import read_solution, to_solution


def validate(
    problem: Problem,
    dictionary: Iterable[Sequence[Token]] | Result | PathLike[str] | None = None,
    pointers: Iterable[Iterable[Sequence[int]]] | None = None,
    *,
    solver: Solver | None = None,
    command: Command | None = None,
    timeout: float | None = None,
    reference: Result | None = None,
    time_limit: float | None = 60,
) -> Validation:
    """Rescore a solution under the problem's rules, and compare it with the optimum.

    Give exactly one of `dictionary`, `solver` and `command`.

    Parameters
    ----------
    problem : Problem
    dictionary : iterable of strings, Result or Path, optional
        Each string is a tuple of tokens, or text to be tokenised like the corpus. A file holds
        JSON, or one string a line.
    pointers : iterable, optional
        For each document, its (start, index into `dictionary`) pairs. Without them, the cheapest
        are found.
    solver : callable or str, optional
        A method's name, or a function from the problem to a list of strings, to a dict with
        ``dictionary`` and ``pointers``, or to a `Result`.
    command : str or list of str, optional
        A program that reads an instance file, from the path that replaces ``{}`` or else from
        standard input, and prints such a dict as JSON.
    timeout : float, optional
        The seconds that a solver or a command has.
    reference : Result, optional
        The optimum, or a cover and a bound. By default it comes from ``exact``.
    time_limit : float or None
        The seconds that ``exact`` has.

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
    >>> from cfl_opt import Corpus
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

    if dictionary is None:
        judged = judge_solver(problem, Contender.of(solver, command, timeout))
    elif isinstance(dictionary, PathLike):
        judged = judge(problem, read_solution(problem.corpus, dictionary))
    else:
        with_pointers = {"dictionary": dictionary, "pointers": pointers}
        answer = dictionary if pointers is None else with_pointers
        judged = judge(problem, to_solution(problem.corpus, answer))
    return Validation(reference or solve_reference(problem, time_limit=time_limit), *judged)
