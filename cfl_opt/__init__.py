"""Exact solvers, relaxations and proofs for Compressive Feature Learning.

The names in `__all__`, with `cfl_opt.plots` and `cfl_opt.generators`, are the public interface.
Each loads when first used, so that no program pays for a solver that it does not call.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .version import __version__

if TYPE_CHECKING:
    from .analysis.counterexample import find_counterexample
    from .analysis.path import LambdaPath, lambda_path
    from .analysis.suite import validate_suite
    from .analysis.sweep import sweep
    from .analysis.validate import validate
    from .corpus import Corpus
    from .encoding import encode
    from .errors import InputError
    from .features import CFLVectorizer as CFLVectorizer
    from .formulations.export import export
    from .formulations.relaxation import relax
    from .problem import Problem
    from .proof.check import check
    from .reading import read_corpus
    from .result import Result
    from .solvers.registry import solve

_HOMES = {
    "CFLVectorizer": "features",
    "Corpus": "corpus",
    "InputError": "errors",
    "LambdaPath": "analysis.path",
    "Problem": "problem",
    "Result": "result",
    "check": "proof.check",
    "encode": "encoding",
    "export": "formulations.export",
    "find_counterexample": "analysis.counterexample",
    "lambda_path": "analysis.path",
    "read_corpus": "reading",
    "relax": "formulations.relaxation",
    "solve": "solvers.registry",
    "sweep": "analysis.sweep",
    "validate": "analysis.validate",
    "validate_suite": "analysis.suite",
}

# CFLVectorizer is left out because `import *` must work without the `learn` extra.
__all__ = [
    "Corpus",
    "InputError",
    "LambdaPath",
    "Problem",
    "Result",
    "__version__",
    "check",
    "encode",
    "export",
    "find_counterexample",
    "lambda_path",
    "read_corpus",
    "relax",
    "solve",
    "sweep",
    "validate",
    "validate_suite",
]


def __getattr__(name: str) -> Any:
    if name in ("generators", "plots"):
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
