"""What any call to HiGHS needs around it."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def own_threads() -> Iterator[None]:
    """HiGHS keeps the first solve's threads: another count then fails, and a fork hangs."""
    from highspy import Highs

    Highs.resetGlobalScheduler(True)
    try:
        yield
    finally:
        Highs.resetGlobalScheduler(True)
