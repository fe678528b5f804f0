"""The tables that follow from a suite's rows. A run writes them, and `check` compares them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from operator import itemgetter
from statistics import fmean, mean, stdev
from typing import Any, NamedTuple

from .._support.tables import show_number
from . import latex, suite

Cells = Mapping[Any, Any]
Line = dict[str, Any]

READS = ("solver", "lam", "feasible", "excess_low", "excess_high", "seconds")
COLUMNS = (
    *("solver", "lam", "instances", "optimal", "failed"),
    *("mean_excess_low", "mean_excess_high", "worst_excess_low", "worst_excess_high"),
    *("mean_seconds", "runs", "mean_primal_integral", "mean_seconds_to_best"),
)
TIMES = (
    *("solver", "runs", "failed", "timed_out", "false_claims", "mean_excess", "excess_spread"),
    *("mean_primal_integral", "primal_integral_spread", "mean_seconds_to_best"),
)
PAIRS = ("solver", "rival", "lam", "wins", "ties", "losses", "p_value")
ACROSS_LAMBDA = ("lam", "solver", "mean_objective", "mean_lp_gap", "mean_dictionary_size")
TRACE = ("solver", "instance", "lam", "seed", "seconds", "objective", "excess_high")
TABLES = (
    *("suite.csv", "instances.tex", "trace.csv", "summary.csv", "summary.tex"),
    *("times.csv", "times.tex", "pairs.csv", "pairs.tex", "lambda.csv", "lambda.tex"),
)
MOST_EXACT = 50  # differences, past which the signed-rank test takes the normal approximation


class Sheet(NamedTuple):
    """A CSV file."""

    columns: Sequence[str]
    rows: Sequence[Cells]


def tables(rows: Sequence[Cells]) -> dict[str, Sheet | latex.Table]:
    """Each of `TABLES`."""
    lines, timing, duels, sweep = summarize(rows), times(rows), pairs(rows), across_lambda(rows)
    steps = [
        {**row, **dict(zip(TRACE[-3:], step, strict=True))} for row in rows for step in row["trace"]
    ]
    return {
        "suite.csv": Sheet(suite.COLUMNS, rows),
        "instances.tex": instances_table(rows),
        "trace.csv": Sheet(TRACE, steps),
        "summary.csv": Sheet(COLUMNS, lines),
        "summary.tex": summary_table(lines),
        "times.csv": Sheet(TIMES, timing),
        "times.tex": latex.Table.of(timing, _TIMES_IN_LATEX),
        "pairs.csv": Sheet(PAIRS, duels),
        "pairs.tex": latex.Table.of(duels, _PAIRS_IN_LATEX),
        "lambda.csv": Sheet(ACROSS_LAMBDA, sweep),
        "lambda.tex": latex.Table.of(sweep, _LAMBDA_IN_LATEX, left=2),
    }


def records(table: Any) -> list[Cells]:
    """The rows of a data frame, with None for what is missing."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def grouped(rows: Iterable[Cells], column: str) -> dict[Any, list[Cells]]:
    """In the order of the rows, but λ rises."""
    groups: dict[Any, list[Cells]] = {}
    for row in rows:
        groups.setdefault(row.get(column), []).append(row)
    return dict(sorted(groups.items())) if column == "lam" else groups


def summarize(rows: Iterable[Cells]) -> list[Line]:
    """A line for each solver and λ."""
    return [
        {"solver": solver, "lam": lam, **totals(runs)}
        for solver, own in grouped(rows, "solver").items()
        for lam, runs in grouped(own, "lam").items()
    ]


def totals(rows: Sequence[Cells]) -> Line:
    """A failed run has no excess, so it is counted apart."""
    answered = [row for row in rows if row["feasible"]]
    excess = {end: [row[f"excess_{end}"] for row in answered] for end in ("low", "high")}
    return {
        "instances": max(Counter(row.get("seed") for row in rows).values()),
        "runs": len(rows),
        "optimal": excess["high"].count(0),
        "failed": len(rows) - len(answered),
        **{f"mean_excess_{end}": fmean(x) if x else None for end, x in excess.items()},
        **{f"worst_excess_{end}": max(x, default=None) for end, x in excess.items()},
        **{f"mean_{x}": _mean(rows, x) for x in ("seconds", "primal_integral", "seconds_to_best")},
    }


def times(rows: Iterable[Cells]) -> list[Line]:
    """A line for each solver, over all its runs."""
    return [
        {
            "solver": solver,
            **totals(own),
            **{name: sum(bool(row[name]) for row in own) for name in ("timed_out", "false_claims")},
            "mean_excess": _mean(own, "excess_high"),
            "excess_spread": _spread(own, "excess_high"),
            "primal_integral_spread": _spread(own, "primal_integral"),
        }
        for solver, own in grouped(rows, "solver").items()
    ]


def pairs(rows: Sequence[Cells]) -> list[Line]:
    """For each pair of solvers: at each λ, and then over all, where `lam` is None.

    Runs on one text are not independent. So an instance counts once, by its mean primal gap.
    """
    by_lam = grouped(rows, "lam")
    parts = by_lam | {None: list(rows)} if len(by_lam) > 1 else by_lam
    lines = []
    for solver, rival in combinations(grouped(rows, "solver"), 2):
        for lam, part in parts.items():
            leads = [_lead(runs, solver, rival) for runs in grouped(part, "instance").values()]
            if known := [lead for lead in leads if lead is not None]:
                counts = sum(x > 0 for x in known), known.count(0), sum(x < 0 for x in known)
                cells = solver, rival, lam, *counts, _signed_rank_test(known)
                lines.append(dict(zip(PAIRS, cells, strict=True)))
    return lines


def across_lambda(rows: Sequence[Cells]) -> list[Line]:
    """At each λ, the means over the instances: of the ILP, of the LP and of each solver.

    A solver that failed on some instance has none, since it would be a mean over other texts.
    """
    ilp_is_open = any(row["reference_status"] != "optimal" for row in rows)
    lp_is_open = any(row["lp_objective"] != row["lp_lower_bound"] for row in rows)
    ilp, lp = "ILP" + ", best known" * ilp_is_open, "LP" + ", best known" * lp_is_open
    lines = []
    for lam, runs in grouped(rows, "lam").items():
        series = [
            (ilp, runs, ("best_known", "integrality_gap_high", "best_dictionary_size")),
            (lp, runs, ("lp_objective", "", "lp_dictionary_size")),
        ]
        for solver, own in grouped(runs, "solver").items():
            counted = own if all(row["feasible"] for row in own) else []
            series.append((solver, counted, ("objective", "lp_gap", "dictionary_size")))
        for name, own, columns in series:
            cells = lam, name, *(_mean(own, column) for column in columns)
            lines.append(dict(zip(ACROSS_LAMBDA, cells, strict=True)))
    return lines


def _mean(rows: Iterable[Cells], column: str) -> float | None:
    values = [row[column] for row in rows if row.get(column) is not None]
    return fmean(values) if values else None


def _spread(rows: Iterable[Cells], column: str) -> float | None:
    """The standard deviation, over the seeds, of a column's mean."""
    means = [_mean(own, column) for own in grouped(rows, "seed").values()]
    known = [x for x in means if x is not None and x < float("inf")]
    return stdev(known) if len(known) > 1 else None


def _lead(rows: Sequence[Cells], solver: str, rival: str) -> float | None:
    """How much lower the solver's mean primal gap is. A cover and a fractional one have none."""
    own, other = ([row for row in rows if row["solver"] == name] for name in (solver, rival))
    if len({row["judged_against"] for row in own + other if row["feasible"]}) > 1:
        return None
    ours, theirs = (mean(suite.primal_gap(r["excess_low"]) for r in x) for x in (own, other))
    return round(theirs - ours, 14)  # equal means must tie, in whatever order they were summed


def _signed_rank_test(leads: Iterable[float]) -> float:
    """Wilcoxon's two-sided p-value, to four digits, which every version of SciPy agrees on."""
    from scipy.stats import wilcoxon

    if not (differences := [lead for lead in leads if lead]):
        return 1.0
    test = wilcoxon(differences, method="exact" if len(differences) <= MOST_EXACT else "auto")
    return float(f"{test.pvalue:.4g}")


def summary_table(lines: Sequence[Line]) -> latex.Table:
    runs = "Instances" if all(line["runs"] == line["instances"] for line in lines) else "Runs"
    columns: latex.Columns = {
        "Solver": lambda x: latex.text(x["solver"]),
        r"$\lambda$": lambda x: show_number(x["lam"]),
        runs: itemgetter("runs"),
        "Optimal": itemgetter("optimal"),
        "Failed": itemgetter("failed"),
        r"Mean excess (\%)": lambda x: _excess(x, "mean"),
        r"Worst excess (\%)": lambda x: _excess(x, "worst"),
        "Seconds": lambda x: latex.number(x["mean_seconds"], 3),
    }
    return latex.Table.of(lines, columns)


def instances_table(rows: Sequence[Cells]) -> latex.Table:
    """A line for each problem, with its optimum and each solver's excess over the seeds."""
    by_solver, repeats = grouped(rows, "solver"), len(grouped(rows, "seed"))
    header = ["Instance", "Tokens", "$k$", r"$\lambda$", "Optimum"]
    header += [rf"{latex.text(solver)} (\%)" for solver in by_solver]

    def excess(runs: Sequence[Cells]) -> str:
        total = totals(runs)
        failed = f" ({total['failed']} failed)" if 0 < total["failed"] < repeats else ""
        return _with_spread(_excess(total, "mean"), _spread(runs, "excess_high")) + failed

    lines = []
    for start in range(0, len(rows) // len(by_solver), repeats):
        case = rows[start]
        optimum = latex.interval(show_number(case["lower_bound"]), show_number(case["best_known"]))
        sizes = str(case["tokens"]), str(case["k"]), show_number(case["lam"])
        excesses = (excess(own[start : start + repeats]) for own in by_solver.values())
        lines.append((latex.text(case["instance"]), *sizes, optimum, *excesses))
    return latex.Table(header, lines)


_TIMES_IN_LATEX: latex.Columns = {
    "Solver": lambda x: latex.text(x["solver"]),
    "Runs": itemgetter("runs"),
    "Failed": itemgetter("failed"),
    "Timed out": itemgetter("timed_out"),
    "False claims": itemgetter("false_claims"),
    r"Mean excess (\%)": lambda x: _mean_and_spread(x, "excess"),
    r"Primal integral (\%)": lambda x: _mean_and_spread(x, "primal_integral"),
    "Seconds to best": lambda x: latex.number(x["mean_seconds_to_best"], 3),
}
_PAIRS_IN_LATEX: latex.Columns = {
    "Solvers": lambda x: f"{latex.text(x['solver'])} against {latex.text(x['rival'])}",
    r"$\lambda$": lambda x: "all" if x["lam"] is None else show_number(x["lam"]),
    **{count.title(): itemgetter(count) for count in ("wins", "ties", "losses")},
    "$p$": lambda x: "$<$0.001" if x["p_value"] < 0.001 else latex.number(x["p_value"], 3),
}
_LAMBDA_IN_LATEX: latex.Columns = {
    r"$\lambda$": lambda x: show_number(x["lam"]),
    "Solver": lambda x: latex.text(x["solver"]),
    "Mean cost": lambda x: latex.number(x["mean_objective"]),
    r"Gap to the LP (\%)": lambda x: latex.percent(x["mean_lp_gap"]),
    "Dictionary size": lambda x: latex.number(x["mean_dictionary_size"], 1),
}


def _excess(line: Line, which: str) -> str:
    return latex.percent_range(line[f"{which}_excess_low"], line[f"{which}_excess_high"])


def _mean_and_spread(line: Line, name: str) -> str:
    return _with_spread(latex.percent(line[f"mean_{name}"]), line[f"{name}_spread"])


def _with_spread(cell: str, spread: float | None) -> str:
    return rf"{cell} $\pm$ {latex.percent(spread)}" if spread else cell
