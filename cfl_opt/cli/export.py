"""`cfl-opt export`"""

from fractions import Fraction
from pathlib import Path

import click
from click.core import ParameterSource

from .._support.files import content_suffix
from .._support.guard import Beside, Named, guard
from ..core.result import Result
from ..errors import InputError
from ..models.export import export, is_vipr
from . import options
from .output import force_option, report_written
from .source import Source


@click.command("export")
@options.problem_options
@options.lam_option
@click.option(
    "-o", "--output", type=options.OUTPUT_PATH, required=True, help="FILE.lp, .mps, .json or .vipr."
)
@force_option
@options.json_option
def command(source: Source, lam: Fraction | None, output: Path, force: bool, as_json: bool) -> None:
    """Write the textbook ILP (.lp or .mps) with a legend, or the instance (.json).

    If INPUT is a result file, write its cover and its proof for VIPR's checker (.vipr).
    """
    legend = None if output.suffix.lower() == ".json" else f"{output}.legend.csv"
    named = Named(output, [content_suffix(output)])  # `export` refuses an ending it cannot write
    guard(named, Beside(legend), reads=source.files_read(), force=force)
    subject = _result(source) if is_vipr(output) else source.problem(lam)
    report_written(export(subject, output, force=force), as_json)


def _result(source: Source) -> Result:
    context = click.get_current_context()
    others = context.params.keys() - {"inputs", "output", "force", "as_json"}
    origins = set(map(context.get_parameter_source, others))
    if len(source.inputs) != 1 or origins != {ParameterSource.DEFAULT}:
        raise InputError("a .vipr file is made from one file of solve -o, and no other option")
    return Result.load(source.inputs[0])
