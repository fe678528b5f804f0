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
    "across_lambda": ".performance:across_lambda",
    "convergence": ".performance:convergence",
    "excess": ".performance:excess",
    "fractional": ".strips:fractional",
    "gap": ".envelope:gap",
    "matrix": ".incidence:matrix",
    "path": ".envelope:path",
    "prices": ".strips:prices",
    "primal_integral": ".performance:primal_integral",
    "profile": ".performance:profile",
    "proof": ".branching:proof",
    "save": ".style:save",
    "solution": ".strips:solution",
    "sweep": ".comparison:sweep",
    "worst": ".performance:worst",
}
__all__ = sorted(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
