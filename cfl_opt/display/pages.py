"""Templates. They escape every value, so users' text stays text."""

import re
from os import PathLike

import jinja2
from markupsafe import Markup

from .._support.files import replacing
from ..plots import captions, palette

_SPELT_OUT = re.compile(r"(\\(?:x..|u....|U........|[nrt\\]))")


def _in_order(label: str) -> Markup:
    r"""A label in which the Latin letters of `\n` or `\xd8` do not disturb right-to-left text."""
    parts = enumerate(_SPELT_OUT.split(label))
    isolate = Markup('<bdi dir="ltr">{}</bdi>').format
    return Markup().join(isolate(part) if number % 2 else part for number, part in parts)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cfl_opt.display"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.globals.update(captions=captions, palette=palette)
_TEMPLATES.filters.update(in_order=_in_order)


def render(template: str, **values: object) -> str:
    """Fill in `template`.html."""
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def write_page(path: str | PathLike[str], title: str, body: str) -> None:
    """One self-contained page around `body`, which is HTML already."""
    with replacing(path) as scratch:
        scratch.write_text(render("page", title=title, body=body), encoding="utf-8")
