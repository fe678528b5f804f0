"""Exact solvers, relaxations and proofs for Compressive Feature Learning.

The names in `__all__`, with `cfl_opt.plots`, `cfl_opt.generators`, `cfl_opt.datasets`,
`cfl_opt.vocab` and `cfl_opt.fsst`, are the public interface. Each loads when first used, so that no
program pays for what it does not call.
"""

import sys
from typing import TYPE_CHECKING

from ._support.lazy import lazy_names
from ._support.moved import OldModules
from .version import __version__

if TYPE_CHECKING:
    from . import datasets as datasets
    from . import fsst as fsst
    from . import generators as generators
    from . import plots as plots
    from . import vocab as vocab
    from .analysis.optima import optima as optima
    from .analysis.path.tracing import lambda_path as lambda_path
    from .analysis.sweep import sweep as sweep
    from .checker.check import check as check
    from .core.corpus import Corpus as Corpus
    from .core.costs import Costs as Costs
    from .core.path import LambdaPath as LambdaPath
    from .core.problem import Problem as Problem
    from .core.result import Result as Result
    from .errors import InfeasibleError as InfeasibleError
    from .errors import InputError as InputError
    from .features.vectorizer import CFLVectorizer as CFLVectorizer
    from .models.export import export as export
    from .models.in_cvxpy import cvxpy_model as cvxpy_model
    from .models.in_pulp import pulp_model as pulp_model
    from .reading import read_corpus as read_corpus
    from .relaxation.relax import relax as relax
    from .solvers.encoding import encode as encode
    from .solvers.solving import solve as solve
    from .validation.counterexample import find_counterexample as find_counterexample
    from .validation.counterexample import find_counterexamples as find_counterexamples
    from .validation.outcome import validate as validate
    from .validation.suite import summarize_suite as summarize_suite
    from .validation.suite import validate_suite as validate_suite
    from .validation.worst import worst_cases as worst_cases

_HOMES = {
    "CFLVectorizer": ".features.vectorizer:CFLVectorizer",
    "Corpus": ".core.corpus:Corpus",
    "Costs": ".core.costs:Costs",
    "InfeasibleError": ".errors:InfeasibleError",
    "InputError": ".errors:InputError",
    "LambdaPath": ".core.path:LambdaPath",
    "Problem": ".core.problem:Problem",
    "Result": ".core.result:Result",
    "check": ".checker.check:check",
    "cvxpy_model": ".models.in_cvxpy:cvxpy_model",
    "datasets": ".datasets",
    "encode": ".solvers.encoding:encode",
    "export": ".models.export:export",
    "find_counterexample": ".validation.counterexample:find_counterexample",
    "find_counterexamples": ".validation.counterexample:find_counterexamples",
    "fsst": ".fsst",
    "generators": ".generators",
    "lambda_path": ".analysis.path.tracing:lambda_path",
    "optima": ".analysis.optima:optima",
    "plots": ".plots",
    "pulp_model": ".models.in_pulp:pulp_model",
    "read_corpus": ".reading:read_corpus",
    "relax": ".relaxation.relax:relax",
    "solve": ".solvers.solving:solve",
    "summarize_suite": ".validation.suite:summarize_suite",
    "sweep": ".analysis.sweep:sweep",
    "validate": ".validation.outcome:validate",
    "validate_suite": ".validation.suite:validate_suite",
    "vocab": ".vocab",
    "worst_cases": ".validation.worst:worst_cases",
}

# CFLVectorizer is left out because `import *` must work without the `learn` extra.
__all__ = [
    "__version__",
    *sorted(_HOMES.keys() - {"CFLVectorizer", "datasets", "fsst", "generators", "plots", "vocab"}),
]
__getattr__ = lazy_names(__name__, _HOMES)
sys.meta_path.append(OldModules())


def __dir__() -> list[str]:
    return __all__
