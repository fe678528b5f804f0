"""`export`: a problem for another solver, or a result for another checker."""

import json
import re
from collections.abc import Iterator
from decimal import Context
from fractions import Fraction
from pathlib import Path

from .._support.files import PathName, replacing
from .._support.guard import Beside, Named, guard
from .._support.json_files import write_json
from .._support.tables import write_csv
from ..core.problem import Problem, require_problem
from ..core.result import Result
from ..errors import InputError
from ..formats.instance import instance_to_json
from ..formulations.program import Program, checked_program
from ..formulations.pulp_ilp import textbook_model
from ..vipr.certificate import write_certificate

FLOAT_DIGITS = 17


def export(problem: Problem | Result, path: PathName, *, force: bool = False) -> list[Path]:
    """Write the textbook ILP or the instance for another solver, or a proof for another checker.

    A model's variables are w0, w1, … for pointers and z0, z1, … for strings. Its legend,
    ``<path>.legend.csv``, gives each one's tokens, and each pointer's place. Returns the files
    that were written.

    Parameters
    ----------
    problem : Problem or Result
        What to write, with its rules and weights.
    path : str or path
        For a problem, it ends in ``.lp`` or ``.mps`` for the model, or in ``.json`` for the
        instance. For a result it ends in ``.vipr``: the model with the cover and the proof, which
        VIPR's ``viprchk`` verifies.
    force : bool
        Replace a file of the legend's name that is no legend.

    Raises
    ------
    InputError
        If the name has another ending or cannot be written, if the model is empty or too large, or
        if the result has no proof.
    InfeasibleError
        If a model is asked for, and its rules plainly leave no cover.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> from cfl_opt import Corpus, Problem, export
    >>> problem = Problem(Corpus.from_texts(["to be or not to be"]), max_strings=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [file.name for file in export(problem, Path(folder, "model.lp"))]
    ['model.lp', 'model.lp.legend.csv']
    """
    if is_vipr(path) != isinstance(problem, Result):
        raise InputError("export writes a Result as .vipr, and a Problem as .lp, .mps or .json")
    path = Path(path)
    if (kind := path.suffix.lower()) not in (".lp", ".mps", ".json", ".vipr"):
        raise InputError(f"cannot export to {path}: the name must end in .lp, .mps or .json")
    legend = path.with_name(f"{path.name}.legend.csv")
    guard(Named(path, [kind]), Beside(None if kind == ".json" else legend), force=force)
    if isinstance(problem, Result):
        write_certificate(problem, path)
        _write_legend(legend, problem.problem, Program.of(problem.problem))
        return [path, legend]
    require_problem(problem, "export", ", path")
    if kind == ".json":
        write_json(path, instance_to_json(problem))
        return [path]
    program = checked_program(problem, "export the instance, as .json")
    model, *_ = textbook_model(program)
    with replacing(path) as scratch:
        (model.writeLP if kind == ".lp" else model.writeMPS)(str(scratch))
        scratch.write_text(_with_exact_costs(scratch.read_text(), kind, problem))
        _write_legend(legend, problem, program)
    return [path, legend]


def is_vipr(path: PathName) -> bool:
    return Path(path).suffix.lower() == ".vipr"


def _write_legend(file: Path, problem: Problem, program: Program) -> None:
    strings = [json.dumps(s, ensure_ascii=False) for s in program.strings(problem.corpus)]

    def rows() -> Iterator[dict[str, object]]:
        for s, string in enumerate(strings):
            yield {"variable": f"z{s}", "string": string}
        for p, (document, start, _) in enumerate(program.places(problem.corpus)):
            string = strings[program.string[p]]
            yield {"variable": f"w{p}", "string": string, "document": document, "start": start}

    write_csv(file, rows(), ["variable", "string", "document", "start"])


def _with_exact_costs(text: str, kind: str, problem: Problem) -> str:
    """PuLP writes 12 digits of each cost, which can make another cover the cheapest."""
    exact = Program.of(problem, _decimal, object)
    cost = {f"w{p}": d for p, d in enumerate(exact.d)} | {f"z{s}": c for s, c in enumerate(exact.c)}
    if kind == ".mps":  # a line has a variable, a row and a number
        return re.sub(r"(?m)^( +([wz]\d+) +cost +)\S+", lambda m: m[1] + cost[m[2]], text)
    terms = "\n + ".join(f"{number} {name}" for name, number in cost.items())
    return re.sub(r"(?s)cost:.*?(?=Subject To)", f"cost: {terms}\n", text, count=1)


def _decimal(cost: Fraction) -> str:
    """Exact if its digits end. Otherwise it has more of them than a solver's floats can hold."""
    digits = FLOAT_DIGITS + len(str(cost.numerator)) + cost.denominator.bit_length()
    return str(Context(digits).divide(cost.numerator, cost.denominator))
