"""The ILP against its relaxation, one row for each λ and budget."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import asdict

from .._support.files import PathName, at_home
from .._support.guard import Folder, guard
from .._support.json_files import header, write_json
from .._support.rationals import Number, to_fractions, to_gap, to_integer, to_seconds
from .._support.tables import write_csv
from ..core.corpus import Corpus
from ..core.costs import CostModel, PointerCost, StringCost
from ..core.cover import first_cover
from ..core.problem import Problem
from ..core.result import Progress, fewest_strings
from ..core.rules import budget_too_small
from ..errors import InfeasibleError, InputError, NoCoverFound
from ..formats import sweep as files
from ..formats.instance import instance_to_json, problem_header, statement_to_json
from ..formats.sweep import Missing, columns, comparison, latex_table, with_fractions
from ..relaxation.outcome import lp_evidence, lp_figures, proof_by
from ..relaxation.relax import relax
from ..solvers.solving import solve
from .batch import Case, Row, Task, row_file, run_rows
from .variants import Change, compare_variant, variant_digest
from .workers import worker_count

if TYPE_CHECKING:
    import pandas as pd

Answer = TypeVar("Answer")
# Is told a row's problem with the ILP's progress, or with None for its LP. Two Nones end a row.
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
    change: Change | None = None,
    resume: PathName | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    out: PathName | None = None,
    prove: bool | None = None,
    force: bool = False,
    **solve_options: Any,
) -> pd.DataFrame:
    """Solve the ILP and the LP, for a table with a row for each λ and budget, in rising order.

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
    change : callable, optional
        ``change(model)`` alters each row's `pulp_model`, whose λ is ``model.problem.lam``. The
        table then has that model's own objective and its LP, as floats and on HiGHS's word.
    resume : str or path, optional
        A folder in which finished rows are kept, so that they are not computed again.
    jobs : int
        How many rows run at once; -1 for one on each core.
    scheduler : str, optional
        The address of a Dask scheduler that runs the rows.
    out : str or path, optional
        A folder for the table, as CSV and LaTeX, and the figure, as PNG and PDF. By default
        `resume` is then its subfolder `rows`.
    prove : bool, optional
        By default `out` also gets the text and each row's solutions and proofs, for `check`.
        False leaves them out. True keeps proofs of any size, and solves rows saved without any.
    force : bool
        Replace files in `out` that no sweep wrote.
    **solve_options
        `method`, `time_limit` (for each solve), `gap`, `seed` and `threads`, as for `solve`.

    Raises
    ------
    InfeasibleError
        If the rules leave no cover, unless it is for one of the budgets in `max_strings`.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, sweep
    >>> corpus = Corpus.from_texts(["manamana"], unit="char")
    >>> sweep(corpus, lams=[0, 1, 8], k=8)["lp_objective"].tolist()
    [3.0, 6.0, 16.0]
    >>> sweep(Problem(corpus, k=3, overlap=False), max_strings=[1, 2])["status"].tolist()
    ['infeasible', 'optimal']
    >>> def without_mana(ilp):
    ...     ilp.model += ilp.z["mana"] == 0
    >>> sweep(corpus, lams=[1], change=without_mana)["objective"].tolist()
    [8.0]
    """
    problem = problem_of(
        corpus, k=k, costs=costs, string_cost=string_cost, pointer_cost=pointer_cost
    )
    values = [problem.lam] if lams is None else to_fractions(lams, "λ")
    budgets = None if max_strings is None else to_budgets(max_strings)
    folder = None if out is None else at_home(out)
    work = Sweep(problem, values, budgets, folder, change=change, prove=prove, **solve_options)
    try:
        with guard_folder(folder, force=force):
            work.run(resume, jobs, scheduler)
            work.write()
    except KeyboardInterrupt:
        warnings.warn(f"interrupted after {len(work.rows)} of {len(work.cases)} rows", stacklevel=2)
    return work.table


def problem_of(subject: Problem | Corpus, **arguments: Any) -> Problem:
    """A problem on this corpus, or this problem changed, by the arguments that are not None."""
    given = {name: value for name, value in arguments.items() if value is not None}
    return subject.replace(**given) if isinstance(subject, Problem) else Problem(subject, **given)


def guard_folder(
    out: Path | None, reads: Iterable[PathName] = (), force: bool = False
) -> AbstractContextManager[None]:
    return guard(Folder(out, "sweep", files.FILES), reads=reads, force=force)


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
        change: Change | None = None,
        prove: bool | None = None,
        method: str = "exact",
        time_limit: float | None = 60,
        gap: Number = 0,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.problem = problem if budgets is None else problem.replace(max_strings=None)
        self.is_over_budgets, self.out = budgets is not None, out
        self.columns = columns(self.is_over_budgets) + ("objective_of",) * bool(change)
        if change is not None and not callable(change):
            raise InputError(f"change must be a function of the model, not {change!r:.60}")
        if change is not None and (prove or method not in ("exact", "ilp")):
            raise InputError("HiGHS solves a changed model, so it has no method and no proof")
        if prove and out is None:
            raise InputError("a sweep's proofs go into a folder: give --out DIR (out=…)")
        self._change, self._prove = change, False if out is None or change else prove
        if self.problem.rules.names:
            first_cover(self.problem)  # what no row can mend is an error
        limits: Sequence[int | None] = (problem.max_strings,) if budgets is None else budgets
        self.cases = [
            problem.replace(lam=lam, max_strings=budget) for lam in lams for budget in limits
        ]
        self._settings: Case = {
            "method": method,
            "time_limit": to_seconds(time_limit),
            "gap": to_gap(gap),
            "seed": to_integer(seed, "the seed", least=0),
            "threads": None if threads is None else to_integer(threads, "threads", least=1),
        }
        self._rows: dict[int, Row] = {}
        self._evidence: dict[int, str | None] = {}

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in sorted(self._rows.items())]

    @property
    def table(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(map(with_fractions, self.rows), columns=list(self.columns))

    def run(
        self, folder: PathName | None, jobs: int, scheduler: str | None, watch: Watch | None = None
    ) -> None:
        def keep(index: int, row: Row) -> None:
            self._evidence[index] = row.pop("evidence", None)
            if self.is_over_budgets:
                row = {"lam": row["lam"], "max_strings": self.cases[index].max_strings} | row
            elif row["status"] == "infeasible" and self._change is None:
                raise budget_too_small(self.problem.rules)
            self._rows[index] = row
            if watch is not None:
                watch(None, None)

        workers = min(worker_count(jobs), len(self.cases))
        cores = 1 if scheduler else max(1, worker_count(-1) // workers)
        task: Task = compare
        extras: Row = {"threads": self._settings["threads"] or cores}
        if self._change is not None:
            task, extras["change"] = compare_variant, self._change
        elif watch is not None and workers == 1 and not scheduler:
            extras["watch"] = watch
        folder = folder or (self.out and self.out / "rows")
        # No row starts from another's answer, so neither resuming nor jobs can change one.
        cases = [self._case(problem, folder) for problem in self.cases]
        run_rows(
            task, cases, folder=folder, jobs=jobs, scheduler=scheduler, extras=extras, on_row=keep
        )

    def _case(self, problem: Problem, folder: PathName | None) -> Case:
        """All that a row depends on, and so the key under which it is saved."""
        case = {"problem": problem, **self._settings}
        if self._change is not None:
            return case | {"digest": folder and variant_digest(problem, self._change)}
        proved, default = case | {"prove": True}, case | {"prove": None}
        # The first is computed, unless one that will do as well is saved.
        will_do = {True: [proved], None: [default, proved, case], False: [case, default, proved]}
        for each in will_do[self._prove]:
            if folder and row_file(folder, compare, each).is_file():
                return each
        return will_do[self._prove][0]

    def write(self) -> None:
        """The tables, the figure and any evidence, if there is a folder for them."""
        if (out := self.out) is None:
            return
        from ..plots import comparison, style

        rows = [*map(with_fractions, self.rows)]
        for stale in [*out.glob(files.ROW_FILES), *out.glob(files.INDEX)]:
            stale.unlink()
        write_csv(out / files.TABLE, rows, self.columns)
        latex_table(rows, self.is_over_budgets).write(out / files.LATEX)
        if self._prove is not False:
            self._write_evidence(out)
        style.publish(out / "sweep", partial(comparison.sweep, self.table), 3, comparison.SIZE)

    def _write_evidence(self, out: Path) -> None:
        """Each answer to the ILP gets a file of its own, which `check` and `export` also take."""
        cases = [text and json.loads(text) for _, text in sorted(self._evidence.items())]
        for number, case in enumerate(cases, start=1):
            if case and "format" in case["ilp"]:
                name = files.ROW_FILES.replace("*", f"{number:0{len(str(len(cases)))}}")
                write_json(out / name, case["ilp"])
                case["ilp"] = name
        index = header("sweep-evidence") | {"instance": instance_to_json(self.problem)}
        index |= {"is_over_budgets": self.is_over_budgets, "cases": cases}
        write_json(out / files.INDEX, index)

    def to_json(self) -> dict[str, Any]:
        statement = statement_to_json(self.problem)
        del statement["lam"]
        settings = {name: self._settings[name] for name in ("method", "seed")}
        return problem_header("sweep", self.cases[0]) | statement | settings | {"rows": self.rows}


def compare(
    problem: Problem,
    time_limit: float,
    threads: int,
    watch: Watch = lambda problem, point: None,
    prove: bool | None = False,
    **options: Any,
) -> Row:
    """One row. Saved rows are found by this function's module and name."""
    no_cover = None

    def attempt(solver: Callable[..., Answer], seconds: float, **more: Any) -> Answer | Missing:
        nonlocal no_cover
        try:
            return solver(problem, time_limit=seconds, threads=threads, **more)
        except InfeasibleError as error:
            no_cover = no_cover or error.proof
            return Missing("infeasible", "infeasible")
        except NoCoverFound as error:
            return Missing("unknown", error.stop_reason)

    ilp = attempt(solve, time_limit, progress=partial(watch, problem), prove=prove, **options)
    watch(problem, None)
    lp = attempt(relax, 0 if ilp.stop_reason == "interrupted" else time_limit)
    row = comparison(problem, ilp, lp if isinstance(lp, Missing) else lp_figures(lp))
    if prove is False:
        return row

    answer = no_cover or ilp
    evidence: Row = {"lam": str(problem.lam), "max_strings": problem.max_strings}
    evidence["ilp"] = asdict(answer) if isinstance(answer, Missing) else answer.to_json()
    evidence |= {"no_lp": asdict(lp)} if isinstance(lp, Missing) else lp_evidence(lp)
    if lp.status == "infeasible":
        fewest = relax(fewest_strings(problem), time_limit=time_limit, threads=threads)
        evidence["prices"] = proof_by(fewest.prices)
    return row | {"evidence": json.dumps(evidence)}  # text takes far less memory than its lists
