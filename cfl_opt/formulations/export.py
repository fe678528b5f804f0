"""The problem in files that any solver reads."""

import json
from collections.abc import Iterator
from pathlib import Path

from .._support.tables import write_csv
from ..core.problem import Problem
from .program import Program


def legend_of(model: Path) -> Path:
    return model.with_name(f"{model.name}.legend.csv")


def write_legend(problem: Problem, program: Program, model: Path) -> Path:
    legend = legend_of(model)
    write_csv(legend, _legend(problem, program), ["variable", "string", "document", "start"])
    return legend


def _legend(problem: Problem, program: Program) -> Iterator[dict[str, object]]:
    strings = [json.dumps(s, ensure_ascii=False) for s in program.strings(problem.corpus)]
    for s, string in enumerate(strings):
        yield {"variable": f"z{s}", "string": string}
    for p, (document, start, _) in enumerate(program.places(problem.corpus)):
        string = strings[program.string[p]]
        yield {"variable": f"w{p}", "string": string, "document": document, "start": start}
