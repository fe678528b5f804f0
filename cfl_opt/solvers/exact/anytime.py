"""The first part of `exact` alone: prices and local search, until they gain no more."""

from ..run import Run
from .root import Root
from .search import from_the_root


def search(run: Run) -> None:
    from_the_root(run, Root.work_until_idle)
