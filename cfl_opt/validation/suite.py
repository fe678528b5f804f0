"""`validate_suite`: one solver over many instances and values of λ."""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .._support.files import at_home
from .._support.rationals import Number, to_fractions, to_seconds
from .._support.tables import write_csv
from ..analysis.batch import Row, run_rows, with_fractions
from ..corpus import Corpus
from ..errors import InputError
from ..problem import Problem
from ..reading import Layout, read_input
from ..reading.finding import find_files
from ..tokenizer import Tokenizer
from .contender import Command, Contender, Solver
from .references import bundled, reference_for
from .validate import judge_solver

if TYPE_CHECKING:
    import pandas as pd

Instances = Mapping[str, Corpus | Problem]
Read = TypeVar("Read")

DEFAULT_LAMS = (Fraction(1, 4), Fraction(1), Fraction(4))
EXACT_COLUMNS = (
    "objective",
    "best_known",
    "lower_bound",
    "parse_excess",
    "dictionary_excess_low",
    "dictionary_excess_high",
)
COLUMNS = (
    *("solver", "instance", "tokens", "k", "lam", "costs", "feasible", "status"),
    *(*EXACT_COLUMNS, "excess_low", "excess_high", "seconds", "error"),
)


def validate_suite(
    solver: Solver | None = None,
    instances: Instances | str | PathLike[str] | None = None,
    lams: Iterable[Number] | str | None = None,
    *,
    command: Command | None = None,
    timeout: float | None = 60,
    time_limit: float | None = 60,
    out: str | PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """A row for each instance and λ, with the figures of `validate`, as a pandas DataFrame.

    `instances` is a folder with one in each file, or maps names to corpora or problems; without
    it, the bundled suite. `lams` defaults to a problem's own λ, and to 1/4, 1 and 4 for a corpus.
    Optima that are not bundled are solved within `time_limit` seconds each, and cached.

    A solver that crashes, outlasts `timeout` or answers with rubbish gives a row that is not
    `feasible`. A function runs in a process of its own, unless `timeout` is None. With `out`, the
    folder gets suite.csv and profile.png, and a run that was killed resumes from there.
    """
    contender = Contender.of(solver, command, timeout)
    if isinstance(instances, str | PathLike):
        instances = read_each([fspath(instances)], _read_plainly)
    cases = suite_cases(instances, lams)
    return to_table(run_suite(contender, cases, {"time_limit": time_limit}, out, jobs, scheduler))


def read_each(paths: Sequence[str], read: Callable[[str], Read]) -> dict[str, Read]:
    """Every file at or below `paths` is one instance, but a table in a folder may be a report."""
    instances = {}
    for file in find_files(paths):
        try:
            instances[file.name] = read(file.path)
        except InputError as error:
            if file.path in paths or file.suffix not in (".csv", ".tsv"):
                raise InputError(
                    str(error) if file.path in str(error) else f"{file}: {error}"
                ) from None
            warnings.warn(f"left out a table: {error}", stacklevel=1)
    if not instances:
        raise InputError(f"there is no instance in {', '.join(paths)}")
    return instances


def _read_plainly(path: str) -> Corpus | Problem:
    corpus, stated = read_input([path], Tokenizer(), Layout())
    return stated or corpus


def suite_cases(
    instances: Instances | None, lams: Iterable[Number] | str | None
) -> list[tuple[str, Problem]]:
    if instances is None:
        stored = [(name, result.problem) for name, result in bundled()]
        if lams is None:
            return stored
        instances = dict(stored)
    if not isinstance(instances, Mapping) or not instances:
        raise InputError("instances must be a folder, or map names to corpora or problems")
    chosen = None if lams is None else to_fractions(lams, "λ")
    cases = []
    for name, instance in instances.items():
        problem = instance if isinstance(instance, Problem) else Problem(instance)
        usual = [problem.lam] if problem is instance else DEFAULT_LAMS
        cases += [(str(name), problem.with_lam(lam)) for lam in chosen or usual]
    return cases


def run_suite(
    contender: Contender,
    cases: list[tuple[str, Problem]],
    limits: Mapping[str, Any],
    out: str | PathLike[str] | None,
    jobs: int,
    scheduler: str | None,
    on_row: Callable[[int, Row], None] | None = None,
) -> list[Row]:
    saved_rows = None if out is None else at_home(out) / ".suite-rows"
    settings = {
        "limits": {**limits, "time_limit": to_seconds(limits["time_limit"])},
        "fingerprint": None if out is None else contender.fingerprint(),
    }
    rows = run_rows(
        _row,
        [{"name": name, "problem": problem, **settings} for name, problem in cases],
        folder=saved_rows,
        jobs=jobs,
        scheduler=scheduler,
        extras={"contender": contender},
        on_row=on_row,
    )
    if saved_rows is not None:
        _publish(rows, saved_rows.parent)
        # A solver can change in ways that no fingerprint sees, so only a killed run is resumed.
        shutil.rmtree(saved_rows)
    return rows


def exact_row(row: Row) -> Row:
    """A row in the table's columns, with λ and costs as fractions."""
    values = with_fractions(row)
    for name in ("excess_low", "excess_high"):
        if row["feasible"] and row[name] is None:
            values[name] = float("inf")
    return {column: values[column] for column in COLUMNS}


def to_table(rows: Iterable[Row]) -> pd.DataFrame:
    import pandas as pd

    table = pd.DataFrame(map(exact_row, rows), columns=list(COLUMNS))
    return table.astype({"excess_low": float, "excess_high": float})


def _row(
    name: str,
    problem: Problem,
    limits: Mapping[str, Any],
    fingerprint: str | None,
    contender: Contender,
) -> Row:
    """`fingerprint` is here only to be part of a saved row's key."""
    row = judge_solver(problem, contender, lambda: reference_for(problem, limits)).summary()
    row["exact"]["lam"] = str(problem.lam)
    return row | {
        "solver": contender.name,
        "instance": name,
        "tokens": problem.corpus.token_count,
        "k": problem.k,
        "lam": str(problem.lam),
        "costs": problem.costs.model,
    }


def _publish(rows: list[Row], out: Path) -> None:
    from matplotlib.figure import Figure

    from ..plots.performance import profile
    from ..plots.style import save, styled

    write_csv(out / "suite.csv", map(exact_row, rows), COLUMNS)
    # Without pyplot, a notebook is shown no figure that it did not ask for.
    draw = styled(lambda: profile(to_table(rows), Figure(figsize=(6.4, 4)).add_subplot()))
    save(draw(), out / "profile.png")
