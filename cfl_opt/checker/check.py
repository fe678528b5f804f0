"""The public `check`, which hands each kind of claim to its own checker."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from .._support.files import at_home
from ..core.corpus import Corpus
from ..core.path import LambdaPath
from ..core.problem import Problem
from ..core.result import NoCover, Result
from ..errors import InputError
from ..formats import evidence, sweep
from ..formats.path import as_if_read
from ..formats.proof import no_cover_from_json
from ..formats.result import read_saved
from .path import check_path
from .result import check_no_cover, check_result, kind_of
from .suite import check_suite
from .sweep import check_sweep
from .verdict import Verdict


def check(
    result: Result | LambdaPath | NoCover | Mapping[str, Any] | str | PathLike[str],
    corpus: Corpus | Problem | None = None,
    *,
    require_proof: bool = True,
) -> Verdict:
    """Verify a result, a path or a folder of tables, with no solver and in exact arithmetic.

    The `Verdict` lists what is verified, only asserted and refused. It is true if none is refused.

    Parameters
    ----------
    result : Result, LambdaPath, NoCover, dict or path
        A result, a path in λ or the `proof` of an `InfeasibleError`; or the JSON value or the file
        of one. Or a folder that `validate_suite` or `sweep` wrote, whose tables are then worked
        out again from its solutions and proofs.
    corpus : Corpus or Problem, optional
        Also verify that the claims are about this corpus. A problem adds its k, λ, costs and rules.
    require_proof : bool
        If false, a lower bound that goes beyond its proof is listed as asserted, and not refused.

    Raises
    ------
    InputError
        If a file or a folder is of none of these kinds.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, check, lambda_path, solve
    >>> problem = Problem(Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> check(solve(problem), problem).proved_optimal
    True
    >>> check(lambda_path(problem)).ok
    True
    """
    if not isinstance(corpus, Corpus | Problem | None):
        raise InputError("check compares a result with a Corpus or a Problem: see read_corpus")
    if isinstance(result, str | PathLike) and is_folder(result):
        if corpus is not None:
            raise InputError("a folder holds its own instances: give no corpus with it")
        return _check_folder(at_home(result), require_proof)
    value: Any = read_saved(result) if isinstance(result, str | PathLike) else result
    if isinstance(value, LambdaPath):  # its proofs may be too large for Python's own lists
        return check_path(as_if_read(value), corpus, require_proof)
    if isinstance(value, NoCover):
        value = value.to_json()
    if kind_of(value) == "no-cover":
        return check_no_cover(no_cover_from_json(value), corpus)
    checker = check_path if kind_of(value) == "path" else check_result
    return checker(value, corpus, require_proof)


def _check_folder(folder: Path, require_proof: bool) -> Verdict:
    """One folder may hold both a suite and a sweep."""
    checkers = {evidence.INDEX: check_suite, sweep.INDEX: check_sweep}
    verdicts = [
        one(folder, require_proof) for name, one in checkers.items() if (folder / name).is_file()
    ]
    if not verdicts:
        raise InputError(
            f"{folder} has no {' or '.join(checkers)}: "
            "give a folder from validate --suite --out, or from sweep --out"
        )
    if len(verdicts) == 1:
        return verdicts[0]
    a, b = verdicts
    return Verdict(a.verified + b.verified, a.asserted + b.asserted, a.refused + b.refused)


def is_folder(path: str | PathLike[str]) -> bool:
    # `Path.is_dir` would raise for a name that is too long.
    return os.fspath(path) not in ("", "-") and os.path.isdir(at_home(path))  # noqa: PTH112
