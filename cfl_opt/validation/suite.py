"""`validate_suite`: solvers over many instances, values of λ and seeds."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from .._support.rationals import Number, to_integer, to_seconds
from ..analysis.batch import Task, run_rows
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from ..formats import summary
from ..formats.evidence import Attempt
from ..formats.suite import Case, Row, suite_rows
from ..formats.sweep import LpFigures
from .contender import Commands, Contender, Solvers, entries_of, line_up
from .folder import Json, SavedRuns, guarded, publish, to_table, write_evidence
from .judge import Judge
from .references import Instances, Named, instance_files, lp_for, reference_for, suite_cases

if TYPE_CHECKING:
    import pandas as pd


class Plan(NamedTuple):
    limits: Mapping[str, Any]  # the options of `solve` for the references
    prove: bool = True
    repeats: int = 1
    jobs: int = 1
    scheduler: str | None = None


def validate_suite(
    solver: Solvers | None = None,
    instances: Instances | None = None,
    lams: Iterable[Number] | str | None = None,
    *,
    command: Commands | None = None,
    timeout: float | None = 60,
    repeats: int = 1,
    time_limit: float | None = 60,
    prove: bool = True,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Judge one solver or several against the optima of many problems.

    Parameters
    ----------
    solver : callable, str, list or dict, optional
        A solver as in `validate`, a list of them, or a dict from names to them.
    instances : str, path or dict, optional
        A folder with one instance in each file; a dict from names to corpora or problems; a
        bundled suite, ``plain`` (the default) or ``rules``; or a benchmark of `cfl_opt.datasets`,
        ``reference``, ``hard``, ``vocabularies`` or ``fsst``.
    lams : iterable of numbers or str, optional
        By default a problem's own λ, and 1/4, 1 and 4 for a corpus.
    command : str, list of str or dict, optional
        A program as in `validate`, or a dict from names to programs.
    timeout : float or None
        The seconds that a solver has for each problem. A function runs in a process of its own,
        unless this is None.
    repeats : int
        The runs of each solver on each problem. Their seeds count from 0.
    time_limit : float or None
        The seconds spent on each optimum, and each LP, that is neither bundled nor cached.
    prove : bool
        Keep the whole proof of each optimum, so that `check` need not take a bound on trust.
    out : path, optional
        A folder for the tables, the figures and each instance, solution and proof. `check`
        verifies it. A run that was killed resumes from there.
    force : bool
        Replace files in `out` that no suite wrote.
    jobs, scheduler
        The rows to work on at once, or −1 for every core; or the address of a Dask cluster.

    Returns
    -------
    pandas.DataFrame
        A row for each solver, instance, λ and seed, with the figures of `validate` and of the LP.
        A solver that crashes, or has no answer that keeps the rules, gives a row that is not
        ``feasible``.

    Raises
    ------
    InputError
        If a solver cannot be run at all, or an instance cannot be read or has no cover.

    Examples
    --------
    >>> from cfl_opt import Corpus, validate_suite
    >>> toy = {"toy": Corpus.from_texts(["manamana"], unit="char")}
    >>> solvers = {"letters": lambda problem: ["m", "a", "n"], "brute": "brute"}
    >>> table = validate_suite(solvers, toy, lams=[1], timeout=None)
    >>> table[["solver", "objective", "best_known", "solver_status"]]
        solver objective best_known solver_status
    0  letters        11          6    suboptimal
    1    brute         6          6       optimal
    """
    lineup, cases = line_up(entries_of(solver, command), timeout), suite_cases(instances, lams)
    plan = Plan({"time_limit": time_limit}, prove, repeats, jobs, scheduler)
    reads = instance_files([fspath(instances)] if isinstance(instances, str | PathLike) else [])
    with guarded(out, lineup.values(), reads=reads, force=force) as folder:
        return to_table(row.cells() for row in run_suite(lineup, cases, plan, folder))


def summarize_suite(table: pd.DataFrame) -> pd.DataFrame:
    """Sum a suite's table up by solver and λ.

    It takes all the rows of `validate_suite` or some, or several tables concatenated. It counts the
    ``instances``, the ``runs``, those that are certainly ``optimal`` and those that ``failed``. Of
    the others it gives the mean and the worst excess, each with a ``_low`` and a ``_high`` end,
    which differ where an optimum is open. Last come the means of the times.

    Examples
    --------
    >>> from cfl_opt import summarize_suite, validate_suite
    >>> table = validate_suite(lambda problem: problem.corpus.vocabulary, lams=[1], timeout=None)
    >>> summarize_suite(table)[["lam", "instances", "optimal", "failed"]]
      lam  instances  optimal  failed
    0   1         12        0       0
    """
    import pandas as pd

    if not isinstance(table, pd.DataFrame) or not set(summary.READS).issubset(table.columns):
        raise InputError("summarize_suite needs the table that validate_suite returns")
    lines = summary.summarize(summary.records(table))
    frame = pd.DataFrame(lines, columns=list(summary.COLUMNS))
    return frame.astype({name: float for name in summary.COLUMNS if "excess" in name})


def run_suite(
    lineup: Mapping[str, Contender],
    named: Named,
    plan: Plan,
    folder: Path | None,
    progress: Callable[[str], None] = lambda text: None,
) -> list[Row]:
    """First every reference, then each solver in turn. The caller guards the `folder`."""
    limits = {**plan.limits, "time_limit": to_seconds(plan.limits["time_limit"])}
    seeds = range(to_integer(plan.repeats, "repeats", least=1))
    problems = [{"name": name, "problem": problem} for name, problem in named]
    runs = [problem | {"seed": seed} for problem in problems for seed in seeds]

    def run_all(title: str, task: Task, cases: Sequence[Json], **extras: Any) -> list[Json]:
        done, saved = count(1), extras.pop("saved", None)

        def on_row(*_: object) -> None:
            progress(f"{title}: {next(done)} of {len(cases)}")
            if saved is not None:
                saved.overlook_outputs()

        options: Json = {"jobs": plan.jobs, "scheduler": plan.scheduler, "on_row": on_row}
        return run_rows(task, cases, folder=saved and saved.rows, extras=extras, **options)

    def answers_of(name: str, contender: Contender) -> list[Json]:
        if folder is None:
            return run_all(name, _run, runs, contender=contender)
        saved = SavedRuns(folder, name, contender)
        old = [saved.from_release(run, limits) for run in runs]
        left = [run | {"version": saved.key} for run, row in zip(runs, old, strict=True) if not row]
        new = iter(run_all(name, _run, left, saved=saved, contender=contender))
        saved.note_edits()
        return [row or next(new) for row in old]

    settings = {"limits": limits, "prove": plan.prove, "keeps": folder is not None}
    references = run_all("optima", _reference, problems, **settings)
    answers = {name: answers_of(name, contender) for name, contender in lineup.items()}
    cases = [_case(*one, row) for one, row in zip(named, references, strict=True)]
    attempts = {name: msgspec.convert(own, list[Attempt]) for name, own in answers.items()}
    rows = suite_rows(cases, attempts)
    if folder is not None:
        progress("writing the evidence and the figures")
        write_evidence(folder, named, references, answers)
        publish(folder, [row.cells() for row in rows])
        SavedRuns.remove(folder)
    return rows


def _reference(name: str, problem: Problem, limits: Json, prove: bool, keeps: bool) -> Json:
    try:
        best, lp = reference_for(problem, limits, prove), lp_for(problem, limits)
    except InputError as error:
        error.args = (f"{name}: {error}", *error.args[1:])
        raise
    row: Json = {"cost": str(best.objective), "bound": str(best.lower_bound or 0)}
    if keeps:
        row |= {"reference_file": _as_text(best), "relaxation_file": lp and json.dumps(lp)}
    return row | {"size": best.cover.size, "lp": lp and lp["lp"]}


def _case(name: str, problem: Problem, row: Json) -> Case:
    lp = msgspec.convert(row["lp"], LpFigures | None)
    return Case(name, problem, Fraction(row["cost"]), Fraction(row["bound"]), row["size"], lp)


def _run(name: str, problem: Problem, seed: int, contender: Contender, version: str = "") -> Json:
    """An `Attempt` as JSON. With a `version` it is saved, by all these arguments but the solver."""
    judge = Judge(problem, keeps_evidence=bool(version)).run(contender, seed)
    row: Json = msgspec.to_builtins(judge.record)
    if version and judge.solution is not None and judge.encoded is not None:
        row["solution_file"] = _as_text(judge.solution)
        if judge.encoded is not judge.solution:
            row["encoded_file"] = _as_text(judge.encoded)
    return row


def _as_text(result: Result) -> str:
    """As text, a large cover takes a twentieth of the memory that its lists do."""
    return json.dumps(result.to_json(), separators=(",", ":"))
