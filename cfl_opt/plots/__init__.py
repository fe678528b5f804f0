"""Pictures. Each function draws on the matplotlib axes `ax`, or on new ones, and returns them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .branching import proof as proof
    from .comparison import sweep as sweep
    from .envelope import gap as gap
    from .envelope import path as path
    from .heat import prices as prices
    from .incidence import matrix as matrix
    from .performance import profile as profile
    from .pointers import fractional as fractional
    from .pointers import solution as solution
    from .style import save as save

_HOMES = {
    "fractional": "pointers",
    "gap": "envelope",
    "matrix": "incidence",
    "path": "envelope",
    "prices": "heat",
    "profile": "performance",
    "proof": "branching",
    "save": "style",
    "solution": "pointers",
    "sweep": "comparison",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
