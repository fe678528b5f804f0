"""What any call to HiGHS needs around it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def own_threads() -> Iterator[None]:
    """HiGHS keeps the first solve's threads: another count then fails, and a fork hangs."""
    from highspy import Highs

    Highs.resetGlobalScheduler(True)
    try:
        yield
    finally:
        Highs.resetGlobalScheduler(True)


def pivot(highs: Any, pivots: int, checkpoint: Callable[[], None]) -> bool:
    """Run the simplex, with a checkpoint after so many pivots. Says whether it found an optimum."""
    highs.setOptionValue("simplex_iteration_limit", pivots)
    with own_threads():
        while True:
            checkpoint()
            highs.run()
            if (status := highs.getModelStatus().name) != "kIterationLimit":
                return bool(status == "kOptimal")
