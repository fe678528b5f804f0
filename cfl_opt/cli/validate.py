"""`cfl-opt validate`."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from .._support.json_files import header
from .._support.rationals import to_share
from .._support.tables import printable, show_number, show_percent, text_table
from ..core.problem import Problem
from ..errors import InputError
from ..formats import summary
from ..formats.suite import JSON_VERSION, Row, to_json_number
from ..formats.summary import Cells
from ..validation import references
from ..validation.contender import Contender, Entry, entries_of, line_up
from ..validation.folder import guarded
from ..validation.judge import Judge
from ..validation.outcome import beside
from ..validation.references import Named
from ..validation.solution import read_answer
from ..validation.suite import Plan, run_suite
from . import options
from .judging import contender_options, describe, named_command, show_excess, show_range
from .output import describe_progress, force_option, live_status, note, print_json, show
from .source import Source

# The sections of --help, by the options' names. Any other option is about reading the input.
SECTIONS = {
    "What to judge": ("solutions", "programs", "methods", "timeout", "repeats", "max_excess"),
    "Suites and their output": ("suite", "out", "force", "jobs", "scheduler", "as_json"),
    "The problem": (
        *("k", "lams", "costs", "escape", "overlap", "free_tokens", "max_strings", "min_count"),
        *("require", "forbid", "allow"),
    ),
    "Finding the optimum (not for your solver)": ("time_limit", "gap", "seed", "threads", "prove"),
}


class _InSections(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        given = (param for param in self.get_params(ctx) if isinstance(param, click.Option))
        helps = {param.name: param.get_help_record(ctx) for param in given}
        sections = {title: [helps.pop(name) for name in own] for title, own in SECTIONS.items()}
        for title, lines in (sections | {"Reading INPUT, and help": [*helps.values()]}).items():
            with formatter.section(title):
                formatter.write_dl(list(filter(None, lines)))


@click.command("validate", _InSections)
@options.problem_options
@options.lams_option(None)
@click.option(
    "--solution", "solutions", metavar="FILE", multiple=True, help="JSON, or one string a line."
)
@contender_options
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    metavar="N",
    default=1,
    help="Run each solver N times, with the seeds 0 to N − 1.",
)
@click.option(
    "--suite",
    is_flag=True,
    help="Each file in INPUT is a problem of its own. Or INPUT names a suite: "
    f"{', '.join(references.SUITE_NAMES)}.  [default: plain]",
)
@click.option("--out", type=options.OUTPUT_PATH, help="A folder for tables, figures and evidence.")
@force_option
@click.option("--prove/--no-prove", default=True, show_default=True, help="Keep the whole proofs.")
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
    solutions: tuple[str, ...],
    programs: tuple[str, ...],
    methods: tuple[str, ...],
    timeout: float,
    suite: bool,
    out: Path | None,
    force: bool,
    max_excess: Fraction | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Judge a solution, or solvers, against the optimum.

    One run gets a report with advice, and several get tables. The exit status is 1 if a run has no
    feasible answer, makes a false claim or is past --max-excess.
    """
    plan = Plan(**settings)
    entries: list[Entry] = [(name, None, line) for name, line in map(named_command, programs)]
    entries += entries_of(methods, None)
    runs = len(entries or solutions) * plan.repeats * len(lams or [1])
    needs_tables = suite or runs > 1 or out is not None or plan.scheduler is not None
    if bool(entries) == bool(solutions):
        raise InputError("give one of: --solution FILE, --command CMD or --method NAME")
    if solutions and needs_tables:
        raise InputError(
            "--solution judges one file at one λ: for more, give a solver by --command"
        )
    lineup = line_up(entries, timeout) if entries else {}
    if needs_tables:
        cases = references.at_lams(_problems(source, suite), lams)
        lists = replace(source, inputs=()).files_read()
        reads = (
            [*references.instance_files(source.inputs), *lists] if suite else source.files_read()
        )
        with (
            guarded(out, lineup.values(), reads=reads, force=force) as folder,
            live_status("Validating") as status,
        ):
            rows = run_suite(lineup, cases, plan, folder, status)
        _show_suite(rows, out, as_json)
    else:
        given = solutions[0] if solutions else next(iter(lineup.values()))
        rows = [_judge_one(source, lams, given, plan.limits, as_json)]
    is_within = max_excess is None or _is_within(rows, max_excess)
    sys.exit(0 if is_within and all(row.trace and not row.false_claims for row in rows) else 1)


def _judge_one(
    source: Source,
    lams: list[Fraction] | None,
    given: str | Contender,
    limits: Mapping[str, Any],
    as_json: bool,
) -> Row:
    """`given` is a solver, or a solution's file."""
    if given == "-" and "-" in (*source.inputs, *source.require, *source.forbid, *source.allow):
        raise InputError("standard input can hold the solution or another input, but not both")
    problem = source.problem(*lams or ())
    with live_status("Validating") as status:
        if isinstance(given, Contender):
            judge = Judge(problem).run(given)
        else:
            judge = Judge(problem).take(read_answer(problem.corpus, given, source.encoding))
        reference = references.solve_reference(
            problem, **limits, prove=False, progress=lambda point: status(describe_progress(point))
        )
        validation = beside(reference, judge, limits["time_limit"])
        lines = list(describe(validation))
    if as_json:
        print_json(validation.to_json())
    else:
        show(*lines)
    return validation._row


def _is_within(rows: Sequence[Row], limit: Fraction) -> bool:
    """Decided in fractions and against the lower bound, so that nothing passes on trust."""
    excesses = [row.excess(row.trace[-1][1]) for row in rows if row.trace]
    certain, possible = (sum(ends[end] > limit for ends in excesses) for end in (0, 1))
    allowed = show_percent(float(limit))
    for number, claim in (
        (certain, f"The excess is above {allowed}"),
        (possible - certain, f"The excess may be above {allowed} (raise --time-limit to tell)"),
    ):
        if number:
            note(f"{claim} in {number} of {len(rows)} rows." if len(rows) > 1 else f"{claim}.")
    return not possible


def _problems(source: Source, suite: bool) -> Named:
    """Each at its own λ. Without `suite`, all the input is one problem."""

    def read(part: Source) -> list[Problem]:
        corpus, stated = part.read()
        problem = part.problem_from(corpus, stated)
        return [problem] if stated or not suite else references.at_default_lams(problem)

    if source.texts or source.sample or not suite:
        name = Path(source.inputs[0]).name if len(source.inputs) == 1 else "text"
        return [(name, problem) for problem in read(source)]
    suites = [*filter(references.is_suite_name, source.inputs)] if source.inputs else ["plain"]
    paths = [path for path in source.inputs if path not in suites]
    if not paths and source.unit is not None:
        raise InputError("a named suite is already tokenised, so --unit cannot apply")
    restate = replace(source, inputs=()).restate
    named = chain.from_iterable(map(references.named_suite, suites))
    cases = [(name, restate(problem)) for name, problem in named]
    if paths:
        cases += references.read_each(paths, lambda path: read(replace(source, inputs=(path,))))
    return cases


def _show_suite(rows: Sequence[Row], out: Path | None, as_json: bool) -> None:
    if out is not None:
        note(f"Wrote the tables, the figures and their evidence to {out}; check verifies them.")
    cells = [row.cells() for row in rows]
    lines, pairs = summary.summarize(cells), summary.pairs(cells)
    if as_json:
        value = {"summary": [*map(_line_to_json, lines)], "pairs": [*map(_line_to_json, pairs)]}
        print_json(
            header("suite", JSON_VERSION) | {"rows": [row.to_json() for row in rows]} | value
        )
        return
    solvers = summary.grouped(cells, "solver")
    has_seeds = any(row["seed"] for row in cells)
    show(_rows_table(cells, len(solvers) > 1, has_seeds), "", _summary_table(lines), "")
    if pairs:
        show(_pairs_table(pairs), "")
    prefix = {solver: f"{solver}: " if len(solvers) > 1 else "" for solver in solvers}
    for row in rows:
        where = f"{prefix[row.solver]}{row.case.name}, λ = {row.case.problem.lam}"
        where += f", seed {row.attempt.seed}" * has_seeds
        false = [f"FALSE {name}: {reason}" for name, reason in row.false_claims.items()]
        show(*(printable(f"{where}: {fault}") for fault in (row.attempt.error, *false) if fault))
    show(*(printable(prefix[solver]) + _verdict(own) for solver, own in solvers.items()))


def _line_to_json(line: Cells) -> dict[str, Any]:
    """As in a row, λ is a fraction in text and an infinite excess is null."""
    lam = None if line["lam"] is None else str(line["lam"])
    return {name: to_json_number(value) for name, value in line.items()} | {"lam": lam}


def _rows_table(rows: Sequence[Cells], with_solver: bool, with_seed: bool) -> Table:
    def cells(row: Cells) -> list[object]:
        excess = _excess(row, "excess") + " over the LP" * (row["judged_against"] == "lp")
        shown = {
            "λ": show_number(row["lam"]),
            "cost": show_number(row["objective"]),
            "optimum": show_range(row["lower_bound"], row["best_known"]),
            "excess": excess if row["feasible"] else "FAILED",
            "seconds": f"{row['seconds']:.2f}",
        }
        return [shown[name] if name in shown else row[name] for name in headers]

    headers = ["solver"] * with_solver + ["instance", "tokens", "k", "λ"] + ["seed"] * with_seed
    headers += ["cost", "optimum", "excess", "seconds"]
    return text_table(headers, map(cells, rows), ["solver", "instance"])


def _summary_table(lines: Sequence[Cells]) -> Table:
    counts = ("runs", "optimal", "failed")
    cells = (
        (
            *(line["solver"], show_number(line["lam"]), *(line[count] for count in counts)),
            *(_excess(line, "mean_excess"), _excess(line, "worst_excess")),
            show_percent(line["mean_primal_integral"]),
        )
        for line in lines
    )
    headers = ("solver", "λ", *counts, "mean excess", "worst", "primal integral")
    return text_table(headers, cells, ["solver"])


def _pairs_table(pairs: Sequence[Cells]) -> Table:
    """Each pair's last line, which is over all λ."""
    overall = {(line["solver"], line["rival"]): line for line in pairs}.values()
    names = ("solver", "rival", "wins", "ties", "losses")
    cells = ([*(line[name] for name in names), f"{line['p_value']:.2g}"] for line in overall)
    return text_table((*names, "p"), cells, names[:2])


def _excess(row: Cells, name: str) -> str:
    return show_excess(row[f"{name}_low"], row[f"{name}_high"])


def _verdict(rows: Sequence[Cells]) -> str:
    total = summary.totals(rows)
    verdict = f"{total['optimal']} of {len(rows)} optimal, {total['failed']} failed."
    if false := sum(bool(row["false_claims"]) for row in rows):
        verdict += f" False claims in {false}."
    if total["failed"] == len(rows):
        return verdict
    bounded = "" if all(row["reference_status"] == "optimal" for row in rows) else " at most"
    mean, worst = (show_percent(total[f"{name}_excess_high"]) for name in ("mean", "worst"))
    return f"{verdict} Excess{bounded}: mean {mean}, worst {worst}."
