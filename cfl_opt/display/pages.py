"""Templates. They escape every value, so users' text stays text."""

from os import PathLike

import jinja2

from .._support.files import replacing
from ..plots import captions, palette

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cfl_opt.display"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.globals.update(captions=captions, palette=palette)


def render(template: str, **values: object) -> str:
    """Fill in `template`.html."""
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def write_page(path: str | PathLike[str], title: str, body: str) -> None:
    """One self-contained page around `body`, which is HTML already."""
    with replacing(path) as scratch:
        scratch.write_text(render("page", title=title, body=body), encoding="utf-8")
