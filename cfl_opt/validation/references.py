"""The optimum to compare with: bundled, cached from an earlier run, or solved."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from .._support.files import require_writable
from .._support.rationals import to_gap
from ..analysis.batch import digest
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from ..solvers.solving import solve

_DATA = Path(__file__).parents[1] / "data" / "suite"
# The rows with rules stand apart, so that a solver which knows none can pass the default suite.
BUNDLED = {"plain": _DATA, "rules": _DATA / "rules"}


@cache
def bundled(suite: str) -> list[tuple[str, Result]]:
    """Each result of a suite, with its instance's name. A file is called `name.number.json`."""
    paths = sorted(BUNDLED[suite].glob("*.json"))
    return [(path.name.partition(".")[0], Result.load(path)) for path in paths]


def reference_for(problem: Problem, limits: Mapping[str, Any], prove: bool) -> Result:
    """`limits` are options of `solve`. A cached result serves unless they could improve on it."""
    for suite in BUNDLED:
        for _, stored in bundled(suite):
            if stored.problem == problem:
                return stored
    key = digest(reference_for, {"problem": problem})
    path = platformdirs.user_cache_path("cfl-opt") / "references" / f"{key}.json"
    with suppress(InputError):  # missing or damaged
        cached = Result.load(path)
        was_cut_short = {
            "time_limit": cached.seconds < 0.9 * limits["time_limit"],
            "gap": (cached.gap or 0) > to_gap(limits.get("gap", 0)),
        }.get(cached.stop_reason)
        is_proved = cached.proof is not None and cached.proof.complete
        if cached.problem == problem and not was_cut_short and (is_proved or not prove):
            return cached
    result = solve_reference(problem, **limits, prove=prove)
    if result.stop_reason != "solver_failed":
        with suppress(InputError):  # no cache folder
            require_writable(path)
            result.save(path)
    return result


def solve_reference(problem: Problem, **options: Any) -> Result:
    result = solve(problem, **options)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return result
