"""`cfl-opt validate`."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

import click

from .._support.rationals import to_share
from .._support.tables import show_percent
from ..analysis.batch import Row
from ..errors import InputError
from ..result import Result
from ..validation.contender import Contender
from ..validation.solution import read_solution
from ..validation.suite import run_suite
from ..validation.validate import judge, judge_solver, solve_reference
from . import options
from .judging import contender_options, describe
from .output import describe_progress, live_status, note, print_json, show
from .source import Source
from .suite_rows import named_problems, show_suite


@click.command("validate")
@options.problem_options
@options.lams_option(None)
@click.option("--solution", metavar="FILE", help="JSON, or text with one string a line.")
@contender_options
@click.option("--suite", is_flag=True, help="Each file in INPUT; without INPUT, the bundled suite.")
@click.option("--out", type=options.OUTPUT_PATH, help="A folder for the suite's CSV and profile.")
@click.option(
    "--max-excess",
    metavar="SHARE",
    callback=lambda _, __, value: None if value is None else to_share(value, "--max-excess"),
    help="Exit with 1 unless the excess is certain to be at most this: 1% or 0.01.",
)
@options.solver_options
@options.parallel_options
@options.json_option
def command(
    source: Source,
    lams: list[Fraction] | None,
    solution: str | None,
    program: str | None,
    method: str | None,
    timeout: float,
    suite: bool,
    out: Path | None,
    max_excess: Fraction | None,
    limits: dict[str, Any],
    jobs: int,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Judge a solution, or a solver, against the optimum.

    --time-limit, --gap, --seed and --threads are for finding the optimum. The exit status is 1 if
    a solution is not feasible or is past --max-excess.
    """
    if sum(given is not None for given in (solution, program, method)) != 1:
        raise InputError("give one of: --solution FILE, --command CMD or --method NAME")
    if solution == "-" and "-" in source.inputs:
        raise InputError("standard input can hold the text or the solution, but not both")
    if suite:
        if solution is not None:
            raise InputError("a suite needs a solver: give --command CMD or --method NAME")
        contender, cases = Contender.of(method, program, timeout), named_problems(source, lams)
        with live_status("Validating") as status:
            done = count(1)
            rows = run_suite(
                contender,
                cases,
                limits,
                out,
                jobs,
                scheduler,
                lambda *_: status(f"{next(done)} of {len(cases)} rows"),
            )
        show_suite(rows, out, as_json)
    else:
        if out is not None or jobs != 1 or scheduler is not None or len(lams or ()) > 1:
            raise InputError("--out, --jobs, --scheduler and several values of λ need --suite")
        problem = source.problem(lams[0] if lams else None)
        with live_status("Validating") as status:

            def optimum() -> Result:
                return solve_reference(
                    problem, **limits, progress=lambda point: status(describe_progress(point))
                )

            if solution is None:
                validation = judge_solver(problem, Contender.of(method, program, timeout), optimum)
            else:
                validation = judge(
                    read_solution(problem.corpus, solution, source.encoding), optimum()
                )
            lines = list(describe(validation))
        if as_json:
            print_json(validation.to_json())
        else:
            show(*lines)
        rows = [validation.summary()]
    is_within = max_excess is None or _is_within(rows, max_excess)
    sys.exit(0 if is_within and all(row["feasible"] for row in rows) else 1)


def _is_within(rows: Sequence[Row], limit: Fraction) -> bool:
    """Decided in fractions and against the lower bound, so that nothing passes on trust."""

    def above(optimum: str) -> int:
        costs = (row["exact"] for row in rows if row["feasible"])
        return sum(Fraction(c["objective"]) > (1 + limit) * Fraction(c[optimum]) for c in costs)

    certain, possible = above("best_known"), above("lower_bound")
    allowed = show_percent(float(limit))
    for number, claim in (
        (certain, f"The excess is above {allowed}"),
        (possible - certain, f"The excess may be above {allowed} (raise --time-limit to tell)"),
    ):
        if number:
            note(f"{claim} in {number} of {len(rows)} rows." if len(rows) > 1 else f"{claim}.")
    return not possible
