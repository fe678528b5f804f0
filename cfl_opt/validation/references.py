"""The problems of a suite, with their optima and LPs: bundled, cached or solved."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import platformdirs

from .._support.files import at_home
from .._support.json_files import header, read_json, write_json
from .._support.rationals import Number, to_fractions, to_gap
from ..analysis.batch import digest
from ..checker.check import check
from ..checker.suite import checked_lp
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError, NoCoverFound
from ..formats.evidence import EVIDENCE, INDEX
from ..formats.summary import TABLES
from ..reading import Files, Reader, files_read, find_files
from ..relaxation.outcome import Relaxation, lp_evidence
from ..solvers.solving import solve

Instances = Mapping[str, Corpus | Problem] | str | PathLike[str]
Named = list[tuple[str, Problem]]

_DATA = Path(__file__).parents[1] / "data" / "suite"
# The rows with rules stand apart, so that a solver which knows none can pass the default suite.
BUNDLED = {"plain": _DATA, "rules": _DATA / "rules"}
BUNDLED_LPS = "relaxations.json.xz"  # in each suite's folder, in the order of its results
# `datasets` would say so too, but loading it loads pandas.
SUITE_NAMES = (*BUNDLED, "reference", "hard", "vocabularies", "fsst")
DEFAULT_LAMS = (Fraction(1, 4), Fraction(1), Fraction(4))
NEARLY = 0.9  # a solve that had this share of today's time limit is not worth repeating


def suite_cases(instances: Instances | None, lams: Iterable[Number] | str | None) -> Named:
    chosen = None if lams is None else to_fractions(lams, "λ")
    if instances is None or is_suite_name(instances):
        cases = named_suite(str(instances or "plain"))
    elif isinstance(instances, str | PathLike):
        cases = read_each([fspath(instances)], _read_plainly)
    elif isinstance(instances, Mapping) and instances:
        cases = [(str(name), one) for name, given in instances.items() for one in _posed(given)]
    else:
        raise InputError("instances must be a folder, or map names to corpora or problems")
    return at_lams(cases, chosen)


def at_default_lams(problem: Problem) -> list[Problem]:
    """For a text, which states no λ of its own."""
    return [problem.with_lam(lam) for lam in DEFAULT_LAMS]


def _posed(instance: Corpus | Problem) -> list[Problem]:
    return [instance] if isinstance(instance, Problem) else at_default_lams(Problem(instance))


def is_suite_name(name: object) -> bool:
    """A file or a folder of that name comes first."""
    return isinstance(name, str) and name in SUITE_NAMES and not Path(name).exists()


def named_suite(name: str) -> Named:
    if name in BUNDLED:
        return [(instance, result.problem) for instance, result in bundled(name)]
    from ..datasets import benchmark

    table = benchmark(name)
    return list(zip(table["name"], table["problem"], strict=True))


def at_lams(cases: Named, lams: Sequence[Fraction] | None) -> Named:
    """Each distinct instance at each of `lams`; without any, the cases as they are."""
    if lams is None:
        return cases
    distinct = dict.fromkeys((name, problem.with_lam(lams[0])) for name, problem in cases)
    return [(name, problem.with_lam(lam)) for name, problem in distinct for lam in lams]


def read_each(paths: Sequence[str], read: Callable[[str], list[Problem]]) -> Named:
    """Every file at or below `paths` is one instance, but a table in a folder may be a report."""
    instances = {}
    for file in find_files(paths):
        if _is_from_a_suite(Path(file.path), paths):
            continue
        try:
            instances[file.name] = read(file.path)
        except InputError as error:
            if file.path in paths or file.suffix not in (".csv", ".tsv"):
                where = "" if file.path in str(error) else f"{file}: "
                raise InputError(f"{where}{error}") from None
            warnings.warn(f"left out a table: {error}", stacklevel=1)
    if not instances:
        raise InputError(f"there is no instance in {', '.join(paths)}")
    return [(name, problem) for name, problems in instances.items() for problem in problems]


def instance_files(paths: Sequence[str]) -> Iterator[Path]:
    """Those that `read_each` may open, for the guard of outputs."""
    return (file for file in files_read(paths) if not _is_from_a_suite(file, paths))


def _is_from_a_suite(path: Path, inputs: Sequence[str]) -> bool:
    """An earlier run's output inside an input folder must not become instances of this one."""
    return any(
        os.path.isfile(folder / INDEX)  # noqa: PTH113
        and path.relative_to(folder).parts[0] in (EVIDENCE, *TABLES)
        and any(folder.is_relative_to(at_home(given)) for given in inputs)
        for folder in path.parents
    )


def _read_plainly(path: str) -> list[Problem]:
    found = Reader(Files(path)).read()
    return _posed(found.stated or found.corpus)


@cache
def bundled(suite: str) -> list[tuple[str, Result]]:
    """Each result of a suite, with its instance's name. A file is called `name.number.json`."""
    paths = sorted(BUNDLED[suite].glob("*.json"))
    return [(path.name.partition(".")[0], Result.load(path)) for path in paths]


@cache
def _bundled_answers() -> dict[Problem, tuple[Result, dict[str, Any]]]:
    return {
        result.problem: (result, lp)
        for suite, folder in BUNDLED.items()
        for (_, result), lp in zip(bundled(suite), read_json(folder / BUNDLED_LPS), strict=True)
    }


def reference_for(problem: Problem, limits: Mapping[str, Any], prove: bool) -> Result:
    """`limits` are options of `solve`. A cached result serves unless they could improve on it.

    Anything may have happened to the cache, so a result counts only if `check` proves its bound.
    """
    if problem in _bundled_answers():
        return _bundled_answers()[problem][0]
    path = _cache_file("references", problem)
    with suppress(InputError):  # missing or damaged
        cached = Result.load(path)
        was_cut_short = {
            "time_limit": cached.seconds < NEARLY * limits["time_limit"],
            "gap": (cached.gap or 0) > to_gap(limits.get("gap", 0)),
        }.get(cached.stop_reason, cached.status != "optimal" and cached.method != "exact")
        if not was_cut_short and check(cached, problem, require_proof=True):
            return cached
    result = solve_reference(problem, **limits, prove=prove)
    if result.stop_reason != "solver_failed":
        with suppress(InputError):  # no cache folder
            result.save(path)
    return result


def lp_for(problem: Problem, limits: Mapping[str, Any]) -> dict[str, Any] | None:
    """The LP's figures, with the solution and the prices that bear them out."""
    if problem in _bundled_answers():
        return _bundled_answers()[problem][1]
    path = _cache_file("relaxations", problem)
    with suppress(InputError):
        if checked_lp(problem, cached := read_json(path)).status == "optimal":
            return dict(cached)
    if (lp := solve_lp(problem, limits["time_limit"], limits.get("threads"))) is None:
        return None
    evidence = header("lp-evidence") | lp_evidence(lp)
    if lp.status == "optimal":
        with suppress(InputError):
            write_json(path, evidence)
    return evidence


def solve_reference(problem: Problem, **options: Any) -> Result:
    result = solve(problem, **options)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return result


def solve_lp(
    problem: Problem, limit: float | None, threads: int | None = None
) -> Relaxation | None:
    """None if the time ends before any fractional cover within the budget is found."""
    from ..relaxation.relax import relax

    with suppress(NoCoverFound):
        if (lp := relax(problem, time_limit=limit, threads=threads)).stop_reason == "interrupted":
            raise KeyboardInterrupt
        return lp
    return None


def _cache_file(kind: str, problem: Problem) -> Path:
    key = digest(("cfl_opt.analysis.references", "reference_for"), {"problem": problem})  # as 0.1.0
    return platformdirs.user_cache_path("cfl-opt") / kind / f"{key}.json"
