"""Templates. They escape every value, so users' text stays text."""

from functools import lru_cache
from os import PathLike

import jinja2
from markupsafe import Markup, escape

from .._support.files import replacing
from ..plots import captions, labels, palette


@lru_cache(maxsize=4096)
def _as_html(label: str) -> Markup:
    r"""What a label spells out, such as `\n`, is slanted, so that it does not pass for typed text.

    It is also isolated, since its Latin letters would disturb right-to-left text.
    """
    slanted = Markup('<bdi dir="ltr" style="font-style:italic;opacity:.65">')
    return escape(label).replace(labels.OPEN, slanted).replace(labels.CLOSE, Markup("</bdi>"))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cfl_opt.display"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.globals.update(captions=captions, labels=labels, palette=palette)
_TEMPLATES.filters.update(as_html=_as_html)


def render(template: str, **values: object) -> str:
    """Fill in `template`.html."""
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def write_page(path: str | PathLike[str], title: str, body: str) -> None:
    """One self-contained page around `body`, which is HTML already."""
    with replacing(path) as scratch:
        scratch.write_text(render("page", title=title, body=body), encoding="utf-8")
