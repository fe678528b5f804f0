"""`cfl-opt show`"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .. import plots
from .._support.guard import Named, guard
from .._support.rationals import to_fraction
from ..core.path import LambdaPath
from ..core.result import Result
from ..errors import InputError
from ..formats.path import path_from_json
from ..formats.result import VocabularyShape, beside_vocabulary, read_saved, result_from_json
from . import options
from .output import report_written

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICTURES = (".png", ".svg", ".pdf")


@click.command("show")
@click.argument("file")
@click.option(
    "-o", "--output", type=options.OUTPUT_PATH, required=True, help="A .png, .svg, .pdf or .html."
)
@click.option(
    "--picture",
    type=click.Choice(["solution", "fractional", "prices", "matrix", "proof"]),
    help="What to draw of a result; fractional solves its LP.  [default: solution]",
)
@click.option("--lam", metavar="NUMBER", help="Draw a saved path's solution at this λ.")
@click.option("--max-lines", type=click.IntRange(1, 200), default=12, help="Of text in a picture.")
@options.json_option
def command(
    file: str, output: Path, picture: str | None, lam: str | None, max_lines: int, as_json: bool
) -> None:
    """Draw FILE, a result saved by `solve -o` or a path saved by `path -o`."""
    require_suffix(output, (*PICTURES, ".html"))
    guard(Named(output, (*PICTURES, ".html")), reads=[file])
    saved = read_saved(file)
    at = None if lam is None else to_fraction(lam, "λ")
    if saved.get("format") != "cfl-opt/path":
        if at is not None:
            raise InputError("--lam picks a solution from a saved path, and this file is not one")
        _draw(result_from_json(saved), beside_vocabulary(saved), picture, output, max_lines)
    elif at is not None:
        _draw(path_from_json(saved).result(at), VocabularyShape(), picture, output, max_lines)
    elif picture is not None:
        raise InputError("--picture draws one solution: choose it from the path with --lam")
    else:
        draw_path(path_from_json(saved), output)
    report_written([output], as_json)


def require_suffix(output: Path, suffixes: Sequence[str]) -> None:
    """Refuse a file name that ends in none of `suffixes`."""
    if output.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {output}: the name must end in {', '.join(suffixes)}")


def draw_path(path: LambdaPath, output: Path) -> None:
    """Write the explorer, or draw the costs above the integrality gap."""
    if output.suffix.lower() == ".html":
        path.save_html(output)
    elif path.lp is None:
        _save(plots.path(path), output)
    else:
        from ..plots.style import subplots

        above, below = subplots(2, 1, (7, 6), height_ratios=(3, 2))[1]
        plots.path(path, above)
        _save(plots.gap(path, below), output)


def _draw(
    result: Result, vocab: VocabularyShape, picture: str | None, output: Path, max_lines: int
) -> None:
    match picture:
        case "fractional":
            from ..relaxation.relax import relax

            relaxation = relax(result.problem)
            _save(plots.fractional(relaxation, max_lines=max_lines), output)
            if relaxation.stop_reason == "interrupted":
                raise KeyboardInterrupt
        case "prices":
            _save(plots.prices(result, max_lines=max_lines), output)
        case "matrix":
            _save(plots.matrix(result), output)
        case "proof":
            _save(plots.proof(result), output)
        case _ if output.suffix.lower() == ".html":
            from ..display.solution import write_solution

            write_solution(result, output, vocab.special_tokens, len(vocab.absent_entries))
        case _:
            _save(plots.solution(result, max_lines=max_lines), output)


def _save(ax: Axes, output: Path) -> None:
    from matplotlib import pyplot

    from ..display.pages import write_page
    from ..plots.style import svg_element

    figure = ax.get_figure(root=True)
    assert figure is not None
    if output.suffix.lower() == ".html":
        write_page(output, "Compressive Feature Learning", svg_element(figure))
    else:
        plots.save(figure, output)
    pyplot.close(figure)
