"""What sweeps and paths share in dealing with the problem that they are about."""

from typing import Any

from ..core.corpus import Corpus
from ..core.problem import Problem
from ..errors import InputError


def problem_of(subject: Problem | Corpus, **arguments: Any) -> Problem:
    """A problem on this corpus, or this problem changed, by the arguments that are not None."""
    given = {name: value for name, value in arguments.items() if value is not None}
    return subject.replace(**given) if isinstance(subject, Problem) else Problem(subject, **given)


def is_missing_cover(error: InputError) -> bool:
    """Whether a solve or a relaxation ended before it had found any cover within the budget."""
    return "before any" in str(error)
