"""Pictures. Each function draws on the matplotlib axes `ax`, or on new ones, and returns them.

Handed anything but what its signature names, it raises `InputError`.
"""

from typing import TYPE_CHECKING

from .._support.lazy import lazy_names

if TYPE_CHECKING:
    from .branching import proof as proof
    from .comparison import sweep as sweep
    from .envelope import gap as gap
    from .envelope import path as path
    from .incidence import matrix as matrix
    from .performance import across_lambda as across_lambda
    from .performance import convergence as convergence
    from .performance import excess as excess
    from .performance import primal_integral as primal_integral
    from .performance import profile as profile
    from .performance import worst as worst
    from .strips import fractional as fractional
    from .strips import prices as prices
    from .strips import solution as solution
    from .style import save as save

_HOMES = {
    "across_lambda": "plots.performance:across_lambda",
    "convergence": "plots.performance:convergence",
    "excess": "plots.performance:excess",
    "fractional": "plots.strips:fractional",
    "gap": "plots.envelope:gap",
    "matrix": "plots.incidence:matrix",
    "path": "plots.envelope:path",
    "prices": "plots.strips:prices",
    "primal_integral": "plots.performance:primal_integral",
    "profile": "plots.performance:profile",
    "proof": "plots.branching:proof",
    "save": "plots.style:save",
    "solution": "plots.strips:solution",
    "sweep": "plots.comparison:sweep",
    "worst": "plots.performance:worst",
}

__all__ = sorted(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
