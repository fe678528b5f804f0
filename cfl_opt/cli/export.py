"""`cfl-opt export`"""

from fractions import Fraction
from pathlib import Path

import click

from ..formulations.export import export
from . import options
from .output import report_written
from .source import Source


@click.command("export")
@options.problem_options
@options.lam_option
@click.option(
    "-o", "--output", type=options.OUTPUT_PATH, required=True, help="FILE.lp, .mps or .json."
)
@options.json_option
def command(source: Source, lam: Fraction | None, output: Path, as_json: bool) -> None:
    """Write the textbook ILP (.lp or .mps) with a legend, or the instance (.json)."""
    source.prepare_output(output)
    report_written(export(source.problem(lam), output), as_json)
