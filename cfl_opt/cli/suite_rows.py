"""The rows of `validate --suite`: which they are, and their table."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from statistics import fmean

from .._support.json_files import header
from .._support.tables import printable, show_number, show_percent, text_table
from ..analysis.batch import Row
from ..errors import InputError
from ..problem import Problem
from ..tokenizer import Tokenizer
from ..validation.suite import DEFAULT_LAMS, exact_row, read_each, suite_cases
from .judging import show_excess, show_range
from .output import note, print_json, show
from .source import Source


def named_problems(source: Source, lams: list[Fraction] | None) -> list[tuple[str, Problem]]:
    def read(part: Source) -> list[Problem]:
        corpus, stated = part.read(Tokenizer())
        problem = part.problem_from(corpus, stated)
        return [
            problem.with_lam(lam) for lam in lams or ([problem.lam] if stated else DEFAULT_LAMS)
        ]

    if source.inputs and not (source.texts or source.sample):
        files = read_each(source.inputs, lambda path: read(replace(source, inputs=(path,))))
        return [(name, problem) for name, problems in files.items() for problem in problems]
    if source.given:
        return [("text", problem) for problem in read(source)]
    if source.unit is not None:
        raise InputError("the bundled suite is already tokenised, so --unit cannot apply")
    return [
        (
            name,
            Problem(
                p.corpus,
                p.k if source.k is None else source.k,
                p.lam,
                costs=source.costs or "length",
            ),
        )
        for name, p in suite_cases(None, lams)
    ]


def show_suite(rows: Sequence[Row], out: Path | None, as_json: bool) -> None:
    if out is not None:
        note(f"Wrote {out / 'suite.csv'} and {out / 'profile.png'}.")
    if as_json:
        print_json(header("suite") | {"rows": rows})
        return
    exact = list(map(exact_row, rows))
    cells = [
        (
            *(row["instance"], row["tokens"], row["k"], show_number(row["lam"])),
            *(show_number(row["objective"]), show_range(row["lower_bound"], row["best_known"])),
            show_excess(row["excess_low"], row["excess_high"]) if row["feasible"] else "FAILED",
            f"{row['seconds']:.2f}",
        )
        for row in exact
    ]
    headers = ("instance", "tokens", "k", "λ", "cost", "optimum", "excess", "seconds")
    show(text_table(headers, cells, left=["instance"]), "")
    for row in exact:
        if not row["feasible"]:
            show(printable(f"{row['instance']}, λ = {row['lam']}: {row['error']}"))
    excess = [row["excess_high"] for row in exact if row["feasible"]]
    summary = f"{excess.count(0)} of {len(rows)} optimal, {len(rows) - len(excess)} failed."
    if excess:
        bounded = "" if all(row["status"] == "optimal" for row in rows) else " at most"
        mean, worst = show_percent(fmean(excess)), show_percent(max(excess))
        summary += f" Excess{bounded}: mean {mean}, worst {worst}."
    show(summary)
