"""`cfl-opt export`"""

from fractions import Fraction
from pathlib import Path

import click

from ..formats.json_files import header
from ..formulations.export import export
from . import options
from .output import note, print_json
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
    written = [str(path) for path in export(source.problem(lam), output)]
    if as_json:
        print_json(header("export") | {"files": written})
    else:
        note(f"Wrote {' and '.join(written)}")
