"""Run a solver that we do not trust: a command, a Python function, or one of our own methods."""

import hashlib
import inspect
import math
import os
import pickle
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import cloudpickle

from .._support.child import Child, Report
from .._support.json_files import parse_json, write_json
from .._support.rationals import to_seconds
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..errors import InputError
from ..formats.instance import instance_to_json
from ..solvers.methods import METHODS
from ..solvers.solving import solve
from .commands import SolverFailed, output_of, split_words
from .solution import Solution, to_solution

Solver = Callable[[Problem], Any] | str
Command = str | Sequence[str]


@dataclass(frozen=True)
class Contender:
    """Exactly one of `solver` and `command`, and the seconds that it has for one instance."""

    # Saved rows are keyed by this class's pickle, so it must go on naming this module.
    __module__ = import_module("cfl_opt.analysis.outside").__name__

    solver: Solver | None
    command: tuple[str, ...] | None
    timeout: float

    @classmethod
    def of(
        cls, solver: Solver | None, command: Command | None, timeout: float | None
    ) -> "Contender":
        if (solver is None) == (command is None):
            raise InputError("give either a solver or a command")
        if solver is not None and not callable(solver) and solver not in tuple(METHODS):
            raise InputError(f"a solver must be a function or one of {', '.join(METHODS)}")
        if callable(solver) and to_seconds(timeout) < math.inf:
            _pickled(solver)
        return cls(solver, None if command is None else _words(command), to_seconds(timeout))

    @property
    def name(self) -> str:
        if self.command is not None:
            return " ".join(Path(word).name for word in self.command if word != "{}")
        return (
            self.solver
            if isinstance(self.solver, str)
            else getattr(self.solver, "__name__", "solver")
        )

    def fingerprint(self) -> str:
        """A digest that changes when the solver, or a file that its command names, is edited."""
        digest = hashlib.sha256(_pickled(self))
        names = [shutil.which(self.command[0]), *self.command[1:]] if self.command else []
        if callable(self.solver):
            names.append(getattr(inspect.getmodule(self.solver), "__file__", None))
        for name in filter(None, names):
            with suppress(OSError):
                status = Path(name).stat()
                if Path(name).is_file():
                    digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
        return digest.hexdigest()

    def require_keeps_rules(self, problem: Problem) -> None:
        """For a search: a method's refusal of a rule is no fault that some text brings out."""
        for rule in problem.rules.names:
            if isinstance(self.solver, str) and rule not in METHODS[self.solver].keeps:
                raise InputError(f"{self.solver} cannot keep the rule {rule}: try another method")

    def warm_up(self) -> None:
        """Loading the libraries of one of our methods is no part of its time."""
        if isinstance(self.solver, str):
            _solve_a_toy(self.solver)

    def attempt(self, problem: Problem) -> Solution:
        try:
            return to_solution(problem.corpus, self._answer(problem))
        except InputError as error:
            raise SolverFailed(str(error)) from None

    def _answer(self, problem: Problem) -> object:
        if isinstance(self.solver, str):
            result = solve(problem, self.solver, time_limit=self.timeout, threads=1)
            if result.stop_reason == "interrupted":
                raise KeyboardInterrupt
            return result
        if self.solver is None:
            return _printed_by(self.command or (), problem, self.timeout)
        if self.timeout == math.inf:
            return _called(self.solver, problem)
        return _called_apart(self.solver, problem, self.timeout)


@cache
def _solve_a_toy(method: str) -> None:
    toy = Problem(Corpus.from_texts(["abab"], "char"))
    if solve(toy, method, threads=1).stop_reason == "interrupted":
        raise KeyboardInterrupt


def _printed_by(command: tuple[str, ...], problem: Problem, timeout: float) -> object:
    with tempfile.TemporaryDirectory(prefix="cfl-opt-") as folder:
        given = Path(folder, "instance.json")
        write_json(given, instance_to_json(problem))
        words = tuple(word.replace("{}", str(given)) for word in command)
        stdin = given if words == command else Path(os.devnull)
        printed = output_of(words, stdin, Path(folder), timeout)
    opening = printed[:40].decode(errors="replace")
    return parse_json(printed, f"what the solver printed ({opening!r})")


def _called_apart(solver: Callable[[Problem], Any], problem: Problem, timeout: float) -> object:
    """Only a process can be stopped when it hangs, or survived when it crashes."""

    def work(report: Report) -> None:
        report(to_solution(problem.corpus, _called(solver, problem))._asdict())

    answers: list[object] = []
    with Child(work, receive=answers.append, in_process=False) as child:
        has_ended = child.wait(timeout)
    if answers:
        return answers[0]
    if not has_ended:
        raise SolverFailed(f"the solver gave no answer within {timeout:g} s")
    failure = str(child.failure).removeprefix(f"{SolverFailed.__name__}: ")
    raise SolverFailed(failure if failure != child.failure else f"the solver failed: {failure}")


def _called(solver: Callable[[Problem], Any], problem: Problem) -> object:
    try:
        answer = solver(problem)
        return list(answer) if isinstance(answer, Iterator) else answer
    except (Exception, SystemExit) as error:
        raise SolverFailed(f"the solver raised {error!r:.200}") from error


def _pickled(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"a solver must be picklable to have a timeout or resume: {error}"
        ) from None


def _words(command: Command) -> tuple[str, ...]:
    try:
        words = split_words(command) if isinstance(command, str) else list(map(os.fspath, command))
    except ValueError as error:
        raise InputError(f"cannot split the command into words: {error}") from None
    if not words or not shutil.which(words[0]):
        raise InputError(f"the command must start with a program that can be run: {command!r:.80}")
    return tuple(words)
