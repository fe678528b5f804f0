"""The public `check`, which takes one result or a suite's folder."""

import os
from collections.abc import Mapping
from os import PathLike
from typing import Any

from .._support.files import at_home
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from .check import check as check_result
from .suite import check_suite
from .verdict import Verdict


def check(
    result: Result | Mapping[str, Any] | str | PathLike[str],
    corpus: Corpus | Problem | None = None,
    *,
    require_proof: bool = False,
) -> Verdict:
    """Verify a result or a suite's folder, with no solver and in exact arithmetic.

    Parameters
    ----------
    result : Result, dict or path
        A result, its JSON value or its file; or a folder that `validate_suite` wrote, whose tables
        are then worked out again from its instances, solutions and proofs.
    corpus : Corpus or Problem, optional
        Also verify that the result encodes this corpus. A problem adds its k, λ, costs and rules.
    require_proof : bool
        Refuse a lower bound that goes beyond its proof, instead of listing it as asserted.

    Returns
    -------
    Verdict
        The claims that are `verified`, only `asserted` and `refused`. True if none is refused.

    Raises
    ------
    InputError
        If a file is no result at all, or a folder is no suite's.

    Examples
    --------
    >>> from cfl_opt import solve
    >>> problem = Problem(Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> check(solve(problem, prove=True), problem).proved_optimal
    True
    """
    if not (isinstance(result, str | PathLike) and is_folder(result)):
        return check_result(result, corpus, require_proof=require_proof)
    if corpus is not None:
        raise InputError("a suite's folder holds its own instances: give no corpus with it")
    return check_suite(at_home(result), require_proof)


def is_folder(path: str | PathLike[str]) -> bool:
    # `Path.is_dir` would raise for a name that is too long.
    return os.fspath(path) not in ("", "-") and os.path.isdir(at_home(path))  # noqa: PTH112
