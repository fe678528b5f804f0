"""Turn what a solver hands in into a cover, or say why it is none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._support.clock import Clock
from .._support.tables import show_string
from ..core.corpus import Corpus
from ..core.cover import feasible_cover, require_permitted
from ..core.problem import Problem
from ..core.result import Result
from ..core.spans import Spans
from ..core.tokenizer import String
from ..errors import InputError
from ..solvers.encoding import encode
from .commands import SolverFailed
from .contender import Contender
from .solution import Pointers, Solution


class Judged(NamedTuple):
    """All of a `Validation` that needs no optimum."""

    solution: Result | None = None
    encoded: Result | None = None
    error: str | None = None
    unused: tuple[String, ...] = ()
    seconds: float | None = None


def judge_solver(problem: Problem, contender: Contender) -> Judged:
    contender.warm_up()
    clock = Clock()
    try:
        solution = contender.attempt(problem)
    except SolverFailed as error:
        return Judged(error=str(error), seconds=clock.spent)
    seconds = clock.spent
    return judge(problem, solution)._replace(seconds=seconds)


def judge(problem: Problem, solution: Solution) -> Judged:
    """A listed string that no pointer could stand for is merely unused."""
    listed, tokens = dict.fromkeys(solution.dictionary), set(problem.corpus.vocabulary)
    usable = [s for s in listed if 1 <= len(s) <= problem.k and tokens.issuperset(s)]
    try:
        require_permitted(problem, usable)
        for string in problem.require:
            if string not in listed:
                shown = as_text(problem.corpus, string)
                raise InputError(f"the string '{shown:.80}' is required, but is not listed")
        if solution.pointers is None:
            given = encoded = _encoded(problem, usable, solution.dictionary)
        else:
            cover = feasible_cover(problem, _spans(problem, solution.dictionary, solution.pointers))
            given = Result(problem, cover, None, "outside", "converged")
            encoded = encode(problem, given.dictionary)
    except InputError as error:
        return Judged(error=str(error))
    used = set(given.dictionary)
    return Judged(given, encoded, unused=tuple(s for s in listed if s not in used))


def as_text(corpus: Corpus, string: String) -> str:
    """A solver's string may hold tokens that are no bytes or no characters at all."""
    fits = {
        "byte": all(token in range(256) for token in string),
        "char": all(isinstance(token, str) and len(token) == 1 for token in string),
    }.get(corpus.unit, True)
    return show_string(string, corpus.unit if fits else "token")


def _encoded(problem: Problem, usable: Sequence[String], listed: Sequence[String]) -> Result:
    try:
        return encode(problem, usable)
    except InputError as error:
        if len(longest := max(listed, key=len, default=())) <= problem.k:
            raise
        shown = as_text(problem.corpus, longest)
        raise InputError(f"{error} ('{shown:.80}' is longer than k = {problem.k})") from None


def _spans(problem: Problem, dictionary: Sequence[String], pointers: Pointers) -> Spans:
    """Refuses the first pointer that is wrong, by name. One that is listed twice counts once.

    Where the problem has escapes, the tokens that no pointer covers are escaped.
    """
    corpus = problem.corpus
    if len(pointers) != len(corpus):
        raise InputError(f"there are {len(pointers)} lists of pointers for {len(corpus)} documents")
    spans = set()
    for number, (offset, document) in enumerate(
        zip(corpus.offsets.tolist(), corpus.documents, strict=False)
    ):
        for start, index in pointers[number]:
            if fault := _fault(problem, document, dictionary, start, index):
                raise InputError(f"pointer [{start}, {index}] of document {number} {fault}")
            spans.add((offset + start, len(dictionary[index])))
    if problem.escape is not None:
        covered = {at + offset for at, length in spans for offset in range(length)}
        spans.update((at, 0) for at in range(corpus.token_count) if at not in covered)
    return Spans(*np.array(list(spans), dtype=np.int64).reshape(-1, 2).T)


def _fault(
    problem: Problem, document: String, dictionary: Sequence[String], start: int, index: int
) -> str:
    if not 0 <= index < len(dictionary):
        return f"names no string: the dictionary has {len(dictionary)}, numbered from 0"
    string, corpus = dictionary[index], problem.corpus
    if not 1 <= len(string) <= problem.k:
        length = f"1 to k = {problem.k} tokens"
        return f"stands for '{as_text(corpus, string):.80}', which must have {length}"
    if not 0 <= start <= len(document) - len(string):
        return f"lies outside its {len(document)} tokens"
    if (text := document[start : start + len(string)]) != string:
        meant, found = as_text(corpus, string), as_text(corpus, text)
        return f"stands for '{meant:.80}', but the text there is '{found:.80}'"
    return ""
