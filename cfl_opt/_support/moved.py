"""A pickle names the module of each class, so the classes that have moved keep their old one."""

from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from .lazy import lazy_names

MOVED = {
    "analysis.advice": ("validation.advice", "Move"),
    "analysis.outside": ("validation.contender", "Contender"),
    "analysis.path.curve": ("curve", "Curve", "Floor", "Segment"),
    "analysis.path.fractional": ("rational_cover", "FractionalCover"),
    "analysis.path.outcome": ("path", "Gap", "LambdaPath"),
    "analysis.validation": ("validation.outcome", "Validation"),
    "formulations.fractional": ("relaxation.outcome", "Relaxation"),
    "proof": ("checker",),
    "proof.verdict": ("checker.verdict", "Verdict"),
}


class OldModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_moved = name.startswith("cfl_opt.") and name.partition(".")[2] in MOVED
        return ModuleSpec(name, self, is_package=True) if is_moved else None

    def exec_module(self, module: ModuleType) -> None:
        new, *names = MOVED[module.__name__.partition(".")[2]]
        vars(module)["__getattr__"] = lazy_names(module.__name__, {n: f"{new}:{n}" for n in names})
