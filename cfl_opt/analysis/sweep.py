"""The ILP against its relaxation, one row for each λ."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING, Any

import joblib

from .._support.json_files import header
from .._support.rationals import Number, plain_number, to_fractions, to_gap, to_integer, to_seconds
from ..corpus import Corpus
from ..costs import CostModel, PointerCost, StringCost
from ..formats.instance import statement_to_json
from ..problem import Problem
from ..relaxation.outcome import Relaxation
from ..relaxation.relax import relax
from ..result import Progress, Result
from ..solving import solve
from .batch import Row, run_rows, with_fractions, worker_count

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    *("lam", "objective", "lower_bound", "status", "stop_reason"),
    *("lp_objective", "lp_lower_bound", "lp_status", "lp_stop_reason"),
    *("integrality_gap_low", "integrality_gap_high"),
    *("dictionary_size", "dictionary_cost", "lp_dictionary_size", "lp_dictionary_cost"),
    "pointer_count",
)


def sweep(
    corpus: Corpus,
    lams: str | Iterable[Number],
    k: int = 5,
    *,
    costs: str | CostModel = "length",
    string_cost: StringCost | None = None,
    pointer_cost: PointerCost | None = None,
    resume: str | PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **solve_options: Any,
) -> pd.DataFrame:
    """Solve the ILP and the LP at each λ, in rising order. `lams` may be text: "log:0.1:10:9".

    The integrality gap, (ILP − LP) / ILP, lies between `integrality_gap_low` and `_high`, which
    are equal where both were solved. `solve_options` are `method`, `time_limit` (for each solve),
    `gap`, `seed` and `threads`. Finished rows are kept in the folder `resume` and not computed
    again. `jobs` rows run at once, or a Dask `scheduler` runs them. Ctrl-C returns the rows so far.

    >>> table = sweep(Corpus.from_texts(["manamana"], unit="char"), lams=[0, 1, 8], k=8)
    >>> table["lp_objective"].tolist()
    [3.0, 6.0, 16.0]
    """
    import pandas as pd

    problem = Problem(corpus, k, costs=costs, string_cost=string_cost, pointer_cost=pointer_cost)
    work = Sweep(problem, to_fractions(lams, "λ"), **solve_options)
    try:
        work.run(resume, jobs, scheduler)
    except KeyboardInterrupt:
        warnings.warn(f"interrupted after {len(work.rows)} of {len(work.lams)} rows", stacklevel=2)
    return pd.DataFrame(map(with_fractions, work.rows), columns=list(COLUMNS))


class Sweep:
    """A sweep's settings, and the rows that it has so far, as JSON."""

    def __init__(
        self,
        problem: Problem,
        lams: Sequence[Fraction],
        *,
        method: str = "exact",
        time_limit: float | None = 60,
        gap: Number = 0,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.problem, self.lams = problem, lams
        self._settings = {
            "method": method,
            "time_limit": to_seconds(time_limit),
            "gap": to_gap(gap),
            "seed": to_integer(seed, "the seed", least=0),
            "threads": None if threads is None else to_integer(threads, "threads", least=1),
        }
        self._rows: dict[int, Row] = {}

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in sorted(self._rows.items())]

    def run(
        self,
        folder: str | PathLike[str] | None,
        jobs: int,
        scheduler: str | None,
        watch: Callable[[Fraction | None, Progress | None], None] | None = None,
    ) -> None:
        """`watch(λ, progress)` follows each ILP, `(λ, None)` starts an LP, and Nones end a row."""
        workers = min(worker_count(jobs), len(self.lams))
        cores = 1 if scheduler else max(1, joblib.cpu_count() // workers)

        def keep(index: int, row: Row) -> None:
            self._rows[index] = row
            if watch is not None:
                watch(None, None)

        # No row starts from another's answer, so neither resuming nor jobs can change one.
        run_rows(
            compare,
            [{"problem": self.problem.with_lam(lam), **self._settings} for lam in self.lams],
            folder=folder,
            jobs=jobs,
            scheduler=scheduler,
            extras={"cores": cores, "watch": watch if workers == 1 and not scheduler else None},
            on_row=keep,
        )

    def to_json(self) -> dict[str, Any]:
        statement = statement_to_json(self.problem)
        del statement["lam"]
        settings = {name: self._settings[name] for name in ("method", "seed")}
        return header("sweep") | statement | settings | {"rows": self.rows}


def compare(
    problem: Problem,
    time_limit: float,
    threads: int | None,
    cores: int,
    watch: Callable[[Fraction, Progress | None], None] | None,
    **options: Any,
) -> Row:
    threads = cores if threads is None else threads
    show = watch or (lambda lam, point: None)
    ilp = solve(
        problem,
        time_limit=time_limit,
        threads=threads,
        progress=lambda point: show(problem.lam, point),
        **options,
    )
    show(problem.lam, None)
    lp_limit = 0 if ilp.stop_reason == "interrupted" else time_limit
    return _row(ilp, relax(problem, time_limit=lp_limit, threads=threads))


def _row(ilp: Result, lp: Relaxation) -> Row:
    fractions = {
        "objective": ilp.objective,
        "lower_bound": ilp.lower_bound,
        "dictionary_cost": ilp.dictionary_cost,
    }
    lp_objective = min(lp.objective, float(ilp.objective))  # a cover is a fractional cover too
    lp_lower_bound = lp_objective if lp.status == "optimal" else min(lp.lower_bound, lp_objective)
    return {
        "lam": str(ilp.problem.lam),
        **{name: None if x is None else plain_number(x) for name, x in fractions.items()},
        "status": ilp.status,
        "stop_reason": ilp.stop_reason,
        "lp_objective": lp_objective,
        "lp_lower_bound": lp_lower_bound,
        "lp_status": lp.status,
        "lp_stop_reason": lp.stop_reason,
        "integrality_gap_low": _integrality_gap(ilp.lower_bound or Fraction(0), lp_objective),
        "integrality_gap_high": _integrality_gap(ilp.objective, lp_lower_bound),
        "dictionary_size": len(ilp.dictionary),
        "lp_dictionary_size": lp.dictionary_size,
        "lp_dictionary_cost": lp.dictionary_cost,
        "pointer_count": ilp.pointer_count,
        "exact": {name: None if x is None else str(x) for name, x in fractions.items()},
    }


def _integrality_gap(ilp: Fraction, lp: float) -> float:
    gap = float(ilp - lp) / float(ilp) if ilp else 0.0
    return gap if gap > 1e-11 else 0.0  # below that, it is the rounding of the LP's value
