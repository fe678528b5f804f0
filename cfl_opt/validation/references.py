"""Optima that need no solving: those of the bundled suite, and those cached from earlier runs."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from .._support.files import require_writable
from .._support.rationals import to_gap
from ..analysis.batch import digest
from ..errors import InputError
from ..problem import Problem
from ..result import Result
from .validate import solve_reference

SUITE_FOLDER = Path(__file__).parents[1] / "data" / "suite"


@cache
def bundled() -> list[tuple[str, Result]]:
    """Each result of the suite, with its instance's name. A file is called `name.number.json`."""
    paths = sorted(SUITE_FOLDER.glob("*.json"))
    return [(path.name.partition(".")[0], Result.load(path)) for path in paths]


def reference_for(problem: Problem, limits: Mapping[str, Any]) -> Result:
    """`limits` are options of `solve`. A cached result serves unless they could improve on it."""
    for _, stored in bundled():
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
        if cached.problem == problem and not was_cut_short:
            return cached
    result = solve_reference(problem, **limits)
    if result.stop_reason != "solver_failed":
        with suppress(InputError):  # no cache folder
            require_writable(path)
            result.save(path)
    return result
