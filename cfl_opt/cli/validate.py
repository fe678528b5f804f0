"""`cfl-opt validate`."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from .._support.rationals import to_share
from .._support.tables import show_percent
from ..analysis.batch import Row
from ..errors import InputError
from ..validation.cases import SUITE_NAMES
from ..validation.contender import Contender
from ..validation.judge import judge, judge_solver
from ..validation.lineup import Entry, entries_of, line_up
from ..validation.outcome import Validation
from ..validation.references import solve_reference
from ..validation.solution import read_solution
from ..validation.suite import Workers, run_suite
from . import options
from .judging import contender_options, describe, named_command, only_solver
from .output import describe_progress, live_status, note, print_json, show
from .source import Source
from .suite_rows import named_problems, show_suite


@click.command("validate")
@options.problem_options
@options.lams_option(None)
@click.option("--solution", metavar="FILE", help="JSON, or text with one string a line.")
@contender_options
@click.option(
    "--suite",
    is_flag=True,
    help=f"Judge one solver or several on each file in INPUT, or on a suite that INPUT names: "
    f"{', '.join(SUITE_NAMES)}.  [default: plain]",
)
@click.option(
    "--out", type=options.OUTPUT_PATH, help="A folder for the suite's tables, figures and evidence."
)
@click.option(
    "--prove/--no-prove", default=True, show_default=True, help="Keep a suite's proofs whole."
)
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
    programs: tuple[str, ...],
    methods: tuple[str, ...],
    timeout: float,
    suite: bool,
    out: Path | None,
    prove: bool,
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
    kinds = (solution is not None) + bool(programs) + bool(methods)
    if suite and solution is not None:
        raise InputError("a suite needs a solver: give --command CMD or --method NAME")
    if kinds == 0 or (kinds > 1 and not suite):
        raise InputError("give one of: --solution FILE, --command CMD or --method NAME")
    if suite:
        entries: list[Entry] = [(name, None, line) for name, line in map(named_command, programs)]
        lineup = line_up(entries + entries_of(methods, None), timeout)
        cases, workers = named_problems(source, lams), Workers(jobs, scheduler)
        with live_status("Validating") as status:
            rows = run_suite(lineup, cases, limits, prove, out, workers, status)
        show_suite(rows, out, as_json)
        figures = [row.to_json() for row in rows]
    else:
        if out is not None or jobs != 1 or scheduler is not None or len(lams or ()) > 1:
            raise InputError("--out, --jobs, --scheduler and several values of λ need --suite")
        if solution == "-" and "-" in (
            *source.inputs,
            *source.require,
            *source.forbid,
            *source.allow,
        ):
            raise InputError("standard input can hold the solution or another input, but not both")
        problem, (method, program) = source.problem(*lams or ()), only_solver(methods, programs)
        with live_status("Validating") as status:
            if solution is None:
                judged = judge_solver(problem, Contender.of(method, program, timeout))
            else:
                judged = judge(problem, read_solution(problem.corpus, solution, source.encoding))
            reference = solve_reference(
                problem, **limits, progress=lambda point: status(describe_progress(point))
            )
            validation = Validation(reference, *judged)
            lines = list(describe(validation))
        if as_json:
            print_json(validation.to_json())
        else:
            show(*lines)
        figures = [validation.summary()]
    is_within = max_excess is None or _is_within(figures, max_excess)
    sys.exit(0 if is_within and all(row["feasible"] for row in figures) else 1)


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
