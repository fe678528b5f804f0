"""Sphinx's settings. The pages are plain Markdown, and `_site/` adds what only a site needs."""

import sys
from pathlib import Path

import cfl_opt

sys.path.insert(0, str(Path(__file__).parent))

project = "cfl-opt"
release = cfl_opt.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx.ext.viewcode",
    "sphinx_click",
    "_site.pages",
]

html_theme = "furo"
html_static_path = ["_site/static"]
html_css_files = ["wrap.css"]
html_show_copyright = False
html_copy_source = False
smartquotes = False  # --lam must keep both its hyphens
myst_heading_anchors = 4

default_role = "py:obj"  # `solve` is a link, and any other `text` is code
autodoc_default_options = {"members": True, "inherited-members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give types in a reader's words
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
