"""`cfl-opt export`"""

from fractions import Fraction
from pathlib import Path

import click
from click.core import ParameterSource

from ..core.result import Result
from ..errors import InputError
from ..models.export import export, is_vipr
from . import options
from .output import report_written
from .source import Source


@click.command("export")
@options.problem_options
@options.lam_option
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT_PATH,
    required=True,
    help="FILE.lp, .mps, .json or .vipr.",
)
@options.json_option
def command(source: Source, lam: Fraction | None, output: Path, as_json: bool) -> None:
    """Write the textbook ILP (.lp or .mps) with a legend, or the instance (.json).

    If INPUT is a result file, write its cover and its proof for VIPR's checker (.vipr).
    """
    source.prepare_output(output)
    subject = _result(source) if is_vipr(output) else source.problem(lam)
    report_written(export(subject, output), as_json)


def _result(source: Source) -> Result:
    context = click.get_current_context()
    typed = {
        n for n in context.params if context.get_parameter_source(n) != ParameterSource.DEFAULT
    }
    if len(source.inputs) != 1 or typed - {"inputs", "output", "as_json"}:
        raise InputError("a .vipr file is made from one file of solve --prove, and no other option")
    return Result.load(source.inputs[0])
