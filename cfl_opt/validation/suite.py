"""Run a suite: first every reference, then each solver in turn."""

import json
import shutil
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import count
from os import PathLike
from typing import Any, NamedTuple

from .._support.files import at_home, require_writable
from .._support.rationals import to_seconds
from ..analysis.batch import Row, run_rows
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from ..formats.evidence import TABLE
from ..formats.suite import Attempt, Case, SuiteRow, suite_rows
from .cases import Named
from .contender import Contender
from .judge import judge_solver
from .outcome import require_true_bound
from .publishing import publish, write_evidence
from .references import reference_for


class Workers(NamedTuple):
    jobs: int
    scheduler: str | None


def run_suite(
    lineup: Mapping[str, Contender],
    named: Named,
    limits: Mapping[str, Any],
    prove: bool,
    out: str | PathLike[str] | None,
    workers: Workers,
    progress: Callable[[str], None] = lambda text: None,
) -> list[SuiteRow]:
    """`limits` are the options of `solve` for the references."""
    folder = None if out is None else at_home(out)
    saved_rows = folder and folder / ".suite-rows"
    if folder is not None:
        require_writable(folder / TABLE)
    limits = {**limits, "time_limit": to_seconds(limits["time_limit"])}
    keys = {name: folder and _key(name, contender) for name, contender in lineup.items()}

    def run(title: str, task: Callable[..., Row], key: Row, **options: Any) -> list[Row]:
        done = count(1)
        return run_rows(
            task,
            [
                {"name": name, "problem": problem, "limits": limits, **key}
                for name, problem in named
            ],
            on_row=lambda *_: progress(f"{title}: {next(done)} of {len(named)}"),
            **workers._asdict(),
            **options,
        )

    references = run("optima", _reference, {"prove": prove, "keep": folder is not None})
    answers = {
        name: run(
            name, _row, {"fingerprint": keys[name]}, folder=saved_rows, extras={"solver": one}
        )
        for name, one in lineup.items()
    }
    cases = [
        Case(name, problem, Fraction(row["objective"]), Fraction(row["lower_bound"]))
        for (name, problem), row in zip(named, references, strict=True)
    ]
    rows = list(suite_rows(cases, {name: [*map(_attempt, own)] for name, own in answers.items()}))
    for row in rows:
        require_true_bound(row.score)
    if folder is not None and saved_rows is not None:
        write_evidence(folder, rows, [row["file"] for row in references], answers)
        publish(folder, rows)
        # A solver can change in ways that no fingerprint sees, so only a killed run is resumed.
        shutil.rmtree(saved_rows)
    return rows


def _key(name: str, contender: Contender) -> str:
    """A random solver that is entered twice must not share its saved rows with itself."""
    return contender.fingerprint() + ("" if name == contender.name else name)


def _reference(name: str, problem: Problem, limits: Row, prove: bool, keep: bool) -> Row:
    try:
        result = reference_for(problem, limits, prove)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    figures = {"objective": str(result.objective), "lower_bound": str(result.lower_bound or 0)}
    return figures | {"file": _as_text(result) if keep else None}


def _row(
    name: str, problem: Problem, limits: Row, fingerprint: str | None, solver: Contender
) -> Row:
    """The first four arguments are a saved row's key. There is a fingerprint if it is saved."""
    solution, encoded, error, _, seconds = judge_solver(problem, solver)
    if solution is None or encoded is None:
        return {"seconds": seconds, "error": error}
    parse_excess = solution.objective - encoded.objective
    exact = {"objective": str(solution.objective), "parse_excess": str(parse_excess)}
    row: Row = {"seconds": seconds, "error": None, "exact": exact}
    if fingerprint is not None:
        row["solution"] = _as_text(solution)
        row["encoded"] = _as_text(encoded) if parse_excess else None
    return row


def _attempt(row: Row) -> Attempt:
    if row["error"] is not None:
        return Attempt(None, None, row["seconds"], row["error"])
    objective, parse_excess = (Fraction(row["exact"][n]) for n in ("objective", "parse_excess"))
    return Attempt(objective, objective - parse_excess, row["seconds"], None)


def _as_text(result: Result) -> str:
    """As text, a large cover takes a twentieth of the memory that its lists do."""
    return json.dumps(result.to_json(), separators=(",", ":"))
