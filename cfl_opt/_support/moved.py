"""A pickle names the module of each class, so the classes that have moved keep their old one."""

import sys
from types import ModuleType

from .lazy import lazy_names

MOVED = {
    "analysis.advice": ("validation.advice", "Move"),
    "analysis.path.curve": ("curve", "Curve", "Floor", "Segment"),
    "analysis.path.fractional": ("fractional_cover", "FractionalCover"),
    "analysis.path.outcome": ("path", "Gap", "LambdaPath"),
    "analysis.validation": ("validation.outcome", "Validation"),
    "formulations.fractional": ("relaxation.outcome", "Relaxation"),
    "proof": ("checker",),
    "proof.verdict": ("checker.verdict", "Verdict"),
}


def keep_old_modules() -> None:
    for old, (new, *names) in MOVED.items():
        module = sys.modules[f"cfl_opt.{old}"] = ModuleType(f"cfl_opt.{old}")
        homes = {name: f"{new}:{name}" for name in names}
        vars(module)["__getattr__"] = lazy_names(module.__name__, homes)
