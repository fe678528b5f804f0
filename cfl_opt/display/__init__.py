"""Problems, results and paths as HTML, for Jupyter and for pages."""

from .fragments import path_html, problem_html, result_html

__all__ = ["path_html", "problem_html", "result_html"]
