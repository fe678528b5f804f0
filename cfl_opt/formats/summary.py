"""A suite's summary by solver and λ, and its LaTeX tables, which need no package."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from statistics import fmean
from typing import Any

from .._support.tables import printable, show_number

Cells = Mapping[Any, Any]

READS = ("solver", "lam", "feasible", "excess_low", "excess_high", "seconds")
COLUMNS = (
    *("solver", "lam", "instances", "optimal", "failed"),
    *("mean_excess_low", "mean_excess_high", "worst_excess_low", "worst_excess_high"),
    "mean_seconds",
)
LATEX_HEADER = (
    *("Solver", r"$\lambda$", "Instances", "Optimal", "Failed"),
    *(r"Mean excess (\%)", r"Worst excess (\%)", "Seconds"),
)
_AS_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"-": "-{}", "`": "{}`", "λ": r"$\lambda$"}  # the braces keep -- and !` from merging
)


def summarize(rows: Iterable[Cells]) -> list[dict[str, Any]]:
    """A line for each solver and λ. A failed row has no excess, so it is counted apart."""
    groups: dict[str, dict[Fraction, list[Cells]]] = {}
    for row in rows:
        groups.setdefault(row["solver"], {}).setdefault(row["lam"], []).append(row)
    return [
        {"solver": solver, "lam": lam, **totals(by_lam[lam])}
        for solver, by_lam in groups.items()
        for lam in sorted(by_lam)
    ]


def totals(rows: Sequence[Cells]) -> dict[str, Any]:
    answered = [row for row in rows if row["feasible"]]
    excess = {end: [row[f"excess_{end}"] for row in answered] for end in ("low", "high")}
    return {
        "instances": len(rows),
        "optimal": excess["high"].count(0),
        "failed": len(rows) - len(answered),
        **{f"mean_excess_{end}": fmean(x) if x else None for end, x in excess.items()},
        **{f"worst_excess_{end}": max(x, default=None) for end, x in excess.items()},
        "mean_seconds": fmean(row["seconds"] for row in rows),
    }


def summary_to_json(line: Cells) -> dict[str, Any]:
    """As in a row, λ is a fraction in text and an infinite excess is null."""
    return {name: None if x == math.inf else x for name, x in line.items()} | {
        "lam": str(line["lam"])
    }


def latex_lines(summary: Iterable[Cells]) -> list[str]:
    lines = [r"\begin{tabular}{lrrrrrrr}", r"\hline", _latex_row(LATEX_HEADER)]
    solver = None
    for line in summary:
        is_first, solver = line["solver"] != solver, line["solver"]
        cells = (
            _latex_text(solver) if is_first else "",
            show_number(line["lam"]),
            *(str(line[count]) for count in ("instances", "optimal", "failed")),
            _latex_range(line["mean_excess_low"], line["mean_excess_high"]),
            _latex_range(line["worst_excess_low"], line["worst_excess_high"]),
            f"{line['mean_seconds']:.3f}",
        )
        lines += [r"\hline"] * is_first + [_latex_row(cells)]
    return [*lines, r"\hline", r"\end{tabular}"]


def instance_lines(rows: Iterable[Cells]) -> list[str]:
    """A line for each problem, with its optimum and each solver's excess."""
    by_solver: dict[str, list[Cells]] = {}
    for row in rows:
        by_solver.setdefault(row["solver"], []).append(row)
    header = ["Instance", "Tokens", "$k$", r"$\lambda$", "Optimum"]
    header += [rf"{_latex_text(solver)} (\%)" for solver in by_solver]
    lines = [rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", r"\hline", _latex_row(header)]
    name = None
    for own in zip(*by_solver.values(), strict=True):
        case = own[0]
        is_first, name = case["instance"] != name, case["instance"]
        optimum = dict.fromkeys(map(show_number, (case["lower_bound"], case["best_known"])))
        cells = (
            _latex_text(name) if is_first else "",
            *(str(case["tokens"]), str(case["k"]), show_number(case["lam"]), "--".join(optimum)),
            *(_latex_range(row["excess_low"], row["excess_high"]) for row in own),
        )
        lines += [r"\hline"] * is_first + [_latex_row(cells)]
    return [*lines, r"\hline", r"\end{tabular}"]


def _latex_text(text: str) -> str:
    return f"{{{printable(text).translate(_AS_TEXT)}}}"


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_range(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "--"
    return "--".join(dict.fromkeys(map(_latex_percent, (low, high))))


def _latex_percent(share: float) -> str:
    """An excess never rounds to 0.00, which would read as optimal."""
    if share == math.inf:
        return r"$\infty$"
    return "$<$0.01" if 0 < share < 1e-4 else f"{100 * share:.2f}"
