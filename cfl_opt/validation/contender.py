"""Run a solver that we do not trust: a command, a Python function, or one of our own methods.

While it runs, we only note what it hands in and when. Reading and scoring come afterwards.
"""

import inspect
import math
import os
import pickle
import re
import shlex
import shutil
import sys
import tempfile
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, count
from pathlib import Path
from typing import IO, Any, NamedTuple

import cloudpickle

from .._support.child import Child, Report
from .._support.clock import Clock
from .._support.json_files import parse_json, write_json
from .._support.processes import Process
from .._support.rationals import to_seconds
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.result import Result
from ..core.spans import Spans
from ..errors import InputError
from ..formats.instance import instance_to_json
from ..solvers.methods import METHODS
from .solution import snapshot

Solver = Callable[..., Any] | str
Command = str | Sequence[str]
Solvers = Solver | Sequence[Solver] | Mapping[str, Solver]
Commands = Command | Mapping[str, Command]
Entry = tuple[object, Solver | None, Command | None]  # a name or None, and one of the two

GRACE_SECONDS = 2  # after SIGTERM
STARTUP_SECONDS = 120  # for a function's process to load its modules, which is off its clock
POLL_SECONDS = 0.05
MAX_OUTPUT_BYTES = 2**28
_PLACEHOLDER = re.compile(r"\{(|seed|seconds)\}")
# A value that opens with a bracket alone goes on until that closes. Any other is one line.
_VALUE = re.compile(rb"(?ms)^[{[]\r?$.*?(?:^[}\]]|\Z)|\S[^\n]*")


class Output(NamedTuple):
    """Each answer has its time. It is JSON text or, from one of our methods, a cover's spans."""

    answers: Iterable[tuple[float, bytes | Spans]]
    seconds: float
    timed_out: bool = False
    failure: str | None = None  # such as a crash, after which no answer counts


@dataclass(frozen=True)
class Contender:
    """Exactly one of `solver` and `command`, and the seconds that it has for one run."""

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
            pickled(solver)
        return cls(solver, None if command is None else _words(command), to_seconds(timeout))

    @property
    def name(self) -> str:
        if self.command is not None:
            return " ".join(Path(x).name for x in self.command if not _PLACEHOLDER.fullmatch(x))
        is_ours = isinstance(self.solver, str)
        return str(self.solver) if is_ours else getattr(self.solver, "__name__", "solver")

    def run(self, problem: Problem, seed: int) -> Output:
        if isinstance(self.solver, str):
            return _run_method(self.solver, problem, seed, self.timeout)
        if self.solver is not None:
            return _run_function(self.solver, problem, seed, self.timeout)
        with tempfile.TemporaryDirectory(prefix="cfl-opt-") as folder:
            return _run_command(self.command or (), problem, seed, self.timeout, Path(folder))


def entries_of(solvers: Solvers | None, commands: Commands | None) -> list[Entry]:
    def named(given: Any, are_several: bool) -> Iterable[tuple[object, Any]]:
        if isinstance(given, Mapping):
            return given.items()
        return [(None, one) for one in (given if are_several else [given]) if one is not None]

    is_list = isinstance(solvers, Sequence) and not isinstance(solvers, str)
    entries: list[Entry] = [(name, one, None) for name, one in named(solvers, is_list)]
    return entries + [(name, None, one) for name, one in named(commands, False)]


def line_up(entries: Iterable[Entry], timeout: float | None) -> dict[str, Contender]:
    """Solvers that would share a name, as two lambdas do, are numbered."""
    lineup: dict[str, Contender] = {}
    for given, solver, command in entries:
        contender = Contender.of(solver, command, timeout)
        name = contender.name if given is None else str(given)
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        lineup[next(free for free in numbered if free not in lineup)] = contender
    if not lineup:
        raise InputError("give a solver or a command")
    return lineup


def pickled(function: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(function))
    except (pickle.PicklingError, TypeError) as error:
        need = "a solver must be picklable to have a timeout or resume"
        raise InputError(f"{need}: {error}") from None


def split_words(command: str) -> list[str]:
    """Split as a POSIX shell does, except that on Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)


def _words(command: Command) -> tuple[str, ...]:
    try:
        words = split_words(command) if isinstance(command, str) else list(map(os.fspath, command))
    except ValueError as error:
        raise InputError(f"cannot split the command into words: {error}") from None
    if not words or not shutil.which(words[0]):
        raise InputError(f"the command must start with a program that can be run: {command!r:.80}")
    return tuple(words)


def _run_method(method: str, problem: Problem, seed: int, timeout: float) -> Output:
    _warm_up(method)
    answers: list[tuple[float, bytes | Spans]] = []
    clock = Clock()

    def on_cover(spans: Spans) -> None:
        answers.append((clock.spent, spans))

    try:
        result = _solve(problem, method, time_limit=timeout, seed=seed, on_cover=on_cover)
    except InputError as error:
        return Output([], clock.spent, failure=str(error))
    seconds = clock.spent
    answers.append((seconds, result.cover.spans))
    if result.lower_bound is not None:
        answers.append((seconds, snapshot(problem, {"lower_bound": result.lower_bound})))
    return Output(answers, seconds, result.stop_reason == "time_limit")


@cache
def _warm_up(method: str) -> None:
    """Loading the libraries of one of our methods is no part of its time."""
    _solve(Problem(Corpus.from_texts(["abab"], "char")), method)


def _solve(problem: Problem, method: str, **options: Any) -> Result:
    from ..solvers import run, solving  # which a function's process need not load

    result = solving.solve_with(problem, run.Options(method, prove=False, **options))
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return result


def _run_function(
    solver: Callable[..., Any], problem: Problem, seed: int, timeout: float
) -> Output:
    """Only a process can be stopped when it hangs, or survived when it crashes."""
    heard: list[Any] = []  # None as the function starts, then answers, and last an `Output`
    call = solver, problem, seed, timeout
    with Child(_call, *call, receive=heard.append, in_process=timeout == math.inf) as child:
        loading = Clock(STARTUP_SECONDS)
        while not child.wait(POLL_SECONDS / 10) and not heard and loading.left > 0:
            pass
        clock = Clock()
        if timed_out := not child.wait(timeout):
            child.process.terminate(grace=0)  # a function hears it only if it sets a handler
            child.wait(GRACE_SECONDS)
        crash = child.failure and f"the solver failed: {child.failure}"
        ending = Output([], clock.seconds, failure=crash)
    if heard and isinstance(heard[-1], Output):
        ending = heard.pop()
    return Output(heard[1:], ending.seconds, timed_out, None if timed_out else ending.failure)


def _call(
    send: Report, solver: Callable[..., Any], problem: Problem, seed: int, limit: float
) -> None:
    last, size = b"", 0

    def report(answer: object) -> None:
        nonlocal last, size
        at, last = clock.spent, snapshot(problem, answer)
        if (size := size + len(last)) > MAX_OUTPUT_BYTES:
            raise OverflowError(f"it reported more than {MAX_OUTPUT_BYTES:,} bytes")
        send((at, last))

    keywords = _taken_by(solver, {"seed": seed, "seconds": limit, "report": report})
    send(None)
    clock = Clock()
    try:
        if (answer := solver(problem, **keywords)) is not None or not last:
            report(list(answer) if isinstance(answer, Iterator) else answer)
    except (Exception, SystemExit) as error:
        send(Output([], clock.spent, failure=f"the solver raised {error!r:.200}"))
    else:
        send(Output([], clock.spent))


def _taken_by(solver: Callable[..., Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """Those that it names, or all for `**options`. A wrapper's `*args, **kwargs` names nothing."""
    with suppress(TypeError, ValueError):  # a built-in function may have no signature
        parameters = list(inspect.signature(solver).parameters.values())
        kinds = {parameter.kind.name for parameter in parameters}
        if "VAR_KEYWORD" in kinds and "VAR_POSITIONAL" not in kinds:
            return keywords
        return {x.name: keywords[x.name] for x in parameters[1:] if x.name in keywords}
    return {}


def _run_command(
    command: Sequence[str], problem: Problem, seed: int, timeout: float, folder: Path
) -> Output:
    given, log = folder / "instance.json", folder / "stderr"
    write_json(given, instance_to_json(problem))
    values = {"": str(given), "seed": str(seed), "seconds": f"{timeout:.10g}"}
    program, *words = (_PLACEHOLDER.sub(lambda x: values[x[1]], word) for word in command)
    program = shutil.which(program) or program  # Windows itself would miss `solver` as solver.bat
    stdin = Path(os.devnull) if any("{}" in word for word in command) else given
    pieces: list[tuple[float, bytes]] = []
    size = 0

    def listen(_: object, stdout: IO[bytes]) -> None:
        nonlocal size
        while size <= MAX_OUTPUT_BYTES and (piece := os.read(stdout.fileno(), 2**16)):
            pieces.append((time.perf_counter() - process.started_at, piece))
            size += len(piece)

    def is_too_loud() -> bool:
        return size + log.stat().st_size > MAX_OUTPUT_BYTES

    try:
        with stdin.open("rb") as source, log.open("wb") as sink:
            process = Process([program, *words], listen, stdin=source, stderr=sink)
            with process:
                left, timed_out = timeout, False
                while not (process.wait(min(POLL_SECONDS, left)) or is_too_loud()):
                    left = process.started_at + timeout - time.perf_counter()
                    if timed_out := left < 0:
                        process.terminate(GRACE_SECONDS)
                        break
    except OSError as error:
        return Output([], 0.0, failure=f"the solver could not be started: {error.strerror}")

    failure = None
    if is_too_loud():
        failure = f"the solver printed more than {MAX_OUTPUT_BYTES:,} bytes"
    elif (status := process.status) and not timed_out:
        last_line = log.read_bytes().strip().rpartition(b"\n")[2].decode(errors="replace")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        failure = f"the solver {how}: {last_line:.200}".removesuffix(": ")
    seconds = max(process.ended_at - process.started_at, pieces[-1][0] if pieces else 0)
    return Output(_values_in(pieces), seconds, timed_out, failure)


def _values_in(pieces: Sequence[tuple[float, bytes]]) -> Iterator[tuple[float, bytes]]:
    """One JSON value in any layout, or else several. Each has the time of its last byte."""
    printed = b"".join(piece for _, piece in pieces)
    ends = list(accumulate(len(piece) for _, piece in pieces))
    try:
        parse_json(printed, "the output")
    except InputError:
        values: Iterable[tuple[int, bytes]] = ((x.end(), x[0]) for x in _VALUE.finditer(printed))
    else:
        values = [(len(printed.rstrip()), printed)]
    return ((pieces[bisect_left(ends, end)][0], value) for end, value in values)
