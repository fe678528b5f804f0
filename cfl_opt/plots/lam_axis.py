"""The part of a path that is worth drawing."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..core.path import LambdaPath, corners

LINEAR_RATIO = 40  # with breakpoints further apart, the small ones would crowd together
SAMPLES = 120


@dataclass(frozen=True)
class LamAxis:
    """A range of λ, on a linear or a logarithmic scale."""

    low: Fraction
    high: Fraction
    log: bool

    def place(self, value: Fraction | float) -> float:
        """From 0 at `low` to 1 at `high`."""
        scale = math.log if self.log else float
        width = scale(self.high) - scale(self.low)
        return (scale(max(value, self.low)) - scale(self.low)) / (width or 1)

    @classmethod
    def of(cls, path: LambdaPath, log: bool | None, high: Fraction | None = None) -> LamAxis:
        """An axis that holds all of a path's corners, and ends at `high` if the path has no end.

        With `log` None, it is logarithmic where the corners lie far apart.
        """
        low, end = path.segments[0].low, path.segments[-1].high
        high = high if end is None else end
        bends = [lam for lam in corners(path) if lam > 0] or [Fraction(1)]
        if log is None:
            log = bends[-1] > LINEAR_RATIO * bends[0]
        if high is None:
            high = bends[-1] * (2 if log else Fraction(5, 4))
        log = log and high > 0
        return cls((low or bends[0] / 2) if log else low, high, log)

    def lams(self, path: LambdaPath) -> list[Fraction]:
        """Every corner of the path, and short decimals spread evenly between them."""
        spread = np.geomspace if self.log else np.linspace
        evenly = (
            Fraction(f"{lam:.3g}") for lam in spread(float(self.low), float(self.high), SAMPLES)
        )
        lams = {self.low, self.high, *corners(path), *evenly}
        return sorted(lam for lam in lams if self.low <= lam <= self.high)
