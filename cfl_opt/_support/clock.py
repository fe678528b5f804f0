"""The clock of every time limit. It stands still while kernels compile."""

import math
import time

compile_seconds = 0.0
compile_depth = 0  # compilations under way: they nest, and numba lets in one thread at a time


class Clock:
    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self._started, self._compiled_before = time.perf_counter(), compile_seconds

    @property
    def seconds(self) -> float:
        """Since the start, compiling included."""
        return time.perf_counter() - self._started

    @property
    def spent(self) -> float:
        """What counts towards the limit."""
        return self.seconds - (compile_seconds - self._compiled_before)

    @property
    def left(self) -> float:
        return self.limit - self.spent
