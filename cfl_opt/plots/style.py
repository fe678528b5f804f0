"""One style for every figure, with fonts for every script. The user's settings stay theirs."""

from collections.abc import Callable
from functools import cache, wraps
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, NullFormatter

from .._support.files import replacing
from ..errors import InputError
from .labels import plain
from .palette import COLOURS, LIGHT_GREY

Arguments = ParamSpec("Arguments")
Drawn = TypeVar("Drawn")

MAIN_FAMILY = "DejaVu Sans"
SIZE, WIDE_SIZE = (6.4, 4.0), (11, 3.6)  # in inches, for one panel and for three
SUFFIXES = (".png", ".svg", ".pdf")
STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": mpl.rcsetup.cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "font.family": [MAIN_FAMILY, "sans-serif"],  # an SVG's viewer may lack ours
    "font.size": 10,
    "grid.color": LIGHT_GREY,
    "image.cmap": "cividis",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
    "savefig.dpi": 130,
    "svg.fonttype": "none",  # text that an editor can change, not outlines
    "svg.hashsalt": "cfl-opt",  # the same figure gives the same file
    "text.parse_math": False,  # "$5 or $6" is text; so log axes need `log_scale`
    "text.usetex": False,
}


def styled(draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Run `draw` in our style, and find fonts for the text of the axes or figure it returns."""

    @wraps(draw)
    def draw_in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Drawn:
        # `rc_context` would also undo what Jupyter's backend sets as it loads, and hide figures.
        theirs = {name: mpl.rcParams[name] for name in STYLE}
        mpl.rcParams.update(STYLE)
        try:
            drawn = draw(*arguments, **options)
            for artist in np.ravel(np.array(drawn, dtype=object)):
                if isinstance(artist, Axes | Figure):
                    _add_fallback_fonts(artist)
        finally:
            mpl.rcParams.update(theirs)
        return drawn

    return draw_in_style


def require_subject(subject: object, *kinds: type) -> None:
    """Refuse anything but one of `kinds`."""
    if not isinstance(subject, kinds):
        wanted = " or a ".join(kind.__name__ for kind in kinds)
        raise InputError(f"this picture shows a {wanted}, not a {type(subject).__name__}")


@styled
def subplots(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = SIZE, **options: Any
) -> tuple[Figure, Any]:
    """`pyplot.subplots` in our style, with `size` in inches."""
    from matplotlib import pyplot

    return pyplot.subplots(rows, columns, figsize=size, **options)


def axes_or_new(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """`ax`, or else the axes of a new figure of `size` inches."""
    return subplots(size=size)[1] if ax is None else ax


def log_scale(ax: Axes, which: Literal["x", "y"] = "x", base: int = 10) -> None:
    """A logarithmic axis, labelled with plain numbers."""
    (ax.set_xscale if which == "x" else ax.set_yscale)("log", base=base)
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


@styled
def save(picture: Axes | Figure, path: str | PathLike[str]) -> None:
    """Write a figure, or that of some axes, all or nothing.

    Text stays text: a PDF embeds its fonts, none as Type 3, and an SVG has no outlines.

    The name must end in ``.png``, ``.svg`` or ``.pdf``, or that is an `InputError`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import cfl_opt as cfl
    >>> result = cfl.solve(cfl.Problem(cfl.Corpus.from_texts(["to be or not to be"])))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     cfl.plots.save(cfl.plots.solution(result), pathlib.Path(folder, "solution.pdf"))
    """
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot draw into {path}: the name must end in {', '.join(SUFFIXES)}")
    figure = picture.get_figure(root=True)
    assert figure is not None
    _add_fallback_fonts(figure)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix[1:].lower())


@styled
def publish(
    stem: Path, draw: Callable[[Any], object], columns: int = 1, size: tuple[float, float] = SIZE
) -> None:
    """Write `stem`.png and `stem`.pdf. `draw` is handed the axes, or an array of several."""
    figure = Figure(figsize=size)  # without pyplot, a notebook shows no figure unasked
    draw(figure.subplots(1, columns))
    for suffix in (".png", ".pdf"):
        save(figure, stem.with_name(stem.name + suffix))


@styled
def svg_element(figure: Figure) -> str:
    """A figure as an <svg> element for a page."""
    figure.savefig(drawing := StringIO(), format="svg")
    return "".join(drawing.getvalue().partition("<svg")[1:])


def _add_fallback_fonts(artist: Axes | Figure) -> None:
    for text in artist.findobj(Text):
        if fallbacks := families_for(text.get_text())[1:]:
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *fallbacks])))


def families_for(text: str) -> list[str]:
    """The main family, then one for each script of `text` that it cannot draw."""
    families = (family_with(character) for character in sorted(set(text)) if character > "~")
    return list(dict.fromkeys([MAIN_FAMILY, *filter(None, families)]))


def drawable(text: str) -> str:
    """With an escape such as \\u4e2d, not an empty box, for a character that no font has."""
    return "".join(c if c <= "~" or family_with(c) else ascii(c)[1:-1] for c in plain(text))


@cache
def family_with(character: str) -> str | None:
    """An installed font that has the character, the main one if possible."""
    return next((name for name in _families() if ord(character) in _characters(name)), None)


@cache
def _families() -> list[str]:
    # "Last Resort" has a placeholder for everything, and colour bitmaps cannot be scaled.
    names = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and not any(word in font.name for word in ("Last Resort", "LastResort", "Color Emoji"))
    }
    return sorted(names, key=lambda name: (name != MAIN_FAMILY, "Sans" not in name, name))


@cache
def _characters(family: str) -> frozenset[int]:
    file = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(FT2Font(file).get_charmap())
