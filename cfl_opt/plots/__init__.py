"""Pictures. Each function draws on the matplotlib axes `ax`, or on new ones, and returns them.

Handed anything but what its signature names, it raises `InputError`.
"""

from typing import TYPE_CHECKING

from .._support.lazy import declared_homes, lazy_names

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

_HOMES = declared_homes(__name__, __file__)
__all__ = sorted(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
