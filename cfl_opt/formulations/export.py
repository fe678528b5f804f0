"""The problem in files that any solver reads."""

import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from .._support.files import replacing, require_writable
from .._support.json_files import write_json
from .._support.tables import write_csv
from ..core.problem import Problem, require_problem
from ..errors import InputError
from ..formats.instance import instance_to_json
from .program import Program, checked_program
from .pulp_ilp import textbook_model


def export(problem: Problem, path: str | PathLike[str]) -> list[Path]:
    """Write the textbook ILP or the instance, with its rules and weights, for another solver.

    A model's variables are w0, w1, … for pointers and z0, z1, … for strings. Its legend,
    ``<path>.legend.csv``, gives each one's tokens, and each pointer's place. The escapes are the
    pointers of the empty string.

    Parameters
    ----------
    problem : Problem
        What to write.
    path : str or path
        Ends in ``.lp`` or ``.mps`` for the model, or in ``.json`` for the instance.

    Returns
    -------
    list of Path
        The files that were written.

    Raises
    ------
    InputError
        If the name has another ending or cannot be written, or the model is empty or too large.
    InfeasibleError
        If a model is asked for, and its rules plainly leave no cover.

    Examples
    --------
    >>> import tempfile
    >>> from cfl_opt import Corpus
    >>> problem = Problem(Corpus.from_texts(["to be or not to be"]), max_strings=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [file.name for file in export(problem, Path(folder, "model.lp"))]
    ['model.lp', 'model.lp.legend.csv']
    """
    require_problem(problem, "export", ", path")
    path = Path(path)
    kind = path.suffix.lower()
    if kind not in (".lp", ".mps", ".json"):
        raise InputError(f"cannot export to {path}: the name must end in .lp, .mps or .json")
    if kind == ".json":
        require_writable(path)
        write_json(path, instance_to_json(problem))
        return [path]

    program = checked_program(problem, "export the instance, as .json")
    legend = path.with_name(f"{path.name}.legend.csv")
    require_writable(path)
    require_writable(legend)
    model, *_ = textbook_model(program)
    with replacing(path) as scratch:
        (model.writeLP if kind == ".lp" else model.writeMPS)(str(scratch))
        write_csv(legend, _legend(problem, program), ["variable", "string", "document", "start"])
    return [path, legend]


def _legend(problem: Problem, program: Program) -> Iterator[dict[str, object]]:
    strings = [json.dumps(s, ensure_ascii=False) for s in program.strings(problem.corpus)]
    for s, string in enumerate(strings):
        yield {"variable": f"z{s}", "string": string}
    for p, (document, start, _) in enumerate(program.places(problem.corpus)):
        string = strings[program.string[p]]
        yield {"variable": f"w{p}", "string": string, "document": document, "start": start}
