"""`cfl-opt counterexample`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from .._support.files import require_writable
from .._support.json_files import header, write_json
from .._support.tables import show_string
from ..costs import MODELS
from ..formats.instance import instance_to_json
from ..result import Result
from ..validation.counterexample import DEFAULT_LAMS, find_counterexample
from ..validation.outcome import Validation
from . import options
from .judging import contender_options, describe
from .output import live_status, print_json, show


@click.command("counterexample")
@contender_options
@click.option("-k", type=int, help="The longest string, in tokens.  [default: 2 to 6]")
@options.lams_option(DEFAULT_LAMS)
@click.option("--costs", type=click.Choice(MODELS), default="length", show_default=True)
@click.option("--tries", type=int, default=300, show_default=True, help="Texts to try.")
@click.option("--max-tokens", type=int, default=40, show_default=True, help="The longest text.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same texts.")
@options.json_output_option("instance")
@options.json_option
def command(
    program: str | None, method: str | None, output: Path | None, as_json: bool, **search: Any
) -> None:
    """Search small texts for one on which a solver is not optimal, and shrink it.

    The exit status is 1 if one is found.
    """
    if (program is None) == (method is None):
        raise click.UsageError("give one of: --command CMD or --method NAME")
    if output is not None:
        require_writable(output)
    with live_status("Searching") as status:
        found = find_counterexample(method, command=program, progress=status, **search)
    instance = None if found is None else instance_to_json(found.problem)
    if output is not None and instance is not None:
        write_json(output, instance)
    if as_json:
        answer = {"found": found is not None, "instance": instance}
        print_json(header("counterexample") | answer | {"validation": found and found.to_json()})
    elif found is None:
        show(f"The solver was optimal on all {search['tries']} texts.")
    else:
        show(*_study(found), *describe(found))
    sys.exit(0 if found is None else 1)


def _study(found: Validation) -> Iterator[str]:
    problem = found.problem
    texts = "  ".join(show_string(document, "char") for document in problem.corpus.documents)
    yield f"text       {texts}  (k = {problem.k}, λ = {problem.lam}, {problem.costs.model} costs)"
    if found.solution is not None:
        yield f"solver     {_pieces(found.solution)}"
    yield f"optimal    {_pieces(found.reference)}"


def _pieces(result: Result) -> str:
    return "  ".join(
        "|".join(show_string(result.dictionary[index], "char") for _, index in document)
        for document in result.pointers
    )
