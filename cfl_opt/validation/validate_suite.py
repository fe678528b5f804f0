"""`validate_suite`: solvers over many instances and values of λ."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from .._support.rationals import Number
from ..errors import InputError
from ..formats import summary
from .cases import Instances, suite_cases
from .lineup import Commands, Solvers, entries_of, line_up
from .publishing import to_table
from .suite import Workers, run_suite

if TYPE_CHECKING:
    import pandas as pd


def validate_suite(
    solver: Solvers | None = None,
    instances: Instances | None = None,
    lams: Iterable[Number] | str | None = None,
    *,
    command: Commands | None = None,
    timeout: float | None = 60,
    time_limit: float | None = 60,
    prove: bool = True,
    out: str | PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Judge one solver or several against the optima of many problems.

    Parameters
    ----------
    solver : callable, str, list or dict, optional
        A solver as in `validate`, a list of them, or a dict from names to them.
    instances : str, path or dict, optional
        A folder with one instance in each file; a dict from names to corpora or problems; a
        bundled suite, ``plain`` (the default) or ``rules``; or a benchmark of `cfl_opt.datasets`,
        ``reference``, ``hard``, ``vocabularies`` or ``fsst``.
    lams : iterable of numbers or str, optional
        By default a problem's own λ, and 1/4, 1 and 4 for a corpus.
    command : str, list of str or dict, optional
        A program as in `validate`, or a dict from names to programs.
    timeout : float or None
        The seconds that a solver has for each problem. A function runs in a process of its own,
        unless this is None.
    time_limit : float or None
        The seconds spent on each optimum that is neither bundled nor cached.
    prove : bool
        Keep the whole proof of each optimum, so that `check` need not take a bound on trust.
    out : path, optional
        A folder for the tables, the figures and each instance, solution and proof. `check`
        verifies it. A run that was killed resumes from there.
    jobs : int
        The rows to work on at once; −1 for every core.
    scheduler : str, optional
        The address of a Dask cluster to run the rows on.

    Returns
    -------
    pandas.DataFrame
        A row for each solver, instance and λ, with the figures of `validate`. ``solver_status``
        judges the solver, while ``status`` only says whether the optimum is known. A solver that
        crashes, outlasts `timeout` or breaks a rule gives a row that is not ``feasible``.

    Raises
    ------
    InputError
        If a solver cannot be run at all, or an instance cannot be read or has no cover.

    Examples
    --------
    >>> from cfl_opt import Corpus
    >>> toy = {"toy": Corpus.from_texts(["manamana"], unit="char")}
    >>> solvers = {"letters": lambda problem: ["m", "a", "n"], "brute": "brute"}
    >>> table = validate_suite(solvers, toy, lams=[1], timeout=None)
    >>> table[["solver", "objective", "best_known", "solver_status"]]
        solver objective best_known solver_status
    0  letters        11          6    suboptimal
    1    brute         6          6       optimal
    """
    lineup, cases = line_up(entries_of(solver, command), timeout), suite_cases(instances, lams)
    limits, workers = {"time_limit": time_limit}, Workers(jobs, scheduler)
    return to_table(run_suite(lineup, cases, limits, prove, out, workers))


def summarize_suite(table: pd.DataFrame) -> pd.DataFrame:
    """Sum a suite's table up by solver and λ.

    Parameters
    ----------
    table : pandas.DataFrame
        From `validate_suite`: all of its rows or some, or several tables concatenated.

    Returns
    -------
    pandas.DataFrame
        The number of ``instances``, how many are certainly ``optimal`` and how many ``failed``;
        the mean and the worst excess of those that did not fail, each with a ``_low`` and a
        ``_high`` end, which differ where an optimum is open; and ``mean_seconds``.

    Raises
    ------
    InputError
        If `table` is not a suite's.

    Examples
    --------
    >>> table = validate_suite(lambda problem: problem.corpus.vocabulary, lams=[1], timeout=None)
    >>> summarize_suite(table)[["lam", "instances", "optimal", "failed"]]
      lam  instances  optimal  failed
    0   1         12        0       0
    """
    import pandas as pd

    if not isinstance(table, pd.DataFrame) or not set(summary.READS).issubset(table.columns):
        raise InputError("summarize_suite needs the table that validate_suite returns")
    lines = summary.summarize(table[list(summary.READS)].to_dict("records"))
    frame = pd.DataFrame(lines, columns=list(summary.COLUMNS))
    return frame.astype({name: float for name in summary.COLUMNS if "excess" in name})
