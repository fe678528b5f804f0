"""The ILP against its relaxation, one row for each λ and budget."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import joblib

from .._support.files import at_home, require_writable
from .._support.rationals import Number, to_fractions, to_gap, to_integer, to_seconds
from .._support.tables import write_csv
from ..core.corpus import Corpus
from ..core.costs import CostModel, PointerCost, StringCost
from ..core.cover import first_cover
from ..core.problem import Problem
from ..core.result import Progress
from ..core.rules import budget_too_small
from ..errors import InfeasibleError, InputError
from ..formats.instance import problem_header, statement_to_json
from ..formats.sweep import TABLE, Missing, columns, comparison, with_fractions
from ..relaxation.relax import relax
from ..solvers.solving import solve
from .batch import Row, run_rows, worker_count
from .subject import is_missing_cover, problem_of
from .sweep_evidence import evidence_of, lp_figures, write_evidence

if TYPE_CHECKING:
    import pandas as pd

Answer = TypeVar("Answer")
Watch = Callable[[Problem | None, Progress | None], None]


def sweep(
    corpus: Problem | Corpus,
    lams: str | Iterable[Number] | None = None,
    k: int | None = None,
    *,
    max_strings: str | int | Iterable[int] | None = None,
    costs: str | CostModel | None = None,
    string_cost: StringCost | None = None,
    pointer_cost: PointerCost | None = None,
    resume: str | PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    prove: bool = False,
    **solve_options: Any,
) -> pd.DataFrame:
    """Solve the ILP and the LP at each λ and each budget.

    The integrality gap, (ILP − LP) / ILP, lies between `integrality_gap_low` and
    `integrality_gap_high`, which are equal where both were solved. Ctrl-C returns the rows so far.

    Parameters
    ----------
    corpus : Problem or Corpus
        A problem keeps its k, costs, rules and weights.
    lams : list of numbers or str, optional
        Values of λ, or text such as ``"log:0.1:10:9"``. By default the problem's own λ.
    k, costs, string_cost, pointer_cost : optional
        As for `Problem`. Those that are given replace a problem's own.
    max_strings : list of int or str, optional
        Budgets, or text such as ``"10:50:10"``. One that is too small gives a row whose `status`
        is `infeasible`.
    resume : str or path, optional
        A folder in which finished rows are kept, so that they are not computed again.
    jobs : int
        How many rows run at once; -1 for one on each core.
    scheduler : str, optional
        The address of a Dask scheduler that runs the rows.
    out : str or path, optional
        A folder for the table as `sweep.csv`. By default `resume` is then its subfolder `rows`.
    prove : bool
        Also write each row's solutions and proofs to `out`, so that `check` can verify the table.
    **solve_options
        `method`, `time_limit` (for each solve), `gap`, `seed` and `threads`, as for `solve`.

    Returns
    -------
    pandas.DataFrame
        A row for each λ and budget, in rising order.

    Raises
    ------
    InputError
        If an argument is invalid.
    InfeasibleError
        If the rules leave no cover, unless it is for one of the budgets in `max_strings`.

    Examples
    --------
    >>> corpus = Corpus.from_texts(["manamana"], unit="char")
    >>> sweep(corpus, lams=[0, 1, 8], k=8)["lp_objective"].tolist()
    [3.0, 6.0, 16.0]
    >>> sweep(Problem(corpus, k=3, overlap=False), max_strings=[1, 2])["status"].tolist()
    ['infeasible', 'optimal']
    """
    import pandas as pd

    problem = problem_of(
        corpus, k=k, costs=costs, string_cost=string_cost, pointer_cost=pointer_cost
    )
    values = [problem.lam] if lams is None else to_fractions(lams, "λ")
    budgets = None if max_strings is None else to_budgets(max_strings)
    folder = None if out is None else at_home(out)
    work = Sweep(problem, values, budgets, folder, prove=prove, **solve_options)
    try:
        work.run(resume, jobs, scheduler)
        work.write()
    except KeyboardInterrupt:
        warnings.warn(f"interrupted after {len(work.rows)} of {len(work.cases)} rows", stacklevel=2)
    return pd.DataFrame(map(with_fractions, work.rows), columns=list(work.columns))


def to_budgets(values: str | int | Iterable[int]) -> list[int]:
    """Distinct whole numbers in rising order. Those of a `lin` or `log` range are rounded."""
    if isinstance(values, str) and re.search(r"\d,0\d", values):
        raise InputError("commas separate budgets: write a thousand as 1000")
    numbers = to_fractions([values] if isinstance(values, int) else values, "max_strings")
    is_spaced = isinstance(values, str) and re.search("lin:|log:", values.lower())
    for number in numbers:
        if number.denominator != 1 and not is_spaced:
            raise InputError(f"max_strings must be whole numbers, not {float(number):g}")
    return sorted({round(number) for number in numbers})


class Sweep:
    """A sweep's settings, and the rows that it has so far, as JSON."""

    def __init__(
        self,
        problem: Problem,
        lams: Sequence[Fraction],
        budgets: Sequence[int] | None = None,
        out: Path | None = None,
        *,
        prove: bool = False,
        method: str = "exact",
        time_limit: float | None = 60,
        gap: Number = 0,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.problem = problem if budgets is None else problem.replace(max_strings=None)
        self.budgets, self.out = budgets, out
        if out is not None:
            require_writable(out / TABLE)
        elif prove:
            raise InputError("a sweep's proofs go into a folder: give --out DIR (out=…)")
        if self.problem.rules.names:
            first_cover(self.problem)  # what no row can mend is an error
        limits: Sequence[int | None] = (problem.max_strings,) if budgets is None else budgets
        self.cases = [
            problem.replace(lam=lam, max_strings=budget) for lam in lams for budget in limits
        ]
        self._settings = {
            "method": method,
            "time_limit": to_seconds(time_limit),
            "gap": to_gap(gap),
            "seed": to_integer(seed, "the seed", least=0),
            "threads": None if threads is None else to_integer(threads, "threads", least=1),
            **({"prove": True} if prove else {}),  # the settings are the key of a saved row
        }
        self._rows: dict[int, Row] = {}
        self._evidence: dict[int, str] = {}

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in sorted(self._rows.items())]

    @property
    def columns(self) -> tuple[str, ...]:
        return columns(is_over_budgets=self.budgets is not None)

    def run(
        self,
        folder: str | PathLike[str] | None,
        jobs: int,
        scheduler: str | None,
        watch: Watch | None = None,
    ) -> None:
        """`watch` is given each row's problem with the ILP's progress, or with None for its LP.

        Two Nones end a row.
        """
        workers = min(worker_count(jobs), len(self.cases))
        cores = 1 if scheduler else max(1, joblib.cpu_count() // workers)

        def keep(index: int, row: Row) -> None:
            if "evidence" in row:
                self._evidence[index] = row.pop("evidence")
            if self.budgets is not None:
                row = {"lam": row["lam"], "max_strings": self.cases[index].max_strings} | row
            elif row["status"] == "infeasible":
                raise budget_too_small(self.problem.rules)
            self._rows[index] = row
            if watch is not None:
                watch(None, None)

        # No row starts from another's answer, so neither resuming nor jobs can change one.
        run_rows(
            compare,
            [{"problem": problem, **self._settings} for problem in self.cases],
            folder=folder or (self.out and self.out / "rows"),
            jobs=jobs,
            scheduler=scheduler,
            extras={"cores": cores, "watch": watch if workers == 1 and not scheduler else None},
            on_row=keep,
        )

    def write(self) -> None:
        """The table and any evidence, if there is a folder for them."""
        if self.out is not None:
            write_csv(self.out / TABLE, map(with_fractions, self.rows), self.columns)
            if self._evidence:
                texts = [text for _, text in sorted(self._evidence.items())]
                write_evidence(self.out, self.problem, self.budgets is not None, texts)

    def to_json(self) -> dict[str, Any]:
        statement = statement_to_json(self.problem)
        del statement["lam"]
        settings = {name: self._settings[name] for name in ("method", "seed")}
        return problem_header("sweep", self.cases[0]) | statement | settings | {"rows": self.rows}


def compare(
    problem: Problem,
    time_limit: float,
    threads: int | None,
    cores: int,
    watch: Watch | None,
    **options: Any,
) -> Row:
    threads = cores if threads is None else threads
    show = watch or (lambda problem, point: None)

    no_cover = None

    def attempt(solver: Callable[..., Answer], seconds: float, **more: Any) -> Answer | Missing:
        nonlocal no_cover
        try:
            return solver(problem, time_limit=seconds, threads=threads, **more)
        except InfeasibleError as error:
            no_cover = no_cover or error.proof
            return Missing("infeasible", "infeasible")
        except InputError as error:
            if not is_missing_cover(error):
                raise
            return Missing("unknown", "time_limit" if "time limit" in str(error) else "converged")

    ilp = attempt(solve, time_limit, progress=lambda point: show(problem, point), **options)
    show(problem, None)
    lp = attempt(relax, 0 if ilp.stop_reason == "interrupted" else time_limit)
    row = comparison(problem, ilp, lp if isinstance(lp, Missing) else lp_figures(lp))
    if options.get("prove"):
        row["evidence"] = evidence_of(problem, no_cover or ilp, lp, time_limit, threads)
    return row
