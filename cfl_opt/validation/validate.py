"""`validate`: someone else's solution against the optimum."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ..cover import Cover, Spans
from ..encoding import encode
from ..errors import InputError
from ..problem import Problem, require_problem
from ..result import Result
from ..solving import solve
from ..tokenizer import String, Token
from .commands import SolverFailed
from .contender import Command, Contender, Solver
from .outcome import Validation
from .solution import Pointers, Solution, read_solution, to_solution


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
    """Rescore a solution, and compare it with the optimum. Give one of:

    - `dictionary`: strings, each a tuple of tokens or text to be tokenised like the corpus, with
      or without `pointers` (for each document, its (start, index) pairs); or a `Result`; or the
      `Path` of a file. Without pointers, the cheapest are found.
    - `solver`: a method's name, or a function from the problem to a list of strings, to a dict
      with `dictionary` and `pointers`, or to a `Result`.
    - `command`: a program that reads an instance file, from the path that replaces `{}` or else
      from standard input, and prints such a dict as JSON.

    A solver that fails, or outlasts `timeout` seconds, gives a validation that is not `feasible`.
    The optimum comes from `reference`, or else from `exact` within `time_limit` seconds.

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

    def optimum() -> Result:
        return reference or solve_reference(problem, time_limit=time_limit)

    if dictionary is None:
        return judge_solver(problem, Contender.of(solver, command, timeout), optimum)
    if isinstance(dictionary, PathLike):
        return judge(read_solution(problem.corpus, dictionary), optimum())
    answer = dictionary if pointers is None else {"dictionary": dictionary, "pointers": pointers}
    return judge(to_solution(problem.corpus, answer), optimum())


def solve_reference(problem: Problem, **limits: Any) -> Result:
    result = solve(problem, **limits)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return result


def judge_solver(
    problem: Problem, contender: Contender, reference: Callable[[], Result]
) -> Validation:
    started = time.perf_counter()
    try:
        solution, failure = contender.attempt(problem), None
    except SolverFailed as error:
        solution, failure = None, str(error)
    seconds = time.perf_counter() - started
    if solution is None:
        return Validation(reference(), error=failure, seconds=seconds)
    return replace(judge(solution, reference()), seconds=seconds)


def judge(solution: Solution, reference: Result) -> Validation:
    problem = reference.problem
    try:
        if solution.pointers is None:
            given = encoded = encode(problem, solution.dictionary)
        else:
            spans = _spans(problem, solution.dictionary, solution.pointers)
            cover = Cover.from_spans(problem.corpus, spans)
            given = Result(problem, cover, None, "outside", "converged")
            encoded = encode(problem, given.dictionary)
    except InputError as error:
        return Validation(reference, error=str(error))
    if encoded.objective < (reference.lower_bound or 0):
        raise InputError(f"the reference's lower bound is false: a cover costs {encoded.objective}")
    used = set(given.dictionary)
    unused = tuple(string for string in dict.fromkeys(solution.dictionary) if string not in used)
    return Validation(reference, given, encoded, unused=unused)


def _spans(problem: Problem, dictionary: Sequence[String], pointers: Pointers) -> Spans:
    """Refuses the first pointer that is wrong, by name. One that is listed twice counts once."""
    corpus = problem.corpus
    if len(pointers) != len(corpus):
        raise InputError(f"there are {len(pointers)} lists of pointers for {len(corpus)} documents")
    spans = set()
    for number, (offset, document) in enumerate(
        zip(corpus.offsets.tolist(), corpus.documents, strict=False)
    ):
        for start, index in pointers[number]:
            if fault := _fault(problem.k, document, dictionary, start, index):
                raise InputError(f"pointer [{start}, {index}] of document {number} {fault}")
            spans.add((offset + start, len(dictionary[index])))
    return Spans(*np.array(list(spans), dtype=np.int64).reshape(-1, 2).T)


def _fault(k: int, document: String, dictionary: Sequence[String], start: int, index: int) -> str:
    if not 0 <= index < len(dictionary):
        return f"names no string: the dictionary has {len(dictionary)}, numbered from 0"
    string = dictionary[index]
    if not 1 <= len(string) <= k:
        return f"stands for {string!r:.80}, which must have 1 to k = {k} tokens"
    if not 0 <= start <= len(document) - len(string):
        return f"lies outside its {len(document)} tokens"
    if (text := document[start : start + len(string)]) != string:
        return f"stands for {string!r:.80}, but the text there is {text!r:.80}"
    return ""
