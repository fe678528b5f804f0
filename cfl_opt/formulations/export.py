"""The problem in files that any solver reads."""

import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from .._support.files import replacing, require_writable
from .._support.json_files import write_json
from .._support.tables import write_csv
from ..errors import InputError
from ..formats.instance import instance_to_json
from ..problem import Problem, require_problem
from .program import Program
from .pulp_ilp import require_textbook_size, textbook_model


def export(problem: Problem, path: str | PathLike[str]) -> list[Path]:
    """Write the textbook ILP (`.lp` or `.mps`) or the instance (`.json`), and list the files.

    A model's variables are w0, w1, … for pointers and z0, z1, … for strings. Its legend,
    `<path>.legend.csv`, gives each one's tokens, and each pointer's place.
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

    if not problem.corpus.token_count:
        raise InputError("an empty corpus has no model to export")
    require_textbook_size(problem, "export the instance, as .json")
    legend = path.with_name(f"{path.name}.legend.csv")
    require_writable(path)
    require_writable(legend)
    program = Program.of(problem)
    model, _ = textbook_model(program)
    with replacing(path) as scratch:
        (model.writeLP if kind == ".lp" else model.writeMPS)(str(scratch))
        write_csv(legend, _legend(problem, program), ["variable", "string", "document", "start"])
    return [path, legend]


def _legend(problem: Problem, program: Program) -> Iterator[dict[str, object]]:
    corpus = problem.corpus
    strings = [
        json.dumps(corpus.string_at(program.start[p], program.length[p]), ensure_ascii=False)
        for p in program.example
    ]
    for s, string in enumerate(strings):
        yield {"variable": f"z{s}", "string": string}
    documents = corpus.document_of(program.start)
    places = zip(program.string, documents, program.start - corpus.offsets[documents], strict=True)
    for p, (s, document, start) in enumerate(places):
        yield {"variable": f"w{p}", "string": strings[s], "document": document, "start": start}
