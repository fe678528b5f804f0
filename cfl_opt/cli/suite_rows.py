"""The rows of `validate --suite`: which they are, and their tables."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from rich.table import Table

from .._support.json_files import header
from .._support.tables import printable, show_number, show_percent, text_table
from ..core.problem import Problem
from ..core.tokenizer import Tokenizer
from ..errors import InputError
from ..formats.suite import SuiteRow
from ..formats.summary import Cells, summarize, summary_to_json, totals
from ..validation.cases import DEFAULT_LAMS, Named, at_lams, is_suite_name, named_suite, read_each
from .judging import show_excess, show_range
from .output import note, print_json, show
from .source import Source


def named_problems(source: Source, lams: list[Fraction] | None) -> Named:
    def read(part: Source) -> list[Problem]:
        corpus, stated = part.read(Tokenizer())
        problem = part.problem_from(corpus, stated)
        return [
            problem.with_lam(lam) for lam in lams or ([problem.lam] if stated else DEFAULT_LAMS)
        ]

    if source.texts or source.sample:
        return [("text", problem) for problem in read(source)]
    suites = [name for name in source.inputs if is_suite_name(name)]
    paths = [path for path in source.inputs if path not in suites]
    if not paths and source.unit is not None:
        raise InputError("a named suite is already tokenised, so --unit cannot apply")
    restate = replace(source, inputs=()).restate
    cases = [
        case for name in (suites if source.inputs else ["plain"]) for case in named_suite(name)
    ]
    cases = at_lams([(name, restate(problem)) for name, problem in cases], lams)
    files = read_each(paths, lambda path: read(replace(source, inputs=(path,)))) if paths else {}
    return cases + [(name, problem) for name, problems in files.items() for problem in problems]


def show_suite(rows: Sequence[SuiteRow], out: Path | None, as_json: bool) -> None:
    if out is not None:
        note(f"Wrote the tables, the figures and their evidence to {out}; check verifies them.")
    cells = [row.cells() for row in rows]
    if as_json:
        summary = list(map(summary_to_json, summarize(cells)))
        print_json(header("suite") | {"rows": [row.to_json() for row in rows], "summary": summary})
        return
    solvers = dict.fromkeys(row["solver"] for row in cells)
    prefix = {solver: f"{solver}: " if len(solvers) > 1 else "" for solver in solvers}
    show(_rows_table(cells, with_solver=len(solvers) > 1), "", _summary_table(cells), "")
    for row in cells:
        if not row["feasible"]:
            where = f"{prefix[row['solver']]}{row['instance']}, λ = {row['lam']}"
            show(printable(f"{where}: {row['error']}"))
    for solver in solvers:
        show(printable(prefix[solver]) + _verdict([r for r in cells if r["solver"] == solver]))


def _rows_table(rows: Sequence[Cells], with_solver: bool) -> Table:
    lines = [
        {
            **({"solver": row["solver"]} if with_solver else {}),
            **{name: row[name] for name in ("instance", "tokens", "k")},
            "λ": show_number(row["lam"]),
            "cost": show_number(row["objective"]),
            "optimum": show_range(row["lower_bound"], row["best_known"]),
            "excess": _excess(row, "excess") if row["feasible"] else "FAILED",
            "seconds": f"{row['seconds']:.2f}",
        }
        for row in rows
    ]
    return text_table(list(lines[0]), ([*x.values()] for x in lines), ["solver", "instance"])


def _summary_table(rows: Sequence[Cells]) -> Table:
    counts = ("instances", "optimal", "failed")
    lines = (
        (
            *(line["solver"], show_number(line["lam"]), *(line[count] for count in counts)),
            *(_excess(line, "mean_excess"), _excess(line, "worst_excess")),
        )
        for line in summarize(rows)
    )
    return text_table(("solver", "λ", *counts, "mean excess", "worst"), lines, ["solver"])


def _excess(row: Cells, name: str) -> str:
    return show_excess(row[f"{name}_low"], row[f"{name}_high"])


def _verdict(rows: Sequence[Cells]) -> str:
    total = totals(rows)
    verdict = f"{total['optimal']} of {len(rows)} optimal, {total['failed']} failed."
    if total["failed"] == len(rows):
        return verdict
    bounded = "" if all(row["status"] == "optimal" for row in rows) else " at most"
    mean, worst = (show_percent(total[f"{name}_excess_high"]) for name in ("mean", "worst"))
    return f"{verdict} Excess{bounded}: mean {mean}, worst {worst}."
