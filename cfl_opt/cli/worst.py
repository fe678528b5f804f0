"""`cfl-opt worst`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from .._support.json_files import header
from .._support.tables import show_number, text_table
from ..formats.suite import JSON_VERSION
from ..validation.contender import Contender
from ..validation.worst import DEFAULT_LENGTHS, WorstCase, search_worst
from . import options
from .judging import contender_options, only_solver, show_range, small_text_options
from .output import force_option, live_status, note, print_json, show


@click.command("worst")
@contender_options
@click.option(
    "--lengths",
    metavar="LIST",
    default=DEFAULT_LENGTHS,
    show_default=True,
    help="The lengths of text, written like the values of λ.",
)
@click.option("--letters", default="ab", show_default=True, help="The alphabet.")
@click.option("-k", type=int, default=5, show_default=True, help="The longest string, in tokens.")
@options.lams_option("1")
@small_text_options
@click.option("--tries", type=int, default=300, show_default=True, help="Texts for each row.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same texts.")
@click.option("--out", type=options.OUTPUT_PATH, help="A folder for the tables, figure and proofs.")
@force_option
@options.json_option
def command(
    programs: tuple[str, ...],
    methods: tuple[str, ...],
    timeout: float,
    out: Path | None,
    as_json: bool,
    **search: Any,
) -> None:
    """Search each length of text for a solver's greatest ratio of cost to optimum."""
    contender = Contender.of(*only_solver(methods, programs), timeout)
    with live_status("Searching") as status:
        cases, was_interrupted = search_worst(contender, out=out, progress=status, **search)
    if out is not None:
        note(f"Wrote the tables, worst.png and the proofs to {out}; check verifies them.")
    if as_json:
        print_json(header("worst", JSON_VERSION) | {"rows": list(map(_to_json, cases))})
    else:
        show(_table(cases))
        for row in (case.row for case in cases if case.row.attempt.error):
            note(f"{row.case.name}: {row.attempt.error}")
    if was_interrupted:
        raise KeyboardInterrupt


def _to_json(case: WorstCase) -> dict[str, Any]:
    ratio = None if case.ratio == math.inf else case.ratio
    return case.row.to_json() | {"ratio": ratio, "exhaustive": case.exhaustive}


def _table(cases: Sequence[WorstCase]) -> Table:
    def cells(case: WorstCase) -> tuple[object, ...]:
        text, problem, best_known, lower_bound, *_ = case.row.case
        cost = case.row.figures()["objective"]
        return (
            *(len(text), show_number(problem.lam), text, show_number(cost)),
            show_range(lower_bound, best_known),
            "FAILED" if cost is None else f"{case.ratio:.3f}",
            "all" if case.exhaustive else "some",
        )

    headers = ("tokens", "λ", "text", "cost", "optimum", "ratio", "tried")
    return text_table(headers, map(cells, cases), left=["text", "tried"])
