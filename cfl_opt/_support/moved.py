"""What lets a pickle open in a later release: the old names of modules, and no caches in it."""

from dataclasses import Field, fields
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, ClassVar

IN_CORE = (
    *("certificate", "corpus", "costs", "cover", "path", "problem", "rational_cover", "result"),
    *("rules", "tokenizer"),
)
# Only modules that a release's pickle names, and the packages above them.
MOVED = {name: f"core.{name}" for name in IN_CORE} | {
    "analysis.advice": "validation.advice",
    "analysis.path.curve": "core.path",
    "analysis.path.fractional": "core.rational_cover",
    "analysis.path.outcome": "core.path",
    "analysis.validation": "validation.outcome",
    "core.curve": "core.path",
    "core.no_cover": "core.result",
    "core.objective": "core.costs",
    "curve": "core.path",
    "encoding": "_support.trie",
    "formulations.fractional": "relaxation.outcome",
    "fsst.auditing": "fsst",
    "fsst.training": "fsst",
    "objective": "core.costs",
    "proof": "checker",
    "proof.verdict": "checker.verdict",
    "vocab.no_bound": "vocab.subject",
    "vocab.streams": "vocab",
    "vocab.vocabulary": "vocab.training",
}


class PickledByFields:
    """For a dataclass with cached properties, which would tie its pickles to today's code."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Earlier releases pickled their caches too. A field that they lacked has its default."""
        vars(self).update({name: state[name] for name in self.__dataclass_fields__.keys() & state})


class OldModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_moved = name.startswith("cfl_opt.") and name.partition(".")[2] in MOVED
        return ModuleSpec(name, self, is_package=True) if is_moved else None

    def exec_module(self, module: ModuleType) -> None:
        def forward(name: str) -> Any:
            home = MOVED[module.__name__.partition(".")[2]]
            return getattr(import_module(f"cfl_opt.{home}"), name)

        vars(module)["__getattr__"] = forward
